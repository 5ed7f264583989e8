//! One thread's block of off-heap memory. `PprofProbe.java` has the same layout.
//!
//! | Offset | Holds |
//! |---|---|
//! | 0 | the [`Top`]: the innermost method that has a frame |
//! | 8 | whether the thread is in a scope or an API count, for the seams |
//! | `JOURNAL` | exact mode's latest entries and exits, after their number |
//! | `WORDS` | the counters that [have moved](super::moves) |
//! | after those | all counters, by [slot](super::slots) |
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

const JOURNAL: usize = 1 << 12;
/// With their number, they fill one page.
pub const JOURNAL_ENTRIES: usize = 170;
const WORDS: usize = JOURNAL + (1 << 12);
pub const MOVED_COUNTERS: usize = 1 << 15;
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

/// The size of a block with this many counters.
pub(super) const fn bytes_for(counters: usize) -> usize {
    WORDS + (MOVED_COUNTERS + counters) * 8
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

    /// The moved counters and then the others, as many as there is room for so far.
    pub fn words(self) -> &'static [AtomicU64] {
        let whole = self.1.region();
        let own = whole.after(self.address() - whole.address());
        own.longs(WORDS, (own.bytes() - WORDS) / 8)
    }

    /// By slot.
    pub fn counters(self) -> &'static [AtomicU64] {
        &self.words()[MOVED_COUNTERS..]
    }
}
