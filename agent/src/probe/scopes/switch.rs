//! Moves a thread from scope to scope, and adds up what each scope did.

use super::blocks::{OWN, State};
use super::bytes::Reading;
use super::context::{Context, Owner};
use super::entry::Entry;
use super::entry_calls::Readings;
use super::handover::Handovers;
use super::late_names::LateNames;
use super::latency::Ended;
use super::names::{NONE, Names, ONE_TIME, Role, ScopeId, UNNAMED};
use super::statements::StackBudget;
use super::tally::{Tally, add_all};
use crate::jvm::Env;
use crate::probe::exact::journal;
use crate::probe::ledger::{Harvest, Siblings};
use crate::probe::thread_counters::ThreadCounters;
use crate::support::lock;
use pprof_options::{Options, glob_matches};
use rustc_hash::FxHashMap;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, Weak};

/// Past this many in the process, a thread gets no more than `LEAST_BLOCKS`.
const SHARED_BLOCKS: usize = 256;
const LEAST_BLOCKS: usize = 3;
/// A harvest reads the pages that earlier owners touched too, but to fault a page in again costs far more.
const OWNERS_BEFORE_GIVING_BACK: u64 = 32;

#[derive(Default)]
pub struct Scopes {
    pub late_names: LateNames,
    pub ended: Ended,
    readings: Readings,
    pub(super) handovers: Handovers,
    pub(super) stack_budget: StackBudget,
    names: Mutex<Names>,
    book: Mutex<Book>,
    blocks: AtomicUsize,
    tokens: AtomicU64,
    /// Each begins a period too.
    resets: AtomicU64,
    periods: AtomicU64,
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

impl Book {
    fn wants(&self, counters: &ThreadCounters) -> bool {
        let name = || counters.thread().map(|thread| thread.name()).unwrap_or_default();
        self.thread_globs.is_empty() || self.thread_globs.iter().any(|glob| glob_matches(glob, &name()))
    }
}

impl Scopes {
    pub fn configure(&self, options: &Options) {
        self.is_timed.store(options.mode.records_durations(), Relaxed);
        self.readings.counts_calls.store(options.mode.records_calls(), Relaxed);
        self.reset();
        self.was_used.fetch_or(options.scopes.any(), Relaxed);
        self.has_thread_globs.store(!options.threads.is_empty(), Relaxed);
        lock(&self.book).thread_globs.clone_from(&options.threads);
    }

    pub fn names(&self) -> MutexGuard<'_, Names> {
        lock(&self.names)
    }

    /// A new recording begins, without what the unnamed entries have done so far.
    pub fn reset(&self) {
        self.stack_budget.reset();
        self.resets.fetch_add(1, Relaxed);
        self.begin_period();
    }

    /// There is room for as many scopes as at first.
    pub fn begin_period(&self) {
        self.names().reset();
        self.stack_budget.reset_texts();
        self.periods.fetch_add(1, Relaxed);
    }

    /// A token for the Java API, unlike any other.
    pub fn new_token(&self) -> u64 {
        self.was_used.store(true, Relaxed);
        (1 << 32) + self.tokens.fetch_add(1, Relaxed)
    }

    /// A call opens a scope. Returns what `exit` takes, or 0 if nothing changed. A scope that is open already gets no
    /// further entry. The Java API gives a token of its own, and the name.
    pub fn enter(
        &self,
        env: &Env,
        counters: &ThreadCounters,
        (scope, role): (ScopeId, Role),
        api: Option<(u64, Arc<str>)>,
        is_call: bool,
    ) -> u64 {
        let (token, name) = api.unzip();
        self.changing(env, counters, |context| match context.opened_as(scope).cloned() {
            _ if !context.would_enter(scope, role) => (0, false),
            None if is_call && scope != ONE_TIME => {
                (context.push(Owner::of(Entry::new(scope, role, name)), true, token), true)
            }
            open => (
                context.push(open.unwrap_or(Owner::without_entry(scope)), false, token),
                is_call && scope == ONE_TIME,
            ),
        })
    }

    /// An entry begins on this thread, with a name or to be [named](Self::name) later. It lasts until [`Self::end`],
    /// and the thread works for it until it exits with the token.
    pub fn open(
        &self,
        env: &Env,
        counters: &ThreadCounters,
        role: Role,
        name: Option<&str>,
    ) -> (u64, Arc<Entry>) {
        let (scope, name) = name.map(|name| self.names().for_entry(name, role)).unzip();
        let entry = Entry::new(scope.unwrap_or_else(|| self.late_names.new_id()), role, name);
        (self.changing(env, counters, |it| (it.push(Owner::of(entry.clone()), false, None), true)), entry)
    }

    /// The thread works for an entry that began elsewhere, until it exits with the token.
    pub fn join(&self, env: &Env, counters: &ThreadCounters, entry: Arc<Entry>) -> u64 {
        self.changing(env, counters, |context| (context.push(Owner::of(entry), false, None), false))
    }

