//! A profile's sampled part: the stacks, the timeline and the JVM's own threads.

use super::builder::Builder;
use crate::probe::scopes::EntryLog;
use crate::record::rows::{Spot, ThreadState, Time};
use crate::record::{Alive, slices, timeline};
use pprof_profile::{
    EntryTime, Frame, Interner, Kind, Measure, Method, Node, Sample, ScopeSlice, Slice, State, Thread,
    Timeline, Track,
};
use rustc_hash::FxHashMap;
use std::iter::successors;

/// HotSpot's `MaxInlineLevel`.
const INLINED_FRAMES: usize = 15;

/// Takes over only the nodes and places that wanted threads were at.
pub struct Stacks<'b, 'a> {
    builder: &'b mut Builder<'a>,
    frames: Interner<Frame>,
    states: Interner<State>,
    /// The profile's frames for the recording's nodes and places.
    node_indexes: FxHashMap<u32, u32>,
    place_indexes: FxHashMap<u32, u32>,
}

impl<'b, 'a> Stacks<'b, 'a> {
    pub fn new(builder: &'b mut Builder<'a>) -> Self {
        let (frames, states, node_indexes, place_indexes) = Default::default();
        Self { builder, frames, states, node_indexes, place_indexes }
    }

    /// `logs` are those of the profile's entries.
    pub fn add_all(mut self, logs: &[Option<&EntryLog>], alive: Option<&Alive>) {
        self.add_samples();
        for (index, log) in logs.iter().enumerate() {
            log.inspect(|log| self.add_entry(index, log));
        }
        alive.inspect(|it| self.add_live(it));
        self.add_jvm_threads();
        self.add_timeline();
        let profile = &mut self.builder.profile;
        profile.frames = self.frames.into_values();
        profile.states = self.states.into_values();
        self.builder.doubt_zeros();
    }

    fn add_samples(&mut self) {
        let recording = self.builder.recording;
        for (thread, row) in (0..).zip(&recording.rows.all) {
            let mut times: Vec<_> = row.times.iter().collect();
            times.sort_unstable_by_key(|&(spot, _)| spot);
            for (&Spot { place, state, scope }, time) in times {
                let (frame, state) =
                    (self.place(place), self.state(&recording.states.values()[state as usize]));
                let scope = self.builder.scopes.get(&scope).copied();
                let (measure, &Time { value, samples, objects }) =
                    (self.states.values()[state as usize].measure(), time);
                let sample = Sample { thread, frame, state, scope, measure, value, samples };
                let objects = Sample { measure: Measure::Objects, value: objects.round() as u64, ..sample };
                self.builder.profile.samples.push(sample);
                self.builder.profile.samples.extend((measure == Measure::Bytes).then_some(objects));
            }
        }
    }

    fn add_entry(&mut self, index: usize, log: &EntryLog) {
        let scale = log.facts().scale_of_times();
        let mut times = Vec::from_iter(log.facts().times.clone());
        times.sort_unstable();
        for ((place, state, is_one_time), (ns, samples)) in times {
            let ns = (ns as f64 * scale) as u64;
            let (frame, state) =
                (self.place(place), self.state(&self.builder.recording.states.values()[state as usize]));
            self.builder.profile.entries[index].times.push(EntryTime {
                frame,
                state,
                is_one_time,
                ns,
                samples,
            });
        }
    }

    fn add_live(&mut self, alive: &Alive) {
        let recording = self.builder.recording;
        for (&(row, spot), &(Time { value, samples, .. }, leaks)) in &alive.live {
            let (frame, state) =
                (self.place(spot.place), self.state(&recording.states.values()[spot.state as usize]));
            let state = self.states.intern(State { leaks, ..self.states.values()[state as usize].clone() });
            let (thread, scope) = (row as u32, self.builder.scopes.get(&spot.scope).copied());
            self.builder.profile.samples.push(Sample {
                thread,
                frame,
                state,
                scope,
                measure: Measure::Live,
                value,
                samples,
            });
        }
        self.builder.profile.measures.recorded.set(&[Measure::Live], true);
        self.builder.profile.run.heap_ran_out = alive.heap_ran_out;
    }

    /// Their time is read from the CPU clock, so it rests on no samples.
    fn add_jvm_threads(&mut self) {
        for (family, time) in self.builder.recording.jvm_times.iter().filter(|(_, time)| time.cpu_ns > 0) {
            let (profile, label) = (&mut self.builder.profile, family.label());
            let known = profile.methods.iter().position(|row| row.kind == Kind::Jvm && row.class == label);
            let method = known.unwrap_or_else(|| {
                profile.methods.push(Method { class: label.into(), kind: Kind::Jvm, ..Method::default() });
                profile.methods.len() - 1
            });
            profile.samples.push(Sample {
                thread: profile.threads.len() as u32,
                frame: self.frames.intern(Frame { parent: None, method: method as u32, line: 0 }),
                state: self.states.intern(State::default()),
                scope: None,
                measure: Measure::Running,
                value: time.cpu_ns,
                samples: 0,
            });
            profile.threads.push(Thread { name: format!("[{label}]"), count: time.threads });
        }
    }

