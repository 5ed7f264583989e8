//! All that was recorded since the last reset. Methods are known by their ids.

use super::jvm_threads::JvmTimes;
use super::lines::{Counted, Cut, Doubts};
use super::rows::{Rows, ThreadState};
use super::survivors::Alive;
use super::timeline::Timeline;
use super::tree::Tree;
use crate::probe::edges::EdgeKey;
use crate::probe::exact::stopwatch::{EdgeTimes, MethodTimes};
use crate::probe::scopes::{Latencies, NONE, ScopeId, Tally};
use crate::sample::Precision;
use pprof_profile::{Interner, Span};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::time::Duration;

#[derive(Default)]
pub struct Recording {
    pub began_unix_ms: Option<u64>,
    pub rows: Rows,
    pub edges: FxHashMap<EdgeKey, EdgeTimes>,
    pub timings: FxHashMap<u32, MethodTimes>,
    /// In `lines` mode, the sum of each counter.
    pub counted: Counted,
    /// Over all periods.
    pub doubts: Doubts,
    /// Where the period before ended.
    pub after: Option<Cut>,
    pub scopes: FxHashMap<ScopeId, Tally>,
    pub latencies: Latencies,
    pub tree: Tree,
    pub states: Interner<ThreadState>,
    pub timeline: Timeline,
    pub gc_pauses: Vec<Span>,
    pub jvm_times: JvmTimes,
    /// Calls that were made on no known thread, and so are in no row.
    pub lost_calls: FxHashMap<u32, u64>,
    /// The `threads=` globs that some thread has matched.
    pub matched_globs: FxHashSet<String>,
    pub samples: u64,
    pub unwalked_samples: u64,
    pub samples_by_precision: BTreeMap<Precision, u64>,
    /// How many intervals had passed at the latest tick.
    pub(super) intervals: f64,
    /// Recorded time at the latest tick.
    pub(super) ticked_ns: u64,
    /// Recorded time before the current stretch.
    pub(super) earlier: Duration,
}

/// What a profile needs besides, as of the moment at which it ends.
#[derive(Default)]
pub struct Ending {
    pub duration: Duration,
    pub doubts: Doubts,
    pub alive: Option<Alive>,
    /// Of the recording's scopes, each with whether it is a test.
    pub scope_names: FxHashMap<ScopeId, (String, bool)>,
    /// Each method's calls in the life of the process.
    pub lifetime_calls: FxHashMap<u32, u64>,
}

impl Recording {
    /// Those that have counts or samples.
    pub(super) fn scope_ids(&self) -> FxHashSet<ScopeId> {
        let sampled = self.rows.all.iter().flat_map(|row| row.times.keys()).map(|spot| spot.scope);
        let counted = self.scopes.keys().chain(self.latencies.by_scope.keys()).copied();
        counted.chain(sampled).filter(|&id| id != NONE).collect()
    }

    /// The kinds of sample that are common enough to sway the figures, each with its share in per cent.
    pub fn common_precisions(&self) -> impl Iterator<Item = (&Precision, u64)> {
        let common = self.samples_by_precision.iter().filter(|&(_, samples)| samples * 10 > self.samples);
        common.map(|(precision, samples)| (precision, samples * 100 / self.samples))
    }

    /// The time between samples that was achieved, on average.
    pub fn interval_ns(&self) -> u64 {
        (self.ticked_ns as f64 / self.intervals).round() as u64
    }
}
