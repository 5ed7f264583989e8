//! Hands out the places of counters in every block, and knows whose each one is.
//!
//! A place keeps its meaning for the life of the process, since a call that began in an earlier session may still
//! count in it. The calls of methods with neighbouring ids share a page.

use super::blocks::Blocks;
use super::edges::EdgeKey;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

const PAGE: u32 = 512;
/// Counters that belong together are set aside this many at a time.
const RUN: u32 = 8 * PAGE;
/// Beside an owner's id: the counter is not that of its calls.
const INSIDE: u32 = 1 << 31;

/// A counter's place, or why there is no room for it.
pub type Slot = Result<u32, &'static str>;

pub struct Slots {
    blocks: &'static Blocks,
    table: RwLock<Table>,
}

#[derive(Default)]
pub struct Table {
    /// The method id of each counter.
    owners: Vec<u32>,
    /// Where each page of ids has its calls counted.
    pages: Vec<u32>,
    /// What is left of the run for counters that are seldom touched, and so should make no page dirty.
    cold: Range<u32>,
    /// What is left of the runs that no `Run` is using.
    spare: Vec<Range<u32>>,
    /// The edges from callers to callees, each of which counts calls of its callee.
    by_edge: FxHashMap<EdgeKey, u32>,
    callers: FxHashMap<u32, u32>,
    for_new_edges: Range<u32>,
}

/// Keeps a class's counters side by side, on few pages, while other threads load classes too.
pub struct Run<'a> {
    slots: &'a Slots,
    left: Range<u32>,
}

impl Slots {
    pub fn new(blocks: &'static Blocks) -> Self {
        Self { blocks, table: RwLock::default() }
    }

    pub fn read(&self) -> RwLockReadGuard<'_, Table> {
        self.table.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Table> {
        self.table.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// The counter of a method that has no others.
    pub fn for_calls(&self, id: u32) -> Slot {
        if let Some(first) = self.read().pages.get((id / PAGE) as usize) {
            return Ok(first + id % PAGE);
        }
        let mut table = self.write();
        for page in table.pages.len() as u32..=id / PAGE {
            let first = table.add(self.blocks, PAGE, |index| page * PAGE + index)?;
            table.pages.push(first);
        }
        Ok(table.pages[(id / PAGE) as usize] + id % PAGE)
    }

    pub fn for_edge(&self, edge: EdgeKey) -> Slot {
        if let Some(&slot) = self.read().by_edge.get(&edge) {
            return Ok(slot);
        }
        let table = &mut *self.write();
        if !table.by_edge.contains_key(&edge) {
            let mut left = table.for_new_edges.clone();
            let slot = table.take(self.blocks, &mut left, edge.callee(), 1)?;
            (table.for_new_edges, table.owners[slot as usize]) = (left, edge.callee());
            table.by_edge.insert(edge, slot);
            table.callers.insert(slot, edge.caller());
        }
        Ok(table.by_edge[&edge])
    }

    pub fn run(&self) -> Run<'_> {
        Run { slots: self, left: self.write().spare.pop().unwrap_or_default() }
    }
}

impl Run<'_> {
    /// The first of `count` counters for the edges between a method's steps.
    pub fn for_steps(&mut self, id: u32, count: u32) -> Slot {
        self.slots.write().take(self.slots.blocks, &mut self.left, id, count)
    }

    /// These counters add up to the calls of their method.
    pub fn count_as_calls(&self, slots: impl Iterator<Item = u32>) {
        let mut table = self.slots.write();
        slots.for_each(|slot| table.owners[slot as usize] &= !INSIDE);
    }

    /// The first of `count` counters for a method's instructions that throw.
    pub fn for_losses(&self, id: u32, count: u32) -> Slot {
        let mut table = self.slots.write();
        let mut cold = table.cold.clone();
        let first = table.take(self.slots.blocks, &mut cold, id, count)?;
        table.cold = cold;
        Ok(first)
    }
}

impl Drop for Run<'_> {
    fn drop(&mut self) {
        if !self.left.is_empty() {
            self.slots.write().spare.push(self.left.clone());
        }
    }
}

impl Table {
    /// The method that a counter is in.
    pub fn owner(&self, slot: u32) -> u32 {
        self.owners[slot as usize] & !INSIDE
    }

    /// The calls among the values of some counters, by method id. A method may be listed more than once.
    pub fn calls(&self, counted: &[(u32, u64)]) -> Vec<(u32, u64)> {
        let owned = counted.iter().map(|&(slot, count)| (self.owners[slot as usize], count));
        owned.filter(|(owner, _)| owner & INSIDE == 0).collect()
    }

    /// The edge that a counter counts, if any.
    pub fn edge(&self, slot: u32) -> Option<EdgeKey> {
        self.callers.get(&slot).map(|&caller| EdgeKey::new(caller, self.owner(slot)))
    }

    /// Gives a method the start of `left`, or of a new run that takes its place.
    fn take(&mut self, blocks: &Blocks, left: &mut Range<u32>, id: u32, count: u32) -> Slot {
        if left.len() < count as usize {
            let first = self.add(blocks, count.max(RUN), |_| INSIDE)?;
            *left = first..first + count.max(RUN);
        }
        let first = left.start;
        left.start += count;
        self.owners[first as usize..][..count as usize].fill(id | INSIDE);
        Ok(first)
    }

    fn add(&mut self, blocks: &Blocks, count: u32, owner: impl Fn(u32) -> u32) -> Slot {
        let first = self.owners.len();
        blocks.make_room(first + count as usize)?;
        self.owners.extend((0..count).map(owner));
        Ok(first as u32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_are_told_from_the_other_counters_of_their_methods() {
        let slots = Slots::new(crate::support::forever(Blocks::default()));
        let mut run = slots.run();
        let (early, edges) = (slots.for_calls(7).unwrap(), run.for_steps(600, 3).unwrap());
        let (losses, late) = (run.for_losses(600, 2).unwrap(), slots.for_calls(600).unwrap());
        assert_eq!((slots.for_calls(7), run.for_losses(8, 1)), (Ok(early), Ok(losses + 2)));
        run.count_as_calls([edges].into_iter());
        let counted = [(early, 1), (edges, 2), (edges + 2, 3), (losses + 1, 4), (late, 5)];
        assert_eq!(slots.read().calls(&counted), [(7, 1), (600, 2), (600, 5)]);
        assert_eq!(counted.map(|(slot, _)| slots.read().owner(slot)), [7, 600, 600, 600, 600]);
    }

    #[test]
    fn classes_that_load_at_once_do_not_share_pages_and_the_next_goes_on_where_one_ended() {
        let slots = Slots::new(crate::support::forever(Blocks::default()));
        let (mut one, mut other) = (slots.run(), slots.run());
        let firsts = [one.for_steps(2, 3), other.for_steps(3, 3), one.for_steps(4, 3)];
        assert_eq!(firsts, [Ok(0), Ok(RUN), Ok(3)]);
        drop(one);
        assert_eq!(slots.run().for_steps(5, 1), Ok(6));
    }
}
