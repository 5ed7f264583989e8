//! A method's instructions, with their lines and the ways into each.

use std::ops::Range;

use super::flow::Role;
use crate::Error;
use crate::code::Code;
use crate::instruction::{Instruction, Kind};
use crate::opcode::{JSR, JSR_W};

const NO_INSTRUCTION: u16 = u16::MAX;

/// How an instruction can fail to reach the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Hazard {
    None,
    /// It can throw, and a handler then counts a loss.
    Throws,
    /// It leaves the method for a time or for good, as a call may. What comes back is an edge from outside.
    Leaves,
}

/// Which calls may go before an instruction. Others would stop the JIT from compiling the method.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Welcome {
    Any,
    /// Those that none of the method's handlers cover. In one that covers itself, an overflow would recur for ever.
    Unprotected,
    None,
}

#[derive(Clone, Copy)]
pub(super) struct Op<'a> {
    pub instruction: Instruction<'a>,
    pub line: u16,
    /// The line table names it. Other instructions have the line of the one before.
    pub starts_line: bool,
    pub role: Role,
    /// The branches and switches that lead here.
    pub jumps_in: u16,
    /// It starts a handler or a subroutine.
    pub is_entry: bool,
    pub in_try: bool,
    pub hazard: Hazard,
    pub welcome: Welcome,
    pub step: u16,
}

impl Op<'_> {
    /// Whether it can be reached other than from the instruction before it.
    pub fn is_target(&self) -> bool {
        self.jumps_in > 0 || self.is_entry
    }

    /// Whether the next instruction runs whenever this one does.
    pub fn goes_straight_on(&self) -> bool {
        self.hazard == Hazard::None
            && self.instruction.kind != Kind::Branch
            && self.instruction.falls_through()
    }

    pub fn is_fork(&self) -> bool {
        self.instruction.kind == Kind::Switch || self.instruction.is_conditional()
    }

    pub fn is_jsr(&self) -> bool {
        matches!(self.instruction.opcode(), JSR | JSR_W)
    }
}

/// Reused from method to method, for its buffers.
#[derive(Default)]
pub(super) struct Graph<'a> {
    pub ops: Vec<Op<'a>>,
    index_by_pc: Vec<u16>,
}

impl<'a> Graph<'a> {
    pub fn read(&mut self, code: &Code<'a>) -> Result<(), Error> {
        self.decode(code)?;
        let mut targets = Vec::new();
        for index in 0..self.ops.len() {
            let op = self.ops[index];
            if matches!(op.instruction.kind, Kind::Branch | Kind::Switch) {
                targets_of(&op.instruction, &mut targets);
                for &pc in &targets {
                    let target = self.checked_index(code, pc)?;
                    let target = &mut self.ops[target];
                    if op.is_jsr() { target.is_entry = true } else { target.jumps_in += 1 }
                }
            }
        }
        self.read_handlers(code)?;
        self.read_lines(code);
        Ok(())
    }

    /// The index of the instruction at a `pc` that `read` has checked, or the number of them for the code's end.
    pub fn index(&self, pc: usize) -> usize {
        self.index_by_pc[pc].into()
    }

    /// Whether the instruction before this one, or the method's entry, leads straight to it.
    pub fn is_fallen_into(&self, index: usize) -> bool {
        index == 0 || self.ops[index - 1].instruction.falls_through()
    }

    pub fn has_one_way_in(&self, index: usize) -> bool {
        let op = &self.ops[index];
        op.jumps_in + u16::from(op.is_entry) + u16::from(self.is_fallen_into(index)) == 1
    }

    /// For each instruction, how many of the `ranges` of indices hold it.
    pub fn coverage<R: Iterator<Item = Range<usize>>>(&self, ranges: R) -> Vec<i32> {
        let mut depths = vec![0; self.ops.len() + 1];
        for range in ranges {
            depths[range.start] += 1;
            depths[range.end] -= 1;
        }
        for index in 1..depths.len() {
            depths[index] += depths[index - 1];
        }
        depths
    }

    fn decode(&mut self, code: &Code<'a>) -> Result<(), Error> {
        let len = code.instructions.len();
        self.ops.clear();
        self.index_by_pc.clear();
        self.index_by_pc.resize(len + 1, NO_INSTRUCTION);
        let mut pc = 0;
        while pc < len {
            let instruction = Instruction::decode(code, pc)?;
            self.index_by_pc[pc] = self.ops.len() as u16;
            self.ops.push(Op {
                instruction,
                line: 0,
                starts_line: false,
                role: Role::Source,
                jumps_in: 0,
                is_entry: false,
                in_try: false,
                hazard: Hazard::None,
                welcome: Welcome::Any,
                step: 0,
            });
            pc = instruction.end();
        }
        self.index_by_pc[len] = self.ops.len() as u16;
        Ok(())
    }

    fn checked_index(&self, code: &Code<'_>, pc: usize) -> Result<usize, Error> {
        let index = self.index_by_pc.get(pc).filter(|&&index| index != NO_INSTRUCTION);
        index
            .map(|&index| index.into())
            .ok_or_else(|| code.error_at(pc, "branch or handler inside an instruction"))
    }

    fn read_handlers(&mut self, code: &Code<'_>) -> Result<(), Error> {
        if code.handlers().len() == 0 {
            return Ok(());
        }
        let (mut protected, mut self_protected) = (Vec::new(), Vec::new());
        for handler in code.handlers() {
            let range = self.checked_index(code, handler.start)?..self.checked_index(code, handler.end)?;
            let target = self.checked_index(code, handler.target)?;
            self.ops[target].is_entry = true;
            self_protected.extend(range.contains(&target).then_some(target..range.end));
            protected.push(range);
        }
        let (tries, bars) = (self.coverage(protected.into_iter()), self.coverage(self_protected.into_iter()));
        for (index, op) in self.ops.iter_mut().enumerate() {
            op.in_try = tries[index] > 0;
            op.welcome = if bars[index] > 0 { Welcome::Unprotected } else { Welcome::Any };
        }
        Ok(())
    }

    fn read_lines(&mut self, code: &Code<'_>) {
        for (pc, line) in code.line_starts() {
            if let Some(op) = self.index_by_pc.get(pc).and_then(|&index| self.ops.get_mut(usize::from(index)))
            {
                (op.line, op.starts_line) = (line, true);
            }
        }
        let mut line = 0;
        for op in &mut self.ops {
            if op.line == 0 { op.line = line } else { line = op.line }
        }
    }
}

/// Fills `targets` with the distinct offsets that a branch or a switch leads to.
pub(super) fn targets_of(instruction: &Instruction<'_>, targets: &mut Vec<usize>) {
    targets.clear();
    match instruction.kind {
        Kind::Branch => targets.push(instruction.branch_target()),
        Kind::Switch => {
            targets.extend(instruction.switch_targets().map(|(_, target)| target));
            targets.sort_unstable();
            targets.dedup();
        }
        _ => {}
    }
}
