//! Keeps what line counters mean, as the agent does.

use pprof_bytecode::{Counters, Flow, Slots};

#[derive(Default)]
pub struct Tables {
    pub next_slot: u32,
    /// Each with its method's id and its first counter. The loss counters follow those of the edges.
    pub flows: Vec<(u32, u32, Box<[u8]>)>,
}

impl Counters for Tables {
    fn for_lines(&mut self, id: u32, flow: Flow) -> Option<Slots> {
        let slots = Slots { edges: self.next_slot, losses: self.next_slot + flow.edge_counters() as u32 };
        self.next_slot = slots.losses + flow.loss_counters() as u32;
        self.flows.push((id, slots.edges, flow.pack()));
        Some(slots)
    }

    fn for_calls(&mut self, _id: u32) -> Option<u32> {
        self.next_slot += 1;
        Some(self.next_slot - 1)
    }
}
