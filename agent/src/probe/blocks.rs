//! Makes blocks, and keeps room in all of them for the counters that are in use.

use super::block::{self, Block};
use crate::support::lock;
use pprof_native::arena::{Arena, GRAIN};
use std::io;
use std::sync::Mutex;

pub struct Blocks(Mutex<Arena>);

impl Default for Blocks {
    fn default() -> Self {
        Self(Mutex::new(Arena::new(block::bytes_for(1), block::bytes_for(block::MAX_COUNTERS))))
    }
}

impl Blocks {
    /// A block at a multiple of 64 MB, so that the distances from the origin to all of them end in the same bits.
    pub fn add(&self) -> io::Result<Block> {
        lock(&self.0).add().map(|plot| Block::within(plot, 0))
    }

    /// A block with spare bytes `before` and `after` it, where an x86 instruction can name it in 32 bits if possible.
    /// It stands `shift` bytes further into the place that is found for it.
    pub fn add_low(&self, shift: usize, before: usize, after: usize) -> io::Result<Block> {
        let (skipped, offset) = (shift / GRAIN * GRAIN, shift % GRAIN + before);
        let plot = lock(&self.0).add_low(skipped, (offset + after).next_multiple_of(GRAIN))?;
        Ok(Block::within(plot, offset))
    }

    /// Gives every block, and each later one, the first `counters` counters. No probe may use one before that.
    pub fn make_room(&self, counters: usize) -> Result<(), &'static str> {
        if counters > block::MAX_COUNTERS {
            return Err("the agent has 16,777,216 counters, and all are in use");
        }
        lock(&self.0)
            .grow(block::bytes_for(counters))
            .map_err(|_| "the threads' counters could get no more address space; raise ulimit -v")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn earlier_and_later_blocks_get_the_room_that_is_made() {
        let blocks = Blocks::default();
        let (early, low) = (blocks.add().unwrap(), blocks.add_low(3 * GRAIN + 64, GRAIN, GRAIN).unwrap());
        assert!(early.address().is_multiple_of(1 << 26) && low.address() % 4096 == 64);
        blocks.make_room(100_000).unwrap();
        for block in [early, low, blocks.add().unwrap()] {
            assert!(block.counters().len() >= 100_000);
        }
        assert!(blocks.make_room(block::MAX_COUNTERS + 1).is_err());
    }
}
