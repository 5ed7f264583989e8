//! A request is named only once its route is known. This tells the recorder whose its earlier samples were.

use super::names::{ScopeId, UNNAMED};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

/// The recorder looks in each round of sampling, and so many requests do not fit into one.
const KEPT: usize = 1 << 16;

#[derive(Default)]
pub struct LateNames {
    given_out: AtomicU32,
    /// An unnamed id, and the scope that it turned out to be.
    latest: OnceLock<Box<[AtomicU64]>>,
}

impl LateNames {
    pub(super) fn new_id(&self) -> ScopeId {
        UNNAMED | (self.given_out.fetch_add(1, Relaxed) % UNNAMED)
    }

    pub(super) fn note(&self, unnamed: ScopeId, scope: ScopeId) {
        let latest = self.latest.get_or_init(|| (0..KEPT).map(|_| 0.into()).collect());
        latest[unnamed as usize % KEPT].store(u64::from(unnamed) << 32 | u64::from(scope), Relaxed);
    }

    /// `None` while it has no name.
    pub fn scope_of(&self, unnamed: ScopeId) -> Option<ScopeId> {
        let pair = self.latest.get()?[unnamed as usize % KEPT].load(Relaxed);
        ((pair >> 32) as ScopeId == unnamed).then_some(pair as ScopeId)
    }
}
