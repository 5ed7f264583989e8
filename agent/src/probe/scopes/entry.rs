//! One run of a scope: a request, a test or a call. All the threads that work for it share it.

use super::entry_log::EntryLog;
use super::names::{Role, ScopeId, UNNAMED};
use super::tally::Tally;
use crate::probe::thread_counters::ThreadCounters;
use pprof_frameworks::seams::routes::Routing;
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex};

pub struct Entry {
    pub role: Role,
    pub log: Arc<EntryLog>,
    /// Of a request that has no name yet.
    pub routing: Mutex<Option<Box<Routing>>>,
    pub(super) scope: AtomicU32,
    pub(super) has_ended: AtomicBool,
    pub(super) state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    /// Keeps the scope's id valid.
    pub name: Option<Arc<str>>,
    /// What it did before it had a name, and in which recording.
    pub early: Option<Box<(Tally, u64)>>,
    /// The background threads that it started, which work for it only until it ends.
    pub daemons: Vec<&'static ThreadCounters>,
}

impl Entry {
    pub(super) fn new(scope: ScopeId, role: Role, name: Option<Arc<str>>) -> Arc<Self> {
        let state = State { name, ..State::default() }.into();
        Arc::new(Self {
            role,
            routing: None.into(),
            log: EntryLog::new(),
            scope: scope.into(),
            has_ended: false.into(),
            state,
        })
    }

    /// Until it is named, an id of its own with [`UNNAMED`] set.
    pub fn scope(&self) -> ScopeId {
        self.scope.load(Acquire)
    }

    pub fn is_named(&self) -> bool {
        self.scope() & UNNAMED == 0
    }

    /// Its tasks may go on, and still count for its scope.
    pub fn has_ended(&self) -> bool {
        self.has_ended.load(Relaxed)
    }
}
