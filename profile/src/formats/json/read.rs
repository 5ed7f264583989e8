//! Turns the stored keys back into the tables.

use super::stored;
use crate::analysis::{GroupBy, Selection, rollup};
use crate::model::Measure::{Bytecodes, Calls, Executions, Running, Waiting};
use crate::model::{
    Code, Count, Entry, Frame, Label, Measure, Measures, Method, Mode, Part, Profile, Sample, Scope, State,
    Thread, What,
};
use serde::de::{Deserialize, Deserializer, SeqAccess, Visitor};

impl TryFrom<stored::Profile> for Profile {
    type Error = String;

    fn try_from(mut stored: stored::Profile) -> Result<Self, String> {
        let mut methods = Methods::default();
        stored.methods.drain(..).for_each(|it| methods.add(it));
        tables(methods, stored)
    }
}

/// The stored methods, as far as they have been read.
#[derive(Default)]
pub(super) struct Methods {
    pub list: Vec<Method>,
    /// Own and total, running and then waiting.
    times: Vec<[[u64; 2]; 2]>,
    counts: Vec<Count>,
    /// Only its code and the counts of that, which come after the others.
    code: Profile,
}

impl<'de> Deserialize<'de> for Methods {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for Methods {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a sequence")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(method) = list.next_element()? {
            self.add(method);
        }
        Ok(self)
    }
}

pub(super) fn tables<M>(methods: Methods, stored: stored::Profile<M>) -> Result<Profile, String> {
    let damaged = |fault| format!("the profile is damaged: {fault}");
    super::validate::check(&stored, &methods.list).map_err(damaged)?;
    let mut profile =
        Profile { measures: measures(&stored, &methods), methods: methods.list, ..methods.code };
    profile.counts.splice(..0, methods.counts);
    let frame_of = add_samples(&mut profile, &stored);
    let times = stored_times(&stored, &methods.times);
    let stored::Profile { run, threads, edges, scopes, mut timeline, .. } = stored;
    let counted = edges
        .iter()
        .filter_map(|it| Some((What::Edge { caller: it.caller, callee: it.callee }, it.counted().value()?)));
    profile.counts.extend(counted.map(|(what, calls)| Count::of_run(what, Calls, calls)));
    for (index, stored::Thread { name, count, calls }) in (0..).zip(threads) {
        profile.threads.push(Thread { name, count });
        profile.counts.extend(by_method(Label::Thread(index), Calls, calls));
    }
    for (index, it) in (0..).zip(scopes) {
        let entries = it.slowest.into_iter().chain(it.typical);
        profile.entries.extend(entries.map(|it| Entry { scope: index, ..it }));
        let scope = Scope {
            name: it.name,
            is_test: it.is_test,
            durations: it.durations,
            queries: it.queries,
            pings: it.pings,
        };
        let label = profile.add_scope(scope, it.entries, it.statements);
        let bytes = |value| Count { label, what: What::All, measure: Measure::ScopeBytes, value };
        profile.counts.extend(it.bytes.map(bytes));
        profile.counts.extend(by_method(label, Calls, it.calls).chain(by_method(
            label,
            Bytecodes,
            it.bytecodes,
        )));
    }
    let slices = timeline.iter_mut().flat_map(|it| &mut it.tracks).flat_map(|it| &mut it.slices);
    slices.for_each(|it| it.node = frame_of[it.node as usize]);
    // An import's scopes were not counted.
    profile.counts.retain(|it| run.measures.is_empty() || it.what != What::All);
    profile.sql_frames = stored.sql_frames;
    let helpers = stored.helpers.map(|it| Profile::try_from(*it).map(Box::new)).transpose()?;
    let stored::Profile { skipped, gc_pauses, notes, jvms, origins, .. } = stored;
    let mut profile =
        Profile { run: run.run, timeline, skipped, gc_pauses, notes, jvms, origins, helpers, ..profile };
    profile.check_sums().map_err(damaged)?;
    profile.check_depths()?;
    profile.join_rows();
    profile.sort_out_entries();
    keep_times(&mut profile, times);
    profile.check_sums().map_err(damaged)?;
    Ok(profile)
}

