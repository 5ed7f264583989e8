//! Samples the waits of virtual threads that are off their carriers. One that is pinned waits on its carrier, and is
//! sampled there.

use super::containers::{Containers, chain};
use super::engine::{Engine, Parked, ParkedStack};
use super::sampled_threads::{AWAKE_REST, Pass, own_cpu};
use super::sink::Frame;
use super::traced::Traced;
use super::waits::Held;
use super::watch_list::{Newcomers, WatchList};
use crate::jvm::tool::{self, Events};
use crate::jvm::{Env, FieldId, Global, Local, Object, Result};
use crate::probe::Probes;
use crate::support::lock;
use crate::threads::Threads;
use pprof_native::sampling::{LARGEST_COPY, OwnMemory};
use pprof_profile::Wait;
use pprof_walker::ChunkReader;
use rustc_hash::FxHashSet;
use std::ffi::CStr;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

pub const CLASS: &CStr = c"java/lang/VirtualThread";
/// Once a drawn thread stands for this many, a new one could go unseen for long. So the JVM then announces each.
const CROWD: f64 = 32.0;
/// An announcement costs as much as the rest of a thread's start. With more than this many in a round, few would be
/// looked at, so they are turned off: for one round, and for twice as many each time that this happens again.
const FLOOD: u32 = 1000;
const MOST_DEAF_ROUNDS: u32 = 64;
/// JDK 21 stops all threads for the trace of a parked one.
const HELD_UP_BY_A_TRACE: Duration = Duration::from_micros(50);
/// By the names of `VirtualThread`'s constants, whose values differ between updates. The last four queue for a carrier.
const STATES: [(&CStr, Held); 9] = [
    (c"PARKED", Held::Parked),
    (c"TIMED_PARKED", Held::Parked),
    (c"WAIT", Held::Parked),
    (c"TIMED_WAIT", Held::Parked),
    (c"BLOCKED", Held::AtMonitor(None)),
    (c"UNPARKED", Held::InJvm(Wait::Cpu)),
    (c"UNBLOCKED", Held::InJvm(Wait::Cpu)),
    (c"YIELDED", Held::InJvm(Wait::Cpu)),
    (c"RUNNABLE", Held::InJvm(Wait::Cpu)),
];

/// What the sampler lends to a round.
pub struct Parts<'a> {
    pub engine: &'a Mutex<Engine>,
    pub threads: &'a Threads,
    pub probes: &'a Probes,
    pub newcomers: &'a OnceLock<Option<Newcomers>>,
}

pub struct Unmounted {
    containers: Containers,
    watched: WatchList,
    class: Global,
    state: FieldId,
    states: Vec<(i32, Held)>,
    terminated: i32,
    continuation: FieldId,
    tail: FieldId,
    parent: FieldId,
    reader: Option<ChunkReader>,
    buffer: Vec<u8>,
    pub traced: Traced,
    pass: Pass,
    is_told_of_starts: bool,
    /// After the last flood, and how many of them are left.
    deaf_rounds: (u32, u32),
}

impl Unmounted {
    pub fn new(env: &Env) -> Result<Self> {
        let class = env.kept(env.find_class(CLASS))?;
        let chunk_in =
            |class, name| env.field(&*env.find_class(class)?, name, c"Ljdk/internal/vm/StackChunk;");
        let state = |(name, held)| Some((env.static_int(&class, name).ok()?, held));
        Ok(Self {
            pass: Pass::default(),
            containers: Containers::find(env)?,
            watched: WatchList::default(),
            state: env.field(&class, c"state", c"I")?,
            states: STATES.into_iter().filter_map(state).collect(),
            terminated: env.static_int(&class, c"TERMINATED")?,
            continuation: env.field(&class, c"cont", c"Ljdk/internal/vm/Continuation;")?,
            tail: chunk_in(c"jdk/internal/vm/Continuation", c"tail")?,
            parent: chunk_in(c"jdk/internal/vm/StackChunk", c"parent")?,
            reader: None,
            buffer: vec![0; LARGEST_COPY],
            traced: Traced::default(),
            is_told_of_starts: false,
            deaf_rounds: (0, 0),
            class,
        })
    }

