//! What the rest of the agent sees of the sources.

use super::allocations::Allocations;
use super::engine::Engine;
use super::outlet::Listener;
use super::pauses::Pauses;
use super::sampled_thread::SampledThread;
use super::sink::Sink;
use super::stacks::Stacks;
use super::ticker::Ticker;
use super::traced::{Trace, Traced};
use super::unmounted::{self, Parts, Unmounted};
use super::walked::Walked;
use super::watch_list::Newcomers;
use crate::instrument::Instrumenter;
use crate::jvm::flags::Flags;
use crate::jvm::tool::{self, Events};
use crate::jvm::{Env, Object};
use crate::methods::Methods;
use crate::probe::Probes;
use crate::session::Session;
use crate::support::{lock, say};
use crate::threads::{LiveThread, Threads};
use pprof_options::Probe;
use std::ffi::CStr;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

/// A Java thread cannot be started while the heap is full, say.
const BETWEEN_ATTEMPTS: Duration = Duration::from_secs(1);
/// A slower trace has waited for a pause or for a CPU, which is no cost of ours.
const LONGEST_TRACE: Duration = Duration::from_micros(200);

pub struct Sampler {
    pub allocations: Allocations,
    /// Nobody enters the JVM while holding this.
    engine: Mutex<Engine>,
    threads: &'static Threads,
    probes: &'static Probes,
    pauses: &'static Pauses,
    instrumenter: &'static Instrumenter,
    follows_threads: AtomicBool,
    ticker: Ticker,
    /// Whether the ticker's first thread could be started, which is no Java thread.
    has_native_thread: OnceLock<Result<(), String>>,
    has_java_thread: AtomicBool,
    /// That of the unmounted virtual threads, whose thread starts once the program has any.
    second_ticker: Ticker,
    has_second_thread: AtomicBool,
    newcomers: OnceLock<Option<Newcomers>>,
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
        let (follows_threads, ticker, has_native_thread, has_java_thread) = Default::default();
        let (second_ticker, has_second_thread, newcomers) = Default::default();
        Self {
            allocations: Allocations::new(sink, methods, threads, instrumenter),
            engine: Engine::new(sink, methods).into(),
            threads,
            probes,
            pauses,
            instrumenter,
            follows_threads,
            ticker,
            has_native_thread,
            has_java_thread,
            second_ticker,
            has_second_thread,
            newcomers,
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
        lock(&self.engine).has_scopes = options.scopes.any();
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
        self.ticker.wake();
        Ok(Listening(self, number))
    }

    /// Chooses the source. Returns why it is JVMTI, if it is.
    fn prepare(&'static self, env: &Env, portable: bool) -> Result<Option<String>, String> {
        self.follows_threads.store(true, SeqCst);
        self.threads.all().iter().for_each(|thread| self.thread_started(env, thread));
        let walked =
            || Ok(Walked::new(Stacks::new(self.pauses, self.instrumenter)?, !Self::ask_for_tables()));
        let reason = lock(&self.engine).choose_source(portable, walked).err();
        match reason {
            Some(_) => self.tick_in_java(env)?,
            None if self.has_java_thread.load(SeqCst) => {}
            None => self.has_native_thread.get_or_init(|| self.tick_outside_java()).clone()?,
        }
        self.ticker.wake();
        // Carriers end when all virtual threads have been parked for a while.
        if tool::facts().java_version >= 21 && env.is_initialised(unmounted::CLASS) {
            self.sample_unmounted(env);
        }
        Ok(reason)
    }

    fn sample_unmounted(&'static self, env: &Env) {
        let run = move |env: &Env| {
            let Self { engine, threads, probes, newcomers, .. } = self;
            match Unmounted::new(env) {
                Ok(mut unmounted) => self.second_ticker.run(|| {
                    unmounted.traced.begin_round(self.instrumenter.epoch.load(Relaxed), self.pauses);
                    unmounted.round(env, &Parts { engine, threads, probes, newcomers })
                }),
                Err(error) => say(&format!("the waits of this JDK's virtual threads are missing: {error}")),
            }
        };
        if !self.has_second_thread.swap(true, SeqCst)
            && self.probes.spawn(env, "pprof virtual threads", run).is_err()
        {
            self.has_second_thread.store(false, SeqCst);
        }
        self.second_ticker.wake();
    }