fn measures<M>(stored: &stored::Profile<M>, methods: &Methods) -> Measures {
    let run = &stored.run;
    let mut measures = match run.imported_from {
        None if run.is_baseline => Measures::of_baseline(run.mode),
        None => Measures::of(run.mode),
        Some(_) if !run.measures.is_empty() => Measures {
            is_sampled: run.samples > 0,
            has_states: true,
            ..Measures::only(&run.measures, run.unit)
        },
        Some(_) if run.mode == Mode::Count => Measures::only(&[Calls], run.unit),
        Some(_) => Measures {
            is_sampled: run.samples > 0,
            has_callers: stored.edges.iter().any(|it| it.calls.is_some()),
            ..Measures::only(&[Running, Calls], run.unit)
        },
    };
    measures.unit = run.unit;
    measures.has_states &= !stored.place_times.is_empty() || stored.paths.is_empty();
    measures.recorded.set(&[Calls], measures.recorded.has(Calls) && !run.no_call_counts);
    stored.memory().for_each(|(measure, _)| measures.recorded.set(&[measure], measures.has_states));
    measures.recorded.set(&[Measure::ScopeBytes], stored.scopes.iter().any(|it| it.bytes.is_some()));
    // One scope of a profile has bytecodes, and nothing else of `lines` mode.
    let has_code = methods.code.code.iter().any(|it| !matches!(it.part, Part::Loop(_)));
    measures.recorded.set(&Measure::OF_CODE, measures.recorded.has(Executions) && has_code);
    measures
}

/// Returns a frame for each node.
fn add_samples<M>(profile: &mut Profile, stored: &stored::Profile<M>) -> Vec<u32> {
    let mut known = vec![None; stored.nodes.len()];
    for (index, place) in (0..).zip(&stored.places) {
        let method = stored.nodes[place.node as usize].method;
        profile.frames.push(Frame { parent: place.parent, method, line: place.line });
        known[place.node as usize].get_or_insert(index);
    }
    let mut frame_of: Vec<u32> = Vec::with_capacity(known.len());
    for (node, known) in stored.nodes.iter().zip(known) {
        let parent = node.parent.map(|parent| frame_of[parent as usize]);
        frame_of.push(known.unwrap_or_else(|| {
            profile.frames.push(Frame { parent, method: node.method, line: 0 });
            profile.frames.len() as u32 - 1
        }));
    }
    profile.states.clone_from(&stored.states);
    let times = stored.place_times.iter().map(|it| (stored.states[it.state as usize].measure(), it));
    let memory = stored.memory().filter(|_| profile.measures.has_states);
    let memory = memory.flat_map(|(measure, list)| list.iter().map(move |it| (measure, it)));
    profile.samples.extend(times.chain(memory).map(|(measure, it)| Sample {
        thread: it.thread,
        frame: it.place,
        state: it.state,
        scope: it.scope,
        measure,
        value: it.ns,
        samples: it.samples,
    }));
    if stored.place_times.is_empty() && !stored.paths.is_empty() {
        profile.states = vec![State::default()];
        for path in &stored.paths {
            let (thread, frame) = (path.thread, frame_of[path.node as usize]);
            let both = [(Running, path.running_ns, path.samples), (Waiting, path.waiting_ns, 0)];
            let both = both.into_iter().filter(|&(_, value, samples)| value > 0 || samples > 0);
            profile.samples.extend(both.map(|(measure, value, samples)| Sample {
                thread,
                frame,
                state: 0,
                scope: None,
                measure,
                value,
                samples,
            }));
        }
    }
    frame_of
}

