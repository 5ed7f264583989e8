//! All the agent's state. Each part is given the parts below it that it needs.

use super::periods::Periods;
use super::samplings::Samplings;
use super::service::Service;
use crate::instrument::Instrumenter;
use crate::instrument::overrides::Override;
use crate::jvm::Env;
use crate::methods::Methods;
use crate::probe::Probes;
use crate::record::{Recorder, SharedRecorder};
use crate::report::Classes;
use crate::sample::{Pauses, Sampler};
use crate::seams::Seams;
use crate::session::{CurrentSession, Session};
use crate::support::{forever, say};
use crate::threads::Threads;
use pprof_native::thread::OsThread;
use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

pub struct Agent {
    pub methods: &'static Methods,
    pub threads: &'static Threads,
    pub probes: &'static Probes,
    pub session: &'static CurrentSession,
    pub instrumenter: &'static Instrumenter,
    pub seams: &'static Seams,
    pub pauses: &'static Pauses,
    pub sampler: &'static Sampler,
    pub recorder: &'static SharedRecorder,
    /// This copy of the library has taken a load or a request, so that any other copy defers to it.
    pub is_in_charge: AtomicBool,
    pub(super) service: &'static Service,
    pub(super) changes: Mutex<Changes>,
    pub(super) samplings: Mutex<Samplings>,
    /// The session's, like the periods.
    pub(super) classes: Mutex<Classes>,
    /// Locked until a period is written.
    pub(super) periods: Mutex<Option<Periods>>,
    pub(super) born: Instant,
    /// The thread that has started the JVM, until the JVM announces it. By then, every agent has been told of the start.
    pub(super) starter: Mutex<Option<OsThread>>,
}

/// The counters and knock-outs that commands have asked for.
#[derive(Default)]
pub(super) struct Changes {
    pub in_force: BTreeMap<u64, Vec<Override>>,
    last_number: u64,
}

impl Changes {
    /// Returns the change's number.
    pub fn add(&mut self, overrides: Vec<Override>) -> u64 {
        self.last_number += 1;
        self.in_force.insert(self.last_number, overrides);
        self.last_number
    }
}

impl Agent {
    pub fn new() -> Self {
        let (methods, threads) = (forever(Methods::default()), forever(Threads::default()));
        let (probes, session) = (forever(Probes::new(threads)), forever(CurrentSession::default()));
        let seams = forever(Seams::default());
        let instrumenter = forever(Instrumenter::new(methods, probes, seams, session));
        let pauses = forever(Pauses::default());
        let recorder = forever(SharedRecorder::new(Recorder::new(methods, threads, probes, pauses)));
        let sampler = forever(Sampler::new(recorder, methods, threads, probes, pauses, instrumenter));
        let (service, born) = (forever(Service::new(probes)), Instant::now());
        let (changes, is_in_charge) = Default::default();
        Self {
            methods,
            threads,
            probes,
            session,
            instrumenter,
            seams,
            pauses,
            sampler,
            recorder,
            is_in_charge,
            service,
            changes,
            samplings: Mutex::default(),
            classes: Mutex::default(),
            periods: Mutex::default(),
            born,
            starter: Mutex::default(),
        }
    }

    /// Runs `job` on the service thread later, unless the session has ended by then.
    pub(super) fn after(
        &'static self,
        env: &Env,
        session: &Arc<Session>,
        delay: Duration,
        job: impl FnOnce(&Env, &Arc<Session>) -> Result<(), String> + Send + 'static,
    ) -> Result<(), String> {
        let session = Arc::downgrade(session);
        self.service.after(env, delay, move |env| {
            if let Some(session) = session.upgrade().filter(|session| self.session.is(session)) {
                job(env, &session).unwrap_or_else(|message| say(&message));
            }
        })
    }
}
