//! `root=`: a thread is muted except while a root method is on its stack, so other probes need no test.
//!
//! No handler can cover a constructor's call of `super()` (JVMS 4.10.1.4), so an exception can take a root constructor
//! off the stack unseen. Until that call has returned, the root is unsure: each probe looks for it on the real stack.

use super::block::Top;
use super::counter_pool::CounterPool;
use super::edges::EdgeKey;
use super::exact::journal;
use super::slots::Slots;
use super::thread_counters::ThreadCounters;
use crate::jvm::{Env, MethodId};
use pprof_bytecode::RESUMED;
use pprof_options::Mode;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

const CALLS: u8 = 1;
const EDGES: u8 = 2;
const TIMES: u8 = 3;
/// The root's own line counters count its calls.
const NOTHING: u8 = 4;

/// Counted from the probe's native method, which is innermost.
const PROBED_FRAME: usize = 1;
const MAX_FRAMES: usize = 1 << 16;

pub struct Roots {
    counter_pool: &'static CounterPool,
    slots: &'static Slots,
    /// How a root's own call is recorded; 0 when there are no roots.
    recording: AtomicU8,
}

impl Roots {
    pub(super) fn new(counter_pool: &'static CounterPool, slots: &'static Slots) -> Self {
        Self { counter_pool, slots, recording: 0.into() }
    }

    /// Mutes all threads until they enter a root, or with `None` lets them all be heard.
    pub fn enforce(&self, env: &Env, mode: Option<Mode>) {
        let recording = match mode {
            None => 0,
            Some(mode) if mode.records_durations() => TIMES,
            Some(mode) if mode.records_edges() => EDGES,
            Some(mode) if mode.records_lines() => NOTHING,
            Some(_) => CALLS,
        };
        self.counter_pool.start_muted.store(mode.is_some(), Relaxed);
        if self.recording.swap(recording, Relaxed) | recording != 0 {
            for counters in self.counter_pool.all() {
                counters.replace_unsure_root(env, None);
                counters.set_muted(env, mode.is_some());
                counters.counting_block().set_top(Top::default());
            }
        }
    }

    pub fn enter(&self, env: &Env, counters: &ThreadCounters, number: u32) -> Top {
        let id = number & !RESUMED;
        counters.set_muted(env, false);
        let block = counters.counting_block();
        let slot = match self.recording.load(Relaxed) {
            TIMES => return journal::enter(counters, number),
            _ if id != number => None,
            EDGES => self.slots.for_edge(EdgeKey::new(block.top().method(), id)).ok(),
            NOTHING => None,
            _ => self.slots.for_calls(id).ok(),
        };
        slot.inspect(|&slot| _ = block.counters()[slot as usize].fetch_add(1, Relaxed));
        let caller = block.top();
        block.set_top(Top(id.into()));
        caller
    }

    pub fn enter_constructor(&self, env: &Env, counters: &ThreadCounters, id: u32) -> Top {
        let caller = self.enter(env, counters, id);
        // Under another root, this one's end changes nothing.
        if caller.is_empty() && self.recording.load(Relaxed) != 0 {
            let frames = env.own_stack_trace(PROBED_FRAME + 1).unwrap_or_default();
            counters.replace_unsure_root(env, frames.get(PROBED_FRAME).map(|frame| frame.method));
        }
        caller
    }

    /// The constructor's `super()` has returned, so a handler covers the rest of it.
    pub fn initialised(&self, env: &Env, counters: &ThreadCounters, caller: Top) {
        if caller.is_empty() {
            counters.replace_unsure_root(env, None);
        }
    }

    /// Closes an unsure root that is no longer on the stack. A frame that `is_entering` is a new call.
    #[inline]
    pub fn verify(&self, env: &Env, counters: &ThreadCounters, is_entering: bool) {
        if let Some(root) = counters.unsure_root() {
            self.close_unless_running(env, counters, root, PROBED_FRAME + usize::from(is_entering));
        }
    }

    #[cold]
    fn close_unless_running(&self, env: &Env, counters: &ThreadCounters, root: MethodId, first_frame: usize) {
        let Ok(frames) = env.own_stack_trace(MAX_FRAMES) else { return };
        if frames.len() < MAX_FRAMES && !frames.iter().skip(first_frame).any(|frame| frame.method == root) {
            self.exit(env, counters, Top::default());
        }
    }

    /// Puts the root back on top, whatever the exception left there.
    pub fn caught(&self, counters: &ThreadCounters, caller: Top, id: u32) {
        let is_timed = self.recording.load(Relaxed) == TIMES;
        restore(counters, if is_timed { caller.pushed(id) } else { Top(id.into()) });
    }

    pub fn exit(&self, env: &Env, counters: &ThreadCounters, caller: Top) {
        self.initialised(env, counters, caller);
        restore(counters, caller);
        self.follow_stack(env, counters);
    }

    /// Mutes the thread if no root is on its stack.
    pub(super) fn follow_stack(&self, env: &Env, counters: &ThreadCounters) {
        if self.recording.load(Relaxed) != 0 {
            counters.set_muted(env, counters.counting_block().top().is_empty());
        }
    }
}

fn restore(counters: &ThreadCounters, top: Top) {
    journal::unwind(counters, top);
    if !counters.is_muted() {
        counters.counting_block().set_top(top);
    }
}