impl Methods {
    fn add(&mut self, stored: stored::Method) {
        let method = self.list.len() as u32;
        self.times
            .push([[stored.self_ns, stored.total_ns], [stored.self_waiting_ns, stored.total_waiting_ns]]);
        let counts = [(Calls, Some(stored.calls)), (Bytecodes, stored.bytecodes)];
        self.counts.extend(
            counts
                .into_iter()
                .filter_map(|(measure, value)| Some(Count::of_run(What::Method(method), measure, value?))),
        );
        let lines = stored.lines.into_iter().filter_map(|it| Some((it.file, it.line, Part::Line, it.count?)));
        let sites =
            stored.sites.into_iter().map(|it| (it.file, it.line, Part::Site(it.kind, it.target), it.count));
        let on_one_line = stored.loops.chunk_by(|a, b| (&a.file, a.line) == (&b.file, b.line));
        let loops = on_one_line
            .flat_map(|it| (0..).zip(it))
            .map(|(nth, it)| (it.file.clone(), it.line, Part::Loop(nth), it.iterations));
        lines.chain(sites).chain(loops).for_each(|(file, line, part, count)| {
            self.code.add_code(Code { method, file, line, part }, count)
        });
        self.list.push(Method {
            class: stored.class,
            name: stored.name,
            descriptor: stored.descriptor,
            kind: stored.kind,
            source_file: stored.source_file,
            implements: stored.implements,
            is_bridge: stored.is_bridge,
            inlined_lines: stored.inlined_lines,
            calls_at_least: stored.calls_at_least,
            counts_at_least: stored.counts_at_least,
            durations: stored.durations,
        });
    }
}

fn by_method(label: Label, measure: Measure, pairs: Vec<(u32, u64)>) -> impl Iterator<Item = Count> {
    pairs.into_iter().map(move |(method, value)| Count { label, what: What::Method(method), measure, value })
}

fn stored_times<M>(stored: &stored::Profile<M>, methods: &[[[u64; 2]; 2]]) -> Vec<Count> {
    let mut times: Vec<Count> = stored.edges.iter().flat_map(|edge| edge.times()).collect();
    for (index, it) in (0..).zip(methods) {
        for (measure, &[own, total]) in [Running, Waiting].into_iter().zip(it) {
            times.extend(
                [(What::Method(index), own), (What::Total(index), total)]
                    .map(|(what, ns)| Count::of_run(what, measure, ns)),
            );
        }
    }
    for (label, it) in (0..).map(Label::Scope).zip(&stored.scopes) {
        let both = [(Running, it.running_ns), (Waiting, it.waiting_ns)];
        times.extend(both.map(|(measure, value)| Count { label, what: What::All, measure, value }));
    }
    times
}

/// Keeps as counts those kinds of times that the samples do not give: measured ones, and those of a coarsened sum.
fn keep_times(profile: &mut Profile, mut times: Vec<Count>) {
    let [methods, scopes] = [GroupBy::Method, GroupBy::Scope].map(|by| rollup(profile, Selection::All, by));
    let sampled = |it: &Count| match (it.label, it.what) {
        (Label::Scope(scope), _) => scopes[scope as usize].own(it.measure).weight(),
        (_, What::Method(method)) => methods[method as usize].own(it.measure).weight(),
        (_, What::Total(method)) => methods[method as usize].total(it.measure).weight(),
        _ => it.value,
    };
    let kind = |it: &Count| (it.label == Label::Run, it.measure);
    let mut kept: Vec<_> =
        times.iter().filter(|it| it.value > 0 && it.value != sampled(it)).map(kind).collect();
    kept.extend(profile.measures.has_durations.then_some((true, Running)));
    kept.extend(profile.run.edge_times_estimated.then_some((true, Running)));
    kept.sort_unstable();
    kept.dedup();
    times.retain(|it| profile.has(it.measure) && kept.contains(&kind(it)));
    if !times.is_empty() {
        profile.counts.extend(times);
        profile.join_rows();
    }
}
