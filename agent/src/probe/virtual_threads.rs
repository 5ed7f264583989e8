//! A virtual thread counts into its carrier's block, and takes its top, its scope and its open calls along.

use super::block::Top;
use super::counter_pool::CounterPool;
use super::exact::journal;
use super::parked::Parked;
use super::roots::Roots;
use super::scopes::{Context, Scopes};
use super::thread_counters::ThreadCounters;
use crate::jvm::{Env, ThreadSlot};
use crate::support::lock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// Holds a virtual thread's frames until it is next mounted.
const SLOT: ThreadSlot<Parked> = ThreadSlot::new();

pub struct Mounts {
    counter_pool: &'static CounterPool,
    roots: &'static Roots,
    scopes: &'static Scopes,
    /// Counts the times that following began.
    epoch: AtomicU64,
}

impl Mounts {
    pub(super) fn new(
        counter_pool: &'static CounterPool,
        roots: &'static Roots,
        scopes: &'static Scopes,
    ) -> Self {
        Self { counter_pool, roots, scopes, epoch: 0.into() }
    }

    /// Forgets the stacks of virtual threads that have moved while nobody followed them.
    pub fn start_following(&self) {
        self.epoch.fetch_add(1, Relaxed);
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
        let parked = SLOT.take(env);
        let may_be_new = parked.is_none() && self.scopes.has_notes();
        self.put_down(env, counters, parked);
        if let Some(thread) = may_be_new.then(|| env.current_thread()).flatten() {
            self.scopes.thread_started(env, &thread, || Some(counters));
        }
    }

    pub fn unmounting(&self, env: &Env) {
        let Some(counters) = self.counter_pool.current(env) else { return };
        if let Some(parked) = self.lift(env, counters) {
            SLOT.put(env, parked);
        }
        let own = lock(&counters.set_aside).take();
        self.put_down(env, counters, own);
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
