//! What the recorder keeps for a live thread: its names, and its samples until they are filed under one.

use super::rows::{Spot, Times};
use crate::probe::scopes::{ScopeId, UNNAMED};
use crate::sample::Precision;
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

/// A sample comes up to a round after its time.
const NAMES_ARE_KEPT: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Pending {
    pub times: Times,
    pub samples: u64,
    pub unwalked: u64,
    pub by_precision: BTreeMap<Precision, u64>,
}

#[derive(Default)]
pub struct ThreadLog {
    /// The samples under its present name. The JVM does not announce every change, so that is read when they are filed.
    pub pending: Pending,
    /// Those of requests that had no name yet.
    pub unnamed: Times,
    /// The rows that count it as one of their threads.
    pub rows: FxHashSet<usize>,
    /// Each with the time until which it held, oldest first.
    former_names: VecDeque<(Instant, String)>,
}

impl ThreadLog {
    /// Where a sample of this scope goes.
    pub fn times_for(&mut self, scope: ScopeId) -> &mut Times {
        if scope & UNNAMED == 0 { &mut self.pending.times } else { &mut self.unnamed }
    }

    /// Moves the samples for which `scope_of` knows the scope to the pending ones.
    pub fn name_late(&mut self, scope_of: impl Fn(ScopeId) -> Option<ScopeId>) {
        self.unnamed.retain(|&spot, time| {
            let named = scope_of(spot.scope).map(|scope| Spot { scope, ..spot });
            named.inspect(|&spot| self.pending.times.entry(spot).or_default().add(*time)).is_none()
        });
    }

    pub fn end_name(&mut self, name: String) {
        let now = Instant::now();
        let outdated = self.former_names.partition_point(|(until, _)| now - *until > NAMES_ARE_KEPT);
        self.former_names.drain(..outdated);
        self.former_names.push_back((now, name));
    }

    /// `None` if it has had its present name since then.
    pub fn former_name(&self, at: Instant) -> Option<&String> {
        self.former_names
            .get(self.former_names.partition_point(|(until, _)| *until < at))
            .map(|(_, name)| name)
    }
}
