//! Frames on x86-64, where a call pushes its return address.

use super::frame::{
    CALLER_SP, Convention, Cursor, Guesses, INTERPRETER_CALLER_SP, Shape, Top, Transfer, guesses,
};
use super::x64;
use crate::Registers;
use crate::code_cache::Blob;
use crate::memory::{Memory, Values, address};

/// How many words the frames of the JVM and the C library may take, above Java code that has set no anchor.
const LIBRARY_WORDS: u64 = 48;
/// How many instructions are followed before the frame pointer is tried, and after it has failed. SHA-512's stub is
/// long, and uses the frame pointer for its own ends.
const SHORT_STUB: usize = 256;
const LONG_STUB: usize = 8192;

pub(super) struct X86_64;

/// The caller of code that has pushed this many words and has left the frame pointer alone.
fn frameless_caller(top: &Top, pushed: u64) -> Option<Cursor> {
    let sp = top.at.sp + 8 * (pushed + 1);
    Some(Cursor { pc: top.stack.slot(sp, -1)?, sp, fp: top.at.fp })
}

/// Whether the call that returns to `pc` can lead out of generated code.
fn may_call_library(top: &Top, pc: u64) -> bool {
    match pc.checked_sub(5).and_then(|start| top.memory.bytes::<5>(start)) {
        Some([0xE8, offset @ ..]) => {
            !top.code.contains(pc.wrapping_add_signed(i32::from_le_bytes(offset).into()))
        }
        Some([.., 0xFF, 0xD0..=0xD7]) => true,
        _ => false,
    }
}

impl Convention for X86_64 {
    fn shape(&self, version: u32) -> Shape {
        // Java 9 put the class's mirror before the last slots.
        let interpreter_locals = if version == 8 { -6 } else { -7 };
        let after_call = if version >= 21 { 8 } else { 0 };
        Shape { interpreter_locals, entry_call_wrapper: -6, address_bits: u64::MAX, overlap: 0, after_call }
    }

    fn bytecode_register(&self, registers: &Registers) -> u64 {
        let [_rax, _rbx, r13] = registers.interpreter;
        r13
    }

    fn follows_call(&self, memory: &dyn Memory, pc: u64) -> bool {
        let before = pc.checked_sub(5).and_then(|start| memory.bytes::<5>(start));
        matches!(before, Some([0xE8, ..] | [.., 0xFF, 0xD0..=0xD7]))
    }

    fn uses_thread(&self, memory: &dyn Memory, pc: u64) -> bool {
        memory.bytes::<15>(pc).is_some_and(|code| x64::reads_r15(&code))
    }

    fn transfers(&self, code: &[u8], start: u64) -> Vec<(u64, Transfer)> {
        x64::transfers(code, start)
    }

    fn entry_caller(&self, top: &Top) -> Option<Cursor> {
        frameless_caller(top, 0)
    }

    fn prologue_caller(&self, top: &Top, &Blob { frame_bytes, .. }: &Blob) -> Option<Cursor> {
        let before: [u8; 32] = top.memory.bytes(top.at.pc.checked_sub(32)?)?;
        let reserves = |bytes: u64| {
            let [low, high, ..] = bytes.to_le_bytes();
            let sub_rsp: &[u8] =
                if bytes < 128 { &[0x48, 0x83, 0xEC, low] } else { &[0x48, 0x81, 0xEC, low, high] };
            let wide = [0x48, 0x81, 0xEC, low, high];
            before.windows(sub_rsp.len()).any(|code| code == sub_rsp)
                || before.windows(5).any(|code| code == wide)
        };
        if reserves(frame_bytes.saturating_sub(16)) {
            return top.caller_above(frame_bytes);
        }
        // Without a stack bang, C2 reserves the frame first and saves the frame pointer afterwards.
        if reserves(frame_bytes.saturating_sub(8)) {
            return frameless_caller(top, (frame_bytes / 8).checked_sub(1)?);
        }
        match before {
            [.., 0x55] | [.., 0x55, 0x48, 0x8B, 0xEC] => top.caller_above(16),
            _ => frameless_caller(top, 0),
        }
    }

    fn epilogue_caller(&self, top: &Top) -> Option<Cursor> {
        let code: [u8; 24] = top.memory.bytes(top.at.pc)?;
        let mut rest = code.strip_prefix(&[0x5D]).unwrap_or(&code);
        loop {
            // The poll for a safepoint comes between `pop rbp` and `ret`.
            rest = match rest {
                [0xC3, ..] if code[0] == 0x5D => return top.caller_above(16),
                [0xC3, ..] => return frameless_caller(top, 0),
                // cmp rsp, [r15 + n]; mov r10, [r15 + n]
                [0x49, 0x3B, 0x67, _, rest @ ..] | [0x49, 0x3B, 0xA7, _, _, _, _, rest @ ..] => rest,
                [0x4D, 0x8B, 0x57, _, rest @ ..] | [0x4D, 0x8B, 0x97, _, _, _, _, rest @ ..] => rest,
                // ja; test eax, [rip + n]; test eax, [r10]; mov r10, n
                [0x0F, 0x87, _, _, _, _, rest @ ..] | [0x85, 0x05, _, _, _, _, rest @ ..] => rest,
                [0x41, 0x85, 0x02, rest @ ..] | [0x49, 0xBA, _, _, _, _, _, _, _, _, rest @ ..] => rest,
                _ => return None,
            };
        }
    }

