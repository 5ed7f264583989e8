//! How long each scope's entries took, with the few entries that are kept: the slowest, and typical ones.

use super::entry_log::{EntryLog, SHARDS, own_shard};
use super::names::ScopeId;
use crate::support::lock;
use pprof_profile::Histogram;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

/// An entry this long can afford a lock that all threads share, and two readings of a block.
pub(super) const LONG_NS: u64 = 1_000_000;
/// The median moves, so more than one entry is kept near it.
const TYPICAL: usize = 3;
/// Short entries are sorted out this many at a time.
const BATCH: usize = 24;
const SCOPES_IN_A_SHARD: usize = 32;
/// An entry of a Spring service has about 100 KB of calls. So only the scopes whose slowest stand out most keep any.
const SCOPES_WITH_ENTRIES: usize = 128;

#[derive(Default)]
pub struct Latency {
    pub durations: Histogram,
    /// Each with its duration.
    pub entries: Vec<(u64, Arc<EntryLog>)>,
    /// An entry this long was given up for lack of room, so no shorter one is among the slowest.
    pub forgotten_ns: u64,
}

#[derive(Default)]
#[repr(align(128))]
pub struct Latencies {
    pub by_scope: FxHashMap<ScopeId, Latency>,
    with_entries: usize,
}

/// The entries that have ended since the recorder last asked.
pub struct Ended {
    short: [Mutex<Latencies>; SHARDS],
    others: Mutex<Latencies>,
}

impl Latency {
    fn record(&mut self, ns: u64, log: &Arc<EntryLog>, batch: usize) {
        self.durations.record(ns);
        self.entries.push((ns, log.clone()));
        if self.entries.len() >= batch {
            self.sort_out();
        }
    }

    fn sort_out(&mut self) {
        self.durations.keep_telling(&mut self.entries, |it| it.0, TYPICAL);
    }
}

impl Latencies {
    pub fn add(&mut self, scope: ScopeId, more: Latency) {
        self.change(scope, |sum| {
            sum.durations.add(&more.durations);
            sum.entries.extend(more.entries);
            sum.forgotten_ns = sum.forgotten_ns.max(more.forgotten_ns);
            sum.sort_out();
        });
    }

    fn change(&mut self, scope: ScopeId, change: impl FnOnce(&mut Latency)) {
        let latency = self.by_scope.entry(scope).or_default();
        self.with_entries -= usize::from(!latency.entries.is_empty());
        change(latency);
        self.with_entries += usize::from(!latency.entries.is_empty());
        if self.with_entries > 2 * SCOPES_WITH_ENTRIES {
            let mut keeping: Vec<_> =
                self.by_scope.values_mut().filter(|it| !it.entries.is_empty()).collect();
            keeping.sort_by_cached_key(|Latency { durations, .. }| {
                Reverse((durations.max_ns - durations.percentile(0.5).unwrap_or(0), durations.max_ns))
            });
            for latency in keeping.drain(SCOPES_WITH_ENTRIES..) {
                (latency.entries, latency.forgotten_ns) = (Vec::new(), latency.durations.max_ns);
            }
            self.with_entries = SCOPES_WITH_ENTRIES;
        }
    }

    fn take_from(&mut self, other: &mut Self) {
        other.by_scope.drain().for_each(|(scope, latency)| self.add(scope, latency));
    }
}

impl Default for Ended {
    fn default() -> Self {
        Self { short: std::array::from_fn(|_| Mutex::default()), others: Mutex::default() }
    }
}

impl Ended {
    pub(super) fn add(&self, scope: ScopeId, ns: u64, log: &Arc<EntryLog>) {
        if ns >= LONG_NS || !log.lacks_calls.load(Relaxed) {
            return lock(&self.others).change(scope, |it| it.record(ns, log, 0));
        }
        let mut shard = lock(&self.short[own_shard()]);
        shard.by_scope.entry(scope).or_default().record(ns, log, BATCH);
        if shard.by_scope.len() > SCOPES_IN_A_SHARD {
            lock(&self.others).take_from(&mut shard);
        }
    }

    pub fn take(&self) -> Latencies {
        let mut all = std::mem::take(&mut *lock(&self.others));
        self.short.iter().for_each(|shard| all.take_from(&mut lock(shard)));
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_scopes_keep_every_duration_and_few_logs() {
        let (ended, mut logs) = (Ended::default(), Vec::new());
        for entry in 0..100_000 {
            let (scope, log) = (entry % 20_000, EntryLog::new());
            log.lacks_calls.store(true, Relaxed);
            let ns =
                if entry == 40_777 { 50 * LONG_NS } else { u64::from(1 + scope % 2 * 2_000_000 + entry % 7) };
            ended.add(scope, ns, &log);
            logs.push(Arc::downgrade(&log));
        }
        assert!(logs.iter().filter(|it| it.strong_count() > 0).count() < 2_500);
        let all = ended.take().by_scope;
        assert!(all.len() == 20_000 && all.values().all(|it| it.durations.count() == 5));
        assert_eq!(all[&777].entries[0].0, 50 * LONG_NS);
    }
}
