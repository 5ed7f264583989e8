//! Calls that landed in the origin block, which belongs to no thread. They are missing from the profile.

use super::block::{EdgeKey, MAX_METHODS};
use super::ledger::Ledger;
use super::shim;
use crate::registry::{FIRST_ID, registry};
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

/// Each method's calls since `ledger` was last used. Lower bounds, since threads may overwrite each other's counts.
pub fn harvest(ledger: &mut Ledger) -> Vec<(u32, u64)> {
    if !shim::is_defined() {
        return Vec::new();
    }
    let limit = registry().limit();
    let mut calls = ledger.harvest(shim::origin(), limit).calls;
    calls.retain(|&(id, _)| id >= FIRST_ID);
    calls
}
