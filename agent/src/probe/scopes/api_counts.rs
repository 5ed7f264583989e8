//! The Java API's count of one thread's calls to the methods that a pattern names.

use crate::jvm::Frame;
use pprof_bytecode::RESUMED;
use rustc_hash::FxHashMap;

/// Only so many calls have their stacks taken.
const TRACED_CALLS: u64 = 1000;

#[derive(Default)]
pub struct ApiCounts {
    active: Vec<ApiCount>,
    /// The matching calls that are running, outermost first.
    running: Vec<Match>,
}

pub struct ApiCount {
    token: u64,
    pub pattern: u32,
    /// How many matching calls were running when it began.
    base: usize,
    pub calls: u64,
    pub stacks: FxHashMap<Vec<Frame>, u64>,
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

impl ApiCounts {
    pub fn is_empty(&self) -> bool {
        self.active.is_empty()
    }

    pub fn start(&mut self, token: u64, pattern: u32) {
        self.active.push(ApiCount {
            token,
            pattern,
            base: self.running.len(),
            calls: 0,
            stacks: FxHashMap::default(),
        });
    }

    pub fn end(&mut self, token: u64) -> Option<ApiCount> {
        let count = self.active.remove(self.active.iter().position(|it| it.token == token)?);
        self.running.retain(|_| !self.active.is_empty());
        Some(count)
    }

    /// Counts the call, unless an implementation is only passing it on. Returns what `exit` takes, and the counts
    /// that want its stack.
    pub fn enter(&mut self, number: u32) -> (u64, Vec<u64>) {
        let (call, mut tracing) = (Match::unpacked(number), Vec::new());
        if self.active.iter().all(|it| it.pattern != call.pattern) {
            return (0, tracing);
        }
        let outer = self.running.iter().rposition(|it| it.pattern == call.pattern);
        let wrapper = outer.filter(|&depth| self.running[depth].implements);
        for count in self.active.iter_mut().filter(|it| it.pattern == call.pattern) {
            if number & RESUMED == 0 && wrapper.is_none_or(|depth| depth < count.base) {
                count.calls += 1;
                tracing.extend((count.calls <= TRACED_CALLS).then_some(count.token));
            }
        }
        self.running.push(call);
        (self.running.len() as u64, tracing)
    }

    pub fn exit(&mut self, token: u64) {
        self.running.truncate(token as usize - 1);
    }

    pub fn add_stack(&mut self, api_counts: &[u64], stack: &[Frame]) {
        for count in self.active.iter_mut().filter(|it| api_counts.contains(&it.token)) {
            *count.stacks.entry(stack.to_vec()).or_default() += 1;
        }
    }
}
