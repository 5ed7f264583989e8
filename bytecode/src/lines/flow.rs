//! What is kept of a method, to turn its counters into counts. A program may have 100,000 of these, so they are small.

use super::target::Target;
use serde::{Deserialize, Serialize};

/// As a step's index: outside the method, which is also where a call leads and where it comes back from.
pub(super) const OUTSIDE: u16 = u16::MAX;

/// A method's flow graph and the meaning of its counters. Equal flows can share counters.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flow {
    pub(super) steps: Box<[Step]>,
    /// One for each edge counter.
    pub(super) edges: Box<[Edge]>,
    /// One for each loss counter.
    pub(super) losses: Box<[Loss]>,
    /// The counters that add up to the method's calls, as indexes into a reading.
    pub calls: Box<[u32]>,
    pub(super) sites: Box<[Site]>,
    pub(super) entries: Box<[Entry]>,
    pub(super) inlined: Box<[Inlined]>,
    /// Whether the method is one that Kotlin inlines, so that its lines have copies in others.
    pub is_inline_function: bool,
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

    /// How many counters it has on edges.
    pub fn edge_counters(&self) -> usize {
        self.edges.len()
    }

    /// How many counters it has for instructions that throw. Most are never touched.
    pub fn loss_counters(&self) -> usize {
        self.losses.len()
    }

    /// Those with counters, and then each step's free one.
    pub(super) fn all_edges(&self) -> impl Iterator<Item = Edge> {
        let free = (0..).zip(&self.steps).map(|(index, step)| match step.free {
            Free::To(to) => Edge { from: index, to },
            Free::From(from) => Edge { from, to: index },
        });
        self.edges.iter().copied().chain(free)
    }
}

/// Instructions of one line that always run together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Step {
    /// 0 if the class does not say.
    pub line: u16,
    pub instructions: u16,
    pub free: Free,
    pub role: Role,
    pub end: End,
}

/// Edges without counters form a tree, whose root is the outside. This is the one between a step and its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Free {
    To(u16),
    From(u16),
}

impl Free {
    pub fn parent(self) -> usize {
        let (Self::To(parent) | Self::From(parent)) = self;
        parent.into()
    }
}

/// What an instruction says about its line, from most to least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Role {
    Source,
    /// It joins other lines' code, and counts only for a line that has nothing else.
    Glue,
    /// The compiler's own work, such as resuming a coroutine. It counts for no line, and makes no loop.
    Machinery,
    /// Another tool added it. It is not counted at all.
    Foreign,
}

/// What a step's last instruction can do besides going on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum End {
    Quiet,
    Throw,
    /// It may throw, or come back to the next step.
    Call,
}

/// A handler and the steps that it protects, or a subroutine and its `jsr`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Entry {
    pub first_step: u16,
    pub end_step: u16,
    pub target: u16,
}

/// Steps that Kotlin copied from a function or lambda. The two numbers only tell those apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Inlined {
    pub first_step: u16,
    pub last_step: u16,
    pub original: u16,
    pub copy: u16,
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
    /// An `invokespecial`, which no override can answer.
    SpecialCall,
}
