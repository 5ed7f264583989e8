//! Moves a thread from scope to scope, and adds up what each scope did.

use super::blocks::{OWN, State};
use super::context::Context;
use super::names::{NONE, Names, Role, ScopeId};
use super::tally::{Tally, add_all};
use crate::jvm::Env;
use crate::probe::block::MAX_COUNTERS;
use crate::probe::exact::journal;
use crate::probe::ledger::{Harvest, Siblings};
use crate::probe::thread_counters::ThreadCounters;
use crate::support::lock;
use pprof_options::{Options, glob_matches};
use rustc_hash::FxHashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard};

/// Past this many in the process, a thread gets no more than `LEAST_BLOCKS`.
const SHARED_BLOCKS: usize = 256;
const LEAST_BLOCKS: usize = 2;
/// A harvest reads the pages that earlier owners touched too, but to fault a page in again costs far more.
const OWNERS_BEFORE_GIVING_BACK: u64 = 32;

#[derive(Default)]
pub struct Scopes {
    names: Mutex<Names>,
    book: Mutex<Book>,
    blocks: AtomicUsize,
    tokens: AtomicU64,
    resets: AtomicU64,
    /// Exact mode's probes are native, and know only the thread's own block.
    is_timed: AtomicBool,
    has_thread_globs: AtomicBool,
    /// Until then, a virtual thread has no context to take along.
    was_used: AtomicBool,
}

#[derive(Default)]
struct Book {
    tallies: FxHashMap<ScopeId, Tally>,
    thread_globs: Vec<String>,
}

impl Scopes {
    pub fn configure(&self, options: &Options) {
        self.is_timed.store(options.mode.records_durations(), Relaxed);
        self.reset();
        self.was_used.fetch_or(options.scopes.any(), Relaxed);
        self.has_thread_globs.store(!options.threads.is_empty(), Relaxed);
        lock(&self.book).thread_globs.clone_from(&options.threads);
    }