    /// The first name holds, also for what the entry has done so far.
    pub fn name(&self, env: &Env, counters: &ThreadCounters, entry: &Entry, name: &str) {
        let mut state = lock(&entry.state);
        if entry.is_named() {
            return;
        }
        let (scope, name) = self.names().for_entry(name, entry.role);
        let row = self.names().row(scope).0;
        self.late_names.note(entry.scope.swap(row, Release), row);
        state.name = Some(name);
        if let Some(early) = state.early.take().filter(|it| it.1 == self.resets.load(Relaxed)) {
            lock(&self.book).tallies.entry(row).or_default().add(early.0);
        }
        drop(state);
        self.edit(env, counters, |_| ());
    }

    /// The entry is over, though its tasks may go on. Only the first call counts.
    pub fn end(&self, entry: &Arc<Entry>) {
        if !entry.has_ended.swap(true, Relaxed) {
            if let Some(ns) = entry.log.end().filter(|_| entry.is_named()) {
                self.readings.note(entry.scope(), ns);
                self.ended.add(entry.scope(), ns, &entry.log);
            }
            let daemons = std::mem::take(&mut lock(&entry.state).daemons);
            daemons.into_iter().for_each(|counters| self.disown_daemon(counters, entry));
        }
    }

    /// That thread may be counting, so its block changes hands, and its probes stay as they are.
    fn disown_daemon(&self, counters: &ThreadCounters, entry: &Arc<Entry>) {
        let state = &mut *lock(&counters.scope_blocks.state);
        state.charge_bytes_so_far(counters);
        state.context.disown_task(|owner| owner.is_some_and(|it| Arc::ptr_eq(it, entry)));
        if state.context.scope() == NONE && state.scope != NONE {
            let index = counters.scope_blocks.current();
            self.set_news_aside(counters, state, index);
            (state.scope, state.assignments[index].owner, state.assignments[index].unnamed) =
                (NONE, NONE, None);
            counters.label_samples(NONE, 0);
        }
    }

    pub fn exit(&self, env: &Env, counters: &ThreadCounters, token: u64) {
        self.edit(env, counters, |context| context.close(token));
    }

    /// Gives the thread another context, and returns the one that it had.
    pub fn exchange(&self, env: &Env, counters: &ThreadCounters, new: Context) -> Context {
        if !self.was_used.load(Relaxed) {
            return new;
        }
        self.edit(env, counters, |context| std::mem::replace(context, new))
    }

    /// For a change that is no entry.
    pub fn edit<T>(&self, env: &Env, counters: &ThreadCounters, change: impl FnOnce(&mut Context) -> T) -> T {
        self.changing(env, counters, |context| (change(context), false))
    }

    /// For what neither changes the scope nor empties or fills the context.
    pub fn with_context<T>(&self, counters: &ThreadCounters, work: impl FnOnce(&mut Context) -> T) -> T {
        work(&mut lock(&counters.scope_blocks.state).context)
    }

    /// Lets `change` edit the context and say whether that was an entry, then points the probes accordingly.
    pub(super) fn changing<T>(
        &self,
        env: &Env,
        counters: &ThreadCounters,
        change: impl FnOnce(&mut Context) -> (T, bool),
    ) -> T {
        if self.has_thread_globs.load(Relaxed) {
            counters.thread().inspect(|thread| thread.refresh_name(env));
        }
        let bytes = Reading::of_own_thread(env, counters);
        let mut state = lock(&counters.scope_blocks.state);
        state.charge_bytes(counters, bytes);
        let (result, is_entry) = change(&mut state.context);
        state.bytes = state.bytes.or(bytes).filter(|_| !state.context.is_empty());
        let (scope, is_in_scope) = (state.context.scope(), !state.context.is_empty());
        let ending = std::mem::take(&mut state.context.ending);
        let (was, entry) = ((state.scope, state.entry), state.context.entry_id());
        (state.scope, state.entry) = (scope, entry);
        let has_moved = was != (scope, entry);
        if has_moved || is_entry {
            self.switch(counters, &mut state, is_entry);
        }
        if let Some(entry) = state.context.entry().filter(|it| is_entry && it.role != Role::Suspending)
            && (!self.has_thread_globs.load(Relaxed) || lock(&self.book).wants(counters))
        {
            entry.log.begin(state.context.outer_log());
        }
        // The recorder may be waiting for the lock, and a call into the JVM can stop this thread.
        drop(state);
        counters.scope_blocks.is_in_scope.store(is_in_scope, Relaxed);
        if has_moved || is_entry {
            counters.direct_probes(env);
        } else {
            counters.active_block().set_in_scope(is_in_scope);
        }
        ending.iter().for_each(|entry| self.end(entry));
        result
    }

    /// Finds the scope a row in this recording and a block of the thread's. Returns the block's index.
    #[cold]
    fn assign(&self, counters: &ThreadCounters, state: &mut State, period: u64) -> usize {
        let ((scope, is_first), held) = (self.names().row(state.scope), state.assignments.len() - 1);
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
        (state.assignments[index].is_trial, state.assignments[index].period) = (is_first, period);
        index
    }

