//! The sampler's share of a limit that it has in common with the program.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub struct Allowance {
    most: u64,
    taken: AtomicU64,
}

/// One of the allowance, until it is dropped.
pub struct Permit(&'static Allowance);

impl Allowance {
    pub fn new(most: u64) -> Self {
        Self { most, taken: 0.into() }
    }

    /// `None` if all are taken, or `most` are.
    pub fn take(&'static self, most: u64) -> Option<Permit> {
        let one_more = |taken| (taken < self.most.min(most)).then_some(taken + 1);
        self.taken.fetch_update(Relaxed, Relaxed, one_more).ok().map(|_| Permit(self))
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.0.taken.fetch_sub(1, Relaxed);
    }
}
