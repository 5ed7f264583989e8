//! A profile's sampled part: call paths, places, the timeline and the JVM's own threads.

use super::builder::Builder;
use crate::record::rows::{Spot, ThreadState};
use pprof_profile::{
    Interner, Kind, Method, Node, PathTime, Place, PlaceTime, Slice, State, Thread, Timeline, Track,
};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::iter::successors;

/// Takes over only the nodes and places that wanted threads were at.
pub struct Stacks<'b, 'a> {
    builder: &'b mut Builder<'a>,
    nodes: Interner<Node>,
    places: Interner<Place>,
    states: Interner<State>,
    /// The profile's indexes for the recording's.
    node_indexes: FxHashMap<u32, u32>,
    place_indexes: FxHashMap<u32, u32>,
}

impl<'b, 'a> Stacks<'b, 'a> {
    pub fn new(builder: &'b mut Builder<'a>) -> Self {
        let (nodes, places, states, node_indexes, place_indexes) = Default::default();
        Self { builder, nodes, places, states, node_indexes, place_indexes }
    }

    pub fn add_all(mut self) {
        self.add_samples();
        self.add_jvm_threads();
        self.add_timeline();
        let profile = &mut self.builder.profile;
        profile.nodes = self.nodes.into_values();
        profile.places = self.places.into_values();
        profile.states = self.states.into_values();
        profile.paths = paths(&profile.place_times, &profile.places, &profile.states);
    }

    fn add_samples(&mut self) {
        let recording = self.builder.recording;
        for (thread, row) in (0..).zip(&recording.rows.all) {
            let mut times: Vec<_> = row.times.iter().collect();
            times.sort_unstable_by_key(|&(spot, _)| spot);
            for (&Spot { place, state, scope }, time) in times {
                let (place, state) =
                    (self.place(place), self.state(&recording.states.values()[state as usize]));
                let scope = self.builder.scopes.get(&scope).copied();
                let time = PlaceTime { thread, place, state, scope, ns: time.ns, samples: time.samples };
                self.builder.profile.place_times.push(time);
            }
        }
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
            let node = self.nodes.intern(Node { parent: None, method: method as u32 });
            profile.place_times.push(PlaceTime {
                thread: profile.threads.len() as u32,
                place: self.places.intern(Place { parent: None, node, line: 0 }),
                state: self.states.intern(State::default()),
                ns: time.cpu_ns,
                ..PlaceTime::default()
            });
            profile.threads.push(Thread {
                name: format!("[{label}]"),
                count: time.threads,
                calls: Vec::new(),
            });
        }
    }

    fn add_timeline(&mut self) {
        let recording = self.builder.recording;
        let (timeline, end_ns) = (&recording.timeline, self.builder.profile.run.duration_ns);
        let track = |it: Track| Track {
            name: it.name,
            slices: it.slices.iter().map(|&slice| Slice { node: self.node(slice.node), ..slice }).collect(),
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
        for new in missing(node, &self.node_indexes, |node| tree.node(node).parent) {
            let Node { parent, method } = tree.node(new);
            let node =
                Node { parent: parent.map(|it| self.node_indexes[&it]), method: self.builder.method(method) };
            self.node_indexes.insert(new, self.nodes.intern(node));
        }
        self.node_indexes[&node]
    }

    fn place(&mut self, place: u32) -> u32 {
        let tree = &self.builder.recording.tree;
        for new in missing(place, &self.place_indexes, |place| tree.place(place).parent) {
            let (step, node) = (tree.place(new), self.node(tree.node_of(new)));
            let source_map =
                self.builder.registry.get(step.frame.method).and_then(|it| it.source_map.as_ref());
            let line = source_map.map_or(step.frame.line, |map| map.own_line(step.frame.line));
            let place = Place { parent: step.parent.map(|it| self.place_indexes[&it]), node, line };
            self.place_indexes.insert(new, self.places.intern(place));
        }
        self.place_indexes[&place]
    }

    fn state(&mut self, state: &ThreadState) -> u32 {
        let inside = state.inside.and_then(|id| self.builder.registry.get(id));
        self.states.intern(State {
            waiting: state.waiting,
            lock: state.lock.as_deref().map(String::from),
            idle: state.idle,
            inside: inside.map(|entry| format!("{}.{}", entry.class(), entry.simple_name())),
            throwing: state.throwing,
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

/// The times by thread and node, without idle time.
pub fn paths(times: &[PlaceTime], places: &[Place], states: &[State]) -> Vec<PathTime> {
    let mut paths = BTreeMap::new();
    for time in times.iter().filter(|time| !states[time.state as usize].idle) {
        let (thread, node) = (time.thread, places[time.place as usize].node);
        let path = paths.entry((thread, node)).or_insert(PathTime { thread, node, ..PathTime::default() });
        if states[time.state as usize].waiting.is_some() {
            path.waiting_ns += time.ns;
        } else {
            path.running_ns += time.ns;
            path.samples += time.samples;
        }
    }
    paths.into_values().collect()
}
