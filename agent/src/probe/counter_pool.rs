//! Gives each thread a block, and takes it back.

use super::block::Top;
use super::exact::journal;
use super::exact::stopwatch::Stopwatch;
use super::exact::timing::Timing;
use super::shim::Shim;
use super::thread_counters::ThreadCounters;
use crate::jvm::Env;
use crate::support::{forever, lock};
use crate::threads::{LiveThread, Threads};
use pprof_native::thread::OsThread;
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};

pub struct CounterPool {
    threads: &'static Threads,
    shim: &'static Shim,
    timing: &'static Timing,
    pool: Mutex<Pool>,
    /// Threads get a block as they start. Until then nothing counts, and they need none.
    in_demand: AtomicBool,
    pub(super) start_muted: AtomicBool,
    /// Some thread could get no block, so its calls are missing.
    pub out_of_address_space: AtomicBool,
    /// Counts the times that refused threads were let ask again.
    round: AtomicU64,
}

#[derive(Default)]
struct Pool {
    occupied: FxHashMap<OsThread, &'static ThreadCounters>,
    vacant: Vec<&'static ThreadCounters>,
}

// The JVM calls a probe's native method without a context.
thread_local! {
    static CURRENT: Cell<Option<&'static ThreadCounters>> = const { Cell::new(None) };
    /// The round in which the thread could get no block. Asking again at each probe would cost a system call.
    static REFUSED: Cell<Option<u64>> = const { Cell::new(None) };
}

impl CounterPool {
    pub(super) fn new(threads: &'static Threads, shim: &'static Shim, timing: &'static Timing) -> Self {
        let (pool, in_demand, start_muted, out_of_address_space, round) = Default::default();
        Self { threads, shim, timing, pool, in_demand, start_muted, out_of_address_space, round }
    }

    /// Those that have a thread.
    pub fn all(&self) -> Vec<&'static ThreadCounters> {
        lock(&self.pool).occupied.values().copied().collect()
    }

    pub fn of(&self, thread: &LiveThread) -> Option<&'static ThreadCounters> {
        lock(&self.pool).occupied.get(&thread.os).copied()
    }

    /// The calling thread's counters, which are made if need be.
    #[inline]
    pub fn current(&self, env: &Env) -> Option<&'static ThreadCounters> {
        CURRENT.get().or_else(|| self.adopt_current(env))
    }

    #[cold]
    fn adopt_current(&self, env: &Env) -> Option<&'static ThreadCounters> {
        if REFUSED.get() == Some(self.round.load(Relaxed)) {
            None
        } else {
            self.claim(env, &self.threads.current(env))
        }
    }

    /// Gives a thread its block before it runs Java code. The probes' slow path is then never taken, and the JIT
    /// leaves it out of the code that it compiles.
    pub fn thread_started(&self, env: &Env, thread: &Arc<LiveThread>) {
        if self.in_demand.load(Relaxed) {
            // A native thread has run its own constructor, and perhaps left a frame of that here.
            self.claim(env, thread).inspect(|counters| counters.block.set_top(Top::default()));
        }
    }

    /// Gives a block to each known thread, and from now on to each new one. False if some got none.
    pub fn equip_all(&self, env: &Env) -> bool {
        self.in_demand.store(true, Relaxed);
        self.threads.all().iter().filter(|thread| self.equip(env, thread).is_none()).count() == 0
    }

    /// For a new session, to which an earlier lack of address space means nothing.
    pub fn forget_refusals(&self) {
        self.out_of_address_space.store(false, Relaxed);
        self.round.fetch_add(1, Relaxed);
    }

    fn claim(&self, env: &Env, current: &Arc<LiveThread>) -> Option<&'static ThreadCounters> {
        let counters = self.equip(env, current);
        CURRENT.set(counters);
        REFUSED.set(counters.is_none().then(|| self.round.load(Relaxed)));
        counters
    }

    fn equip(&self, env: &Env, thread: &Arc<LiveThread>) -> Option<&'static ThreadCounters> {
        let counters = self.counters_for(thread);
        match counters {
            Some(counters) => counters.direct_probes(env),
            None => _ = thread.java().inspect(|java| self.shim.direct_to_spare(env, java)),
        }
        counters
    }

    fn counters_for(&self, thread: &Arc<LiveThread>) -> Option<&'static ThreadCounters> {
        let mut pool = lock(&self.pool);
        if let Some(counters) = pool.occupied.get(&thread.os) {
            // It may be left from an ended thread of the same id, which was given it in its last moments.
            counters.assign(Some(thread.clone()), counters.is_muted());
            return Some(counters);
        }
        let counters = pool.vacant.pop().or_else(|| {
            let block = self
                .shim
                .blocks
                .add()
                .inspect_err(|_| self.out_of_address_space.store(true, Relaxed))
                .ok()?;
            Some(forever(ThreadCounters::new(block, self.shim, self.timing)))
        })?;
        counters.assign(Some(thread.clone()), self.start_muted.load(Relaxed));
        pool.occupied.insert(thread.os, counters);
        Some(counters)
    }

    /// Parts the calling thread, which is ending, from its counters. `collect` takes the last counts and clears them.
    pub fn release(
        &self,
        env: &Env,
        thread: &LiveThread,
        collect: impl FnOnce(Option<&'static ThreadCounters>),
    ) {
        CURRENT.take();
        let Some(counters) = self.of(thread) else { return collect(None) };
        thread.java().inspect(|java| self.shim.direct(env, java, None));
        collect(Some(counters));

        counters.block.set_top(Top::default());
        *journal::emptied(counters) = Stopwatch::default();
        *lock(&counters.set_aside) = None;
        counters.assign(None, false);
        counters.replace_unsure_root(env, None);
        let mut pool = lock(&self.pool);
        pool.occupied.remove(&thread.os);
        pool.vacant.push(counters);
    }
}
