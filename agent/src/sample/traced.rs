//! The source of the samples that signals and the walker cannot give: JVMTI's stack traces.
//!
//! A thread gives its trace at its next safepoint, so time drifts to the places that have one.

use super::described::Described;
use super::names::Names;
use super::pauses::Pauses;
use super::sampled_thread::{Observation, SampledThread};
use super::sink::{Activity, Frame};
use super::waits::{Held, classify, opens_own_loop};
use crate::jvm::{self, Env, JavaState, MethodId, Object};
use crate::threads::LiveThread;
use pprof_bytecode::LoopPosition;
use pprof_profile::Wait;
use rustc_hash::FxHashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// The frames to make room for, in turn. A deeper stack is not used, since its bottom would be missing.
const DEPTHS: [usize; 2] = [1 << 13, 1 << 20];
const MAX_CACHED_PLACES: usize = 50_000;

/// A thread's stack as the JVM gave it.
pub struct Trace {
    /// Outermost first.
    frames: Option<Vec<jvm::Frame>>,
    state: JavaState,
}

impl Trace {
    fn is_in_native(&self) -> bool {
        self.frames.as_ref().is_some_and(|all| all.last().is_none_or(|top| top.location < 0))
    }
}

struct Place {
    described: Described,
    loop_position: Option<LoopPosition>,
}

#[derive(Default)]
pub struct Traced {
    places: FxHashMap<(MethodId, i64), Place>,
    epoch: u64,
    /// The length of all pauses at the last round, and of those since the round before.
    paused: (Duration, Duration),
}

impl Traced {
    /// `epoch` changes when classes are retransformed, which moves their lines.
    pub fn begin_round(&mut self, epoch: u64, pauses: &Pauses) {
        if std::mem::replace(&mut self.epoch, epoch) != epoch || self.places.len() > MAX_CACHED_PLACES {
            self.places.clear();
        }
        let total = pauses.total();
        self.paused = (total, total - self.paused.0);
    }

    /// Enters the JVM, so the caller holds no lock.
    pub fn trace(&mut self, env: &Env, thread: &LiveThread) -> Option<Trace> {
        let (is_carrier, thread) = (thread.is_carrier.load(Relaxed), thread.java()?);
        let mounted = is_carrier.then(|| env.mounted_on(&thread)).flatten();
        self.trace_of(env, mounted.as_deref().unwrap_or(&thread))
    }

    pub fn trace_of(&mut self, env: &Env, target: &Object) -> Option<Trace> {
        let before = env.state(target);
        let mut frames = env.stack_trace(target, DEPTHS[0]).ok()?;
        if frames.len() == DEPTHS[0] {
            frames = env.stack_trace(target, DEPTHS[1]).ok()?;
        }
        let state = env.state(target);
        // The interpreter steps past `monitorenter` before it blocks.
        if let Some(top) = frames.first_mut().filter(|top| state == JavaState::Blocked && top.location > 0) {
            top.location -= 1;
        }
        frames.reverse();
        let is_named = frames.iter().all(|frame| self.learn(env, frame).is_some());
        // The stack may be of either state.
        (before == state)
            .then(|| Trace { frames: (is_named && frames.len() < DEPTHS[1]).then_some(frames), state })
    }

    fn learn(&mut self, env: &Env, &jvm::Frame { method, location }: &jvm::Frame) -> Option<()> {
        if let std::collections::hash_map::Entry::Vacant(vacant) = self.places.entry((method, location)) {
            let described = Described::of(env, method)?;
            let position = || LoopPosition::of(env.code(method).ok()?, location as usize);
            let loop_position = described.is_written().then(|| position().unwrap_or_default());
            vacant.insert(Place { described, loop_position });
        }
        Some(())
    }

    /// What the thread was doing. The JVM may have given the trace late, so the kernel has a say.
    pub fn observe(&mut self, trace: &Trace, thread: &SampledThread, names: &mut Names) -> Observation {
        let held = match trace.state {
            JavaState::Blocked => Some(Held::AtMonitor(None)),
            JavaState::Waiting => Some(Held::InJvm(Wait::Jvm)),
            JavaState::Runnable => {
                (trace.is_in_native() && !thread.live.os.is_runnable()).then_some(Held::InNative)
            }
        };
        let (frames, activity) = self.read(trace, held, names);
        thread.observation(frames, activity)
    }

    /// Without `held`, the thread was running.
    pub fn read(
        &mut self,
        trace: &Trace,
        held: Option<Held>,
        names: &mut Names,
    ) -> (Option<Arc<[Frame]>>, Activity) {
        let mut frame = |frame: &jvm::Frame| {
            self.places.get(&(frame.method, frame.location))?.described.frame(frame.location, names)
        };
        let frames: Option<Arc<[Frame]>> =
            trace.frames.as_ref().and_then(|all| all.iter().map(&mut frame).collect());
        let position_of = |index: usize| {
            let frame = trace.frames.as_ref()?.get(index)?;
            self.places.get(&(frame.method, frame.location))?.loop_position
        };
        let stack = frames.as_deref().unwrap_or_default();
        let activity = held.map_or(Activity::Running, |held| {
            classify(names, stack, held, opens_own_loop(names, stack, position_of))
        });
        (frames, activity)
    }

    /// No trace is given during a pause, so its time goes to the threads that were running around it.
    pub fn paused_ns(&self) -> u64 {
        self.paused.1.as_nanos() as u64
    }
}
