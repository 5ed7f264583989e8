//! The state that the class hook and retransformation share.

use super::blackholes::Blackholes;
use super::blocking_calls::BlockingCalls;
use super::history::History;
use super::line_counters::Originals;
use super::overrides::Overrides;
use super::scopes::ScopePlanner;
use crate::jvm::ParameterTables;
use crate::methods::Methods;
use crate::probe::Probes;
use crate::seams::Seams;
use crate::session::CurrentSession;
use pprof_native::thread::OsThread;
use rustc_hash::FxHashSet;
use std::sync::atomic::AtomicU64;
use std::sync::{Mutex, OnceLock};

pub struct Instrumenter {
    pub overrides: Overrides,
    /// Changes whenever some method's code may have.
    pub epoch: AtomicU64,
    pub scopes: ScopePlanner,
    pub(super) methods: &'static Methods,
    pub(super) probes: &'static Probes,
    pub(super) seams: &'static Seams,
    pub(super) session: &'static CurrentSession,
    pub(super) history: History,
    pub(super) blocking_calls: BlockingCalls,
    /// The threads that are retransforming classes for the agent.
    pub(super) retransforming: Mutex<FxHashSet<OsThread>>,
    pub(super) blackholes: OnceLock<Blackholes>,
    pub(super) originals: Originals,
    pub(super) compiles_huge_methods: OnceLock<bool>,
    pub(super) parameter_tables: OnceLock<Option<ParameterTables>>,
}

impl Instrumenter {
    pub fn new(
        methods: &'static Methods,
        probes: &'static Probes,
        seams: &'static Seams,
        session: &'static CurrentSession,
    ) -> Self {
        let (overrides, epoch, retransforming, blackholes, parameter_tables) = Default::default();
        let blocking_calls = BlockingCalls::new(probes);
        Self {
            overrides,
            epoch,
            scopes: ScopePlanner::new(methods, probes),
            methods,
            probes,
            seams,
            session,
            history: History::new(methods),
            blocking_calls,
            retransforming,
            blackholes,
            originals: Originals::default(),
            compiles_huge_methods: OnceLock::new(),
            parameter_tables,
        }
    }
}
