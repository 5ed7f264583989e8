//! A thread's block, and what is needed to read it. When the thread ends, the next one reuses them.

use super::block::Block;
use super::exact::stopwatch::Stopwatch;
use super::exact::timing::Timing;
use super::ledger::Ledger;
use super::moves::Moves;
use super::parked::Parked;
use super::scopes::blocks::ScopeBlocks;
use super::scopes::{ScopeId, UNOBSERVED};
use super::shim::Shim;
use crate::jvm::{Env, MethodId};
use crate::support::lock;
use crate::threads::LiveThread;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock};

pub struct ThreadCounters {
    pub block: Block,
    pub ledger: Mutex<Ledger>,
    pub scope_blocks: ScopeBlocks,
    /// Reached through `journal::booked`.
    pub(super) stopwatch: Mutex<Stopwatch>,
    pub(super) timing: &'static Timing,
    /// The thread's own frames, while it carries a virtual thread.
    pub(super) set_aside: Mutex<Option<Parked>>,
    shim: &'static Shim,
    /// `None` while no thread has these counters.
    thread: Mutex<Option<Arc<LiveThread>>>,
    /// While muted, the probes write to a scratch block that nobody reads.
    muted: AtomicBool,
    scratch: OnceLock<Block>,
    /// A root constructor whose `super()` has not returned, as a method id of the JVM, or 0.
    unsure_root: AtomicUsize,
    /// The lowest address of the thread's stack from which Java code is known to be callable.
    pub(super) usable_stack: AtomicUsize,
}

impl ThreadCounters {
    pub(super) fn new(block: Block, shim: &'static Shim, timing: &'static Timing) -> Self {
        let (ledger, stopwatch, set_aside, thread, muted, scratch, unsure_root) = Default::default();
        Self {
            block,
            scope_blocks: ScopeBlocks::default(),
            ledger,
            stopwatch,
            timing,
            set_aside,
            shim,
            thread,
            muted,
            scratch,
            unsure_root,
            usable_stack: usize::MAX.into(),
        }
    }

    pub fn thread(&self) -> Option<Arc<LiveThread>> {
        lock(&self.thread).clone()
    }

    /// Tells the sampler which scope and entry the thread is in.
    pub(super) fn label_samples(&self, scope: ScopeId, entry: u32) {
        if let Some(thread) = &*lock(&self.thread) {
            thread.label.scope().store(thread.label.scope().load(Relaxed) & UNOBSERVED | scope, Relaxed);
            thread.label.entry().store(entry, Relaxed);
        }
    }

    /// Whether the agent is running Java code on this thread for its own ends.
    pub fn is_unobserved(&self) -> bool {
        self.is_muted() && self.thread().is_some_and(|it| it.label.scope().load(Relaxed) & UNOBSERVED != 0)
    }

    pub(super) fn assign(&self, thread: Option<Arc<LiveThread>>, muted: bool) {
        *lock(&self.thread) = thread;
        self.muted.store(muted, Relaxed);
        self.usable_stack.store(usize::MAX, Relaxed);
    }

    #[inline]
    pub fn is_muted(&self) -> bool {
        self.muted.load(Relaxed)
    }

    /// The block at an index of the scope blocks, and its ledger.
    #[inline]
    pub(super) fn table(&self, index: usize) -> (Block, &Mutex<Ledger>) {
        self.scope_blocks.at(index).unwrap_or((self.block, &self.ledger))
    }

    /// The thread's own block, or the one for the scope that it is in.
    #[inline]
    pub fn counting_block(&self) -> Block {
        self.table(self.scope_blocks.current()).0
    }

    pub(super) fn moves(&self) -> &Moves {
        &self.shim.moves
    }

    pub(super) fn new_block(&self) -> Option<Block> {
        self.shim.blocks.add().ok()
    }

    pub fn active_block(&self) -> Block {
        if !self.is_muted() {
            return self.counting_block();
        }
        *self.scratch.get_or_init(|| self.new_block().unwrap_or_else(|| self.shim.spare()))
    }

    pub fn set_muted(&self, env: &Env, muted: bool) {
        if self.muted.swap(muted, Relaxed) != muted {
            self.direct_probes(env);
        }
    }

    #[inline]
    pub fn unsure_root(&self) -> Option<MethodId> {
        Some(MethodId(self.unsure_root.load(Relaxed))).filter(|root| root.0 != 0)
    }

    pub(super) fn replace_unsure_root(&self, env: &Env, root: Option<MethodId>) -> Option<MethodId> {
        let old = self.unsure_root();
        if old != root {
            self.unsure_root.store(root.map_or(0, |root| root.0), Relaxed);
            self.direct_probes(env);
        }
        old
    }

    /// Leads the thread's probes to the active block. While a root is unsure, each has to ask for it.
    pub(super) fn direct_probes(&self, env: &Env) {
        self.active_block().set_in_scope(self.scope_blocks.is_in_scope.load(Relaxed));
        let java = lock(&self.thread).as_ref().and_then(|thread| thread.java());
        if let Some(thread) = java {
            self.shim.direct(env, &thread, self.unsure_root().is_none().then(|| self.active_block()));
        }
    }
}
