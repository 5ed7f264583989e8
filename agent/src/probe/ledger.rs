//! Reads a block's counters while its thread goes on counting, and manages its cache of edges.

use super::block::{Block, EdgeKey, MAX_COUNTERS};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::time::{Duration, Instant};

/// What was counted since the last harvest.
#[derive(Default)]
pub struct Harvest {
    /// By the places of the counters, in order.
    pub counted: Vec<(u32, u64)>,
    pub edges: Vec<(EdgeKey, u64)>,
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
    /// In order of place.
    seen_counts: Vec<(u32, u64)>,
    seen_edges: FxHashMap<EdgeKey, u64>,
    /// Calls on edges that the cache had no room for.
    evicted: FxHashMap<EdgeKey, u64>,
    cache_in_use: bool,
    read_at: Option<Instant>,
    /// Its counters are zero, and stay so until it is cleared for another owner.
    is_poured: bool,
}

impl Ledger {
    /// Counts one call on `key` and moves it to `home`, where the probe looks first. Only for the block's owner.
    pub fn place_edge(&mut self, block: Block, home: usize, key: EdgeKey) {
        self.cache_in_use = true;
        let entries = block.edge_entries();
        let line = (0..4).map(|way| &entries[home ^ way]);
        let found = line.clone().find(|entry| read(entry).0 == key);
        let Some(vacated) = found.or_else(|| line.min_by_key(|entry| read(entry).1)) else { return };
        let (old_key, mut calls) = read(vacated);
        if old_key != key && calls > 0 {
            self.add_edge_calls(old_key, std::mem::take(&mut calls));
        }
        write(vacated, read(&entries[home]));
        write(&entries[home], (key, calls + 1));
    }

    pub fn add_edge_calls(&mut self, key: EdgeKey, calls: u64) {
        *self.evicted.entry(key).or_default() += calls;
    }

    pub fn harvest(&mut self, block: Block, slots: usize) -> Harvest {
        let mut harvest = Harvest::default();
        let mut earlier = std::mem::take(&mut self.seen_counts).into_iter().peekable();
        let (slots, only_recent) = (if self.is_poured { 0 } else { slots }, self.begin_reading());
        pprof_native::pages::each_nonzero(block.counters(slots), only_recent, |slot, count| {
            let slot = slot as u32;
            while let Some(passed) = earlier.next_if(|it| it.0 < slot) {
                self.seen_counts.push(passed);
            }
            let mut seen = earlier.next_if(|it| it.0 == slot).map_or(0, |it| it.1);
            harvest.counted.extend(news(&mut seen, count).map(|more| (slot, more)));
            self.seen_counts.push((slot, seen));
        });
        self.seen_counts.extend(earlier);
        let mut edges = self.evicted.clone();
        for (key, calls) in self.cache(block).iter().map(read).filter(|&(_, calls)| calls != 0) {
            *edges.entry(key).or_default() += calls;
        }
        for (key, calls) in edges {
            harvest
                .edges
                .extend(news(self.seen_edges.entry(key).or_default(), calls).map(|calls| (key, calls)));
        }
        harvest
    }

    /// Whether all the news are recent.
    fn begin_reading(&mut self) -> bool {
        let now = Instant::now();
        self.read_at.replace(now).is_some_and(|last| now - last < RECENT)
    }

    /// Moves the counters into another block of the calling thread's, which is several times faster than a harvest.
    pub fn pour(&mut self, block: Block, into: Block) {
        let (counters, sums) = (block.counters(MAX_COUNTERS), into.counters(MAX_COUNTERS));
        if self.seen_counts.is_empty() && counters.len() <= sums.len() {
            pprof_native::pages::each_nonzero(counters, self.begin_reading(), |slot, count| {
                sums[slot].store(sums[slot].load(Relaxed) + count, Relaxed);
                counters[slot].store(0, Relaxed);
            });
            self.is_poured = true;
        }
    }

