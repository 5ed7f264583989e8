//! Frames on AArch64, where a call leaves its return address in the link register.
//!
//! That register keeps its value long after the return, and a wrong stack pointer may lead to the remains of earlier
//! frames. So the code around an address is read, to tell how far the stack pointer has moved.

use super::a64::{Instruction, ahead, behind, transfer};
use super::frame::{Convention, Cursor, Guesses, Shape, Top, Transfer, guesses};
use crate::Registers;
use crate::code_cache::Blob;
use crate::memory::{Memory, Values, address};

/// How many instructions may build or remove a frame, or save registers around a call.
const NEARBY: usize = 48;
/// How many may lie between the removal of a frame and the return: the poll for a safepoint.
const POLL: usize = 8;
/// How far back the prologue of a function of C++ is looked for.
const LONGEST_FUNCTION: usize = 2048;

pub(super) struct AArch64;

fn link(top: &Top) -> u64 {
    top.shape.return_address(top.registers.link)
}

/// The caller of code that has lowered the stack pointer by this much, and has left the rest alone.
fn by_link(top: &Top, lowered: i64) -> Option<Cursor> {
    Some(Cursor { pc: link(top), sp: top.at.sp.checked_add_signed(lowered)?, fp: top.at.fp })
}

/// Undoes the instructions that ran last, the latest first.
fn undo(top: &Top, instructions: impl Iterator<Item = Instruction>) -> Option<Cursor> {
    let (mut lowered, mut saved) = (0, None);
    for instruction in instructions {
        match instruction {
            Instruction::MoveSp(moved) => lowered -= moved,
            Instruction::SaveRecord { moved, offset } => {
                saved = top.caller_above(u64::try_from(lowered + offset + 16).ok()?);
                lowered -= moved;
            }
            Instruction::LoadRecord { .. } => return by_link(top, 0),
            Instruction::SetSp => return None,
            _ => {}
        }
    }
    let caller = by_link(top, lowered)?;
    Some(saved.map_or(caller, |saved| Cursor { sp: caller.sp, ..saved }))
}

/// From the record of the function at `pc` to the end of its frame. GCC puts the record below the variables.
fn bytes_from_record(memory: &dyn Memory, pc: u64) -> Option<u64> {
    let mut record = None;
    let bytes = behind(memory, pc).take(LONGEST_FUNCTION).find_map(|instruction| match instruction {
        Instruction::SaveRecord { moved: 0, offset } => record.replace(offset).and(None),
        Instruction::SaveRecord { moved, .. } => Some(-moved),
        Instruction::MoveSp(moved) => Some(-moved - record?),
        _ => None,
    });
    u64::try_from(bytes?).ok()
}

impl Convention for AArch64 {
    fn shape(&self, version: u32) -> Shape {
        Shape {
            // Java 9 put the class's mirror and a word of padding before the last slots.
            interpreter_locals: if version == 8 { -6 } else { -8 },
            entry_call_wrapper: -8,
            // Linux gives a process no higher address unless it asks for one.
            address_bits: (1 << 48) - 1,
            // The interpreter keeps room for a whole operand stack, and a callee's frame takes what is unused.
            overlap: 8 << 16,
            after_call: if version >= 21 { 12 } else { 0 },
        }
    }

    fn bytecode_register(&self, registers: &Registers) -> u64 {
        let [_x13, _x19, x22] = registers.interpreter;
        x22
    }

    fn follows_call(&self, memory: &dyn Memory, pc: u64) -> bool {
        behind(memory, pc).next() == Some(Instruction::Call)
    }

    /// As the base of a load, a store or a sum, or as the source of a move.
    fn uses_thread(&self, memory: &dyn Memory, pc: u64) -> bool {
        const THREAD: u32 = 28;
        memory
            .u32(pc)
            .is_some_and(|word| word >> 5 & 31 == THREAD || word & !31 == 0xAA00_03E0 | THREAD << 16)
    }

    fn transfers(&self, code: &[u8], start: u64) -> Vec<(u64, Transfer)> {
        let words = code.as_chunks().0.iter().zip((start..).step_by(4));
        words.filter_map(|(&word, at)| Some((at + 4, transfer(u32::from_le_bytes(word), at)?))).collect()
    }

