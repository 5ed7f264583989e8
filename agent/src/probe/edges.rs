//! An edge is a caller and a callee. It gets a counter like any other when it is first taken.

use super::shim::Shim;
use crate::jvm::flags::Flags;
use crate::jvm::{Argument, Env};

/// `PprofProbe.edges` takes at most a 256th of the Java heap, at 8 bytes an entry.
const HEAP_FOR_AN_ENTRY: usize = 2048;
/// A Spring service takes tens of thousands of edges.
const MOST_ENTRIES: usize = 1 << 17;
const LEAST_ENTRIES: usize = 1 << 10;

/// A caller and a callee in one word, whose low bits depend on both. Caller 0 is "no probed caller".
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
        callee.wrapping_mul(0x9E37_79B1) >> 18
    }
}

/// Gives the probes a table in which to find edges. Without it they ask for nearly each, which is as exact.
pub fn make_table(env: &Env, shim: &Shim) {
    let heap = Flags::find().and_then(|flags| flags.size("MaxHeapSize")).unwrap_or(0);
    let entries = 1 << (heap / HEAP_FOR_AN_ENTRY).clamp(LEAST_ENTRIES, MOST_ENTRIES).ilog2();
    let _ = shim.call(env, c"makeEdges", c"(I)V", &[Argument::Int(entries)]);
}
