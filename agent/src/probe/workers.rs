//! A worker is the agent's state for one platform thread. When the thread ends, the next one reuses it.

use super::block::{Block, EdgeKey, Top};
use super::ledger::Ledger;
use super::stopwatch::Stopwatch;
use super::virtual_threads::Parked;
use super::{journal, roots, shim};
use crate::jvm::{Env, Global, Object};
use crate::lock;
use pprof_native::thread::OsThread;
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

pub struct Worker {
    /// Its place among all workers, for tables beside them.
    pub index: usize,
    pub block: Block,
    pub ledger: Mutex<Ledger>,
    /// Reached through `journal::booked`.
    pub(super) stopwatch: Mutex<Stopwatch>,
    /// The thread's own frames, while it carries a virtual thread.
    pub set_aside: Mutex<Option<Box<Parked>>>,
    pub is_carrier: AtomicBool,
    /// The thread is the agent's own.
    pub is_ours: AtomicBool,
    /// The kernel's id of the thread, or 0 while the worker is vacant.
    os: AtomicU64,
    thread: Mutex<Option<Arc<Global>>>,
    name: Mutex<String>,
    /// While muted, the probes write to a scratch block that nobody reads.
    muted: AtomicBool,
    scratch: OnceLock<Block>,
}

#[derive(Default)]
struct Pool {
    all: Vec<&'static Worker>,
    occupied: FxHashMap<OsThread, &'static Worker>,
    vacant: Vec<&'static Worker>,
}

static POOL: LazyLock<Mutex<Pool>> = LazyLock::new(Mutex::default);
/// Some thread could get no block, so its calls are missing.
pub static OUT_OF_ADDRESS_SPACE: AtomicBool = AtomicBool::new(false);

thread_local! {
    static CURRENT: Cell<Option<&'static Worker>> = const { Cell::new(None) };
    /// The thread could get no block. Asking again at each probe would cost a system call.
    static REFUSED: Cell<bool> = const { Cell::new(false) };
}

impl Worker {
    #[inline]
    pub fn os_thread(&self) -> Option<OsThread> {
        Some(OsThread(self.os.load(Relaxed))).filter(|os| os.0 != 0)
    }

    /// Hides the worker from the ticker.
    pub fn vacate(&self) {
        self.os.store(0, Relaxed);
    }

    pub fn thread(&self) -> Option<Arc<Global>> {
        lock(&self.thread).clone()
    }

    /// As of the last `refresh_name`.
    pub fn name(&self) -> String {
        lock(&self.name).clone()
    }

    pub fn refresh_name(&self, env: &Env) {
        if let Some(name) = self.thread().and_then(|thread| env.thread_name(&thread).ok()) {
            *lock(&self.name) = name;
        }
    }

    #[inline]
    pub fn is_muted(&self) -> bool {
        self.muted.load(Relaxed)
    }

    pub fn active_block(&self) -> Block {
        if !self.is_muted() {
            return self.block;
        }
        *self.scratch.get_or_init(|| Block::new().unwrap_or_else(|_| shim::spare()))
    }

    pub fn set_muted(&self, env: &Env, muted: bool) {
        if self.muted.swap(muted, Relaxed) != muted
            && let Some(thread) = self.thread()
        {
            shim::direct(env, &thread, Some(self.active_block()));
        }
    }

    /// Counts a call on an edge that was not at `entry`, its home in the cache.
    pub fn place_edge(&self, entry: usize, key: u64) {
        if let Some(home) = self.block.edge_entry_at(entry) {
            lock(&self.ledger).place_edge(self.block, home, EdgeKey(key));
        } else if let Some(scratch) = self.scratch.get()
            && let Some(home) = scratch.edge_entry_at(entry)
        {
            scratch.edge_entries()[home][0].store(key, Relaxed);
        }
    }

    fn bind(&self, env: &Env, thread: &Object) {
        let kept = env.keep(thread).map(Arc::new);
        // The old reference is released after the lock, since that enters the JVM.
        let _old = std::mem::replace(&mut *lock(&self.thread), kept);
        shim::direct(env, thread, Some(self.active_block()));
    }
}

/// Every worker that there has been, in order of index.
pub fn all() -> Vec<&'static Worker> {
    lock(&POOL).all.clone()
}

