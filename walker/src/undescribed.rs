//! The scopes of compiled code that its own table leaves out, told from the code that leads there.
//!
//! The slow paths of barriers and checks lie after the method's body and have no entries. Nor has many a call of a
//! stub: C2 makes those of `arraycopy` when it no longer knows their bytecode, and lets what follows a call take its
//! entry. The next entry, which stands for any other instruction, is then often another method's.

use crate::code_cache::Blob;
use crate::compiled::{Compiled, Description, Namer};
use crate::cpu::Transfer;
use crate::limits;
use crate::memory::{Values, address, read_vec};
use crate::methods::Frame;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::iter::successors;

/// How many entries before a call may be those of its arguments and of its checks.
const NEARBY: usize = 4;
/// How many jumps are followed back. A slow path may have a slower one, as in ZGC's store barrier.
const HOPS: usize = 8;

/// The ways through a compiled method.
pub(crate) struct Flow {
    /// With the address that follows each, in order.
    transfers: Vec<(u64, Transfer)>,
    /// The bytes of the instruction that follows each call, and does nothing.
    after_call: u64,
    /// By address.
    scopes: FxHashMap<u64, Option<u32>>,
}

impl Flow {
    pub fn read(namer: &Namer, blob: &Blob) -> Self {
        let (cpu, version) = (namer.cpu, namer.classes.layout.version);
        let code = read_vec(namer.classes.memory, blob.code, (blob.end - blob.code).min(limits::CODE_BYTES));
        Self {
            transfers: cpu.transfers(&code.unwrap_or_default(), blob.code),
            after_call: cpu.shape(version).after_call,
            scopes: FxHashMap::default(),
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.transfers) + 32 * self.scopes.len()
    }

    /// For the instruction that ends at `pc`, which is a call of a stub or lies after the method's body.
    pub fn scope_at(&mut self, namer: &mut Namer, compiled: &mut Compiled, pc: u64) -> Option<u32> {
        if let Some(&known) = self.scopes.get(&pc) {
            return known;
        }
        let back = |&at: &u64| self.is_slow_path(compiled, at).then(|| self.origin(compiled, at)).flatten();
        let at = successors(Some(pc), back).take(HOPS).last()?;
        let chosen = if at == pc {
            self.calling_scope(namer, compiled, pc)
        } else {
            overtaken_scope(namer, compiled, at)
        };
        let scope = chosen.or(compiled.scope_at(at).map(|(scope, _)| scope));
        self.scopes.insert(pc, scope);
        scope
    }

    /// The index of the first transfer that ends at `pc` or later.
    fn index(&self, pc: u64) -> usize {
        self.transfers.partition_point(|&(end, _)| end < pc)
    }

    /// Where the straight run of code before `pc` begins: after a jump, or after a call in the body.
    fn run_start(&self, compiled: &Compiled, pc: u64) -> u64 {
        let ends_run = |&&(end, transfer): &&(u64, Transfer)| match transfer {
            Transfer::Call => compiled.scope_at(end).is_some(),
            Transfer::Branch(_) => false,
            Transfer::Jump(_) | Transfer::Exit => true,
        };
        self.transfers[..self.index(pc)].iter().rfind(ends_run).map_or(compiled.code, |&(end, _)| end)
    }

    /// The end of an earlier jump into that run.
    fn origin(&self, compiled: &Compiled, pc: u64) -> Option<u64> {
        let start = self.run_start(compiled, pc);
        let origin = |&(end, transfer): &(u64, Transfer)| match transfer {
            Transfer::Jump(target) | Transfer::Branch(target)
                if end < pc && (start..pc).contains(&target) =>
            {
                Some(end)
            }
            _ => None,
        };
        self.transfers[..self.index(start + 1)].iter().find_map(origin)
    }

    /// Some of C1's slow paths have entries. The others lie between them, and jump back before the next one.
    fn is_slow_path(&self, compiled: &Compiled, pc: u64) -> bool {
        let Some(next) = compiled.around(pc).1.first() else { return true };
        let mut ahead =
            self.transfers[self.index(pc)..].iter().take_while(|(end, _)| *end < compiled.end_of(next));
        let start = self.run_start(compiled, pc);
        !compiled.is_optimised && ahead.any(|(_, it)| matches!(*it, Transfer::Jump(target) if target < start))
    }

