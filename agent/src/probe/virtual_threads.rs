//! A virtual thread counts into its carrier's block, and takes its top, its scope and its open calls along.

use super::block::Top;
use super::counter_pool::CounterPool;
use super::exact::journal;
use super::holders::Holders;
use super::parked::Parked;
use super::roots::Roots;
use super::scopes::{Context, Scopes};
use super::thread_counters::ThreadCounters;
use crate::jvm::{Env, FieldId, tool};
use crate::support::lock;
use crate::threads::Threads;
use rustc_hash::FxHashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, MutexGuard};

/// So that carriers seldom meet at a lock.
const SHARDS: usize = 64;

pub struct Mounts {
    pub holders: Holders,
    threads: &'static Threads,
    counter_pool: &'static CounterPool,
    roots: &'static Roots,
    scopes: &'static Scopes,
    is_following: AtomicBool,
    /// Counts the times that following began or ended.
    epoch: AtomicU64,
    /// By the ids of the virtual threads, until each is next mounted.
    parked: [Mutex<FxHashMap<u64, Parked>>; SHARDS],
}

impl Mounts {
    pub(super) fn new(
        threads: &'static Threads,
        counter_pool: &'static CounterPool,
        roots: &'static Roots,
        scopes: &'static Scopes,
    ) -> Self {
        Self {
            holders: Holders::default(),
            threads,
            counter_pool,
            roots,
            scopes,
            is_following: false.into(),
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

    /// Starts or stops carrying tops, scopes and open calls along. False if the JVM does not tell of mounts.
    pub fn follow(&self, on: bool) -> bool {
        self.forget_stacks();
        self.is_following.store(on, Relaxed);
        self.listen()
    }

    pub(super) fn lend_holders(&self, field: FieldId) {
        self.holders.start_lending(field);
        self.listen();
    }

    fn listen(&self) -> bool {
        let is_following = self.is_following.load(Relaxed);
        tool::listen_to_mounts(is_following || self.holders.is_lending(), is_following).unwrap_or(false)
    }

    /// Virtual threads move on while nobody follows them.
    fn forget_stacks(&self) {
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
        let counters = self.counter_pool.current(env);
        let carrier = counters.and_then(ThreadCounters::thread).unwrap_or_else(|| self.threads.current(env));
        carrier.is_carrier.store(true, Relaxed);
        self.holders.lend(env, &carrier);
        let Some(counters) = counters.filter(|_| self.is_following.load(Relaxed)) else { return };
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
