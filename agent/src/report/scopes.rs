//! A profile's scopes.

use super::builder::Builder;
use crate::methods::FIRST_ID;
use crate::probe::Probes;
use crate::probe::scopes::{NONE, ScopeId, Tally, sum_by_key};
use pprof_options::Options;
use pprof_profile::{Profile, Scope, format_count};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// Adds a row for each scope that has counts or samples, in order of name. Returns the index of each.
pub fn add(builder: &mut Builder, probes: &Probes) -> FxHashMap<ScopeId, u32> {
    let (recording, names) = (builder.recording, probes.scopes.names());
    let sampled = recording.rows.all.iter().flat_map(|row| row.times.keys()).map(|spot| spot.scope);
    let ids: FxHashSet<ScopeId> =
        recording.scopes.keys().copied().chain(sampled).filter(|&id| id != NONE).collect();
    let by_name: BTreeMap<&str, ScopeId> = ids.into_iter().map(|id| (names.name(id), id)).collect();
    for (name, id) in &by_name {
        let scope = row(builder, probes, name, recording.scopes.get(id).unwrap_or(&Tally::default()));
        builder.profile.scopes.push(Scope { is_test: names.is_test(*id), ..scope });
    }
    by_name.into_values().zip(0..).collect()
}

fn row(builder: &mut Builder, probes: &Probes, name: &str, tally: &Tally) -> Scope {
    let mode = builder.profile.run.mode;
    let mut by_index = |applies: bool, mut pairs: Vec<(u32, u64)>| {
        pairs.retain(|&(id, _)| applies && id >= FIRST_ID);
        pairs.iter_mut().for_each(|(id, _)| *id = builder.method(*id));
        sum_by_key(&mut pairs);
        pairs
    };
    let mut calls = probes.slots.read().calls(&tally.counters);
    calls.extend(tally.calls.clone());
    let counted = || tally.counters.iter().copied().collect();
    let bytecodes = mode.records_lines().then(|| probes.lines.lock().bytecodes(probes.slots, &counted()));
    Scope {
        name: name.into(),
        entries: tally.entries,
        statements: tally.statements,
        calls: by_index(mode.records_calls(), calls),
        bytecodes: by_index(true, bytecodes.unwrap_or_default()),
        ..Scope::default()
    }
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