    fn entry_caller(&self, top: &Top) -> Option<Cursor> {
        by_link(top, 0)
    }

    fn prologue_caller(&self, top: &Top, blob: &Blob) -> Option<Cursor> {
        let so_far = (top.at.pc.checked_sub(blob.code)? / 4) as usize;
        undo(top, behind(top.memory, top.at.pc).take(so_far.min(NEARBY)))
    }

    fn epilogue_caller(&self, top: &Top) -> Option<Cursor> {
        let mut code = ahead(top.memory, top.at.pc).take(POLL).enumerate();
        match code.find(|&(_, instruction)| instruction != Instruction::Other)? {
            (_, Instruction::Return) => by_link(top, 0),
            (0, Instruction::LoadRecord { moved: 16 }) => top.caller_above(16),
            _ => None,
        }
    }

    fn pushed_at(&self, top: &Top, at: Cursor) -> u64 {
        let mut pushed = 0;
        for instruction in ahead(top.memory, at.pc).take(NEARBY) {
            match instruction {
                Instruction::MoveSp(moved @ 0..) => pushed += moved as u64,
                // What was taken off is the frame itself.
                Instruction::Return | Instruction::LoadRecord { moved: 1.. } => return 0,
                Instruction::Other => {}
                _ => break,
            }
        }
        pushed
    }

    fn unusual_callers(&self, top: &Top, blob: &Blob) -> Guesses {
        // After a call, the link register leads back into the method itself.
        let bare = by_link(top, 0).filter(|caller| !(blob.code..blob.end).contains(&caller.pc));
        guesses(
            [0, 16, 32].map(|pushed| top.caller_above(pushed + blob.frame_bytes)).into_iter().chain([bare]),
        )
    }

    /// The frame pointer is set when the method and its place have been stored.
    fn half_built_caller(&self, _: &Top) -> Option<Cursor> {
        None
    }

    fn callers_in_transit(&self, top: &Top) -> Guesses {
        let Cursor { pc, sp, fp } = top.at;
        let is_interpreted = |caller: &Cursor| top.code.interpreter.contains(&caller.pc);
        let [x13, x19, _x22] = top.registers.interpreter.map(address);
        let kept_sp = if top.version < 20 { x13 } else { x19 };
        guesses([match ahead(top.memory, pc).next() {
            // While a frame is removed, only an interpreted caller can do without its stack pointer.
            Some(Instruction::LoadRecord { .. }) if fp == sp => top.caller_above(16).filter(is_interpreted),
            Some(Instruction::Return) => by_link(top, 0),
            _ if (sp..sp + 4096).contains(&kept_sp) => Some(Cursor { pc: link(top), sp: kept_sp, fp }),
            _ => by_link(top, 0).filter(|it| is_interpreted(it) || it.pc == top.code.call_stub_return),
        }])
    }

    fn frameless_callers(&self, top: &Top) -> Guesses {
        let Cursor { pc, sp, fp } = top.at;
        let has_own_record = (sp..sp + 4096).contains(&fp)
            && top.shape.caller(top.stack, fp + 16).is_some_and(|caller| caller.pc == link(top));
        let straight = behind(top.memory, pc)
            .take(NEARBY)
            .take_while(|instruction| !matches!(instruction, Instruction::Jump | Instruction::Return));
        guesses([self.epilogue_caller(top).or_else(|| undo(top, straight).filter(|_| !has_own_record))])
    }

    fn callers_beyond_pushes(&self, top: &Top) -> Guesses {
        guesses((0..).map(|pairs| by_link(top, 16 * pairs)))
    }

    fn linked_caller(&self, top: &Top, at: Cursor) -> Option<Cursor> {
        let caller = top.shape.caller(top.stack, at.fp + 16)?;
        // The interrupted function may have no record, and then the link register leads to the one that has.
        let owner = if at == top.at && link(top) != caller.pc { link(top) } else { at.pc };
        let leaves_cpp = top.code.contains(caller.pc) && !top.code.contains(owner);
        let bytes = leaves_cpp.then(|| bytes_from_record(top.memory, owner)).flatten().unwrap_or(16);
        Some(Cursor { sp: at.fp + bytes, ..caller })
    }
}
