//! What frames have in common on every CPU, and what each CPU must tell of code that was interrupted.

use crate::code_cache::{Blob, CodeCache};
use crate::memory::Memory;
use crate::{Registers, Snapshot};

/// A place in a frame's code, with the stack and frame pointers that the frame has there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cursor {
    pub pc: u64,
    pub sp: u64,
    pub fp: u64,
}

/// An instruction that does not just lead to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Transfer {
    Call,
    /// With a condition.
    Branch(u64),
    Jump(u64),
    /// A return, a jump through a register, or a trap.
    Exit,
}

// In words from a frame pointer.
pub(crate) const RETURN_ADDRESS: i64 = 1;
pub(crate) const CALLER_SP: i64 = 2;
pub(crate) const INTERPRETER_CALLER_SP: i64 = -1;
/// Null unless the frame is calling a Java method.
pub(crate) const INTERPRETER_CALL_SP: i64 = -2;
pub(crate) const INTERPRETER_METHOD: i64 = -3;

/// The rest of the shape of frames, which depends on the CPU and on the JVM's version.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    // In words from a frame pointer.
    pub interpreter_locals: i64,
    pub entry_call_wrapper: i64,
    /// The bits of a return address that are not its signature.
    pub address_bits: u64,
    /// How many bytes below an interpreted frame the stack pointer may lie that it has saved for its caller.
    pub overlap: u64,
    /// The bytes that do nothing after each call of compiled code.
    pub after_call: u64,
}

impl Shape {
    pub fn interpreter_bytecode(self) -> i64 {
        self.interpreter_locals - 1
    }

    pub fn return_address(self, word: u64) -> u64 {
        crate::memory::address(word & self.address_bits)
    }

    /// The caller of a whole frame that ends at `sp`, with the return address and the saved frame pointer.
    pub fn caller(self, stack: &Snapshot, sp: u64) -> Option<Cursor> {
        Some(Cursor { pc: self.return_address(stack.raw_slot(sp, -1)?), sp, fp: stack.slot(sp, -2)? })
    }
}

/// A thread where the signal found it.
pub(crate) struct Top<'a> {
    pub at: Cursor,
    pub registers: &'a Registers,
    pub stack: &'a Snapshot<'a>,
    pub memory: &'a dyn Memory,
    pub code: &'a CodeCache,
    pub shape: Shape,
    pub version: u32,
}

impl Top<'_> {
    /// The caller of a whole frame that ends this many bytes above the stack pointer.
    pub fn caller_above(&self, bytes: u64) -> Option<Cursor> {
        self.shape.caller(self.stack, self.at.sp + bytes)
    }
}

/// Where a caller may be, the likeliest place first.
pub(crate) type Guesses = [Option<Cursor>; 8];

pub(crate) fn guesses(callers: impl IntoIterator<Item = Option<Cursor>>) -> Guesses {
    let mut callers = callers.into_iter();
    std::array::from_fn(|_| callers.next().flatten())
}

/// How one CPU's code builds and removes frames.
pub(crate) trait Convention {
    fn shape(&self, version: u32) -> Shape;

    /// The running interpreter's place in the bytecodes. Its frame has only the place of the last call.
    fn bytecode_register(&self, registers: &Registers) -> u64;

    fn follows_call(&self, memory: &dyn Memory, pc: u64) -> bool;

    /// Whether the instruction at `pc` reads the register that points to the JVM's record of the thread.
    fn uses_thread(&self, memory: &dyn Memory, pc: u64) -> bool;

    /// Those in `code`, which begins at the address `start`, each with the address that follows it.
    fn transfers(&self, code: &[u8], start: u64) -> Vec<(u64, Transfer)>;

    /// The caller of code that has only just been called.
    fn entry_caller(&self, top: &Top) -> Option<Cursor>;

    /// The caller of a compiled method that was interrupted before its frame was complete.
    fn prologue_caller(&self, top: &Top, blob: &Blob) -> Option<Cursor>;

    /// The caller of a compiled method that was interrupted after it began to remove its frame, if it was.
    fn epilogue_caller(&self, top: &Top) -> Option<Cursor>;

    /// How many bytes lie below the frame at `at`, which the code has pushed around a call and is about to take off.
    fn pushed_at(&self, top: &Top, at: Cursor) -> u64;

    /// The caller of code whose frame is complete.
    fn body_caller(&self, top: &Top, blob: &Blob) -> Option<Cursor> {
        top.caller_above(self.pushed_at(top, top.at) + blob.frame_bytes)
    }

    /// For a compiled method of which the three above have told nothing true.
    fn unusual_callers(&self, top: &Top, blob: &Blob) -> Guesses;

    /// The caller of an interpreted frame that has its frame pointer, but not yet its method.
    fn half_built_caller(&self, top: &Top) -> Option<Cursor>;

    /// While the interpreter or an adapter builds or removes a frame.
    fn callers_in_transit(&self, top: &Top) -> Guesses;

    /// The caller of an adapter at `at` that has saved all registers without a frame, to have its call mended.
    fn mending_caller(&self, _top: &Top, _at: Cursor) -> Option<Cursor> {
        None
    }

    /// For a stub or a function of C++ that has not set the frame pointer.
    fn frameless_callers(&self, top: &Top) -> Guesses;

    /// For such code that has saved some registers on the stack.
    fn callers_beyond_pushes(&self, top: &Top) -> Guesses;

    /// The caller of a stub or a function of C at `at`, whose frame pointer leads nowhere.
    fn unlinked_caller(&self, _top: &Top, _at: Cursor) -> Option<Cursor> {
        None
    }

    /// The caller of the frame that `at.fp` points into.
    fn linked_caller(&self, top: &Top, at: Cursor) -> Option<Cursor>;
}
