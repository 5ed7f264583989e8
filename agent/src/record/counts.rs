//! What one thread's probes have counted and timed since they were last asked.

use super::recording::Recording;
use crate::methods::FIRST_ID;
use crate::probe::Probes;
use crate::probe::edges::EdgeKey;
use crate::probe::exact::journal;
use crate::probe::exact::stopwatch::{EdgeTimes, MethodTimes};
use crate::probe::thread_counters::ThreadCounters;

#[derive(Default)]
pub struct Counts {
    /// A method may be listed more than once.
    pub calls: Vec<(u32, u64)>,
    /// By the places of the counters.
    pub counted: Vec<(u32, u64)>,
    /// By method, the calls that may have been between two line counters. Only for a harvest at a cut.
    pub in_transit: Vec<(u32, u64)>,
    edges: Vec<(EdgeKey, EdgeTimes)>,
    timings: Vec<(u32, MethodTimes)>,
}

impl Counts {
    pub fn harvest(
        counters: &ThreadCounters,
        Probes { scopes, slots, lines, .. }: &Probes,
        is_cut: bool,
    ) -> Self {
        let owner = |slot| slots.read().owner(slot);
        let siblings = |slot| {
            let id = owner(slot);
            lines.lock().siblings(id, slot)
        };
        let counted = scopes.harvest(counters, is_cut.then_some(&siblings));
        let in_transit = counted.in_transit.iter().map(|&(slot, calls)| (owner(slot), calls)).collect();
        let timed = journal::caught_up(counters).harvest();
        let slots = slots.read();
        let mut calls = slots.calls(&counted.counted);
        calls.extend(timed.edges.iter().map(|(key, times)| (key.callee(), times.calls)));
        let edge = |&(slot, calls): &(u32, u64)| {
            Some((slots.edge(slot)?, EdgeTimes { calls, ..EdgeTimes::default() }))
        };
        let edges = counted.counted.iter().filter_map(edge).chain(timed.edges);
        let edges = edges.filter(|(key, _)| key.callee() >= FIRST_ID).collect();
        calls.retain(|&(id, calls)| id >= FIRST_ID && calls != 0);
        Self { calls, counted: counted.counted, in_transit, edges, timings: timed.methods }
    }

    pub fn is_empty(&self) -> bool {
        self.calls.is_empty() && self.counted.is_empty() && self.timings.is_empty()
    }

    pub fn add_to(self, recording: &mut Recording, row: usize) {
        let calls = &mut recording.rows.all[row].calls;
        self.calls.into_iter().for_each(|(id, more)| *calls.entry(id).or_default() += more);
        for (key, times) in self.edges {
            let total = recording.edges.entry(key).or_default();
            total.calls += times.calls;
            total.callee += times.callee;
            total.caller += times.caller;
        }
        for (id, times) in self.timings {
            let total = recording.timings.entry(id).or_default();
            total.own += times.own;
            total.was_resumed |= times.was_resumed;
            total.durations.add(&times.durations);
        }
    }
}
