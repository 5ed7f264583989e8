//! Where a call stands in its method's loops. A worker's loop begins by asking for work, and other waits come amid it.

use crate::instruction::{Instruction, Kind};
use crate::opcode::*;
use std::collections::BTreeSet;

/// A call *opens* a stretch of code if nothing but tests of flags comes before it there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LoopPosition {
    pub opened_loops: usize,
    /// It is in a loop that it does not open, such as one that counts.
    pub is_amid_loop: bool,
    pub opens_method: bool,
}

impl LoopPosition {
    /// Of the call at `pc`. The instructions may be as HotSpot keeps them.
    pub fn of(mut instructions: Vec<u8>, pc: usize) -> Option<Self> {
        let mut starts = vec![0];
        while let Some(&at) = starts.last().filter(|&&at| at < instructions.len()) {
            instructions[at] = standard(instructions[at]);
            starts.push(Instruction::at(&instructions, at)?.end());
        }
        let mut all: Vec<Instruction> = Vec::new();
        for next in starts.iter().filter_map(|&at| Instruction::at(&instructions, at)) {
            // A probe passes a number to a static method.
            let pushes_number =
                |last: &mut Instruction| matches!(last.opcode(), ICONST_M1..=ICONST_5 | BIPUSH..=LDC_W);
            if next.opcode() != INVOKESTATIC || next.pc == pc || all.pop_if(pushes_number).is_none() {
                all.push(next);
            }
        }
        let call = all.iter().position(|it| it.pc == pc)?;
        let branches = all[call..].iter().filter(|it| it.kind == Kind::Branch);
        let heads: BTreeSet<_> =
            branches.map(Instruction::branch_target).filter(|&head| head <= pc).collect();
        let last_work =
            (0..call).rfind(|&index| is_work(all[index], all[index + 1])).map(|index| all[index].pc);
        let opened_loops = heads.iter().filter(|&&head| last_work < Some(head)).count();
        Some(Self {
            opened_loops,
            is_amid_loop: opened_loops < heads.len(),
            opens_method: last_work.is_none(),
        })
    }
}

fn is_work(instruction: Instruction, next: Instruction) -> bool {
    const IFNE: u8 = IFEQ + 1;
    let compares_numbers = (IFLT..IF_ACMPEQ).contains(&instruction.opcode());
    // A test or a getter hands on what it returns: to a branch, or to a call that may take a timeout.
    let is_handed_on =
        next.kind == Kind::Invoke || matches!(next.opcode(), IFEQ | IFNE | LCONST_0 | LCONST_1 | LDC2_W);
    compares_numbers || instruction.kind == Kind::Invoke && !is_handed_on
}

/// HotSpot replaces opcodes by quicker ones of its own (`interpreter/bytecodes.hpp`).
fn standard(opcode: u8) -> u8 {
    match opcode {
        203..=210 | 234 => GETFIELD,
        211..=219 | 235 => PUTFIELD,
        220..=223 | 236 => ALOAD_0,
        224..=226 | 237 => ILOAD,
        227 | 233 => INVOKEVIRTUAL,
        228 | 229 => LOOKUPSWITCH,
        230 => LDC,
        231 => LDC_W,
        232 => RETURN,
        other => other,
    }
}
