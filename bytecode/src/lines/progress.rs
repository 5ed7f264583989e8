//! Where a running call stands, in code that has probes.

use super::flow::{End, Flow, SiteKind};
use super::target::Target;
use crate::instruction::{Instruction, Kind};
use crate::opcode::MONITORENTER;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// The counters say all that it has done: it has not begun, or it waits for a monitor.
    Settled,
    /// At a call. That is settled too, unless the callee is a probe or [brief](Flow::brief_callees).
    AtCall,
    /// At an instruction that may have to load or initialise a class.
    Linking(Position),
    InTransit,
}

/// An instruction of `Kind::Fallible`, by its place among those. Probes have none, so it is that of the original.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    ordinal: usize,
    of: usize,
}

/// `instructions` are those that the JVM runs, and `pc` is the frame's place in them.
pub fn progress_at(instructions: &[u8], pc: usize) -> Progress {
    if pc == 0 {
        return Progress::Settled;
    }
    let all = || Instruction::all(instructions);
    let fallible = || all().filter(|it| it.kind == Kind::Fallible);
    match Instruction::at(instructions, pc) {
        Some(it) if it.kind == Kind::Invoke => Progress::AtCall,
        Some(it) if it.kind == Kind::Fallible => Progress::Linking(Position {
            ordinal: fallible().take_while(|it| it.pc < pc).count(),
            of: fallible().count(),
        }),
        // The interpreter steps past the instruction before it waits.
        _ if all().any(|it| it.opcode() == MONITORENTER && (it.pc..=it.end()).contains(&pc)) => {
            Progress::Settled
        }
        _ => Progress::InTransit,
    }
}

impl Flow {
    /// The targets of the calls that are not edges to the outside. A frame at one of those is between two counters.
    pub fn brief_callees(&self) -> impl Iterator<Item = Target> {
        let calls = self
            .sites
            .iter()
            .filter(|site| !matches!(site.kind, SiteKind::New | SiteKind::Throw | SiteKind::Catch));
        calls.filter(|site| self.steps[usize::from(site.at)].end != End::Call).map(|site| site.target)
    }

    /// The loss counter of the instruction at `position`, as an index into a reading. A call that stands there has
    /// done as much as one that threw there.
    pub fn loss_at(&self, position: Position) -> Option<usize> {
        let loss = self.losses.iter().position(|loss| usize::from(loss.ordinal) == position.ordinal)?;
        (position.of == self.fallible.into()).then_some(self.edges.len() + loss)
    }
}
