//! Reads a block's counters while its thread goes on counting.

use super::block::Block;
use super::moves::Moves;
use rustc_hash::FxHashSet;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::time::{Duration, Instant};

/// What was counted since the last harvest.
#[derive(Default)]
pub struct Harvest {
    /// By slot. One may come more than once.
    pub counted: Vec<(u32, u64)>,
    /// For each method that was read at once, one of its counters, and how many calls may have been between two.
    pub in_transit: Vec<(u32, u64)>,
}

/// The places of all the line counters of the method that has a given one.
pub type Siblings<'a> = &'a dyn Fn(u32) -> Vec<u32>;

/// A busy thread pauses at least for the kernel's tick, which comes every 10 ms or sooner.
const PATIENCE: Duration = Duration::from_millis(20);

/// No page that was written within this time has gone to swap.
const RECENT: Duration = Duration::from_millis(500);

/// Nobody but the owner may clear a counter, so a harvest remembers what it saw instead.
#[derive(Default)]
pub struct Ledger {
    /// By the index of the block's word, in order.
    seen_counts: Vec<(u32, u64)>,
    read_at: Option<Instant>,
    /// Its counters are zero, and stay so until it is cleared for another owner.
    is_poured: bool,
}

impl Ledger {
    pub fn harvest(&mut self, block: Block, moves: &Moves) -> Harvest {
        let mut harvest = Harvest::default();
        let mut earlier = std::mem::take(&mut self.seen_counts).into_iter().peekable();
        let words = if self.is_poured { &[] } else { block.words() };
        pprof_native::pages::each_nonzero(words, self.begin_reading(), |word, count| {
            let word = word as u32;
            while let Some(passed) = earlier.next_if(|it| it.0 < word) {
                self.seen_counts.push(passed);
            }
            let mut seen = earlier.next_if(|it| it.0 == word).map_or(0, |it| it.1);
            harvest.counted.extend(news(&mut seen, count).map(|more| (word, more)));
            self.seen_counts.push((word, seen));
        });
        self.seen_counts.extend(earlier);
        moves.name(&mut harvest.counted);
        harvest
    }

    /// Whether all the news are recent.
    fn begin_reading(&mut self) -> bool {
        let now = Instant::now();
        self.read_at.replace(now).is_some_and(|last| now - last < RECENT)
    }

    /// Moves the counters into another block of the calling thread's, which is several times faster than a harvest.
    pub fn pour(&mut self, block: Block, into: Block) {
        let (counters, sums) = (block.words(), into.words());
        if self.seen_counts.is_empty() && counters.len() <= sums.len() {
            pprof_native::pages::each_nonzero(counters, self.begin_reading(), |slot, count| {
                sums[slot].store(sums[slot].load(Relaxed) + count, Relaxed);
                counters[slot].store(0, Relaxed);
            });
            self.is_poured = true;
        }
    }

    /// Goes on from a `harvest`, so that each method in it has the counts of one moment.
    pub fn steady(&mut self, block: Block, moves: &Moves, harvest: &mut Harvest, siblings: Siblings) {
        let (mut done, mut further) = (FxHashSet::default(), Vec::new());
        for &(slot, _) in &harvest.counted {
            let slots = if done.contains(&slot) { Vec::new() } else { siblings(slot) };
            if slots.is_empty() {
                continue;
            }
            // A counter that moved meanwhile was not read whole.
            let (words, (values, doubt)) = loop {
                let words = moves.words(&slots);
                let reading = read_at_once(block.words(), &words);
                if words == moves.words(&slots) {
                    break (words, reading);
                }
            };
            for (word, value) in words.into_iter().zip(values).filter(|(_, value)| *value > 0) {
                let at = self.seen_counts.binary_search_by_key(&word, |it| it.0).unwrap_or_else(|at| {
                    self.seen_counts.insert(at, (word, 0));
                    at
                });
                further.extend(news(&mut self.seen_counts[at].1, value).map(|more| (word, more)));
            }
            harvest.in_transit.push((slot, 1 + doubt));
            done.extend(slots);
        }
        moves.name(&mut further);
        harvest.counted.extend(further);
    }

    /// Zeroes what the last harvest saw, for the next thread. The block's thread has ended.
    pub fn clear(&mut self, block: Block) {
        let words = block.words();
        self.seen_counts.iter().for_each(|&(word, _)| words[word as usize].store(0, Relaxed));
        *self = Self { read_at: self.read_at, ..Self::default() };
    }
}

/// Counters only grow, so if two readings agree, they are those of a moment between. Also returns how far the closest
/// two were apart.
fn read_at_once(counters: &[AtomicU64], slots: &[u32]) -> (Vec<u64>, u64) {
    let (start, mut readings) = (Instant::now(), vec![0; 2 * slots.len()]);
    let mut best = (Vec::new(), u64::MAX);
    while best.0.is_empty() || best.1 > 0 && start.elapsed() < PATIENCE {
        for (reading, &slot) in readings.iter_mut().zip(slots.iter().chain(slots)) {
            *reading = counters[slot as usize].load(Acquire);
        }
        let (first, second) = readings.split_at(slots.len());
        let moved = first.iter().zip(second).map(|(first, second)| second.saturating_sub(*first)).sum();
        if moved < best.1 {
            best = (first.to_vec(), moved);
        }
    }
    best
}

fn news(seen: &mut u64, total: u64) -> Option<u64> {
    (total > *seen).then(|| total - std::mem::replace(seen, total))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_harvest_has_only_the_news_whichever_counters_have_moved() {
        let (block, mut ledger) = (Block::new().unwrap(), Ledger::default());
        for moved in [&[5, 9][..], &[2, 9], &[], &[5, 7, 11]] {
            moved.iter().for_each(|&slot| _ = block.counters()[slot as usize].fetch_add(3, Relaxed));
            assert_eq!(
                ledger.harvest(block, &Moves::default()).counted,
                Vec::from_iter(moved.iter().map(|&slot| (slot, 3)))
            );
        }
        ledger.clear(block);
        assert_eq!(ledger.harvest(block, &Moves::default()).counted, []);
    }
}
