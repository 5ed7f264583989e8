//! A profile's scopes.

use super::builder::Builder;
use crate::jvm::counts_allocated_bytes;
use crate::methods::FIRST_ID;
use crate::probe::Probes;
use crate::probe::scopes::{ScopeId, Tally, sum_by_key};
use pprof_options::Options;
use pprof_profile::{Count, Interner, Measure, Profile, Scope, What, format_count};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// Adds a row for each scope that has counts or samples, in order of name. Returns the index of each.
pub fn add(builder: &mut Builder, probes: &Probes) -> FxHashMap<ScopeId, u32> {
    let (recording, names) = (builder.recording, &builder.ending.scope_names);
    let by_name: BTreeMap<&str, ScopeId> = names.iter().map(|(&id, (name, _))| (&**name, id)).collect();
    let (mut frames, empty) = (Interner::default(), Tally::default());
    for (name, id) in &by_name {
        let tally = recording.scopes.get(id).unwrap_or(&empty);
        let [queries, pings] = super::queries::of(&tally.statements, &mut frames);
        let durations =
            Some(recording.latencies.by_scope.get(id).map(|it| it.durations.clone()).unwrap_or_default());
        let scope = Scope { name: (*name).into(), is_test: names[id].1, durations, queries, pings };
        add_scope(builder, probes, scope, tally);
    }
    builder.profile.sql_frames = frames.into_values().into_iter().cloned().collect();
    by_name.into_values().zip(0..).collect()
}

fn add_scope(builder: &mut Builder, probes: &Probes, scope: Scope, tally: &Tally) {
    let label = builder.profile.add_scope(scope, tally.entries, tally.statements.count());
    if counts_allocated_bytes() {
        builder.profile.measures.recorded.set(&[Measure::ScopeBytes], true);
        let (what, measure) = (What::All, Measure::ScopeBytes);
        builder.profile.counts.push(Count { label, what, measure, value: tally.bytes });
    }
    let counted = || tally.counters.iter().copied().collect();
    let bytecodes = builder
        .profile
        .has(Measure::Bytecodes)
        .then(|| probes.lines.lock().bytecodes(probes.slots, &counted()));
    let calls = builder.profile.has(Measure::Calls).then(|| calls(probes, tally));
    for (measure, pairs) in [(Measure::Calls, calls), (Measure::Bytecodes, bytecodes)] {
        for (method, value) in by_method(builder, pairs.into_iter().flatten()) {
            builder.profile.counts.push(Count { label, what: What::Method(method), measure, value });
        }
    }
}

/// By method id, which may come more than once.
pub(super) fn calls(probes: &Probes, tally: &Tally) -> Vec<(u32, u64)> {
    let mut calls = probes.slots.read().calls(&tally.counters);
    calls.extend(tally.calls.clone());
    calls
}

/// With the profile's indexes in place of ids, each once.
pub(super) fn by_method(
    builder: &mut Builder,
    counts: impl IntoIterator<Item = (u32, u64)>,
) -> Vec<(u32, u64)> {
    let mut counts = counts
        .into_iter()
        .filter(|it| it.0 >= FIRST_ID)
        .map(|(id, count)| (builder.method(id), count))
        .collect();
    sum_by_key(&mut counts);
    counts
}

pub fn notes(options: &Options, profile: &Profile) -> Option<String> {
    if profile.scopes.iter().any(|it| it.name == Scope::OTHERS) {
        let limit = format_count(Scope::LIMIT as u64);
        return Some(format!(
            "There were more than {limit} scopes, and the rest share the row {}.",
            Scope::OTHERS
        ));
    }
    (options.scopes.any() && profile.scopes.is_empty()).then(|| {
        format!(
            "No scope was entered: nothing that scope={} names ran while this was recorded.",
            options.scopes.texts().join(":")
        )
    })
}
