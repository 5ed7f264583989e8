//! One thread's block of off-heap memory. `PprofProbe.java` has the same layout.
//!
//! | Offset | Holds |
//! |---|---|
//! | 0 | the [`Top`]: the innermost method that has a frame |
//! | 8 | whether the thread is in a scope or an API count, for the seams |
//! | `JOURNAL` | exact mode's latest entries and exits, after their number |
//! | `EDGES` | a cache of edge counters: a key and a count each |
//! | `COUNTERS` | the calls of each method, by id |
//!
//! Only the owning thread writes, with plain stores. Other threads read at any time.

use crate::methods::ID_BITS;
use pprof_native::arena::Plot;
use pprof_native::memory::Region;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

const ID_MASK: u64 = (1 << ID_BITS) - 1;
const IN_SUPER: u64 = 1 << 63;
const EXPECTED_SHIFT: u32 = 63 - ID_BITS;
const EDGE_ENTRIES: usize = 1 << 14;

const JOURNAL: usize = 1 << 12;
/// With their number, they fill one page.
pub const JOURNAL_ENTRIES: usize = 170;
const EDGES: usize = JOURNAL + (1 << 12);
const COUNTERS: usize = EDGES + EDGE_ENTRIES * 16;
pub const MAX_COUNTERS: usize = 1 << 24;

/// The innermost method that has a frame, in the low bits. Each such method keeps its caller's top in a local, and puts it
/// back on its way out, so a missed exit heals.
///
/// Exact mode has the depth in the next bits, which tells the frames of a recursion apart. The highest are the mark of
/// a constructor that is [calling `super()`](super::super_calls).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Top(pub u64);

impl Top {
    #[inline]
    pub fn method(self) -> u32 {
        (self.0 & ID_MASK) as u32
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn pushed(self, id: u32) -> Self {
        Self((self.0 & !ID_MASK).wrapping_add(1 << ID_BITS) | u64::from(id)).unmarked()
    }

    #[inline]
    pub fn is_marked(self) -> bool {
        self.0 & IN_SUPER != 0
    }

    #[inline]
    pub fn unmarked(self) -> Self {
        Self(self.0 & ((1 << EXPECTED_SHIFT) - 1))
    }

    /// Marked, with no constructor expected.
    pub fn in_super(self) -> Self {
        Self(self.unmarked().0 | IN_SUPER)
    }

    pub fn expected(self) -> u32 {
        (self.0 >> EXPECTED_SHIFT & ID_MASK) as u32
    }
}

/// A caller and a callee in one word, whose low bits are its place in the cache. Caller 0 is "no probed caller".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EdgeKey(pub u64);

impl EdgeKey {
    #[inline]
    pub fn new(caller: u32, callee: u32) -> Self {
        Self(u64::from(caller + Self::spread(callee)) | u64::from(callee) << 32)
    }

    pub fn caller(self) -> u32 {
        (self.0 as u32).wrapping_sub(Self::spread(self.callee()))
    }

    pub fn callee(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline]
    fn spread(callee: u32) -> u32 {
        callee.wrapping_mul(0x9E37_79B1) >> (32 - EDGE_ENTRIES.ilog2())
    }
}

/// The size of a block with this many counters.
pub(super) const fn bytes_for(counters: usize) -> usize {
    COUNTERS + counters * 8
}

/// Its part before the counters, and the mapping that it grows with.
#[derive(Clone, Copy, Debug)]
pub struct Block(Region, &'static Plot);

impl Block {
    pub(super) fn within(plot: &'static Plot, offset: usize) -> Self {
        Self(plot.region().after(offset), plot)
    }

    #[cfg(test)]
    pub fn new() -> std::io::Result<Self> {
        super::blocks::Blocks::default().add()
    }

    pub fn address(self) -> usize {
        self.0.address()
    }

    #[inline]
    pub fn top(self) -> Top {
        Top(self.0.longs(0, 1)[0].load(Relaxed))
    }

    #[inline]
    pub fn set_top(self, top: Top) {
        self.0.longs(0, 1)[0].store(top.0, Relaxed);
    }

    #[inline]
    pub fn set_in_scope(self, is_in: bool) {
        self.0.longs(8, 1)[0].store(is_in.into(), Relaxed);
    }

    #[inline]
    pub fn journal(self) -> (&'static AtomicU64, &'static [[AtomicU64; 3]]) {
        let words = self.0.longs(JOURNAL, 1 + JOURNAL_ENTRIES * 3);
        (&words[0], words[1..].as_chunks().0)
    }

    /// The first `count` counters, or as many as there is room for so far.
    pub fn counters(self, count: usize) -> &'static [AtomicU64] {
        let whole = self.1.region();
        let own = whole.after(self.address() - whole.address());
        own.longs(COUNTERS, count.min((own.bytes() - COUNTERS) / 8))
    }

    /// Pairs of key and count. The four entries of a cache line stand in for each other.
    pub fn edge_entries(self) -> &'static [[AtomicU64; 2]] {
        self.0.longs(EDGES, EDGE_ENTRIES * 2).as_chunks().0
    }

    /// The index of the entry at `address`, if that is in this block.
    pub fn edge_entry_at(self, address: usize) -> Option<usize> {
        Some(address.checked_sub(self.address() + EDGES)? / 16).filter(|&index| index < EDGE_ENTRIES)
    }
}