    fn switch(&self, counters: &ThreadCounters, state: &mut State, is_entry: bool) {
        let (scope, period) = (state.scope, self.periods.load(Relaxed));
        let index = match state.assignments.iter().position(|it| it.owner == scope && it.period == period) {
            Some(own) => {
                state.assignments[own].is_trial &= !is_entry;
                own
            }
            None => self.assign(counters, state, period),
        };
        let log = state.context.entry().map(|it| &it.log);
        if let Some(next) = self.readings.turn(&mut state.assignments[index], log) {
            self.readings.pay_for(|| self.set_news_aside(counters, state, index));
            state.assignments[index].entry = next;
        }
        state.switches += 1;
        let assignment = &mut state.assignments[index];
        assignment.last_switch = state.switches;
        assignment.entries += u64::from(is_entry);
        let scope = assignment.owner;

        let current = counters.scope_blocks.current();
        let ((from, ledger), to) = (counters.table(current), counters.table(index).0);
        let was_unnamed = state.assignments[current].unnamed.as_ref().zip(state.context.entry());
        if was_unnamed.is_some_and(|(was, is)| Arc::ptr_eq(was, is)) && ![OWN, index].contains(&current) {
            lock(ledger).pour(from, to);
        }
        if from.address() != to.address() {
            to.set_top(from.top());
        }
        counters.scope_blocks.set_current(index);
        counters.label_samples(scope, state.entry);
    }

    /// The only step that costs more than a pointer: it reads what the last owner touched.
    fn hand_over(&self, counters: &ThreadCounters, state: &mut State, index: usize, scope: ScopeId) {
        self.set_news_aside(counters, state, index);
        let assignment = &mut state.assignments[index];
        assignment.unnamed = state.context.entry().filter(|_| scope & UNNAMED != 0).cloned();
        (assignment.owner, assignment.owners) = (scope, assignment.owners + 1);
        (assignment.entry, assignment.is_fresh) = (Weak::new(), true);
        let (block, ledger) = counters.table(index);
        if index == OWN {
            journal::booked(counters).entered = (scope != NONE).then(FxHashMap::default);
        } else {
            lock(ledger).clear(block);
            // Unnamed entries all run the same code, and leave pages behind only as its counters move.
            let is_due = assignment.unnamed.is_none() || assignment.owners.is_power_of_two();
            if is_due && assignment.owners.is_multiple_of(OWNERS_BEFORE_GIVING_BACK) {
                pprof_native::pages::give_back(block.words());
            }
        }
    }

    /// Settles a block outside a harvest.
    fn set_news_aside(&self, counters: &ThreadCounters, state: &mut State, index: usize) {
        let harvest = self.settle(counters, state, index, None);
        add_all(&mut state.counters, harvest.counted);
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
            (lock(ledger).harvest(block, counters.moves()), &mut state.assignments[index]);
        steady.inspect(|siblings| lock(ledger).steady(block, counters.moves(), &mut harvest, siblings));
        if assignment.owner == NONE {
            return harvest;
        }
        let timed = (index == OWN).then(|| journal::booked(counters).entered.replace(FxHashMap::default()));
        let calls = timed.flatten().unwrap_or_default();
        let (entries, statements) =
            (std::mem::take(&mut assignment.entries), std::mem::take(&mut assignment.statements));
        let bytes = std::mem::take(&mut assignment.bytes);

        let mut unnamed = assignment.unnamed.as_ref().map(|entry| (lock(&entry.state), entry.scope()));
        let mut book = lock(&self.book);
        if book.wants(counters) {
            let tally = match &mut unnamed {
                None => book.tallies.entry(assignment.owner).or_default(),
                Some((_, scope)) if *scope & UNNAMED == 0 => book.tallies.entry(*scope).or_default(),
                Some((entry, _)) => {
                    let resets = self.resets.load(Relaxed);
                    entry.early.take_if(|it| it.1 != resets);
                    &mut entry.early.get_or_insert_with(|| Box::new((Tally::default(), resets))).0
                }
            };
            tally.entries += entries;
            tally.bytes += bytes;
            tally.statements.add(statements);
            tally.add_counters(&harvest.counted);
            add_all(&mut tally.calls, calls.clone());
            drop(book);
            if let Some(log) = assignment.entry.upgrade().filter(|it| !it.lacks_calls.load(Relaxed)) {
                let tally = &mut log.facts().tally;
                tally.add_counters(&harvest.counted);
                add_all(&mut tally.calls, calls);
            }
        }
        harvest
    }

    /// All that the thread has counted since the last harvest, in any block. A key may come more than once.
    pub fn harvest(&self, counters: &ThreadCounters, steady: Option<Siblings>) -> Harvest {
        let state = &mut *lock(&counters.scope_blocks.state);
        state.charge_bytes_so_far(counters);
        let mut all = Harvest { counted: state.counters.drain().collect(), in_transit: Vec::new() };
        for index in 0..state.assignments.len() {
            let harvest = self.settle(counters, state, index, steady);
            all.counted.extend(harvest.counted);
            all.in_transit.extend(harvest.in_transit);
        }
        all
    }

    /// The scopes' shares of the harvests since the last call.
    pub fn take_tallies(&self) -> FxHashMap<ScopeId, Tally> {
        std::mem::take(&mut lock(&self.book).tallies)
    }
}