fn worker_for(os: OsThread) -> Option<&'static Worker> {
    let mut pool = lock(&POOL);
    if let Some(worker) = pool.occupied.get(&os) {
        return Some(worker);
    }
    let worker = pool.vacant.pop().or_else(|| {
        let block = Block::new().inspect_err(|_| OUT_OF_ADDRESS_SPACE.store(true, Relaxed)).ok()?;
        let worker: &Worker = Box::leak(Box::new(Worker {
            index: pool.all.len(),
            block,
            ledger: Mutex::default(),
            stopwatch: Mutex::default(),
            set_aside: Mutex::default(),
            is_carrier: false.into(),
            is_ours: false.into(),
            os: 0.into(),
            thread: Mutex::default(),
            name: Mutex::default(),
            muted: false.into(),
            scratch: OnceLock::new(),
        }));
        pool.all.push(worker);
        Some(worker)
    })?;
    worker.muted.store(roots::in_force(), Relaxed);
    worker.os.store(os.0, Relaxed);
    pool.occupied.insert(os, worker);
    Some(worker)
}

/// Runs `work` with the calling thread's worker, which is made if need be.
#[inline]
pub fn with_current<T>(env: &Env, work: impl FnOnce(&'static Worker) -> T) -> Option<T> {
    CURRENT.get().or_else(|| adopt_current(env)).map(work)
}

#[cold]
fn adopt_current(env: &Env) -> Option<&'static Worker> {
    if REFUSED.get() {
        return None;
    }
    let Some(worker) = claim_worker() else {
        shim::direct_to_spare(env, &*env.current_platform_thread()?);
        return None;
    };
    if worker.thread().is_none()
        && let Some(thread) = env.current_platform_thread()
    {
        worker.bind(env, &thread);
    }
    Some(worker)
}

fn claim_worker() -> Option<&'static Worker> {
    let worker = worker_for(OsThread::current());
    CURRENT.set(worker);
    REFUSED.set(worker.is_none());
    worker
}

/// Gives a thread its block before it runs Java code. The probes' slow path is then never taken, and the JIT
/// leaves it out of the code that it compiles.
pub fn thread_started(env: &Env, thread: &Object) {
    match claim_worker() {
        Some(worker) => {
            // A native thread has run its own constructor, and perhaps left a frame of that here.
            worker.block.set_top(Top::default());
            worker.bind(env, thread);
        }
        None => shim::direct_to_spare(env, thread),
    }
}

/// Leads the probes of the threads that were announced before the probe class was defined to their blocks.
pub fn direct_known_threads(env: &Env) {
    for worker in all() {
        worker.thread().inspect(|thread| shim::direct(env, thread, Some(worker.active_block())));
    }
}

/// Gives blocks to the threads that started before the agent did. False if some may have been missed.
pub fn adopt_running_threads(env: &Env) -> bool {
    let Ok(threads) = env.threads() else { return false };
    let mut complete = true;
    for (thread, os) in threads.iter().zip(env.os_threads(&threads)) {
        match os.and_then(worker_for) {
            Some(worker) if worker.thread().is_none() => worker.bind(env, thread),
            Some(_) => {}
            None => complete = false,
        }
    }
    complete
}

/// Parts the calling thread, which is ending, from its worker. `collect` empties and vacates the worker.
pub fn release_current(env: &Env, collect: impl FnOnce(&'static Worker)) {
    let os = OsThread::current();
    let Some(worker) = CURRENT.take().or_else(|| lock(&POOL).occupied.get(&os).copied()) else { return };
    worker.refresh_name(env);
    let thread = lock(&worker.thread).take();
    thread.inspect(|thread| shim::direct(env, thread, None));
    collect(worker);

    worker.block.set_top(Top::default());
    *journal::emptied(worker) = Stopwatch::default();
    *lock(&worker.set_aside) = None;
    lock(&worker.name).clear();
    worker.is_carrier.store(false, Relaxed);
    worker.is_ours.store(false, Relaxed);
    let mut pool = lock(&POOL);
    pool.occupied.remove(&os);
    pool.vacant.push(worker);
}

/// Runs Java code for the agent's own ends, without counting it as the program's.
pub fn unobserved<T>(env: &Env, work: impl FnOnce() -> T) -> T {
    let worker = crate::lifecycle::is_installed().then(|| with_current(env, |worker| worker)).flatten();
    let muted = worker.filter(|worker| !worker.is_muted());
    muted.inspect(|worker| worker.set_muted(env, true));
    let result = work();
    muted.inspect(|worker| worker.set_muted(env, false));
    result
}

/// Keeps the calling thread out of the profile.
pub fn mark_as_ours(env: &Env) {
    with_current(env, |worker| worker.is_ours.store(true, Relaxed));
}
