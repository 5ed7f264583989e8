//! What x86-64's instructions do to the stack, found by running them on paper.

use super::frame::{Cursor, Top, Transfer};
use crate::memory::{address, read_some};
use iced_x86::{Decoder, DecoderOptions, FlowControl, Instruction, Mnemonic, OpKind, Register};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many instructions may save all the registers, call, and restore them.
const AROUND_A_CALL: usize = 128;

fn transfer(instruction: &Instruction) -> Option<Transfer> {
    let target = Some(instruction.near_branch_target()).filter(|&target| target != 0);
    Some(match instruction.flow_control() {
        FlowControl::Next => return None,
        FlowControl::Call | FlowControl::IndirectCall => Transfer::Call,
        FlowControl::ConditionalBranch => Transfer::Branch(target?),
        _ => target.map_or(Transfer::Exit, Transfer::Jump),
    })
}

pub(super) fn transfers(code: &[u8], start: u64) -> Vec<(u64, Transfer)> {
    let instructions = Decoder::with_ip(64, code, start, DecoderOptions::NONE).into_iter();
    instructions.filter_map(|instruction| Some((instruction.next_ip(), transfer(&instruction)?))).collect()
}

pub(super) fn reads_r15(code: &[u8]) -> bool {
    // Most instructions are spared the decoding: r15 needs a prefix with one of these bits.
    let may = matches!(code, [0x41 | 0x43..=0x47 | 0x49 | 0x4B..=0x4F, ..]);
    may && {
        let instruction = Decoder::new(64, code, DecoderOptions::NONE).decode();
        [instruction.memory_base(), instruction.op1_register()].contains(&Register::R15)
    }
}

/// Follows only the moves and the sums with which code keeps track of its stack pointer.
struct Machine<'a> {
    top: &'a Top<'a>,
    pc: u64,
    /// A copy of some code, and its address. To read the C library's takes a system call.
    window: (Vec<u8>, u64),
    /// By number.
    registers: [Option<u64>; 16],
    stored: FxHashMap<u64, Option<u64>>,
    /// The branches that were not taken last time.
    passed: FxHashSet<u64>,
}

impl<'a> Machine<'a> {
    fn new(top: &'a Top, at: Cursor) -> Self {
        let mut registers = [None; 16];
        (registers[Register::RSP.number()], registers[Register::RBP.number()]) = (Some(at.sp), Some(at.fp));
        if at == top.at {
            for (register, value) in
                [Register::RAX, Register::RBX, Register::R13].iter().zip(top.registers.interpreter)
            {
                registers[register.number()] = Some(value);
            }
        }
        Self {
            top,
            pc: at.pc,
            window: Default::default(),
            registers,
            stored: FxHashMap::default(),
            passed: FxHashSet::default(),
        }
    }

    fn get(&self, register: Register) -> Option<u64> {
        *self.registers.get(register.number()).filter(|_| register.is_gpr64())?
    }

    fn set(&mut self, register: Register, value: Option<u64>) {
        if let Some(known) = self.registers.get_mut(register.number()).filter(|_| register.is_gpr64()) {
            *known = value;
        }
    }

    fn load(&self, at: u64) -> Option<u64> {
        self.stored.get(&at).copied().unwrap_or_else(|| self.top.stack.raw_slot(at, 0))
    }

    fn place(&self, instruction: &Instruction) -> Option<u64> {
        let base =
            self.get(instruction.memory_base()).filter(|_| instruction.memory_index() == Register::None)?;
        Some(base.wrapping_add(instruction.memory_displacement64()))
    }

    fn operand(&self, instruction: &Instruction, index: u32) -> Option<u64> {
        match instruction.op_kind(index) {
            OpKind::Register => self.get(instruction.op_register(index)),
            OpKind::Memory => self.load(self.place(instruction)?),
            _ => instruction.try_immediate(index).ok(),
        }
    }

    fn pop(&mut self) -> Option<u64> {
        let sp = self.get(Register::RSP)?;
        self.set(Register::RSP, Some(sp.wrapping_add(8)));
        self.load(sp)
    }

