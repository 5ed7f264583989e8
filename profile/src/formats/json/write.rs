//! Works out the stored keys from the tables.

use super::stored::{self, Line, Loop, PathTime, Place, PlaceTime, Site, VERSION};
use crate::analysis::stacks::call_tree;
use crate::analysis::{Analysis, GroupBy, Row};
use crate::model::Measure::{
    Bytecodes, Bytes, Calls, Entries, Live, Running, ScopeBytes, Statements, Waiting,
};
use crate::model::{Count, Label, Measure, Method, Profile, Sample, What};
use serde::{Serialize, Serializer};
use std::collections::BTreeMap;

impl From<&Profile> for stored::Profile {
    fn from(profile: &Profile) -> Self {
        let analysis = Analysis::of(profile);
        with_methods(&analysis, methods(&analysis).collect())
    }
}

pub(super) struct Streamed<'a>(pub &'a Analysis<'a>);

impl Serialize for Streamed<'_> {
    fn serialize<S: Serializer>(&self, list: S) -> Result<S::Ok, S::Error> {
        list.collect_seq(methods(self.0))
    }
}

pub(super) fn with_methods<Methods: Default>(
    analysis: &Analysis,
    methods: Methods,
) -> stored::Profile<Methods> {
    let (profile, (nodes, node_of)) = (&**analysis, call_tree(analysis));
    let node = |frame: u32| node_of[frame as usize];
    let by_method = |label, measure| {
        let counts = profile.counts_of(label).iter().filter(|it| it.measure == measure);
        let pair =
            |it: &Count| if let What::Method(method) = it.what { Some((method, it.value)) } else { None };
        counts.filter_map(pair).collect()
    };
    let threads = (0..).zip(&profile.threads).map(|(index, it)| stored::Thread {
        name: it.name.clone(),
        count: it.count,
        calls: by_method(Label::Thread(index), Calls),
    });
    let scopes = (0..).zip(&profile.scopes).zip(analysis.by(GroupBy::Scope)).map(|((index, it), row)| {
        let (typical, slowest) = profile.entries_of(index).unzip();
        stored::Scope {
            name: it.name.clone(),
            is_test: it.is_test,
            durations: it.durations.clone(),
            slowest: slowest.unwrap_or_default().into(),
            typical: typical.cloned(),
            entries: row.own(Entries).weight(),
            calls: by_method(Label::Scope(index), Calls),
            bytecodes: by_method(Label::Scope(index), Bytecodes),
            running_ns: row.own(Running).weight(),
            waiting_ns: row.own(Waiting).weight(),
            statements: row.own(Statements).weight(),
            queries: it.queries.clone(),
            pings: it.pings.clone(),
            bytes: row.own(ScopeBytes).value(),
        }
    });
    let mut timeline = profile.timeline.clone();
    timeline
        .iter_mut()
        .flat_map(|it| &mut it.tracks)
        .flat_map(|it| &mut it.slices)
        .for_each(|it| it.node = node(it.node));
    let mut stored = stored::Profile {
        version: VERSION,
        run: stored::Run {
            run: profile.run.clone(),
            unit: profile.measures.unit,
            no_call_counts: !profile.has(Calls),
            measures: (Measure::SAMPLED.into_iter().chain([Calls, Bytecodes]).chain(Measure::OF_CODE))
                .filter(|&it| {
                    profile.has(it) && profile.run.imported_from.is_some() && profile.measures.has_states
                })
                .collect(),
        },
        methods,
        skipped: profile.skipped.clone(),
        threads: threads.collect(),
        nodes,
        paths: paths(profile, &node_of),
        edges: analysis.edges().into(),
        timeline,
        gc_pauses: profile.gc_pauses.clone(),
        notes: profile.notes.clone(),
        scopes: scopes.collect(),
        sql_frames: profile.sql_frames.clone(),
        jvms: profile.jvms.clone(),
        helpers: profile.helpers.as_deref().map(|it| Box::new(it.into())),
        origins: profile.origins.clone(),
        ..Default::default()
    };
    if profile.measures.has_states {
        let places = profile.frames.iter().zip(&node_of).map(|(it, &node)| Place {
            parent: it.parent,
            node,
            line: it.line,
        });
        let row = |it: &Sample| PlaceTime {
            thread: it.thread,
            place: it.frame,
            state: it.state,
            scope: it.scope,
            ns: it.value,
            samples: it.samples,
        };
        let times = profile.samples.iter().filter(|it| it.measure.is_time()).map(row);
        [stored.place_bytes, stored.place_objects, stored.place_live_bytes] =
            Measure::MEMORY.map(|it| profile.has(it).then(|| profile.samples_of(it).map(row).collect()));
        (stored.places, stored.place_times, stored.states) =
            (places.collect(), times.collect(), profile.states.clone());
    }
    stored
}

fn methods(profile: &Analysis) -> impl Iterator<Item = stored::Method> {
    (0..).zip(&profile.methods).zip(&profile.rows).map(|((index, it), row)| method(profile, index, it, row))
}

fn method(profile: &Analysis, index: u32, method: &Method, row: &Row) -> stored::Method {
    let Method {
        class,
        name,
        descriptor,
        kind,
        source_file,
        implements,
        is_bridge,
        inlined_lines,
        calls_at_least,
        counts_at_least,
        durations,
    } = method.clone();
    let lines = profile.lines(Some(index)).map(|it| Line {
        line: it.line,
        file: it.file.clone(),
        count: it.count().value(),
        self_ns: it.row.own(Running).weight(),
        total_ns: it.row.total(Running).weight(),
        self_waiting_ns: it.row.own(Waiting).weight(),
        self_samples: it.row.samples()[0],
        self_bytes: it.row.own(Bytes).unless_zero().value(),
        total_bytes: it.row.total(Bytes).unless_zero().value(),
        live_bytes: it.row.own(Live).unless_zero().value(),
    });
    let sites = profile.sites(Some(index)).map(|it| Site {
        line: it.code.line,
        file: it.code.file.clone(),
        kind: it.kind,
        target: it.target.into(),
        count: it.count.weight(),
    });
    let loops = profile.loops(Some(index)).map(|(it, count)| Loop {
        line: it.line,
        file: it.file.clone(),
        iterations: count.weight(),
    });
    stored::Method {
        class,
        name,
        descriptor,
        kind,
        calls: row.own(Calls).weight(),
        calls_at_least,
        self_ns: row.own(Running).weight(),
        total_ns: row.total(Running).weight(),
        self_waiting_ns: row.own(Waiting).weight(),
        total_waiting_ns: row.total(Waiting).weight(),
        self_samples: row.samples()[0],
        total_samples: row.samples()[1],
        self_bytes: row.own(Bytes).value(),
        total_bytes: row.total(Bytes).value(),
        live_bytes: row.own(Live).value(),
        durations,
        source_file,
        bytecodes: row.own(Bytecodes).value(),
        counts_at_least,
        lines: lines.collect(),
        sites: sites.collect(),
        loops: loops.collect(),
        implements,
        is_bridge,
        inlined_lines,
    }
}

fn paths(profile: &Profile, node_of: &[u32]) -> Vec<PathTime> {
    let mut paths = BTreeMap::new();
    for sample in profile.times() {
        let (thread, node) = (sample.thread, node_of[sample.frame as usize]);
        let path = paths.entry((thread, node)).or_insert(PathTime { thread, node, ..PathTime::default() });
        path.running_ns += sample.of(Running);
        path.waiting_ns += sample.of(Waiting);
        path.samples += if sample.measure == Running { sample.samples } else { 0 };
    }
    paths.into_values().collect()
}
