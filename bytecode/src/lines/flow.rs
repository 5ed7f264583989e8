//! What is kept of a method, to turn its counters into counts. A program may have 100,000 of these, so they are small.

use super::target_names::Target;
use serde::{Deserialize, Serialize};

/// As a step's index: outside the method, which is also where a call leads and where it comes back from.
pub(super) const OUTSIDE: u16 = u16::MAX;

/// A method's flow graph and the meaning of its counters. Equal flows can share counters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flow {
    pub(super) steps: Box<[Step]>,
    /// One for each edge counter. The first is the method's entry.
    pub(super) edges: Box<[Edge]>,
    /// One for each loss counter.
    pub(super) losses: Box<[Loss]>,
    pub(super) sites: Box<[Site]>,
    /// How many instructions are of `Kind::Fallible`.
    pub(super) fallible: u16,
}

impl Flow {
    /// The form to keep it in, at a third of the size. Equal flows have equal bytes.
    pub fn pack(&self) -> Box<[u8]> {
        postcard::to_extend(self, Vec::with_capacity(256)).expect("a vector has room")[..].into()
    }

    /// Takes what [`Self::pack`] made.
    pub fn unpack(packed: &[u8]) -> Self {
        postcard::from_bytes(packed).expect("the bytes are a flow's")
    }

    /// How many counters it has on edges. The first counts the method's calls.
    pub fn edge_counters(&self) -> usize {
        self.edges.len()
    }

    /// How many counters it has for instructions that throw. Most are never touched.
    pub fn loss_counters(&self) -> usize {
        self.losses.len()
    }
}

/// Instructions of one line that always run together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Step {
    /// 0 if the class does not say.
    pub line: u16,
    pub instructions: u16,
    /// Where its one edge without a counter leads. These edges form no cycle.
    pub next: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Edge {
    pub from: u16,
    pub to: u16,
}

/// The times that the last instruction of a step threw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Loss {
    /// `OUTSIDE` for the counter that takes exceptions which need no record.
    pub step: u16,
    /// Its place among the instructions of `Kind::Fallible`, which no probe changes. `OUTSIDE` if it is not one.
    pub ordinal: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Site {
    pub kind: SiteKind,
    /// A step, or for a catch the edge into its handler.
    pub at: u16,
    pub target: Target,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum SiteKind {
    Call,
    New,
    Throw,
    Catch,
}
