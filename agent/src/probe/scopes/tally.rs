//! What one scope did.

use super::statements::Statements;
use rustc_hash::FxHashMap;
use std::hash::Hash;

#[derive(Clone, Default)]
pub struct Tally {
    pub entries: u64,
    pub statements: Statements,
    pub bytes: u64,
    /// In order of their place in a block. Thousands of tests each have hundreds, so a map would be dear.
    pub counters: Vec<(u32, u64)>,
    /// By method: the calls that were counted by the stopwatch.
    pub calls: FxHashMap<u32, u64>,
}

impl Tally {
    pub fn is_empty(&self) -> bool {
        self.entries == 0
            && self.bytes == 0
            && self.statements.0.is_empty()
            && self.counters.is_empty()
            && self.calls.is_empty()
    }

    pub fn add(&mut self, other: Self) {
        if self.is_empty() {
            *self = other;
            return;
        }
        self.entries += other.entries;
        self.bytes += other.bytes;
        self.statements.add(other.statements);
        self.add_counters(&other.counters);
        add_all(&mut self.calls, other.calls);
    }

    pub fn add_counters(&mut self, more: &[(u32, u64)]) {
        let known = self.counters.len();
        for &(slot, count) in more {
            match self.counters[..known].binary_search_by_key(&slot, |it| it.0) {
                Ok(at) => self.counters[at].1 += count,
                Err(_) => self.counters.push((slot, count)),
            }
        }
        if self.counters.len() > known {
            sum_by_key(&mut self.counters);
        }
    }
}

/// Leaves one pair for each key, in order. The sort merges runs that are in order already.
pub fn sum_by_key(pairs: &mut Vec<(u32, u64)>) {
    pairs.sort_by_key(|pair| pair.0);
    pairs.dedup_by(|later, kept| {
        kept.1 += if later.0 == kept.0 { later.1 } else { 0 };
        later.0 == kept.0
    });
}

pub fn add_all<K: Eq + Hash>(sums: &mut FxHashMap<K, u64>, counts: impl IntoIterator<Item = (K, u64)>) {
    counts.into_iter().for_each(|(key, count)| *sums.entry(key).or_default() += count);
}
