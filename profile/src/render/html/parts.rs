//! The threads, the scopes and the waits, in the shapes of `page/part.js` and `page/waiting.js`.

use crate::analysis::own::OwnCode;
use crate::model::names::shown;
use crate::model::{Profile, Wait};
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// URLs name threads, so namesakes are numbered.
#[derive(Default)]
pub(super) struct ThreadNames(FxHashMap<String, u32>);

impl ThreadNames {
    pub(super) fn distinct(&mut self, name: &str) -> String {
        let name = if name.is_empty() { "(unnamed)".into() } else { shown(name) };
        match *self.0.entry(name.clone()).and_modify(|uses| *uses += 1).or_insert(1) {
            1 => name,
            uses => self.distinct(&format!("{name} ({uses})")),
        }
    }
}

#[derive(Serialize)]
pub(super) struct ThreadRow<'a> {
    name: String,
    count: u64,
    calls: &'a [(u32, u64)],
    running: u64,
    waiting: u64,
}

pub(super) fn threads(profile: &Profile) -> Vec<ThreadRow<'_>> {
    let mut names = ThreadNames::default();
    let rows = profile.threads.iter().zip(profile.thread_times()).map(|(thread, time)| ThreadRow {
        name: names.distinct(&thread.name),
        count: thread.count,
        calls: &thread.calls,
        running: time.running_ns,
        waiting: time.waiting_ns,
    });
    rows.collect()
}

#[derive(Serialize)]
pub(super) struct ScopeRow<'a> {
    id: usize,
    name: String,
    entries: u64,
    statements: u64,
    calls: &'a [(u32, u64)],
    bytecodes: &'a [(u32, u64)],
    running: u64,
    waiting: u64,
    samples: u64,
}

pub(super) fn scopes(profile: &Profile) -> Vec<ScopeRow<'_>> {
    let rows = profile.scopes.iter().enumerate().map(|(id, scope)| ScopeRow {
        id,
        name: shown(&scope.name),
        entries: scope.entries,
        statements: scope.statements,
        calls: &scope.calls,
        bytecodes: &scope.bytecodes,
        running: scope.running_ns,
        waiting: scope.waiting_ns,
        samples: 0,
    });
    let mut rows: Vec<ScopeRow> = rows.collect();
    for time in profile.place_times.iter().filter(|it| profile.states[it.state as usize].waiting.is_none()) {
        if let Some(scope) = time.scope {
            rows[scope as usize].samples += time.samples;
        }
    }
    rows
}

pub(super) fn waits(profile: &Profile, own: &OwnCode) -> Value {
    let mine: Vec<bool> = profile.methods.iter().map(|method| own.contains(method)).collect();
    let spot = |place: usize| {
        (profile.nodes[profile.places[place].node as usize].method, profile.places[place].line)
    };
    let mut own_spots: Vec<Option<(u32, u32)>> = Vec::with_capacity(profile.places.len());
    for (index, place) in profile.places.iter().enumerate() {
        let own = Some(spot(index)).filter(|&(method, _)| mine[method as usize]);
        own_spots.push(own.or_else(|| own_spots[place.parent? as usize]));
    }
    let mut sums: BTreeMap<_, (u64, u64)> = BTreeMap::new();
    for time in &profile.place_times {
        let (state, place) = (&profile.states[time.state as usize], time.place as usize);
        if let Some(kind) = state.waiting {
            // The method that a thread was stopped in says nothing of why it was.
            let inside = state.inside.as_ref().filter(|_| !matches!(kind, Wait::Cpu | Wait::GcPause));
            let key =
                (kind, state.lock.as_ref().or(inside), state.idle, spot(place), own_spots[place], time.scope);
            let sum = sums.entry(key).or_default();
            *sum = (sum.0 + time.ns, sum.1 + time.samples);
        }
    }
    let rows = sums.into_iter().map(|((kind, on, idle, top, own, scope), (time, samples))| {
        let on = on.map(|name| shown(name));
        json!({"kind": kind, "on": on, "idle": idle, "top": top, "own": own, "scope": scope, "time": time, "samples": samples})
    });
    rows.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_threads_have_one_name() {
        let mut names = ThreadNames::default();
        assert_eq!(
            ["a (2)", "a", "a", ""].map(|it| names.distinct(it)),
            ["a (2)", "a", "a (2) (2)", "(unnamed)"]
        );
    }
}
