//! How much a file may make us build. A few bytes can stand for much, so its size alone says little.

use crate::model::units::format_count;

/// The largest input, before and after decompression. A full default timeline takes a tenth of it.
pub(crate) const MAX_BYTES: u64 = 1 << 30;
/// The memory for all the lists of a stored profile.
pub(crate) const MAX_LIST_BYTES: usize = 1 << 30;

pub(crate) const METHODS: Limit = Limit { most: 1_000_000, of: "methods" };
pub(crate) const DEPTH: Limit = Limit { most: 100_000, of: "frames in one stack" };
/// Collapsed stacks and pprof's format spell out every stack.
pub(crate) const FRAMES: Limit = Limit { most: 2_000_000_000, of: "frames in all its stacks" };
pub(crate) const IMPORTED_NODES: Limit = Limit { most: 4_000_000, of: "call paths" };
pub(crate) const IMPORTED_EDGES: Limit = Limit { most: 4_000_000, of: "pairs of a caller and a callee" };
pub(crate) const BASELINE_LINES: Limit = Limit { most: 4_000_000, of: "lines" };
pub(crate) const DEMANGLED_BYTES: Limit = Limit { most: 250_000_000, of: "bytes of demangled names" };

pub(crate) struct Limit {
    pub most: usize,
    of: &'static str,
}

impl Limit {
    pub fn check(&self, count: usize) -> Result<(), String> {
        if count <= self.most {
            return Ok(());
        }
        let most = format_count(self.most as u64);
        Err(format!("it holds more than {most} {}, the most that a profile may", self.of))
    }
}