    /// The entry of the call that the code at `pc` goes straight on to.
    fn call_at(&self, compiled: &Compiled, pc: u64) -> Option<Description> {
        let entry = compiled.around(pc + 1).1.first()?;
        (self.transfers.get(self.index(pc + 1)) == Some(&(compiled.end_of(entry), Transfer::Call)))
            .then_some(*entry)
    }

    /// What speaks of the run before `pc`, the nearest first: its entries, and those of the calls that its
    /// undescribed checks lead to. Such a call is a slow path of the bytecode that was checked for.
    fn evidence(&self, compiled: &Compiled, pc: u64) -> Vec<Description> {
        let start = self.run_start(compiled, pc);
        let follows_call = self.transfers.get(self.index(start)) == Some(&(start, Transfer::Call));
        let is_of_call = |end: u64| follows_call && end == start + self.after_call;
        let entries = compiled.around(pc).0.iter().rev().map(|entry| (compiled.end_of(entry), *entry));
        let entries = entries.take_while(|&(end, _)| end > start && !is_of_call(end)).take(NEARBY);
        let run = self.transfers[..self.index(pc)].iter().rev().take_while(|(end, _)| *end > start);
        let checks = run.filter_map(|&(end, transfer)| {
            let (Transfer::Branch(target), (_, false)) = (transfer, compiled.scope_at(end)?) else {
                return None;
            };
            Some((end, self.call_at(compiled, address(target))?))
        });
        let mut all: Vec<_> = entries.chain(checks).collect();
        all.sort_by_key(|&(end, _)| Reverse(end));
        all.into_iter().map(|(_, entry)| entry).collect()
    }

    /// The nearest entry whose bytecode can call a stub, or else the last one before the call.
    fn calling_scope(&self, namer: &mut Namer, compiled: &mut Compiled, pc: u64) -> Option<u32> {
        let runs = successors(Some(pc), |&at| self.origin(compiled, at)).take(HOPS);
        let earlier: Vec<Description> =
            runs.flat_map(|at| self.evidence(compiled, at)).take(NEARBY).collect();
        let later: Vec<Description> = compiled.around(pc).1.iter().take(NEARBY).copied().collect();
        let gap = later.first().map(|own| compiled.end_of(own) - pc);
        // One of C1's entries covers all the code of a bytecode.
        let next_call = self.transfers[self.index(pc + 1)..].iter().find(|(_, it)| *it == Transfer::Call);
        let own = gap.filter(|gap| match compiled.is_optimised {
            true => [0, self.after_call].contains(gap) && compiled.thread_scope != Some(later[0].scope),
            false => next_call.is_none_or(|&(end, _)| pc + gap < end),
        });

        let frames_of = |entry: &Description| {
            let mut frames = Vec::new();
            compiled.push_frames(namer, entry.scope, &mut frames).map(|_| (entry.scope, frames))
        };
        let nearby: Vec<_> = earlier.iter().chain(&later).map(frames_of).collect::<Option<_>>()?;
        let (before, after) = nearby.split_at(earlier.len());
        let is_inlined = |call: &[Frame]| {
            nearby.iter().any(|(_, other)| other.len() > call.len() && other.ends_with(call))
        };
        let calls = |(_, frames): &&(u32, Vec<Frame>)| can_call(namer, frames[0]) && !is_inlined(frames);
        // A virtual call goes through a stub, and may have been inlined for other receivers.
        let own =
            own.and(after.first()).filter(|own| calls(own) || gap == Some(0) && can_call(namer, own.1[0]));
        own.or(before.iter().find(calls)).or(before.first()).map(|&(scope, _)| scope)
    }
}

/// A jump has no slow path. If one has the entry at `pc`, it took that from the bytecode before it.
fn overtaken_scope(namer: &mut Namer, compiled: &mut Compiled, pc: u64) -> Option<u32> {
    let mut frames = Vec::new();
    compiled.push_frames(namer, compiled.scope_at(pc)?.0, &mut frames)?;
    let is_jump = matches!(bytecode(namer, frames[0])?, 153..=167 | 198 | 199);
    compiled.around(pc).0.last().filter(|_| is_jump).map(|entry| entry.scope)
}

/// Whether the frame's bytecode is `aastore`, `frem`, `drem`, an `invoke`, `checkcast` or `instanceof`.
fn can_call(namer: &Namer, frame: Frame) -> bool {
    matches!(bytecode(namer, frame), Some(83 | 114 | 115 | 182..=186 | 192 | 193))
}

fn bytecode(namer: &Namer, frame: Frame) -> Option<u8> {
    namer.classes.memory.u8(namer.methods.code(frame.method).start + u64::from(frame.bci))
}
