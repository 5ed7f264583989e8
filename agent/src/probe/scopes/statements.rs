//! Adds up a scope's SQL by text, and decides which executions have their stacks taken.

use super::names::{NONE, ScopeId, UNNAMED};
use super::switch::Scopes;
use crate::probe::thread_counters::ThreadCounters;
use crate::support::lock;
use pprof_profile::{Query, SqlFrame};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

/// A stack costs as much as a quick query. So it is taken for this many executions of a recording, and this many of
/// each text in each scope, and after that for one in so many. That doubles after each so many stacks, a few times.
const TRACED_IN_ALL: u32 = 20_000;
const TRACED_OF_EACH: u32 = 200;
const TRACED_ONE_IN: u64 = 256;
const STACKS_FOR_A_DOUBLING: u32 = 500;
const DOUBLINGS: u32 = 3;
const BUDGET_SLOTS: usize = 1 << 14;
/// In the log of one entry.
const MAX_ENTRY_TEXTS: usize = 200;

/// Innermost first.
pub type SqlStack = Arc<[Arc<SqlFrame>]>;

/// What a task is doing in JDBC.
#[derive(Default)]
pub struct InJdbc {
    pub execution: Option<Execution>,
    /// How many running methods are testing a connection.
    pub pings: u32,
    /// The identity hash of the `String` that a driver has just prepared.
    pub prepared_by_driver: Option<i32>,
}

/// It begins at the outermost wrapper.
pub struct Execution {
    pub began: Instant,
    pub text: Option<Arc<str>>,
    /// What a driver does inside its method is a part of that.
    pub is_in_driver: bool,
}

/// By text, and whether it was a ping.
#[derive(Clone, Default)]
pub struct Statements(pub FxHashMap<(Arc<str>, bool), Executions>);

#[derive(Clone, Default)]
pub struct Executions {
    /// Without its text and its stacks.
    pub figures: Query,
    /// By the stack's address.
    pub stacks: FxHashMap<usize, (SqlStack, u64)>,
}

/// How many stacks have been taken: in all, and by a hash of the scope and the text.
#[derive(Default)]
pub(super) struct StackBudget(AtomicU32, OnceLock<Box<[AtomicU32]>>);

impl Statements {
    pub fn count(&self) -> u64 {
        self.0.iter().filter(|((_, is_ping), _)| !is_ping).map(|it| it.1.figures.count).sum()
    }

    pub fn add(&mut self, other: Self) {
        for (key, more) in other.0 {
            self.0.entry(key).or_default().add(more.figures, more.stacks.into_values());
        }
    }
}

impl Executions {
    fn add(&mut self, figures: Query, stacks: impl IntoIterator<Item = (SqlStack, u64)>) {
        self.figures.add(figures);
        for (stack, count) in stacks {
            self.stacks.entry(Arc::as_ptr(&stack).addr()).or_insert((stack, 0)).1 += count;
        }
    }
}

impl StackBudget {
    pub(super) fn reset(&self) {
        self.0.store(0, Relaxed);
    }

    pub(super) fn reset_texts(&self) {
        self.1.get().into_iter().flatten().for_each(|it| it.store(0, Relaxed));
    }

    /// How many executions this one's stack stands for. With 0, it is not taken.
    fn weight(&self, scope: ScopeId, text: &str) -> u64 {
        let slots = self.1.get_or_init(|| (0..BUDGET_SLOTS).map(|_| 0.into()).collect());
        let slot = &slots[FxBuildHasher.hash_one((scope.min(UNNAMED), text)) as usize % BUDGET_SLOTS];
        let take = |taken: &AtomicU32, most| taken.load(Relaxed) < most && taken.fetch_add(1, Relaxed) < most;
        if take(&self.0, TRACED_IN_ALL) | take(slot, TRACED_OF_EACH) {
            return 1;
        }
        let further = self.0.load(Relaxed).saturating_sub(TRACED_IN_ALL);
        let one_in = TRACED_ONE_IN << (further / STACKS_FOR_A_DOUBLING).min(DOUBLINGS);
        if fastrand::u64(..one_in) > 0 {
            return 0;
        }
        take(&self.0, u32::MAX);
        one_in
    }
}

impl Scopes {
    /// Counts the execution that has just ended on this thread. `batch` is its size, if it was one.
    pub fn end_statement(
        &self,
        counters: &ThreadCounters,
        batch: Option<u64>,
        take_stack: impl FnOnce() -> Option<SqlStack>,
    ) -> Option<()> {
        let (execution, is_ping, scope, entry) = self.with_context(counters, |it| {
            Some((it.task.jdbc.execution.take()?, it.task.jdbc.pings > 0, it.scope(), it.entry().cloned()))
        })?;
        let ns = execution.began.elapsed().as_nanos() as u64;
        let text = execution.text.unwrap_or_else(|| Query::UNKNOWN.into());
        let weight = if is_ping { 0 } else { self.stack_budget.weight(scope, &text) };
        let stack = (weight > 0).then(take_stack).flatten().map(|it| (it, weight));
        if let Some(entry) = entry.filter(|_| !is_ping) {
            let queries = &mut entry.log.facts().queries;
            let has_room = queries.len() < MAX_ENTRY_TEXTS || queries.contains_key(&text);
            let sums = queries.entry(if has_room { text.clone() } else { Query::OTHERS.into() }).or_default();
            *sums = (sums.0 + 1, sums.1 + ns);
        }
        let figures = Query {
            count: 1,
            ns,
            batches: batch.is_some().into(),
            batched: batch.unwrap_or(0),
            largest_batch: batch.unwrap_or(0),
            stacks_sampled: !is_ping && weight != 1,
            ..Query::default()
        };
        let mut state = lock(&counters.scope_blocks.state);
        let assignment =
            Some(&mut state.assignments[counters.scope_blocks.current()]).filter(|it| it.owner != NONE)?;
        assignment.statements.0.entry((text, is_ping)).or_default().add(figures, stack);
        Some(())
    }
}
