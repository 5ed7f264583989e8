//! What the counters of `lines` mode mean, for each version of each method.

use super::slots::{Run, Slots};
use crate::support::lock;
use pprof_bytecode::{Flow, Reading, SourceMap};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};

/// One body of a method. Classes that are loaded again unchanged share it, and so take no more memory.
pub struct Version {
    packed_flow: Box<[u8]>,
    pub source_map: Option<Arc<SourceMap>>,
    edges: Range<u32>,
    losses: Range<u32>,
    /// The index of the method's version before this.
    earlier: Option<u32>,
    /// False if its counters did not fit after all.
    is_in_use: bool,
}

impl Version {
    pub fn flow(&self) -> Flow {
        Flow::unpack(&self.packed_flow)
    }

    /// Its counters' places, in the order of a [`Reading`].
    pub fn slots(&self) -> impl Iterator<Item = u32> {
        self.edges.clone().chain(self.losses.clone())
    }

    pub fn read(&self, counted: &FxHashMap<u32, u64>) -> Vec<u64> {
        self.slots().map(|slot| counted.get(&slot).copied().unwrap_or(0)).collect()
    }
}

#[derive(Default)]
pub struct LineTables(Mutex<Tables>);

impl LineTables {
    pub fn lock(&self) -> MutexGuard<'_, Tables> {
        lock(&self.0)
    }
}

#[derive(Default)]
pub struct Tables {
    versions: Vec<Version>,
    /// The index of each method's latest version.
    latest: FxHashMap<u32, u32>,
    of_class: FxHashMap<Box<str>, Vec<u32>>,
}

impl Tables {
    /// The index of that version, which is new if need be, and its counters. `None` if there is no room for them.
    pub fn add(
        &mut self,
        run: &mut Run,
        id: u32,
        flow: &Flow,
        source_map: &Option<Arc<SourceMap>>,
    ) -> Option<(u32, pprof_bytecode::Slots)> {
        let packed_flow = flow.pack();
        let is_same = |known: &Version| known.packed_flow == packed_flow && known.source_map == *source_map;
        if let Some((index, known)) = self.indexed(id).find(|(_, known)| is_same(known)) {
            return Some((
                index,
                pprof_bytecode::Slots { edges: known.edges.start, losses: known.losses.start },
            ));
        }
        let (edges, losses) = (flow.edge_counters() as u32, flow.loss_counters() as u32);
        let slots = pprof_bytecode::Slots {
            edges: run.for_steps(id, edges).ok()?,
            losses: run.for_losses(id, losses).ok()?,
        };
        let index = self.versions.len() as u32;
        let earlier = self.latest.insert(id, index);
        let version = Version {
            packed_flow,
            source_map: source_map.clone(),
            edges: slots.edges..slots.edges + edges,
            losses: slots.losses..slots.losses + losses,
            earlier,
            is_in_use: false,
        };
        run.count_as_calls(flow.calls.iter().filter_map(|&it| version.slots().nth(it as usize)));
        self.versions.push(version);
        Some((index, slots))
    }

    /// Takes the index of a version for each method id.
    pub fn put_in_use(&mut self, class: &str, versions: &FxHashMap<u32, u32>) {
        versions.values().for_each(|&index| self.versions[index as usize].is_in_use = true);
        let known = self.of_class.entry(class.into()).or_default();
        known.extend(versions.keys());
        known.sort_unstable();
        known.dedup();
    }

    /// The ids of a class's methods that have a version.
    pub fn methods_of(&self, class: &str) -> &[u32] {
        self.of_class.get(class).map_or(&[], |ids| ids)
    }

    /// A method's versions that some class has had, latest first.
    pub fn versions(&self, id: u32) -> impl Iterator<Item = &Version> {
        self.indexed(id).map(|(_, version)| version).filter(|version| version.is_in_use)
    }

    /// All the counters of that version of a method which has the one at `slot`.
    pub fn siblings(&self, id: u32, slot: u32) -> Vec<u32> {
        let version = self.versions(id).find(|it| it.edges.contains(&slot) || it.losses.contains(&slot));
        version.into_iter().flat_map(Version::slots).collect()
    }

    /// The bytecodes that each method executed, by the values of some counters. Any sum of harvests will do.
    pub fn bytecodes(&self, slots: &Slots, counted: &FxHashMap<u32, u64>) -> Vec<(u32, u64)> {
        let slots = slots.read();
        let methods: FxHashSet<u32> = counted.keys().map(|&slot| slots.owner(slot)).collect();
        let executed =
            |it: &Version| it.flow().bytecodes(&Reading { counters: it.read(counted), ..Reading::default() });
        let sums = methods.into_iter().map(|id| (id, self.versions(id).map(executed).sum()));
        sums.filter(|&(_, bytecodes)| bytecodes > 0).collect()
    }

    fn indexed(&self, id: u32) -> impl Iterator<Item = (u32, &Version)> {
        let version = |index: u32| &self.versions[index as usize];
        let indexes =
            std::iter::successors(self.latest.get(&id).copied(), move |&index| version(index).earlier);
        indexes.map(move |index| (index, version(index)))
    }
}