    pub fn names(&self) -> MutexGuard<'_, Names> {
        lock(&self.names)
    }

    /// A new recording begins, with room for as many scopes as the first.
    pub fn reset(&self) {
        self.names().reset();
        self.resets.fetch_add(1, Relaxed);
    }

    /// A token for the Java API, unlike any other and any depth.
    pub fn new_token(&self) -> u64 {
        self.was_used.store(true, Relaxed);
        (1 << 32) + self.tokens.fetch_add(1, Relaxed)
    }

    /// Returns what `exit` takes, or 0 if nothing changed. A scope that is open already gets no further entry.
    pub fn enter(
        &self,
        env: &Env,
        counters: &ThreadCounters,
        (scope, role): (ScopeId, Role),
        api: Option<(u64, Arc<str>)>,
        is_call: bool,
    ) -> u64 {
        self.changing(env, counters, |context| {
            if !context.would_enter(scope, role) {
                return (0, false);
            }
            let is_entry = is_call && !context.is_in(scope);
            (context.push(scope, role, api), is_entry)
        })
    }

    pub fn exit(&self, env: &Env, counters: &ThreadCounters, token: u64) {
        self.changing(env, counters, |context| (context.close(token), false));
    }

    /// Gives the thread another context, and returns the one that it had.
    pub fn exchange(&self, env: &Env, counters: &ThreadCounters, new: Context) -> Context {
        if !self.was_used.load(Relaxed) {
            return new;
        }
        self.changing(env, counters, |context| (std::mem::replace(context, new), false))
    }

    /// For what leaves the scope as it is.
    pub fn with_context<T>(&self, counters: &ThreadCounters, work: impl FnOnce(&mut Context) -> T) -> T {
        work(&mut lock(&counters.scope_blocks.state).context)
    }

    /// Counts a JDBC execution, unless a wrapper's has begun. True if it did.
    pub fn enter_statement(&self, counters: &ThreadCounters) -> bool {
        let mut state = lock(&counters.scope_blocks.state);
        let counts = state.context.scope() != NONE && !state.context.in_statement && !counters.is_muted();
        state.context.in_statement |= counts;
        state.assignments[counters.scope_blocks.current()].statements += u64::from(counts);
        counts
    }

    /// Lets `change` edit the context and say whether that was an entry, then points the probes accordingly.
    fn changing<T>(
        &self,
        env: &Env,
        counters: &ThreadCounters,
        change: impl FnOnce(&mut Context) -> (T, bool),
    ) -> T {
        if self.has_thread_globs.load(Relaxed) {
            counters.thread().inspect(|thread| thread.refresh_name(env));
        }
        let mut state = lock(&counters.scope_blocks.state);
        let (before, (result, is_entry)) = (state.context.scope(), change(&mut state.context));
        if state.context.scope() != before {
            self.switch(counters, &mut state, is_entry);
            // The recorder may be waiting for the lock, and a call into the JVM can stop this thread.
            drop(state);
            counters.direct_probes(env);
        }
        result
    }

    /// Finds the scope a row in this recording and a block of the thread's. Returns the block's index.
    #[cold]
    fn assign(&self, counters: &ThreadCounters, state: &mut State, resets: u64) -> usize {
        let ((scope, is_first), held) =
            (self.names().row(state.context.scope()), state.assignments.len() - 1);
        let new_block = || {
            let block = (held < LEAST_BLOCKS || self.blocks.load(Relaxed) < SHARED_BLOCKS)
                .then(|| counters.new_block())?;
            block.inspect(|_| _ = self.blocks.fetch_add(1, Relaxed))
        };
        let index = if self.is_timed.load(Relaxed) {
            OWN
        } else {
            counters.scope_blocks.choose(state, scope, new_block)
        };
        if state.assignments[index].owner != scope {
            self.hand_over(counters, state, index, scope);
        }
        (state.assignments[index].is_trial, state.assignments[index].resets) = (is_first, resets);
        index
    }

    fn switch(&self, counters: &ThreadCounters, state: &mut State, is_entry: bool) {
        let (scope, resets) = (state.context.scope(), self.resets.load(Relaxed));
        let index = match state.assignments.iter().position(|it| it.owner == scope && it.resets == resets) {
            Some(own) => {
                state.assignments[own].is_trial &= !is_entry;
                own
            }
            None => self.assign(counters, state, resets),
        };
        state.switches += 1;
        let assignment = &mut state.assignments[index];
        assignment.last_switch = state.switches;
        assignment.entries += u64::from(is_entry);
        let scope = assignment.owner;

        let (from, to) = (counters.counting_block(), counters.table(index).0);
        if from.address() != to.address() {
            to.set_top(from.top());
        }
        counters.scope_blocks.set_current(index);
        counters.label_samples(scope);
    }

    /// The only step that costs more than a pointer: it reads what the last owner touched.
    fn hand_over(&self, counters: &ThreadCounters, state: &mut State, index: usize, scope: ScopeId) {
        let harvest = self.settle(counters, state, index, None);
        add_all(&mut state.counters, harvest.counted);
        add_all(&mut state.edges, harvest.edges);
        let assignment = &mut state.assignments[index];
        (assignment.owner, assignment.owners) = (scope, assignment.owners + 1);
        let (block, ledger) = counters.table(index);
        if index == OWN {
            journal::booked(counters).entered = (scope != NONE).then(FxHashMap::default);
        } else {
            lock(ledger).clear(block, MAX_COUNTERS);
            if assignment.owners.is_multiple_of(OWNERS_BEFORE_GIVING_BACK) {
                pprof_native::pages::give_back(block.counters(MAX_COUNTERS));
            }
        }
    }

    /// Reads a block's news, and adds them to its owner's tally.
    fn settle(
        &self,
        counters: &ThreadCounters,
        state: &mut State,
        index: usize,
        steady: Option<Siblings>,
    ) -> Harvest {
        let (block, ledger) = counters.table(index);
        let (mut harvest, assignment) =
            (lock(ledger).harvest(block, MAX_COUNTERS), &mut state.assignments[index]);
        steady.inspect(|siblings| lock(ledger).steady(block, &mut harvest, siblings));
        if assignment.owner == NONE {
            return harvest;
        }
        let timed = (index == OWN).then(|| journal::booked(counters).entered.replace(FxHashMap::default()));
        let calls = harvest.edges.iter().map(|&(edge, calls)| (edge.callee(), calls));
        let calls = calls.chain(timed.flatten().into_iter().flatten());
        let (entries, statements) =
            (std::mem::take(&mut assignment.entries), std::mem::take(&mut assignment.statements));

        let mut book = lock(&self.book);
        let name = || counters.thread().map(|thread| thread.name()).unwrap_or_default();
        if book.thread_globs.is_empty() || book.thread_globs.iter().any(|glob| glob_matches(glob, &name())) {
            let tally = book.tallies.entry(assignment.owner).or_default();
            tally.entries += entries;
            tally.statements += statements;
            tally.add_counters(&harvest.counted);
            add_all(&mut tally.calls, calls);
        }
        harvest
    }

    /// All that the thread has counted since the last harvest, in any block. A key may come more than once.
    pub fn harvest(&self, counters: &ThreadCounters, steady: Option<Siblings>) -> Harvest {
        let state = &mut *lock(&counters.scope_blocks.state);
        let mut all = Harvest {
            counted: state.counters.drain().collect(),
            edges: state.edges.drain().collect(),
            in_transit: Vec::new(),
        };
        for index in 0..state.assignments.len() {
            let harvest = self.settle(counters, state, index, steady);
            all.counted.extend(harvest.counted);
            all.edges.extend(harvest.edges);
            all.in_transit.extend(harvest.in_transit);
        }
        all
    }

    /// The scopes' shares of the harvests since the last call.
    pub fn take_tallies(&self) -> FxHashMap<ScopeId, Tally> {
        std::mem::take(&mut lock(&self.book).tallies)
    }
}