    fn add_timeline(&mut self) {
        let recording = self.builder.recording;
        let (timeline, end_ns) = (&recording.timeline, self.builder.profile.run.duration_ns);
        let track = |it: timeline::Track| {
            let mut track = Track { name: it.name, ..Track::default() };
            for slices::Slice { start_ns, duration_ns, node, waiting, scope } in it.slices {
                track.slices.push(Slice { start_ns, duration_ns, node: self.node(node), waiting });
                let scope = self.builder.scopes.get(&scope);
                track.scopes.extend(scope.map(|&scope| ScopeSlice { start_ns, duration_ns, scope }));
            }
            track.scopes.dedup_by(|next, last| {
                let goes_on = (next.scope, next.start_ns) == (last.scope, last.start_ns + last.duration_ns);
                last.duration_ns += if goes_on { next.duration_ns } else { 0 };
                goes_on
            });
            track
        };
        let tracks =
            timeline.tracks(end_ns, &recording.gc_pauses, recording.interval_ns()).map(track).collect();
        self.builder.profile.gc_pauses = recording.gc_pauses.clone();
        self.builder.profile.timeline = Some(Timeline {
            interval_ns: timeline.step_ns.unwrap_or(recording.interval_ns()),
            slots: timeline.slots,
            slots_used: timeline.slots_used,
            thinned: timeline.thinned,
            tracks,
        });
    }

    fn node(&mut self, node: u32) -> u32 {
        let tree = &self.builder.recording.tree;
        let node = self.without_dead_inlinees(node, |it| (tree.node(it).parent, tree.node(it).method));
        for new in missing(node, &self.node_indexes, |node| tree.node(node).parent) {
            let Node { parent, method } = tree.node(new);
            let frame = Frame {
                parent: parent.map(|it| self.node_indexes[&it]),
                method: self.builder.method(method),
                line: 0,
            };
            self.node_indexes.insert(new, self.frames.intern(frame));
        }
        self.node_indexes[&node]
    }

    fn place(&mut self, place: u32) -> u32 {
        let tree = &self.builder.recording.tree;
        let place =
            self.without_dead_inlinees(place, |it| (tree.place(it).parent, tree.place(it).frame.method));
        for new in missing(place, &self.place_indexes, |place| tree.place(place).parent) {
            let step = tree.place(new);
            let source_map =
                self.builder.registry.get(step.frame.method).and_then(|it| it.source_map.as_ref());
            let line = source_map.map_or(step.frame.line, |map| map.own_line(step.frame.line));
            let (parent, method) =
                (step.parent.map(|it| self.place_indexes[&it]), self.builder.method(step.frame.method));
            let frame = self.frames.intern(Frame { parent, method, line });
            self.place_indexes.insert(new, frame);
            // The timeline needs no lines, so any place of a node serves it.
            self.node_indexes.entry(tree.node_of(new)).or_insert(frame);
        }
        self.place_indexes[&place]
    }

    /// The JIT's tables do not describe every instruction, so a sample can be taken for a neighbour's, even for that of
    /// an inlined method that never ran. It is then the caller's. `step` gives a frame's parent and its method.
    fn without_dead_inlinees(&self, leaf: u32, step: impl Fn(u32) -> (Option<u32>, u32)) -> u32 {
        let frames = successors(Some(step(leaf)), |&(parent, _)| parent.map(&step)).take(INLINED_FRAMES);
        let dead = frames.filter(|&(_, method)| self.builder.is_dead_inlinee(method));
        dead.last().and_then(|(parent, _)| parent).unwrap_or(leaf)
    }

    fn state(&mut self, state: &ThreadState) -> u32 {
        let inside = state.inside.and_then(|id| self.builder.registry.get(id));
        self.states.intern(State {
            waiting: state.waiting,
            lock: state.lock.as_deref().map(String::from),
            idle: state.idle,
            inside: inside.map(|entry| format!("{}.{}", entry.class(), entry.simple_name())),
            throwing: state.throwing,
            allocated: state.allocated.as_deref().map(String::from),
            size_class: state.size_class,
            leaks: 0,
        })
    }
}

/// `last` and those of its ancestors that have no index yet, outermost first.
fn missing(last: u32, indexes: &FxHashMap<u32, u32>, parent: impl Fn(u32) -> Option<u32>) -> Vec<u32> {
    let mut missing: Vec<_> =
        successors(Some(last), |&it| parent(it)).take_while(|it| !indexes.contains_key(it)).collect();
    missing.reverse();
    missing
}
