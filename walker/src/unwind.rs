//! Walks from a known frame to the bottom of the stack.

use crate::code_cache::{Blob, CodeCache, Kind};
use crate::compiled::{CompiledCache, Namer};
use crate::cpu::{self, Cursor, Shape};
use crate::memory::Values;
use crate::methods::{Frame, MethodRef};
use crate::thread::ThreadLayout;
use crate::{Anchor, Failure, Snapshot, limits};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Return addresses that were met before, since most of a stack is as it was in the last sample.
#[derive(Default)]
pub(crate) struct CallSites {
    by_pc: FxHashMap<u64, CallSite>,
    frames: Vec<Frame>,
}

struct CallSite {
    blob: u64,
    compile_id: u32,
    frame_bytes: u32,
    frames: Range<u32>,
}

impl CallSites {
    pub fn bytes(&self) -> usize {
        self.by_pc.len() * 2 * size_of::<CallSite>() + size_of_val(&*self.frames)
    }
}

pub(crate) struct Unwinder<'a> {
    pub stack: &'a Snapshot<'a>,
    pub shape: Shape,
    pub namer: Namer<'a>,
    pub thread: &'a ThreadLayout,
    pub wrapper_anchor: u64,
    pub code: &'a mut CodeCache,
    pub compiled: &'a mut CompiledCache,
    pub sites: &'a mut CallSites,
    /// Innermost first.
    pub frames: &'a mut Vec<Frame>,
    /// The id of the compilation whose code was interrupted.
    pub top_compile_id: Option<u32>,
    pub top_osr_method: Option<crate::MethodRef>,
}

/// How much is asked of the first frame's address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place {
    /// It follows a call of a Java method.
    Call,
    /// It follows a call that is no safepoint: of a stub, or of a leaf function of the JVM.
    Leaf,
    /// It is anywhere in the method's body.
    Anywhere,
}

/// Where a walk through the frames on the thread's own stack ended.
pub(crate) enum End {
    Bottom,
    /// The rest is on the heap.
    ReturnBarrier,
}

