//! The Java API's count of the calls to the methods that a pattern names.

use crate::jvm::Frame;
use crate::support::lock;
use pprof_bytecode::RESUMED;
use rustc_hash::FxHashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};

/// Only so many calls have their stacks taken.
const TRACED_CALLS: u64 = 1000;

#[derive(Default)]
pub struct ApiCounts {
    /// Each with how many matching calls were running when it began.
    active: Vec<(Arc<ApiCount>, usize)>,
    /// The matching calls that are running, outermost first.
    running: Vec<Match>,
}

/// The tasks that are handed over while it runs share it.
#[derive(Default)]
pub struct ApiCount {
    token: u64,
    pub pattern: u32,
    pub calls: AtomicU64,
    pub stacks: Mutex<FxHashMap<Vec<Frame>, u64>>,
    has_ended: AtomicBool,
}

/// How a method matches a pattern.
#[derive(Clone, Copy)]
pub struct Match {
    pub pattern: u32,
    /// It implements a method that the pattern names, so it may be a wrapper.
    pub implements: bool,
}

impl Match {
    /// As the one number that a probe passes.
    pub fn packed(self) -> u32 {
        self.pattern << 1 | u32::from(self.implements)
    }

    pub fn unpacked(number: u32) -> Self {
        Self { pattern: (number & !RESUMED) >> 1, implements: number & 1 != 0 }
    }
}

impl ApiCount {
    pub fn add_stack(&self, stack: &[Frame]) {
        *lock(&self.stacks).entry(stack.to_vec()).or_default() += 1;
    }
}

impl ApiCounts {
    pub(super) fn of(shared: Vec<Arc<ApiCount>>) -> Self {
        Self { active: shared.into_iter().map(|it| (it, 0)).collect(), running: Vec::new() }
    }

    pub(super) fn shared(&self) -> Vec<Arc<ApiCount>> {
        self.active.iter().filter(|it| !it.0.has_ended.load(Relaxed)).map(|it| it.0.clone()).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.active.is_empty()
    }

    pub fn start(&mut self, token: u64, pattern: u32) {
        self.active.push((Arc::new(ApiCount { token, pattern, ..ApiCount::default() }), self.running.len()));
    }

    pub fn end(&mut self, token: u64) -> Option<Arc<ApiCount>> {
        let (count, _) = self.active.remove(self.active.iter().position(|it| it.0.token == token)?);
        count.has_ended.store(true, Relaxed);
        self.running.retain(|_| !self.active.is_empty());
        Some(count)
    }

    /// Counts the call, unless an implementation is only passing it on. Returns what `exit` takes, and the counts
    /// that want its stack.
    pub fn enter(&mut self, number: u32) -> (u64, Vec<Arc<ApiCount>>) {
        let (call, mut tracing) = (Match::unpacked(number), Vec::new());
        if self.active.iter().all(|it| it.0.pattern != call.pattern) {
            return (0, tracing);
        }
        let outer = self.running.iter().rposition(|it| it.pattern == call.pattern);
        let wrapper = outer.filter(|&depth| self.running[depth].implements);
        for (count, base) in self.active.iter().filter(|it| it.0.pattern == call.pattern) {
            if number & RESUMED == 0 && wrapper.is_none_or(|depth| depth < *base) {
                tracing.extend((count.calls.fetch_add(1, Relaxed) < TRACED_CALLS).then(|| count.clone()));
            }
        }
        self.running.push(call);
        (self.running.len() as u64, tracing)
    }

    pub fn exit(&mut self, token: u64) {
        self.running.truncate(token as usize - 1);
    }
}
