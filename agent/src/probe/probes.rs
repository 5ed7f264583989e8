//! The state of the probes' side, and how the probe class comes into a JVM.

use super::counter_pool::CounterPool;
use super::exact::timing::Timing;
use super::line_tables::LineTables;
use super::roots::Roots;
use super::scopes::{Scopes, UNOBSERVED};
use super::shim::Shim;
use super::slots::Slots;
use super::super_calls::SuperCalls;
use super::thread_counters::ThreadCounters;
use super::trust;
use super::virtual_threads::Mounts;
use crate::jvm::{self, Env};
use crate::support::forever;
use crate::threads::Threads;
use pprof_native::thread::OsThread;
use pprof_options::{Options, Probe};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

const HEAP_TO_INSTALL: i32 = 64 << 10;

pub struct Probes {
    pub shim: &'static Shim,
    pub slots: &'static Slots,
    pub lines: LineTables,
    pub counter_pool: &'static CounterPool,
    pub roots: &'static Roots,
    pub scopes: &'static Scopes,
    pub super_calls: SuperCalls,
    pub mounts: Mounts,
    pub timing: &'static Timing,
    threads: &'static Threads,
    installed: AtomicBool,
    trusted: AtomicBool,
}

impl Probes {
    pub fn new(threads: &'static Threads) -> Self {
        let (shim, timing) = (forever(Shim::default()), forever(Timing::default()));
        let counter_pool = forever(CounterPool::new(threads, shim, timing));
        let (slots, lines) = (forever(Slots::new(&shim.blocks)), LineTables::default());
        let roots = forever(Roots::new(counter_pool, slots));
        let scopes = forever(Scopes::default());
        let (mounts, installed, trusted) =
            (Mounts::new(threads, counter_pool, roots, scopes), false.into(), false.into());
        Self {
            shim,
            slots,
            lines,
            counter_pool,
            roots,
            scopes,
            super_calls: SuperCalls::default(),
            mounts,
            timing,
            threads,
            installed,
            trusted,
        }
    }

    /// Whether probes have a class to call.
    pub fn is_installed(&self) -> bool {
        self.installed.load(Acquire)
    }

    /// Lets probed code run.
    pub fn set_installed(&self) {
        self.installed.store(true, Release);
    }

    /// Whether probes may use what a thread's `stackSize` holds without testing it.
    pub fn is_trusted(&self) -> bool {
        self.trusted.load(Acquire)
    }

    /// For a JVM that has started. Only trusted probes never run between a mount and its event.
    pub fn lend_holders(&self) {
        if let Some(field) = self.shim.writable_holder().filter(|_| self.is_trusted()) {
            self.mounts.lend_holders(field);
        }
    }

    /// Makes every probe test it from now on, and ignore a lent holder. The JVM announces no thread that starts during
    /// its last moments, and the field then holds whatever size the program asked for.
    pub fn distrust(&self, env: &Env) {
        if let Some(class) = self.shim.class().filter(|_| self.trusted.swap(false, Release)) {
            // A retransformation discards the compiled code that has the untested probe in it.
            let _ = self.shim.call(env, c"distrust", c"()V", &[]).and_then(|()| env.retransform(&[class]));
        }
    }

    /// Readies the probe class in a JVM that started with the agent.
    pub fn define_at_start(&self, env: &Env, options: &Options) -> Result<(), String> {
        if options.mode.records_calls() {
            self.shim.allow_moves(env);
        }
        self.shim.define(env, options.probe == Probe::Portable)?;
        let knows_all = self.threads.adopt_running(env);
        if options.mode.records_calls() && self.counter_pool.equip_all(env) && knows_all {
            self.trusted.store(trust::is_deserved(options), Release);
        }
        Ok(self.shim.link(env)?)
    }

    /// Readies the probe class in a JVM that is already running, and that announces its new threads to us.
    pub fn define_live(&self, env: &Env, portable: bool) -> Result<(), String> {
        // A class whose initialiser has failed is spoilt for ever, and the Java API can run it once it is defined.
        env.check_heap(HEAP_TO_INSTALL)?;
        self.shim.wait_for_natives(env)?;
        self.shim.allow_moves(env);
        self.shim.define(env, portable)?;
        self.threads.adopt_running(env);
        Ok(self.shim.link(env)?)
    }

    /// Runs Java code for the agent's own ends, without counting or sampling it as the program's.
    pub fn unobserved<T>(&self, env: &Env, work: impl FnOnce() -> T) -> T {
        let counters = self.is_installed().then(|| self.counter_pool.current(env)).flatten();
        let muted = counters.filter(|counters| !counters.is_muted());
        let thread = muted.and_then(ThreadCounters::thread);
        muted.inspect(|counters| counters.set_muted(env, true));
        thread.as_ref().inspect(|thread| _ = thread.label.scope().fetch_or(UNOBSERVED, Relaxed));
        let bytes = || muted.and_then(|_| env.allocated_bytes()).map_or(0, |it| it.1);
        let before = bytes();
        let result = work();
        muted.inspect(|it| {
            _ = it.scope_blocks.agents_bytes.fetch_add(bytes().saturating_sub(before), Relaxed)
        });
        thread.inspect(|thread| _ = thread.label.scope().fetch_and(!UNOBSERVED, Relaxed));
        muted.inspect(|counters| counters.set_muted(env, false));
        result
    }

    /// Whether the calling thread is inside `unobserved`.
    pub fn is_unobserved(&self) -> bool {
        self.threads
            .find(OsThread::current())
            .is_some_and(|it| it.label.scope().load(Relaxed) & UNOBSERVED != 0)
    }

    /// Starts a Java thread that is in no profile.
    pub fn spawn(&self, env: &Env, name: &str, work: impl FnOnce(&Env) + Send + 'static) -> jvm::Result<()> {
        let threads = self.threads;
        let run = move |env: &Env| {
            threads.mark_as_ours(env);
            work(env);
        };
        self.unobserved(env, || env.spawn(name, Box::new(run)))
    }
}
