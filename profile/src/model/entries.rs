//! The few entries of each scope that are kept apart: the slowest, and a typical one.

use super::compact::{is_default, stored_as_array};
use super::histogram::SLOWEST;
use super::{Profile, Query, Scope};
use serde::{Deserialize, Serialize};

/// One run of a scope, on all its threads. The scope's own figures include it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    #[serde(skip)]
    pub scope: u32,
    pub duration_ns: u64,
    /// From the start of the recording. A merged profile has none.
    pub start_ns: Option<u64>,
    /// It began before the recording did, so only its duration is known.
    #[serde(skip_serializing_if = "is_default")]
    pub is_partial: bool,
    /// In the collector's pauses. Like the next two, it is read from a clock.
    pub paused_ns: u64,
    /// In the scopes that it opened.
    pub nested_ns: u64,
    /// With no thread working or waiting for it.
    pub unattended_ns: u64,
    pub bytes: Option<u64>,
    /// By method. `None` if they were not told from those of other entries.
    pub calls: Option<Vec<(u32, u64)>>,
    pub queries: Vec<Query>,
    pub times: Vec<EntryTime>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "StoredTime", into = "StoredTime")]
pub struct EntryTime {
    pub frame: u32,
    pub state: u32,
    /// The scope's own figures leave such work out, but it has delayed the entry.
    pub is_one_time: bool,
    pub ns: u64,
    pub samples: u64,
}

stored_as_array!(EntryTime as StoredTime { frame: u32, state: u32, is_one_time: bool, ns: u64, samples: u64 });

impl Entry {
    /// Its figures that a reader may add up.
    pub(super) fn sums(&self) -> impl Iterator<Item = u64> {
        let times = self.times.iter().flat_map(|it| [it.ns, it.samples]);
        [self.duration_ns, self.paused_ns, self.nested_ns, self.unattended_ns]
            .into_iter()
            .chain(times)
            .chain(self.calls.iter().flatten().map(|it| it.1))
            .chain(self.queries.iter().flat_map(Query::sums))
    }
}

impl Scope {
    /// The median, the 99th percentile and the maximum of its entries' wall times.
    pub fn latencies(&self) -> Option<[u64; 3]> {
        let durations = self.durations.as_ref()?;
        let [_, p50, p99, max] = durations.spread()?;
        // Of so few, it is the slowest, which is known exactly.
        Some([p50, if durations.count() < 100 { max } else { p99 }, max])
    }
}

impl Profile {
    /// The kept entry that is nearest to the scope's median, and those that took longer, the slowest first.
    pub fn entries_of(&self, scope: u32) -> Option<(&Entry, &[Entry])> {
        let all = &self.entries;
        let kept =
            &all[all.partition_point(|it| it.scope < scope)..all.partition_point(|it| it.scope <= scope)];
        let median =
            self.scopes[scope as usize].durations.as_ref().filter(|_| !kept.is_empty())?.percentile(0.5)?;
        let whole = kept.iter().enumerate().filter(|it| !it.1.is_partial);
        let (at, typical) = whole.min_by_key(|(_, it)| {
            // The median is known no better than this, so one that has its calls serves as well.
            let distance = it.duration_ns.abs_diff(median);
            (it.calls.is_none() || distance > median / 16, distance)
        })?;
        Some((typical, &kept[..at.min(SLOWEST)]))
    }

    /// Puts the entries in order, and leaves only those that [`Self::entries_of`] gives.
    pub fn sort_out_entries(&mut self) {
        self.entries.sort_by_key(|it| (it.scope, std::cmp::Reverse(it.duration_ns)));
        let kept = (0..self.scopes.len() as u32).filter_map(|scope| self.entries_of(scope));
        self.entries = kept.flat_map(|(typical, slowest)| slowest.iter().chain([typical])).cloned().collect();
    }
}
