//! What the recorder keeps for a live thread: its names, and its samples until they are filed under one.

use super::rows::Times;
use crate::sample::Precision;
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, VecDeque};
use std::time::Instant;

/// A sample comes up to a round after its time, and a server may rename a thread twice for each request.
const FORMER_NAMES: usize = 1024;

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
    /// The rows that count it as one of their threads.
    pub rows: FxHashSet<usize>,
    /// Each with the time until which it held, oldest first.
    former_names: VecDeque<(Instant, String)>,
}

impl ThreadLog {
    pub fn end_name(&mut self, name: String) {
        if self.former_names.len() == FORMER_NAMES {
            self.former_names.pop_front();
        }
        self.former_names.push_back((Instant::now(), name));
    }

    /// `None` if it has had its present name since then.
    pub fn former_name(&self, at: Instant) -> Option<&String> {
        self.former_names
            .get(self.former_names.partition_point(|(until, _)| *until < at))
            .map(|(_, name)| name)
    }
}
