//! The ways into an instruction, and where in the code each can have its counter.

use super::graph::{Graph, Welcome, targets_of};
use crate::changes::{Insert, Spot, Via};
use crate::instruction::Kind;
use crate::snippet::Snippet;

/// An edge between instructions, which may get a counter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    /// A call of a `suspend` function starts at this instruction. It is no edge of the graph.
    Start(usize),
    /// The method's entry, or the return of a call, leads to this instruction.
    Return(usize),
    /// An exception or a `jsr` does.
    Entry(usize),
    /// The instruction before it does.
    Fall(usize),
    Jump {
        from: usize,
        to: usize,
    },
}

impl Way {
    /// The instructions that it leads from, unless it comes from outside, and to.
    pub fn ends(self) -> (Option<usize>, usize) {
        match self {
            Self::Start(to) | Self::Return(to) | Self::Entry(to) => (None, to),
            Self::Fall(to) => (Some(to - 1), to),
            Self::Jump { from, to } => (Some(from), to),
        }
    }

    /// Those that leave the branch or switch at `from`.
    pub fn out_of<'g>(
        graph: &'g Graph<'_>,
        from: usize,
        targets: &'g mut Vec<usize>,
    ) -> impl Iterator<Item = Self> + Clone {
        let instruction = &graph.ops[from].instruction;
        targets_of(instruction, targets);
        let falls = instruction.falls_through() && from + 1 < graph.ops.len();
        let jumps = targets.iter().map(move |&pc| Self::Jump { from, to: graph.index(pc) });
        jumps.chain(falls.then_some(Self::Fall(from + 1)))
    }

    /// Where its counter goes, with no code yet.
    pub fn spot(self, graph: &Graph<'_>) -> Option<Insert> {
        let (from, to) = self.ends();
        let is_fallen_into = graph.is_fallen_into(to);
        let (mut index, mut spot) = match (self, from.map(|from| (from, &graph.ops[from].instruction))) {
            (Self::Return(_) | Self::Fall(_), _) => (to, Spot::FallThrough),
            (Self::Start(_), _) => (to, Spot::Label),
            _ if graph.has_one_way_in(to) => (to, Spot::Label),
            (_, Some((from, goto))) if goto.kind == Kind::Branch && !goto.falls_through() => {
                (from, Spot::Instruction)
            }
            (_, Some((_, branch))) => (to, Spot::Stub { via: Via::Branch(branch.pc), is_fallen_into }),
            (_, None) => (to, Spot::Stub { via: Via::Outside, is_fallen_into }),
        };
        // A counter that is barred from its place does as well further on, if nothing can come between.
        while graph.ops[index].welcome == Welcome::None {
            let op = &graph.ops[index];
            let sees_all = spot == Spot::Label || spot == Spot::FallThrough && !op.is_target();
            if !(sees_all && op.goes_straight_on() && index + 1 < graph.ops.len()) {
                return None;
            }
            (index, spot) = (index + 1, Spot::FallThrough);
        }
        let op = &graph.ops[index];
        Some(Insert {
            is_protected: op.welcome == Welcome::Any,
            ..Insert::new(op.instruction.pc, spot, Snippet::default())
        })
    }
}
