//! Calls that landed in the origin block, which belongs to no thread. They are missing from the profile.

use super::ledger::Ledger;
use super::probes::Probes;
use crate::methods::FIRST_ID;

/// Each method's calls since `ledger` was last used. Lower bounds, since threads may overwrite each other's counts.
pub fn harvest(probes: &Probes, ledger: &mut Ledger) -> Vec<(u32, u64)> {
    if !probes.shim.is_defined() {
        return Vec::new();
    }
    let counted = ledger.harvest(probes.shim.origin(), &probes.shim.moves).counted;
    let mut calls = probes.slots.read().calls(&counted);
    calls.retain(|&(id, _)| id >= FIRST_ID);
    calls
}
