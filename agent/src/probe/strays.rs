//! Calls that landed in the origin block, which belongs to no thread. They are missing from the profile.

use super::block::{EdgeKey, MAX_METHODS};
use super::shim;
use crate::registry::FIRST_ID;
use std::sync::atomic::Ordering::Relaxed;

/// Counts the call if `entry` is in the origin block, whose cache of edges stays empty.
pub fn count_edge(entry: usize, key: EdgeKey) -> bool {
    let origin = shim::origin();
    let is_stray = origin.edge_entry_at(entry).is_some();
    if is_stray {
        origin.counters(MAX_METHODS)[key.callee() as usize].fetch_add(1, Relaxed);
    }
    is_stray
}

/// A lower bound, since threads may have overwritten each other's counts. Every id is below `limit`.
pub fn calls(limit: usize) -> u64 {
    shim::origin().counters(limit)[FIRST_ID as usize..].iter().map(|calls| calls.load(Relaxed)).sum()
}
