//! Moves the counters that are busy, or that many threads use, into a dense part of every block.
//!
//! At their own slots, the counters of one request lie scattered over thousands of cache lines and a hundred pages,
//! which each thread of a pool has its own copy of. Moved, they lie side by side in the order in which they run.
//!
//! Tables in `PprofProbe` tell the probes, and C2 takes their entries for constants. Code that was compiled before a
//! move goes on counting at the slot, so a counter's value is the sum of both places.

use super::block::MOVED_COUNTERS;
use crate::support::lock;
use rustc_hash::FxHashMap;
use std::sync::Mutex;

/// These bits of a slot choose its entry in `PprofProbe.MOVES`, which has the slot's other bits, and its word in these.
const INDEX_MASK: u32 = (1 << 16) - 1;
const UNDECIDED: i32 = -1;
pub const STAYS: i32 = -2;

/// A counter moves when it starts from zero for this many times: in so many threads, scopes or requests. Most code
/// runs only while a program starts, on one or two threads.
const STARTS_TO_MOVE: u8 = 4;
/// Of the first so many starts, every other moves its counter. C2 compiles the probes after a few thousand calls, and
/// must have seen both ways through them by then: a trap there would count against every method that inlines them.
const EARLY_STARTS: u64 = 1024;

#[derive(Default)]
pub struct Moves(Mutex<Table>);

#[derive(Default)]
struct Table {
    /// By slot.
    starts: Vec<u8>,
    all_starts: u64,
    /// The slot of each place that is taken.
    slots: Vec<u32>,
    places: FxHashMap<u32, u32>,
}

impl Table {
    fn word(&mut self, slot: u32, is_busy: bool) -> u32 {
        let Self { starts, all_starts, slots, places } = self;
        starts.resize(starts.len().max(slot as usize + 1), 0);
        starts[slot as usize] = starts[slot as usize].saturating_add(1);
        *all_starts += 1;
        let is_early = *all_starts <= EARLY_STARTS && all_starts.is_multiple_of(2);
        if (is_busy || is_early || starts[slot as usize] >= STARTS_TO_MOVE) && slots.len() < MOVED_COUNTERS {
            places.entry(slot).or_insert_with(|| {
                slots.push(slot);
                slots.len() as u32 - 1
            });
        }
        places.get(&slot).copied().unwrap_or(slot + MOVED_COUNTERS as u32)
    }
}

impl Moves {
    /// The index of the word for a counter that starts from zero in some block, or that has become busy there.
    pub fn word(&self, slot: u32, is_busy: bool) -> u32 {
        lock(&self.0).word(slot, is_busy)
    }

    /// The same, but it returns the counter's entry in `PprofProbe.MOVES`.
    pub fn entry(&self, slot: u32, is_busy: bool) -> i32 {
        let mut table = lock(&self.0);
        match table.word(slot, is_busy) {
            word if word < MOVED_COUNTERS as u32 => (slot & !INDEX_MASK | word) as i32,
            _ if table.slots.len() == MOVED_COUNTERS => STAYS,
            _ => UNDECIDED,
        }
    }

    /// Turns the indexes of a block's words into slots.
    pub fn name(&self, counted: &mut [(u32, u64)]) {
        let table = lock(&self.0);
        for (word, _) in counted {
            *word = word.checked_sub(MOVED_COUNTERS as u32).unwrap_or_else(|| table.slots[*word as usize]);
        }
    }

    /// The indexes of all the words that these slots are counted in.
    pub fn words(&self, slots: &[u32]) -> Vec<u32> {
        let table = lock(&self.0);
        let moved = slots.iter().filter_map(|slot| table.places.get(slot).copied());
        slots.iter().map(|slot| slot + MOVED_COUNTERS as u32).chain(moved).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_counters_take_both_ways_through_a_probe() {
        let moves = Moves::default();
        assert_eq!([7, 8, 9, 10].map(|slot| moves.entry(slot, false)), [UNDECIDED, 0, UNDECIDED, 1]);
    }

    #[test]
    fn counters_move_in_the_order_in_which_they_run_until_there_is_no_room() {
        let moves = Moves(Table { all_starts: EARLY_STARTS, ..Table::default() }.into());
        let last_of_four = |slot| (0..STARTS_TO_MOVE).map(|_| moves.entry(slot, false)).collect::<Vec<_>>();
        assert_eq!(last_of_four(70_000), [UNDECIDED, UNDECIDED, UNDECIDED, 1 << 16]);
        assert_eq!((moves.entry(5, true), moves.entry(70_000, false)), (1, 1 << 16));

        let mut counted: Vec<_> = moves.words(&[5, 6, 70_000]).into_iter().map(|word| (word, 1)).collect();
        moves.name(&mut counted);
        assert_eq!(counted.iter().map(|it| it.0).collect::<Vec<_>>(), [5, 6, 70_000, 5, 70_000]);

        let entries: Vec<_> = (10..10 + MOVED_COUNTERS as u32).map(|slot| last_of_four(slot)[3]).collect();
        assert_eq!(entries.iter().filter(|&&entry| entry == STAYS).count(), 2);
    }
}