    fn pushed_at(&self, top: &Top, at: Cursor) -> u64 {
        // Most samples come here, so the interrupted code is followed only as far as it goes straight.
        x64::pushed_at(top, at, if at == top.at { 1 } else { usize::MAX })
    }

    fn unusual_callers(&self, top: &Top, blob: &Blob) -> Guesses {
        // `String.indexOf` copies a short string to the stack, and C1 pushes a stub's arguments.
        let whole = [x64::pushed_at(top, top.at, usize::MAX), 0, 8, 16]
            .map(|pushed| top.caller_above(pushed + blob.frame_bytes));
        guesses([frameless_caller(top, 0), top.caller_above(16)].into_iter().chain(whole))
    }

    fn half_built_caller(&self, top: &Top) -> Option<Cursor> {
        let Cursor { sp, fp, .. } = top.at;
        let fixed_part = 8 * top.shape.interpreter_bytecode().unsigned_abs();
        (sp..sp + fixed_part).contains(&fp).then_some(())?;
        let saved = top.stack.slot(fp, INTERPRETER_CALLER_SP).filter(|_| fp > sp);
        let sp = saved.unwrap_or(address(self.bytecode_register(top.registers)));
        Some(Cursor { sp, ..self.linked_caller(top, top.at)? })
    }

    /// Both move the return address through a register, and keep the caller's stack pointer in another.
    fn callers_in_transit(&self, top: &Top) -> Guesses {
        let [rax, rbx, r13] = top.registers.interpreter.map(address);
        let near = |sp: u64| sp.abs_diff(top.at.sp) < 4096;
        let at = |pc: Option<u64>, sp| Some(Cursor { pc: pc?, sp, fp: top.at.fp }).filter(|_| near(sp));
        let with_r13 = |caller: Cursor| Some(Cursor { sp: r13, ..caller }).filter(|_| near(r13));
        guesses([
            at(top.stack.word(top.at.sp), r13),
            at(Some(rax), r13),
            at(Some(r13), rbx),
            at(top.stack.word(top.at.sp), rbx),
            top.caller_above(16).and_then(with_r13),
        ])
    }

    /// The adapter keeps the stack pointer of its entry in r13, aligns the stack, and saves the flags, 16 registers
    /// and the FPU's state. See `patch_callers_callsite` in HotSpot's sharedRuntime_x86_64.cpp.
    fn mending_caller(&self, top: &Top, at: Cursor) -> Option<Cursor> {
        let entry_sp = if at == top.at {
            let [_rax, _rbx, r13] = top.registers.interpreter;
            address(r13)
        } else {
            // The JVM's code has other uses for r13. After its call: vzeroupper; fxrstor [rsp]; add rsp, n
            let code: [u8; 15] = top.memory.bytes(at.pc)?;
            let code = code.strip_prefix(&[0xC5, 0xF8, 0x77]).unwrap_or(&code);
            let fpu_bytes =
                code.strip_prefix(&[0x48, 0x0F, 0xAE, 0x0C, 0x24, 0x48, 0x81, 0xC4])?.first_chunk()?;
            top.stack.slot(at.sp + u64::from(u32::from_le_bytes(*fpu_bytes)), 2)?
        };
        (top.stack.slot(entry_sp & !15, -16)? == entry_sp).then_some(())?;
        Some(Cursor { pc: top.stack.slot(entry_sp, 0)?, sp: entry_sp + 8, fp: at.fp })
    }

    fn frameless_callers(&self, top: &Top) -> Guesses {
        guesses([x64::returning(top, top.at, SHORT_STUB)])
    }

    fn callers_beyond_pushes(&self, top: &Top) -> Guesses {
        let likely = [frameless_caller(top, 0)].into_iter();
        if top.code.contains(top.at.pc) {
            return guesses(likely);
        }
        // musl keeps no frame pointers. Its frames have gaps, where the return addresses of ended Java calls remain.
        let callers = (1..LIBRARY_WORDS).filter_map(|pushed| frameless_caller(top, pushed));
        let callers = callers.take_while(|caller| caller.pc != top.code.call_stub_return);
        let callers =
            callers.filter(|caller| top.code.contains(caller.pc) && may_call_library(top, caller.pc));
        guesses(
            likely.chain(callers.flat_map(|caller| [Some(caller), top.shape.caller(top.stack, caller.sp)])),
        )
    }

    fn unlinked_caller(&self, top: &Top, at: Cursor) -> Option<Cursor> {
        x64::returning(top, at, LONG_STUB)
    }

    fn linked_caller(&self, top: &Top, at: Cursor) -> Option<Cursor> {
        let usual = top.shape.caller(top.stack, at.fp + 8 * CALLER_SP as u64)?;
        // The barrier at a compiled method's entry pushes -1 between its return address and its frame.
        if usual.pc == 0 {
            Some(Cursor { pc: top.stack.word(usual.sp)?, sp: usual.sp + 8, ..usual })
        } else {
            Some(usual)
        }
    }
}
