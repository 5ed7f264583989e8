//! Calls that landed in the origin block, which belongs to no thread. They are missing from the profile.

use super::block::EdgeKey;
use super::ledger::Ledger;
use super::probes::Probes;
use crate::methods::FIRST_ID;

/// Counts the call if `entry` is in the origin block, whose cache of edges stays empty.
pub fn count_edge(probes: &Probes, entry: usize, key: EdgeKey) -> bool {
    let origin = probes.shim.origin();
    let is_lost = origin.edge_entry_at(entry).is_some();
    if is_lost {
        probes.slots.count_call(origin, key.callee());
    }
    is_lost
}

/// Each method's calls since `ledger` was last used. Lower bounds, since threads may overwrite each other's counts.
pub fn harvest(probes: &Probes, ledger: &mut Ledger) -> Vec<(u32, u64)> {
    if !probes.shim.is_defined() {
        return Vec::new();
    }
    let counted = ledger.harvest(probes.shim.origin(), probes.slots.limit()).counted;
    let mut calls = probes.slots.read().calls(&counted);
    calls.retain(|&(id, _)| id >= FIRST_ID);
    calls
}