    /// Returns the time until the next, or `None` if nothing is recorded.
    pub fn round(&mut self, env: &Env, parts: &Parts) -> Option<Duration> {
        let pace = lock(parts.engine).parked_pace();
        if pace.is_none() {
            self.hear_of_starts(env, parts, false);
        }
        let newcomers = parts.newcomers.get().into_iter().flatten().flat_map(|it| it.take(env));
        let mut ids = FxHashSet::default();
        let known: Vec<_> =
            self.watched.threads(env).chain(newcomers).filter(|it| ids.insert(env.thread_id(it))).collect();
        let (step, since, walks) = pace?;
        let (now, cpu) = (Instant::now(), own_cpu());
        let stretch = self.pass.last.max(since)..now;
        let platform: Vec<_> = parts.threads.all().iter().filter_map(|thread| thread.java()).collect();
        let owners = known.iter().map(|it| &**it).chain(platform.iter().map(|it| &***it));
        let is_other = |it: &Object| env.is_instance(it, &self.class) && !ids.contains(&env.thread_id(it));
        let drawn = self.containers.draw(env, owners, is_other);
        let starts = parts.newcomers.get().into_iter().flatten().map(Newcomers::take_count).sum::<u32>();
        let (length, left) = self.deaf_rounds;
        let longer = (2 * length).clamp(1, MOST_DEAF_ROUNDS);
        self.deaf_rounds = match self.is_told_of_starts {
            true if starts > FLOOD => (longer, longer),
            true => (0, 0),
            false => (length, left.saturating_sub(1)),
        };
        let is_crowd = self.is_told_of_starts || length > 0 || drawn.iter().any(|it| it.1 >= CROWD);
        self.hear_of_starts(env, parts, is_crowd && self.deaf_rounds.1 == 0);
        let mut seen = Vec::new();
        for (thread, threads) in known.into_iter().map(|thread| (thread, 1.0)).chain(drawn) {
            if env.int_field(&thread, self.state) != self.terminated {
                let stack = self.look(env, parts, &thread, walks, (&stretch, threads));
                seen.push((thread, stack));
            }
        }
        let held_up = HELD_UP_BY_A_TRACE * if walks { 0 } else { seen.len() as u32 };
        self.watched.choose(env, seen);
        self.pass.note(now, own_cpu() - cpu + held_up);
        Some(step.max(self.pass.cost * AWAKE_REST))
    }

    fn hear_of_starts(&mut self, env: &Env, parts: &Parts, on: bool) {
        if std::mem::replace(&mut self.is_told_of_starts, on) != on {
            parts.newcomers.get_or_init(|| Newcomers::new(env, &self.class));
            let _ = tool::listen(Events::VirtualThreadStarts, on);
        }
    }

    /// Sends the thread's wait, if it is in one, and returns its stack.
    fn look(
        &mut self,
        env: &Env,
        parts: &Parts,
        thread: &Local,
        walks: bool,
        (stretch, threads): (&std::ops::Range<Instant>, f64),
    ) -> Option<Arc<[Frame]>> {
        let state = env.int_field(thread, self.state);
        let held = self.states.iter().find(|(value, _)| *value == state)?.1.clone();
        let label = parts.probes.mounts.label_of(env.thread_id(thread));
        let stack = match walks {
            true => self.copy(env, parts, thread).map(|length| ParkedStack::Chunks(&self.buffer[..length])),
            false => self.traced.trace_of(env, thread).map(|it| ParkedStack::Trace(it, &mut self.traced)),
        };
        let stack = stack.filter(|_| env.int_field(thread, self.state) == state)?;
        let parked =
            Parked { row: parts.threads.unmounted(), held, label, stretch: stretch.clone(), threads };
        lock(parts.engine).take_parked(parked, stack)
    }

    /// Copies its frames from the heap, and returns their length. `None` if a collector moved them meanwhile.
    fn copy(&mut self, env: &Env, parts: &Parts, thread: &Local) -> Option<usize> {
        let (memory, continuation) = (OwnMemory::get()?, env.object_field(thread, self.continuation)?);
        // JNI follows the references, since those on the heap may be outdated under a concurrent collector.
        let chunks =
            || chain(env, env.object_field(&continuation, self.tail), self.parent).map(|it| it.address());
        let before: Vec<_> = chunks().collect();
        self.reader = self.reader.or_else(|| lock(parts.engine).chunk_reader_of(thread.address()));
        let copied =
            self.reader.map_or(0, |it| it.copy_chunks(memory, before.iter().copied(), &mut self.buffer));
        chunks().eq(before).then_some(copied)
    }
}