impl Unwinder<'_> {
    pub fn blob_at(&mut self, pc: u64) -> Option<Blob> {
        self.code.blob_at(self.namer.classes.memory, &self.namer.classes.layout.blob, pc)
    }

    pub fn anchored(&self, Anchor { sp, fp, pc }: Anchor) -> Result<Cursor, Failure> {
        let pc = if pc == 0 { self.stack.slot(sp, -1).ok_or(self.beyond_copy(sp))? } else { pc };
        Ok(Cursor { pc, sp, fp })
    }

    /// Why nothing could be read near this address.
    fn beyond_copy(&self, address: u64) -> Failure {
        let in_stack = (self.stack.start..self.stack.base).contains(&address);
        if in_stack && self.stack.is_cut_short() { Failure::TooDeep } else { Failure::BrokenFrame }
    }

    pub fn unwind(&mut self, mut at: Cursor, mut place: Place) -> Result<End, Failure> {
        loop {
            if self.frames.len() > limits::FRAMES {
                return Err(Failure::TooDeep);
            }
            let caller = if at.pc == self.code.call_stub_return {
                let wrapper =
                    self.stack.slot(at.fp, self.shape.entry_call_wrapper).ok_or(self.beyond_copy(at.fp))?;
                (at.fp >= at.sp && wrapper > at.fp).then_some(()).ok_or(Failure::BrokenFrame)?;
                place = Place::Anywhere;
                self.earlier_java_frame(wrapper + self.wrapper_anchor)?
            } else if self.code.interpreter.contains(&at.pc) {
                place = Place::Call;
                Some(self.interpreted(at, None)?)
            } else if let Some(frame_bytes) = self.push_known_site(at.pc) {
                place = Place::Call;
                Some(self.caller(at.sp + frame_bytes)?)
            } else {
                let blob = self.blob_at(at.pc).ok_or(Failure::UnknownCode)?;
                match blob.kind {
                    Kind::Continuations => return Ok(End::ReturnBarrier),
                    Kind::Upcall => {
                        place = Place::Anywhere;
                        self.earlier_java_frame(at.sp + self.upcall_data(&blob)?)?
                    }
                    _ if blob.frame_bytes == 0 => return Err(Failure::UnknownCode),
                    Kind::Stub => {
                        place = Place::Anywhere;
                        Some(self.caller(at.sp + blob.frame_bytes)?)
                    }
                    _ if self.enters_virtual_thread(&blob) => None,
                    _ => {
                        let original_pc = |offset| self.stack.word(at.sp + offset);
                        self.push_compiled(&blob, at.pc, place, &original_pc)?;
                        place = Place::Call;
                        Some(self.caller(at.sp + blob.frame_bytes)?)
                    }
                }
            };
            match caller {
                None => return Ok(End::Bottom),
                Some(caller) if caller.sp > at.sp => at = caller,
                Some(_) => return Err(Failure::BrokenFrame),
            }
        }
    }

    fn caller(&self, sp: u64) -> Result<Cursor, Failure> {
        self.shape.caller(self.stack, sp).ok_or(self.beyond_copy(sp))
    }

    fn upcall_data(&self, blob: &Blob) -> Result<u64, Failure> {
        let classes = self.namer.classes;
        classes.memory.size(blob.address + classes.layout.blob.upcall_data).ok_or(Failure::UnknownCode)
    }

    /// Whoever calls Java from outside saves the thread's anchor, which is empty at the bottom of the stack.
    fn earlier_java_frame(&self, saved: u64) -> Result<Option<Cursor>, Failure> {
        let anchor = self.thread.anchor_at(|offset| self.stack.word(saved + offset));
        let anchor = anchor.ok_or(self.beyond_copy(saved))?;
        (anchor.sp != 0).then(|| self.anchored(anchor)).transpose()
    }

    /// Whether the frames found so far are a virtual thread's, and those from this one on are its carrier's.
    fn enters_virtual_thread(&mut self, blob: &Blob) -> bool {
        if blob.kind != Kind::NativeWrapper || self.frames.is_empty() {
            return false;
        }
        let method = self.compiled.get(&mut self.namer, blob).map(|compiled| compiled.method);
        method.is_some_and(|method| self.is_continuation(method, "enterSpecial"))
    }

    pub fn is_continuation(&self, method: MethodRef, name: &str) -> bool {
        let method = self.namer.methods.get(method);
        method.name == name && method.class == "jdk.internal.vm.Continuation"
    }

    /// Pushes the interpreted frame at `at.fp`, and returns its caller.
    pub fn interpreted(&mut self, at: Cursor, running_at: Option<u64>) -> Result<Cursor, Failure> {
        let (stack, shape) = (self.stack, self.shape);
        (at.fp > at.sp && at.fp.is_multiple_of(8)).then_some(()).ok_or(Failure::BrokenFrame)?;
        let missing = self.beyond_copy(at.fp);
        let slot = |index| stack.slot(at.fp, index).ok_or(missing);
        let pc = shape.return_address(stack.raw_slot(at.fp, cpu::RETURN_ADDRESS).ok_or(missing)?);
        let (sp, end) = (slot(cpu::INTERPRETER_CALLER_SP)?, at.fp + 8 * cpu::CALLER_SP as u64);
        let overlaps = sp < end && end - sp <= shape.overlap;
        let caller = Cursor { pc, sp: if overlaps { end } else { sp }, fp: slot(0)? };
        self.push_interpreted(
            slot(cpu::INTERPRETER_METHOD)?,
            slot(shape.interpreter_bytecode())?,
            running_at,
        )?;
        Ok(caller)
    }

    pub fn push_interpreted(
        &mut self,
        address: u64,
        saved_at: u64,
        running_at: Option<u64>,
    ) -> Result<(), Failure> {
        let namer = &mut self.namer;
        let is_legacy = namer.classes.layout.version == 8;
        let frame = |namer: &Namer, method| {
            let code = namer.methods.code(method);
            let bci = match saved_at {
                _ if namer.methods.get(method).is_native => 0,
                _ if code.contains(&saved_at) => {
                    running_at.filter(|at| code.contains(at)).unwrap_or(saved_at) - code.start
                }
                // Java 8 turns the address into an index while it collects garbage.
                index if is_legacy && index < code.end - code.start => index,
                _ => return None,
            };
            Some(namer.methods.frame(method, bci as u16))
        };
        let cached = namer.methods.cached(address, namer.epoch).and_then(|method| frame(namer, method));
        let frame = cached.or_else(|| namer.read(address).and_then(|method| frame(namer, method)));
        self.frames.push(frame.ok_or(Failure::UnknownMethod)?);
        Ok(())
    }

    /// Pushes the frames at a return address that was met before, and returns the size of their stack frame.
    pub fn push_known_site(&mut self, pc: u64) -> Option<u64> {
        let (site, classes) = (self.sites.by_pc.get(&pc)?, self.namer.classes);
        let id = classes.memory.u32(site.blob + classes.layout.blob.compile_id)?;
        (id == site.compile_id && self.code.is_in_use(classes.memory, site.blob)).then_some(())?;
        self.frames.extend(&self.sites.frames[site.frames.start as usize..site.frames.end as usize]);
        Some(site.frame_bytes.into())
    }

    /// Pushes the methods that are active at `pc`. `in_frame` reads the word at an offset of their stack frame.
    pub fn push_compiled(
        &mut self,
        blob: &Blob,
        pc: u64,
        place: Place,
        in_frame: &dyn Fn(u64) -> Option<u64>,
    ) -> Result<(), Failure> {
        let compiled = self.compiled.get(&mut self.namer, blob).ok_or(Failure::UnknownMethod)?;
        let (first, compile_id) = (self.frames.len(), compiled.id);
        let here = compiled.scope_at(pc);
        // A deoptimised frame returns to a handler that lies beyond the method's body.
        let original = || compiled.scope_at(in_frame(compiled.original_pc)?).filter(|&(_, exact)| exact);
        let (scope, flow_bytes) = match (here.or_else(original), place) {
            _ if blob.kind == Kind::NativeWrapper => (None, 0),
            (Some((scope, true)), Place::Call) | (Some((scope, _)), Place::Anywhere) => (Some(scope), 0),
            (_, Place::Call) => return Err(Failure::UnknownCode),
            _ => compiled.inferred_scope_at(&mut self.namer, blob, pc),
        };
        match scope {
            Some(scope) => {
                let grown = compiled.push_frames(&mut self.namer, scope, self.frames);
                self.compiled.bytes += grown.ok_or(Failure::UnknownMethod)?;
            }
            None => self.frames.push(self.namer.methods.frame(compiled.method, 0)),
        }
        self.compiled.bytes += flow_bytes;
        if place == Place::Call && here.is_some() {
            let start = self.sites.frames.len() as u32;
            self.sites.frames.extend(&self.frames[first..]);
            let (frame_bytes, frames) = (blob.frame_bytes as u32, start..self.sites.frames.len() as u32);
            self.sites.by_pc.insert(pc, CallSite { blob: blob.address, compile_id, frame_bytes, frames });
        }
        Ok(())
    }
}
