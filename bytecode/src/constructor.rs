//! Which parts of a constructor an exception handler may cover.
//!
//! The verifier wants a handler's frame to say whether `this` is initialised (4.10.1.4), so the code
//! before `super()` or `this()` and the code after it each need their own, and none fits that call.

use std::ops::Range;

use crate::Reason;
use crate::changes::CatchAll;
use crate::code::Code;
use crate::frames::Frames;
use crate::instruction::{Instruction, Kind};
use crate::limits::MAX_HANDLER_ROUNDS;
use crate::scan::Scan;
use crate::this_tracker::This;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Unreached,
    /// `this` is uninitialised, and in local 0.
    BeforeSuper,
    AfterSuper,
    /// No handler's frame is sure to fit.
    Between,
}

pub(crate) fn catch_alls(code: &Code<'_>, scan: &Scan<'_, '_>) -> Result<Vec<CatchAll>, Reason> {
    let Some(flow) = trace(code, scan)? else { return Ok(Vec::new()) };
    let mut before = CatchAll { before_super: true, ranges: Vec::new() };
    let mut after = CatchAll { before_super: false, ranges: Vec::new() };
    let mut pc = 0;
    while pc < code.instructions.len() {
        let (run, can_throw) = flow.run_from(pc)?;
        pc = run.end;
        match flow.phases[run.start] {
            Phase::BeforeSuper if can_throw && !code.method.sets_strict_fields => before.ranges.push(run),
            Phase::AfterSuper if can_throw => after.ranges.push(run),
            _ => {}
        }
    }
    Ok([before, after].into_iter().filter(|catch_all| !catch_all.ranges.is_empty()).collect())
}

/// Where the calls of `super()` or `this()` are.
pub(crate) fn super_calls(code: &Code<'_>, scan: &Scan<'_, '_>) -> Result<Vec<Range<usize>>, Reason> {
    Ok(trace(code, scan)?.map(|flow| flow.super_calls).unwrap_or_default())
}

/// `None` if it loses track of `this`.
fn trace<'c, 'a>(code: &'c Code<'a>, scan: &Scan<'_, '_>) -> Result<Option<Flow<'c, 'a>>, Reason> {
    let phases = vec![Phase::Unreached; code.instructions.len()];
    let mut flow = Flow { code, phases, pending: Vec::new(), super_calls: Vec::new() };
    if code.stack_map.is_some() {
        // The verifier believes the frames, even in dead code, so they come before what flows in.
        let mut frames = Frames::new(code)?;
        while let Some(frame) = frames.next()? {
            let Some(this) = This::in_frame(frame) else { return Ok(None) };
            flow.reach(frame.pc, this);
        }
    }
    flow.reach(0, This::ON_ENTRY);
    let followed =
        flow.follow().and_then(|()| if scan.uses_frames { Some(()) } else { flow.follow_handlers() });
    Ok(followed.map(|()| flow))
}

struct Flow<'c, 'a> {
    code: &'c Code<'a>,
    phases: Vec<Phase>,
    pending: Vec<(usize, This)>,
    super_calls: Vec<Range<usize>>,
}

impl Flow<'_, '_> {
    fn reach(&mut self, pc: usize, this: This) {
        if self.claim(pc) {
            self.pending.push((pc, this));
        }
    }

    fn claim(&mut self, pc: usize) -> bool {
        let unreached = self.phases.get_mut(pc).filter(|phase| **phase == Phase::Unreached);
        unreached.map(|phase| *phase = Phase::Between).is_some()
    }

    /// Gives a phase to all that the pending places lead to. `None` if it loses track of `this`.
    fn follow(&mut self) -> Option<()> {
        while let Some((mut pc, mut this)) = self.pending.pop() {
            loop {
                let instruction = Instruction::decode(self.code, pc).ok()?;
                let next = this.after(&instruction, &self.code.class.pool)?;
                if this.is_initialized() {
                    self.phases[pc] = Phase::AfterSuper;
                } else if next.is_initialized() {
                    self.super_calls.push(pc..instruction.end());
                } else if this.is_in_local_0() && next.is_in_local_0() {
                    self.phases[pc] = Phase::BeforeSuper;
                }
                match instruction.kind {
                    Kind::Branch => self.reach(instruction.branch_target(), next.at_target_of(&instruction)?),
                    Kind::Switch => {
                        instruction.switch_targets().for_each(|(_, target)| self.reach(target, next))
                    }
                    _ => {}
                }
                (pc, this) = (instruction.end(), next);
                if !(instruction.falls_through() && self.claim(pc)) {
                    break;
                }
            }
        }
        Some(())
    }

    /// Without frames, a handler is in the phase of the code that it protects.
    fn follow_handlers(&mut self) -> Option<()> {
        for _ in 0..MAX_HANDLER_ROUNDS {
            for handler in self.code.handlers() {
                match self.phases[handler.start] {
                    Phase::BeforeSuper => self.reach(handler.target, This::ON_ENTRY),
                    Phase::AfterSuper => self.reach(handler.target, This::INITIALIZED),
                    Phase::Unreached | Phase::Between => {}
                }
                self.follow()?;
            }
        }
        Some(())
    }

    /// The instructions from `start` that share its phase, and whether any of them can throw.
    fn run_from(&self, start: usize) -> Result<(Range<usize>, bool), Reason> {
        let phase = self.phases[start];
        let (mut pc, mut can_throw) = (start, false);
        while self.phases.get(pc) == Some(&phase) {
            let instruction = Instruction::decode(self.code, pc)?;
            can_throw |= instruction.can_throw(&self.code.class.pool);
            pc = instruction.end();
        }
        Ok((start..pc, can_throw))
    }
}
