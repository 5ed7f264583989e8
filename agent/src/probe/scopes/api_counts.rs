//! The Java API's counts: of the calls to the methods that a pattern names, or of bytes.

use crate::jvm::Frame;
use crate::support::lock;
use pprof_bytecode::RESUMED;
use rustc_hash::FxHashMap;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, Weak};

/// Only so many calls have their stacks taken.
const TRACED_CALLS: u64 = 1000;

/// The counts of calls that have not ended.
static OPEN: Mutex<Vec<Weak<ApiCount>>> = Mutex::new(Vec::new());
static ANY_OPEN: AtomicBool = AtomicBool::new(false);

/// Those that one task or thread adds to.
#[derive(Default)]
pub struct ApiCounts {
    /// Each with how many matching calls were running when it began.
    active: Vec<(Share, usize)>,
    /// Those that began here, and only wait for their tasks.
    ending: Vec<Arc<ApiCount>>,
    /// The matching calls that are running, outermost first.
    running: Vec<Match>,
}

/// The tasks that are handed over while it runs share it.
#[derive(Default)]
pub struct ApiCount {
    token: u64,
    /// `None` for one of bytes.
    pub pattern: Option<u32>,
    pub own: Sum,
    /// The calls that threads made meanwhile for no count and no test.
    pub untraced: Sum,
    unfinished: AtomicU64,
    has_ended: AtomicBool,
}

#[derive(Default)]
pub struct Sum {
    pub total: AtomicU64,
    pub stacks: Mutex<FxHashMap<Vec<Frame>, u64>>,
}

/// The part that a task has in a count, from its hand-over to its end.
pub struct Share {
    count: Arc<ApiCount>,
    /// The count is not complete while this lasts.
    is_awaited: bool,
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

impl Share {
    fn of(count: Arc<ApiCount>) -> Self {
        let mut share = Self { count, is_awaited: false };
        share.set_awaited(true);
        share
    }

    pub(super) fn set_awaited(&mut self, is_awaited: bool) {
        match (std::mem::replace(&mut self.is_awaited, is_awaited), is_awaited) {
            (false, true) => _ = self.count.unfinished.fetch_add(1, AcqRel),
            (true, false) => _ = self.count.unfinished.fetch_sub(1, AcqRel),
            _ => {}
        }
    }
}

impl Clone for Share {
    fn clone(&self) -> Self {
        Self::of(self.count.clone())
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.set_awaited(false);
    }
}

impl ApiCount {
    /// How many of its tasks are running or queued.
    pub fn unfinished(&self) -> u64 {
        self.unfinished.load(Acquire)
    }

    fn is_open(&self) -> bool {
        !self.has_ended.load(Relaxed)
    }

    fn sum(&self, is_traced: bool) -> &Sum {
        if is_traced { &self.own } else { &self.untraced }
    }

    pub fn add_stack(&self, stack: &[Frame], is_traced: bool) {
        *lock(&self.sum(is_traced).stacks).entry(stack.to_vec()).or_default() += 1;
    }
}

fn revise_open(new: Option<&Arc<ApiCount>>) {
    let mut open = lock(&OPEN);
    open.extend(new.map(Arc::downgrade));
    open.retain(|it| it.upgrade().is_some_and(|it| it.is_open() && it.pattern.is_some()));
    ANY_OPEN.store(!open.is_empty(), Relaxed);
}

impl ApiCounts {
    pub(super) fn of(shared: Vec<Share>) -> Self {
        Self { active: shared.into_iter().map(|it| (it, 0)).collect(), ..Self::default() }
    }

    pub(super) fn shared(&self) -> Vec<Share> {
        self.active.iter().filter(|it| it.0.count.is_open()).map(|it| it.0.clone()).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.active.is_empty() && self.ending.is_empty()
    }

    /// A thread that serves, or waits for work, may never finish.
    pub fn set_awaited(&mut self, is_awaited: bool) {
        self.active.iter_mut().for_each(|it| it.0.set_awaited(is_awaited));
    }

    pub fn start(&mut self, token: u64, pattern: Option<u32>) {
        let count = Arc::new(ApiCount { token, pattern, ..ApiCount::default() });
        revise_open(Some(&count));
        self.active.push((Share::of(count), self.running.len()));
    }

    /// The thread that began the count adds no more to it. Its tasks do, until `end`.
    pub fn leave(&mut self, token: u64) -> Option<Arc<ApiCount>> {
        self.ending
            .extend(self.active.extract_if(.., |it| it.0.count.token == token).map(|it| it.0.count.clone()));
        self.running.retain(|_| !self.active.is_empty());
        self.ending.iter().find(|it| it.token == token).cloned()
    }

    pub fn end(&mut self, count: &ApiCount) {
        count.has_ended.store(true, Relaxed);
        self.ending.retain(|it| it.is_open());
        revise_open(None);
    }

    pub(super) fn add_bytes(&self, bytes: u64) {
        let counts = self.active.iter().map(|it| &it.0.count).filter(|it| it.pattern.is_none());
        counts.for_each(|it| _ = it.own.total.fetch_add(bytes, Relaxed));
    }

    /// Counts the call, unless an implementation is only passing it on. Returns what `exit` takes, the counts that want
    /// its stack, and whether it is traced to them.
    pub fn enter(&mut self, number: u32, is_in_test: bool) -> (u64, Vec<Arc<ApiCount>>, bool) {
        let call = Match::unpacked(number);
        let mut counts: Vec<_> = self
            .active
            .iter()
            .filter(|it| it.0.count.is_open())
            .map(|it| (it.0.count.clone(), it.1))
            .collect();
        let is_traced = is_in_test || !counts.is_empty();
        if !is_traced && ANY_OPEN.load(Relaxed) {
            counts.extend(lock(&OPEN).iter().filter_map(|it| Some((it.upgrade()?, 0))));
        }
        counts.retain(|it| it.0.pattern == Some(call.pattern));
        if counts.is_empty() {
            return (0, Vec::new(), is_traced);
        }
        let outer = self.running.iter().rposition(|it| it.pattern == call.pattern);
        let wrapper = outer.filter(|&depth| self.running[depth].implements);
        counts.retain(|(count, base)| {
            let is_new = number & RESUMED == 0 && wrapper.is_none_or(|depth| depth < *base);
            is_new && count.sum(is_traced).total.fetch_add(1, Relaxed) < TRACED_CALLS
        });
        self.running.push(call);
        (self.running.len() as u64, counts.into_iter().map(|it| it.0).collect(), is_traced)
    }

    pub fn exit(&mut self, token: u64) {
        self.running.truncate(token as usize - 1);
    }
}
