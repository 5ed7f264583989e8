//! What the rest of the agent sees of the sources.

use super::engine::Engine;
use super::outlet::Listener;
use super::pauses::Pauses;
use super::sink::Sink;
use super::stacks::Stacks;
use super::ticker::Ticker;
use super::traced::Traced;
use super::walked::Walked;
use super::watch::Watch;
use crate::instrument::Instrumenter;
use crate::jvm::flags::Flags;
use crate::jvm::tool::{self, Events};
use crate::jvm::{Env, FieldId};
use crate::methods::Methods;
use crate::probe::Probes;
use crate::session::Session;
use crate::support::lock;
use crate::threads::{LiveThread, Threads};
use pprof_options::Probe;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

pub struct Sampler {
    /// Nobody enters the JVM while holding this.
    engine: Mutex<Engine>,
    threads: &'static Threads,
    probes: &'static Probes,
    pauses: &'static Pauses,
    instrumenter: &'static Instrumenter,
    follows_threads: AtomicBool,
    record_field: OnceLock<Option<FieldId>>,
    /// The thread of each source, and whether it could be started.
    walking: (Ticker, OnceLock<Result<(), String>>),
    tracing: (Ticker, OnceLock<Result<(), String>>),
}

/// Ends a [`Sampler::listen`] when it is dropped, after the listener has had all samples so far.
pub struct Listening(&'static Sampler, u64);

impl Sampler {
    pub fn new(
        sink: &'static dyn Sink,
        methods: &'static Methods,
        threads: &'static Threads,
        probes: &'static Probes,
        pauses: &'static Pauses,
        instrumenter: &'static Instrumenter,
    ) -> Self {
        let (follows_threads, walking, tracing) = Default::default();
        Self {
            engine: Engine::new(sink, methods).into(),
            threads,
            probes,
            pauses,
            instrumenter,
            follows_threads,
            record_field: OnceLock::new(),
            walking,
            tracing,
        }
    }

    /// Has the JIT note the method and line of every instruction from now on, and not only of safepoints. The code is
    /// the same. Returns whether it did so already.
    fn ask_for_tables() -> bool {
        Flags::find().is_some_and(|flags| flags.turn_on("DebugNonSafepoints"))
    }

    /// The JVM has started, so its structures can be read and Java threads can be made.
    pub fn begin_session(&'static self, env: &Env, session: &Arc<Session>) -> Result<(), String> {
        let options = &session.options;
        if !options.mode.records_samples() {
            return Ok(());
        }
        lock(&self.engine).default_interval = Some(options.interval).filter(|_| !options.interval_given);
        if let Some(reason) = self.prepare(env, options.probe == Probe::Portable)? {
            session.note(format!(
                "Stacks come from JVMTI, because {reason}. They are taken at safepoints, so times are biased towards calls and loops that have one."
            ));
        }
        Ok(())
    }

    /// Gives `listener` every thread's samples, and samples for its sake if no recording does.
    pub fn listen(&'static self, env: &Env, listener: Listener) -> Result<Listening, String> {
        [Events::Threads, Events::GarbageCollections]
            .into_iter()
            .for_each(|events| _ = tool::listen(events, true));
        if !lock(&self.engine).is_sampling() {
            self.threads.adopt_running(env);
            self.prepare(env, false)?;
        }
        let number = lock(&self.engine).add_listener(listener);
        self.wake();
        Ok(Listening(self, number))
    }

    /// Chooses the source. Returns why it is JVMTI, if it is.
    fn prepare(&'static self, env: &Env, portable: bool) -> Result<Option<String>, String> {
        self.follows_threads.store(true, SeqCst);
        self.threads.all().iter().for_each(|thread| self.thread_started(env, thread));
        let walked =
            || Ok(Walked::new(Stacks::new(self.pauses, self.instrumenter)?, !Self::ask_for_tables()));
        let reason = lock(&self.engine).choose_source(portable, walked).err();
        let started = match reason {
            None => self.walking.1.get_or_init(|| {
                let run = || self.walking.0.run(|| lock(&self.engine).walk_round());
                let thread = std::thread::Builder::new().name("pprof ticker".into()).spawn(run);
                thread.map(drop).map_err(|error| format!("cannot start the ticker thread: {error}"))
            }),
            Some(_) => self.tracing.1.get_or_init(|| {
                let run = |env: &Env| {
                    let mut traced = Traced::default();
                    self.tracing.0.run(|| self.trace_round(env, &mut traced));
                };
                Ok(self.probes.spawn(env, "pprof stack sampler", run)?)
            }),
        };
        self.wake();
        started.clone().map(|()| reason)
    }

    fn wake(&self) {
        self.walking.0.wake();
        self.tracing.0.wake();
    }

    fn trace_round(&self, env: &Env, traced: &mut Traced) -> Option<Duration> {
        let (round, changed) = lock(&self.engine).begin_trace_round()?;
        let Some(changed) = changed else { return Some(round) };
        traced.begin_round(self.instrumenter.epoch.load(Relaxed), self.pauses);
        let mut quickest = round;
        for thread in &changed {
            let started = Instant::now();
            let trace = traced.trace(env, thread);
            quickest = quickest.min(started.elapsed());
            lock(&self.engine).take_trace(thread.id, trace, traced);
        }
        // A slow trace has waited for a pause or for a CPU, which is no cost of ours.
        lock(&self.engine).watches.looked(quickest * changed.len() as u32 / 4);
        Some(round)
    }

    pub fn end_session(&self) {
        lock(&self.engine).set_interval(None);
    }

    /// Samples at this interval from now on, or with `None` not at all.
    pub fn set_interval(&self, interval: Option<Duration>) {
        lock(&self.engine).set_interval(interval);
        self.wake();
    }

    /// Gives the sink all that has been sampled.
    pub fn flush(&self) {
        lock(&self.engine).flush();
    }

    pub fn thread_started(&self, env: &Env, thread: &Arc<LiveThread>) {
        let Some(java) = self.follows_threads.load(SeqCst).then(|| thread.java()).flatten() else { return };
        let class = env.class_of(&java).filter(|_| tool::facts().java_version >= 21);
        let is_carrier = class.is_some_and(|class| {
            env.class_name(&class).is_ok_and(|name| name == "jdk.internal.misc.CarrierThread")
        });
        thread.is_carrier.fetch_or(is_carrier, Relaxed);
        let watch = Watch::new(thread.clone(), env.record_of(&java, &self.record_field));
        lock(&self.engine).add(watch);
    }

    /// No sample of the calling thread comes after this.
    pub fn thread_ended(&self, thread: &LiveThread) {
        if self.follows_threads.load(SeqCst) {
            lock(&self.engine).remove(thread.id);
        }
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        lock(&self.0.engine).remove_listener(self.1);
    }
}