    pub fn virtual_thread_started(&self, env: &Env, thread: &Object) {
        self.newcomers.get().into_iter().flatten().for_each(|newcomers| newcomers.add(env, thread));
    }

    /// Runs the rounds on a thread that the program cannot notice, until one needs JVMTI.
    fn tick_outside_java(&'static self) -> Result<(), String> {
        const NAME: &CStr = c"pprof ticker";
        let spawn = || std::thread::Builder::new().name(NAME.to_string_lossy().into());
        let hand_over = |env: &Env| {
            self.threads.mark_as_ours(env);
            let _ = self.tick_in_java(env);
        };
        let mut next_attempt = Instant::now();
        let round = move || {
            self.round(&mut Traced::default(), |_, _| {
                if next_attempt <= Instant::now() {
                    next_attempt = Instant::now() + BETWEEN_ATTEMPTS;
                    // Entering the JVM can take as long as a collection.
                    let _ = spawn().spawn(move || Env::while_attached(NAME, hand_over));
                }
                None
            })
        };
        let thread = spawn().spawn(move || self.ticker.run(round));
        thread.map(drop).map_err(|error| format!("cannot start the ticker thread: {error}"))
    }

    fn tick_in_java(&'static self, env: &Env) -> Result<(), String> {
        if self.has_java_thread.swap(true, SeqCst) {
            return Ok(());
        }
        let run = |env: &Env| {
            let mut traced = Traced::default();
            self.ticker.run(|| self.round(&mut traced, |traced, thread| traced.trace(env, thread)));
        };
        let started = self.probes.spawn(env, "pprof stack sampler", run);
        Ok(started.inspect_err(|_| self.has_java_thread.store(false, SeqCst))?)
    }

    /// Returns the time until the next, or `None` if nothing is sampled.
    fn round(
        &self,
        traced: &mut Traced,
        mut trace: impl FnMut(&mut Traced, &LiveThread) -> Option<Trace>,
    ) -> Option<Duration> {
        self.allocations.flush();
        let round = lock(&self.engine).begin_round(false)?;
        traced.begin_round(self.instrumenter.epoch.load(Relaxed), self.pauses);
        let take = |thread: &Arc<LiveThread>| {
            let started = Instant::now();
            let (trace, taken) = (trace(traced, thread), started.elapsed());
            lock(&self.engine).take_trace(thread.id, trace, traced);
            taken
        };
        let quickest = round.to_trace.iter().map(take).min().unwrap_or_default();
        let held_up = quickest.min(LONGEST_TRACE) * round.to_trace.len() as u32 / 4;
        lock(&self.engine).end_round(round, held_up)
    }

    pub fn end_session(&self) {
        lock(&self.engine).set_interval(None);
    }

    /// Samples at this interval from now on, or with `None` not at all.
    pub fn set_interval(&self, interval: Option<Duration>) {
        lock(&self.engine).set_interval(interval);
        self.ticker.wake();
        self.second_ticker.wake();
    }

    /// The intervals that have lengthened are as at first again.
    pub fn restart_pace(&self) {
        lock(&self.engine).pace.iter_mut().for_each(|pace| pace.restart());
        self.allocations.restart_spacing();
    }

    /// Gives the sink all that has been sampled.
    pub fn flush(&self) {
        self.allocations.flush();
        lock(&self.engine).flush();
    }

    pub fn thread_started(&'static self, env: &Env, thread: &Arc<LiveThread>) {
        let Some(java) = self.follows_threads.load(SeqCst).then(|| thread.java()).flatten() else { return };
        let class = env.class_of(&java).filter(|_| tool::facts().java_version >= 21);
        let is_carrier = class.is_some_and(|class| {
            env.class_name(&class).is_ok_and(|name| name == "jdk.internal.misc.CarrierThread")
        });
        thread.is_carrier.fetch_or(is_carrier, Relaxed);
        let sampled = SampledThread::new(thread.clone(), env.record_of(&java));
        lock(&self.engine).add(sampled);
        if is_carrier {
            self.sample_unmounted(env);
        }
    }

    /// No sample of the calling thread comes after this.
    pub fn thread_ended(&self, thread: &LiveThread) {
        if self.follows_threads.load(SeqCst) {
            self.allocations.flush();
            lock(&self.engine).remove(thread.id);
        }
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        lock(&self.0.engine).remove_listener(self.1);
    }
}
