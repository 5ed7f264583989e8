//! A virtual thread counts into its carrier's block, and takes its top, its scope and its open calls along.

use super::block::Top;
use super::counter_pool::CounterPool;
use super::exact::journal;
use super::parked::Parked;
use super::roots::Roots;
use super::scopes::{Context, Scopes};
use super::thread_counters::ThreadCounters;
use crate::jvm::Env;
use crate::support::lock;
use rustc_hash::FxHashMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard};

/// So that carriers seldom meet at a lock.
const SHARDS: usize = 64;

pub struct Mounts {
    counter_pool: &'static CounterPool,
    roots: &'static Roots,
    scopes: &'static Scopes,
    /// Counts the times that following began.
    epoch: AtomicU64,
    /// By the ids of the virtual threads, until each is next mounted.
    parked: [Mutex<FxHashMap<u64, Parked>>; SHARDS],
}

impl Mounts {
    pub(super) fn new(
        counter_pool: &'static CounterPool,
        roots: &'static Roots,
        scopes: &'static Scopes,
    ) -> Self {
        Self {
            counter_pool,
            roots,
            scopes,
            epoch: 0.into(),
            parked: std::array::from_fn(|_| Mutex::default()),
        }
    }

    fn shard(&self, thread_id: u64) -> MutexGuard<'_, FxHashMap<u64, Parked>> {
        lock(&self.parked[thread_id as usize % SHARDS])
    }

    /// What the samples of an unmounted thread are labelled with.
    pub fn label_of(&self, thread_id: u64) -> [u32; 2] {
        self.shard(thread_id).get(&thread_id).map_or([0; 2], |it| [it.context.scope(), it.context.entry_id()])
    }

    /// Forgets the stacks of virtual threads that have moved while nobody followed them.
    pub fn start_following(&self) {
        self.epoch.fetch_add(1, Relaxed);
        self.parked.iter().map(|shard| std::mem::take(&mut *lock(shard))).for_each(drop);
        let carries = |counters: &&ThreadCounters| {
            counters.thread().is_some_and(|thread| thread.is_carrier.load(Relaxed))
        };
        self.counter_pool
            .all()
            .into_iter()
            .filter(carries)
            .for_each(|counters| counters.block.set_top(Top::default()));
    }

    pub fn mounted(&self, env: &Env) {
        let Some(counters) = self.counter_pool.current(env) else { return };
        counters.thread().inspect(|thread| thread.is_carrier.store(true, Relaxed));
        *lock(&counters.set_aside) = self.lift(env, counters);
        let thread = env.current_thread();
        let parked = thread.as_ref().map(|it| env.thread_id(it)).and_then(|id| self.shard(id).remove(&id));
        let may_be_new = parked.is_none() && self.scopes.has_notes();
        self.put_down(env, counters, parked);
        if let Some(thread) = thread.filter(|_| may_be_new) {
            self.scopes.thread_started(env, &thread, || Some(counters));
        }
    }

    pub fn unmounting(&self, env: &Env) {
        let Some(counters) = self.counter_pool.current(env) else { return };
        if let Some(parked) = self.lift(env, counters)
            && let Some(id) = env.current_thread().map(|it| env.thread_id(&it))
        {
            self.shard(id).insert(id, parked);
        }
        let own = lock(&counters.set_aside).take();
        self.put_down(env, counters, own);
    }

    /// Follows its last unmounting, at which it still worked for whoever started it.
    pub fn ended(&self, thread_id: u64) {
        let _parked = self.shard(thread_id).remove(&thread_id);
    }

    fn lift(&self, env: &Env, counters: &ThreadCounters) -> Option<Parked> {
        // This brings the thread back to its own block.
        let context = self.scopes.exchange(env, counters, Context::default());
        let top = Some(counters.block.top()).filter(|top| !top.is_empty() || !context.is_empty())?;
        counters.block.set_top(Top::default());
        let (epoch, open_calls) =
            (self.epoch.load(Relaxed), journal::caught_up(counters).suspend(counters.timing));
        Some(Parked { epoch, context, top, unsure_root: counters.replace_unsure_root(env, None), open_calls })
    }

    fn put_down(&self, env: &Env, counters: &ThreadCounters, parked: Option<Parked>) {
        if let Some(parked) = parked.filter(|parked| parked.epoch == self.epoch.load(Relaxed)) {
            counters.block.set_top(parked.top);
            counters.replace_unsure_root(env, parked.unsure_root);
            journal::booked(counters).resume(&parked.open_calls, counters.timing);
            self.scopes.exchange(env, counters, parked.context);
        }
        self.roots.follow_stack(env, counters);
    }
}
