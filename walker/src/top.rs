//! Finds the first whole frame of an interrupted thread.
//!
//! In a prologue, an epilogue, a stub or the JVM's own code, nothing says where the caller is. The likely places
//! are tried in turn, and one is believed only if it follows a call and the walk from it reaches the bottom.

use crate::code_cache::{Blob, Kind};
use crate::cpu::{self, Cursor, Top};
use crate::memory::address;
use crate::unwind::{End, Place, Unwinder};
use crate::{Failure, Registers, ThreadState};

/// How many frames of C++ may lie above Java code that has not set its anchor.
const LEAF_FRAMES: usize = 16;
/// A walk that ends with the copy is believed if it found this many frames.
const CONVINCING_FRAMES: usize = 64;

type Outcome = Option<Result<End, Failure>>;

impl Unwinder<'_> {
    pub fn walk(&mut self) -> Result<End, Failure> {
        let stack = self.stack;
        let anchor = crate::Anchor {
            sp: address(stack.anchor.sp),
            fp: address(stack.anchor.fp),
            pc: address(stack.anchor.pc),
        };
        let registers = stack.registers.filter(|_| stack.state == ThreadState::Java);
        // Generated code sets the anchor some instructions before the anchor is good.
        if let Some(registers) =
            registers.filter(|registers| anchor.sp == 0 || self.code.contains(registers.pc))
            && let Some(outcome) = self.interrupted(&registers)
        {
            return outcome;
        }
        self.frames.clear();
        match anchor.sp {
            0 if stack.state == ThreadState::Java => Err(Failure::NoTopFrame),
            0 if stack.state == ThreadState::Unmounted => Ok(End::ReturnBarrier),
            0 => Ok(End::Bottom),
            _ => self.unwind(self.anchored(anchor)?, Place::Anywhere),
        }
    }

    fn top<'a>(&'a self, registers: &'a Registers) -> Top<'a> {
        let at = Cursor { pc: address(registers.pc), sp: address(registers.sp), fp: address(registers.fp) };
        let (memory, version) = (self.namer.classes.memory, self.namer.classes.layout.version);
        Top { at, registers, stack: self.stack, memory, code: self.code, shape: self.shape, version }
    }

    fn interrupted(&mut self, registers: &Registers) -> Outcome {
        let pc = self.top(registers).at.pc;
        if self.code.interpreter.contains(&pc) {
            return self.in_interpreter(registers);
        }
        match self.blob_at(pc) {
            Some(blob) if blob.is_method() && blob.frame_bytes > 0 => self.in_compiled(registers, &blob),
            blob => self.in_stub(registers, blob),
        }
    }

    /// Walks from a supposed caller, and leaves the frames as they were unless it is believed.
    fn attempt(&mut self, caller: Option<Cursor>, place: Place) -> Outcome {
        let mut caller = caller.filter(|caller| self.code.contains(caller.pc))?;
        // Only a call of a stub or of the JVM has no entry in the compiled method's table.
        if place != Place::Call && !self.returns_into_java(caller.pc) {
            return None;
        }
        if place == Place::Leaf && self.blob_at(caller.pc).is_some_and(|blob| blob.kind == Kind::Compiled) {
            caller.sp += self.namer.cpu.pushed_at(&self.top(&self.stack.registers?), caller);
        }
        let known = self.frames.len();
        match self.unwind(caller, place) {
            Err(Failure::TooDeep) if self.frames.len() >= CONVINCING_FRAMES => Some(Err(Failure::TooDeep)),
            Ok(End::ReturnBarrier) if self.frames.is_empty() => None,
            Ok(end) => Some(Ok(end)),
            Err(_) => {
                self.frames.truncate(known);
                None
            }
        }
    }

    fn returns_into_java(&self, pc: u64) -> bool {
        // The interpreter pushes the return address of a Java call by hand.
        self.code.interpreter.contains(&pc) || self.namer.cpu.follows_call(self.namer.classes.memory, pc)
    }

    fn first_of(&mut self, callers: impl IntoIterator<Item = Option<Cursor>>, place: Place) -> Outcome {
        callers.into_iter().find_map(|caller| self.attempt(caller, place))
    }

    fn in_compiled(&mut self, registers: &Registers, blob: &Blob) -> Outcome {
        let (cpu, pc) = (self.namer.cpu, self.top(registers).at.pc);
        let compiled = self.compiled.get(&mut self.namer, blob)?;
        let (method, id) = (compiled.method, compiled.id);
        self.top_osr_method = compiled.is_osr.then_some(method);
        if pc >= compiled.stubs {
            return self.attempt(cpu.entry_caller(&self.top(registers)), Place::Call);
        }
        let likely = if pc < blob.frame_complete {
            self.frames.push(self.namer.methods.frame(method, 0));
            cpu.prologue_caller(&self.top(registers), blob)
        } else {
            // The table lists where instructions end, and the one at `pc` has not.
            self.push_compiled(blob, pc + 1, Place::Anywhere, &|_| None).ok()?;
            let leaving = cpu.epilogue_caller(&self.top(registers));
            if leaving.is_some() {
                // What follows the epilogue in the table may be inlined code, which has ended by now.
                self.frames.drain(..self.frames.len() - 1);
            }
            leaving.or_else(|| cpu.body_caller(&self.top(registers), blob))
        };
        self.top_compile_id = Some(id).filter(|_| blob.kind == Kind::Compiled);
        self.attempt(likely, Place::Call)
            .or_else(|| self.first_of(cpu.unusual_callers(&self.top(registers), blob), Place::Call))
    }

    fn in_interpreter(&mut self, registers: &Registers) -> Outcome {
        let (cpu, top) = (self.namer.cpu, self.top(registers).at);
        if let Some(caller) = cpu.half_built_caller(&self.top(registers)) {
            // The time is the call's.
            return self.attempt(Some(caller), Place::Call);
        }
        // While a method is entered or left, the frame pointer is the caller's. If that is compiled, it may be
        // any older frame's, and to walk from there would leave frames out.
        let call_sp = self.stack.raw_slot(top.fp, cpu::INTERPRETER_CALL_SP).map(|word| match word as i64 {
            // From Java 22 it counts words from the frame pointer.
            words @ ..0 => top.fp.wrapping_add_signed(words.wrapping_mul(8)),
            _ => word,
        });
        let is_running = call_sp == Some(0);
        let own_frame = |unwinder: &mut Self| {
            let caller =
                unwinder.interpreted(top, is_running.then(|| cpu.bytecode_register(registers))).ok()?;
            unwinder.attempt(Some(caller), Place::Call).or_else(|| unwinder.frames.pop().and(None))
        };
        if is_running && let Some(outcome) = own_frame(self) {
            return Some(outcome);
        }
        let in_transit = self.first_of(cpu.callers_in_transit(&self.top(registers)), Place::Call);
        in_transit.or_else(|| call_sp.filter(|sp| sp.abs_diff(top.sp) <= 16).and_then(|_| own_frame(self)))
    }

    fn in_stub(&mut self, registers: &Registers, blob: Option<Blob>) -> Outcome {
        let (cpu, top) = (self.namer.cpu, self.top(registers));
        let framed = blob.filter(|blob| blob.frame_bytes > 0 && top.at.pc >= blob.frame_complete);
        let likely = framed.and_then(|blob| cpu.body_caller(&top, &blob));
        let mending = blob.and_then(|_| cpu.mending_caller(&top, top.at));
        let frameless = cpu.frameless_callers(&top);
        self.attempt(mending, Place::Call)
            .or_else(|| self.attempt(likely, Place::Anywhere))
            .or_else(|| self.first_of(frameless, Place::Leaf))
            .or_else(|| self.through_native_frames(registers))
            .or_else(|| {
                blob.and_then(|_| self.first_of(cpu.callers_in_transit(&self.top(registers)), Place::Call))
            })
            .or_else(|| self.first_of(cpu.callers_beyond_pushes(&self.top(registers)), Place::Leaf))
    }

    /// The JVM's own code keeps frame pointers, and so do most of the larger stubs. The C library does not.
    fn through_native_frames(&mut self, registers: &Registers) -> Outcome {
        let (stack, shape, mut at) = (self.stack, self.shape, self.top(registers).at);
        for _ in 0..LEAF_FRAMES {
            // A pointer that compiled code has merely kept leads past Java frames.
            let between = (at.sp..at.fp.min(at.sp + 4096)).step_by(8);
            let passes_entry = between
                .filter_map(|slot| stack.raw_slot(slot, 0))
                .any(|word| shape.return_address(word) == self.code.call_stub_return);
            at = if (at.sp..at.sp + 4096).contains(&at.fp) && !passes_entry && !self.is_interpreted_frame(at)
            {
                self.namer.cpu.linked_caller(&self.top(registers), at)?
            } else {
                let is_java = self.code.interpreter.contains(&at.pc)
                    || self.blob_at(at.pc).is_some_and(Blob::is_method);
                (!is_java).then(|| self.namer.cpu.unlinked_caller(&self.top(registers), at))??
            };
            let in_code = Some(at).filter(|at| self.code.contains(at.pc));
            let mending = in_code.and_then(|at| self.namer.cpu.mending_caller(&self.top(registers), at));
            if let Some(outcome) =
                self.attempt(mending, Place::Call).or_else(|| self.attempt(in_code, Place::Leaf))
            {
                return Some(outcome);
            }
        }
        None
    }

    fn is_interpreted_frame(&mut self, at: Cursor) -> bool {
        // The test of the caller's stack pointer saves reading what is no method.
        let caller_sp = self.stack.slot(at.fp, cpu::INTERPRETER_CALLER_SP).unwrap_or(0);
        (at.fp.saturating_sub(self.shape.overlap)..self.stack.base).contains(&caller_sp)
            && self.interpreted(at, None).is_ok()
            && self.frames.pop().is_some()
    }
}