    /// Runs one instruction, or passes over a call. `None` once the stack pointer is lost.
    fn step(&mut self) -> Option<Instruction> {
        const LONGEST_INSTRUCTION: u64 = 15;
        let (code, start) = &mut self.window;
        if self.pc < *start || self.pc + LONGEST_INSTRUCTION > *start + code.len() as u64 {
            (*code, *start) = (read_some(self.top.memory, self.pc, &mut [0; 256])?.into(), self.pc);
        }
        let code = &code[(self.pc - *start) as usize..];
        let instruction = Decoder::with_ip(64, code, self.pc, DecoderOptions::NONE).decode();
        self.pc = match transfer(&instruction) {
            Some(Transfer::Jump(target)) => address(target),
            // Each branch is taken every second time, so every loop ends.
            Some(Transfer::Branch(target)) if self.passed.remove(&self.pc) => address(target),
            Some(Transfer::Branch(_)) => {
                self.passed.insert(self.pc);
                instruction.next_ip()
            }
            _ => instruction.next_ip(),
        };
        let operand = |index| self.operand(&instruction, index);
        let result = match instruction.mnemonic() {
            Mnemonic::Mov => operand(1),
            Mnemonic::Lea => self.place(&instruction),
            Mnemonic::Add => operand(0).zip(operand(1)).map(|(a, b)| a.wrapping_add(b)),
            Mnemonic::Sub => operand(0).zip(operand(1)).map(|(a, b)| a.wrapping_sub(b)),
            Mnemonic::And => operand(0).zip(operand(1)).map(|(a, b)| a & b),
            Mnemonic::Pop | Mnemonic::Popfq => self.pop(),
            Mnemonic::Push | Mnemonic::Pushfq => {
                let sp = self.get(Register::RSP)?.wrapping_sub(8);
                self.stored.insert(sp, operand(0));
                self.set(Register::RSP, Some(sp));
                return Some(instruction);
            }
            Mnemonic::Leave => {
                self.set(Register::RSP, self.get(Register::RBP));
                let saved = self.pop();
                self.set(Register::RBP, saved);
                return Some(instruction);
            }
            _ => return Some(instruction),
        };
        match instruction.op0_kind() {
            OpKind::Memory => self.stored.extend(self.place(&instruction).map(|at| (at, result))),
            _ => self.set(instruction.op0_register(), result),
        }
        self.get(Register::RSP).map(|_| instruction)
    }
}

/// How far the stack pointer rises from `at` while the frame stands, before so many branches have been met.
pub(super) fn pushed_at(top: &Top, at: Cursor, mut branches: usize) -> u64 {
    let (mut machine, mut highest, mut latest) = (Machine::new(top, at), at.sp, at.sp);
    for _ in 0..AROUND_A_CALL {
        let Some(instruction) = machine.step() else { break };
        let mnemonic = instruction.mnemonic();
        // What was taken off last is the frame itself.
        if mnemonic == Mnemonic::Leave
            || mnemonic == Mnemonic::Pop && instruction.op0_register() == Register::RBP
        {
            break;
        }
        highest = highest.max(std::mem::replace(&mut latest, machine.get(Register::RSP).map_or(0, address)));
        match transfer(&instruction) {
            Some(Transfer::Branch(_)) if branches > 1 => branches -= 1,
            Some(Transfer::Branch(_) | Transfer::Exit) => break,
            _ => {}
        }
    }
    highest - at.sp
}

/// Where the code at `at` will return to, within so many instructions.
pub(super) fn returning(top: &Top, at: Cursor, instructions: usize) -> Option<Cursor> {
    let mut machine = Machine::new(top, at);
    // A jump through a register leaves the return address in place too.
    (0..instructions).map_while(|_| machine.step()).find(|it| transfer(it) == Some(Transfer::Exit))?;
    let pc = address(machine.pop()?);
    let [sp, fp] = [Register::RSP, Register::RBP].map(|it| machine.get(it).map_or(0, address));
    Some(Cursor { pc, sp, fp })
}
