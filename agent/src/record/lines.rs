//! The counters of `lines` mode, and what is in doubt about them because threads ran on while they were read.

use pprof_bytecode::Position;
use rustc_hash::{FxHashMap, FxHashSet};

/// Amounts by a counter's place, or by a method's id.
pub type Counted = FxHashMap<u32, u64>;

pub fn add(to: &mut Counted, more: impl IntoIterator<Item = (u32, u64)>) {
    more.into_iter().for_each(|(slot, count)| *to.entry(slot).or_default() += count);
}

/// A moment at which recording may begin or end. The counters were read before a look at the stacks, and after it.
#[derive(Clone, Default)]
pub struct Cut {
    /// The methods that ran between the two readings, and how many of their calls may have been between two counters.
    pub moved: Counted,
    /// The method of each call that stood between two counters.
    pub in_transit: Vec<u32>,
    /// The calls that were waiting for a class.
    pub linking: Vec<(u32, Position)>,
    /// The methods of calls that run code from before a retransformation, which may have no counters.
    pub outdated: FxHashSet<u32>,
}

impl Cut {
    fn add(&mut self, other: &Self) {
        add(&mut self.moved, other.moved.clone());
        self.in_transit.extend(&other.in_transit);
        self.linking.extend(&other.linking);
    }
}

#[derive(Clone, Default)]
pub struct Doubts {
    /// All the cuts at which recording began, as one.
    pub starts: Cut,
    /// And those at which it ended.
    pub ends: Cut,
    /// Methods that have run a few more instructions than their counters say, or many.
    pub short: FxHashSet<u32>,
}

impl Doubts {
    /// Those that were between two counters at an end, or waited for a class.
    pub fn methods(&self) -> impl Iterator<Item = u32> {
        let Cut { moved, in_transit, linking, .. } = &self.ends;
        moved.keys().chain(in_transit).chain(linking.iter().map(|it| &it.0)).copied()
    }

    pub fn begin_at(&mut self, cut: &Cut) {
        self.short.extend(cut.moved.keys());
        self.short
            .extend(cut.in_transit.iter().chain(cut.linking.iter().map(|(id, _)| id)).chain(&cut.outdated));
        self.starts.add(cut);
    }

    pub fn end_at(&mut self, cut: &Cut) {
        self.ends.add(cut);
        self.short.extend(&cut.outdated);
    }
}