    /// Goes on from a `harvest`, so that each method in it has the counts of one moment.
    pub fn steady(&mut self, block: Block, harvest: &mut Harvest, siblings: Siblings) {
        let (mut done, mut further) = (FxHashSet::default(), Vec::new());
        for &(slot, _) in &harvest.counted {
            let slots = if done.contains(&slot) { Vec::new() } else { siblings(slot) };
            let Some(&last) = slots.iter().max() else { continue };
            let (values, doubt) = read_at_once(block.counters(last as usize + 1), &slots);
            for (&slot, value) in slots.iter().zip(values).filter(|(_, value)| *value > 0) {
                let at = self.seen_counts.binary_search_by_key(&slot, |it| it.0).unwrap_or_else(|at| {
                    self.seen_counts.insert(at, (slot, 0));
                    at
                });
                further.extend(news(&mut self.seen_counts[at].1, value).map(|more| (slot, more)));
            }
            harvest.in_transit.push((slot, 1 + doubt));
            done.extend(slots);
        }
        harvest.counted.extend(further);
        harvest.counted.sort_unstable();
    }

    /// Zeroes what the last harvest saw, for the next thread. The block's thread has ended.
    pub fn clear(&mut self, block: Block, slots: usize) {
        let counters = block.counters(slots);
        self.seen_counts.iter().for_each(|&(slot, _)| counters[slot as usize].store(0, Relaxed));
        // Writing only what is in use leaves the other pages untouched.
        let used = self.cache(block).iter().filter(|entry| read(entry).1 != 0);
        used.for_each(|entry| write(entry, (EdgeKey(0), 0)));
        *self = Self { read_at: self.read_at, ..Self::default() };
    }

    fn cache(&self, block: Block) -> &'static [[AtomicU64; 2]] {
        if self.cache_in_use { block.edge_entries() } else { &[] }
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

fn read(entry: &[AtomicU64; 2]) -> (EdgeKey, u64) {
    (EdgeKey(entry[0].load(Relaxed)), entry[1].load(Relaxed))
}

fn write(entry: &[AtomicU64; 2], (key, calls): (EdgeKey, u64)) {
    entry[0].store(key.0, Relaxed);
    entry[1].store(calls, Relaxed);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_harvest_has_only_the_news_whichever_counters_have_moved() {
        let (block, mut ledger) = (Block::new().unwrap(), Ledger::default());
        for moved in [&[5, 9][..], &[2, 9], &[], &[5, 7, 11]] {
            moved.iter().for_each(|&slot| _ = block.counters(12)[slot as usize].fetch_add(3, Relaxed));
            assert_eq!(
                ledger.harvest(block, 12).counted,
                Vec::from_iter(moved.iter().map(|&slot| (slot, 3)))
            );
        }
        ledger.clear(block, 12);
        assert_eq!(ledger.harvest(block, 12).counted, []);
    }

    #[test]
    fn edges_that_fight_over_one_line_lose_no_call_between_harvests() {
        let (block, mut ledger) = (Block::new().unwrap(), Ledger::default());
        let (mut made, mut harvested) = (FxHashMap::<_, u64>::default(), FxHashMap::<_, u64>::default());
        for step in 1..=5000u32 {
            let caller = (step.wrapping_mul(2_654_435_761) >> 16) % 11;
            ledger.place_edge(block, 8 + caller as usize % 4, EdgeKey::new(caller, 2));
            *made.entry(EdgeKey::new(caller, 2)).or_default() += 1;
            if step % 500 == 0 {
                for (key, calls) in ledger.harvest(block, 3).edges {
                    *harvested.entry(key).or_default() += calls;
                }
                assert_eq!(harvested, made);
            }
        }
        ledger.clear(block, 3);
        assert!(block.edge_entries().iter().all(|entry| read(entry) == (EdgeKey(0), 0)));
    }
}
