//! The entries that are kept apart, with their own counts. Their samples come with the others.

use super::builder::Builder;
use super::scopes::{by_method, calls};
use crate::probe::Probes;
use crate::probe::scopes::{EntryLog, Latency};
use pprof_profile::{Entry, Measure, Query};
use std::sync::atomic::Ordering::Relaxed;

/// Returns the log of each that it has added, unless that is partial.
pub fn add<'a>(builder: &mut Builder<'a>, probes: &Probes) -> Vec<Option<&'a EntryLog>> {
    let mut logs = Vec::new();
    for (id, latency) in &builder.recording.latencies.by_scope {
        let is_named = |scope: &u32| builder.profile.scopes[*scope as usize].is_named();
        let Some(scope) = builder.scopes.get(id).copied().filter(is_named) else { continue };
        for (duration_ns, log) in telling(latency) {
            let entry = whole(builder, probes, log);
            logs.push(entry.is_some().then_some(log));
            let entry = entry.unwrap_or(Entry { is_partial: true, ..Entry::default() });
            builder.profile.entries.push(Entry { scope, duration_ns, ..entry });
        }
    }
    logs
}

/// A single entry has none to be compared with.
fn telling(Latency { durations, entries, forgotten_ns }: &Latency) -> impl Iterator<Item = (u64, &EntryLog)> {
    let typical_ns = durations
        .percentile(0.5)
        .and_then(|median| entries.iter().map(|it| it.0).min_by_key(|it| it.abs_diff(median)));
    let tells = move |ns: u64| entries.len() > 1 && (ns >= *forgotten_ns || Some(ns) <= typical_ns);
    entries.iter().filter(move |it| tells(it.0)).map(|(ns, log)| (*ns, &**log))
}

fn whole(builder: &mut Builder, probes: &Probes, log: &EntryLog) -> Option<Entry> {
    let (entry, tally) = {
        let facts = log.facts();
        let queries = facts.queries.iter().map(|(text, &(count, ns))| Query {
            text: text.to_string(),
            count,
            ns,
            ..Query::default()
        });
        let entry = Entry {
            start_ns: Some(facts.start_ns?),
            paused_ns: facts.paused_ns,
            nested_ns: facts.nested_ns,
            unattended_ns: facts.unattended_ns,
            bytes: Some(facts.bytes).filter(|&it| it > 0),
            queries: Query::joined(queries),
            ..Entry::default()
        };
        (entry, facts.tally.clone())
    };
    let has_calls = builder.profile.has(Measure::Calls) && !log.lacks_calls.load(Relaxed);
    Some(Entry { calls: has_calls.then(|| by_method(builder, calls(probes, &tally))), ..entry })
}
