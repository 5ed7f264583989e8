//! A session is one set of options in force: from the JVM's start or an attach, to its end or a detach.

use crate::jvm::tool::{self, Events};
use crate::jvm::{Env, MethodName};
use crate::probe::{calibration, roots, virtual_threads};
use crate::record::{self, real_stacks, recorder, ticker};
use crate::{budget, lock, output, service};
use pprof_options::{Mode, Options, expand_file};
use pprof_profile::Skipped;
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

pub const MAX_SKIPPED: usize = 100_000;

pub struct Session {
    pub options: Options,
    /// Started in a JVM that was already running.
    pub attached: bool,
    pub started_unix_ms: u64,
    pub files: Mutex<Vec<PathBuf>>,
    pub interval: Mutex<Duration>,
    pub findings: Mutex<Findings>,
}

/// What came to light while classes were being rewritten.
#[derive(Default)]
pub struct Findings {
    pub skipped: BTreeSet<Skipped>,
    pub probed_methods: u64,
    /// The number of classes in each package that loaders other than the JDK's defined.
    pub packages: BTreeMap<String, u64>,
    /// Methods that lost their probes to the budget.
    pub relieved: FxHashSet<u32>,
    /// Methods whose calls the JIT may replace, probe and all.
    pub intrinsics: FxHashSet<u32>,
    pub notes: BTreeSet<String>,
}

impl Findings {
    pub fn skip(&mut self, method: MethodName, reason: String) {
        if self.skipped.len() < MAX_SKIPPED {
            let MethodName { class, name, descriptor } = method;
            self.skipped.insert(Skipped { class, name, descriptor, reason });
        }
    }

    pub fn skip_class(&mut self, class: &str, reason: String) {
        self.skip(MethodName { class: class.into(), ..MethodName::default() }, reason);
    }
}

static CURRENT: Mutex<Option<Arc<Session>>> = Mutex::new(None);

pub fn current() -> Option<Arc<Session>> {
    lock(&CURRENT).clone()
}

pub fn set_current(session: Option<Arc<Session>>) {
    let _old = std::mem::replace(&mut *lock(&CURRENT), session);
}

impl Session {
    /// Checks the options, and that the outputs can be written.
    pub fn new(options: &str, attached: bool) -> Result<Arc<Self>, String> {
        let options = Options::parse(options).map_err(|error| error.to_string())?;
        let started_unix_ms = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64);
        let default = [output::DEFAULT_FILE.to_string()];
        let files =
            checked_files(if options.files.is_empty() { &default } else { &options.files }, started_unix_ms)?;
        let (files, interval) = (files.into(), options.interval.into());
        Ok(Arc::new(Self { options, attached, started_unix_ms, files, interval, findings: Mutex::default() }))
    }

    pub fn is_current(&self) -> bool {
        current().is_some_and(|current| std::ptr::eq(&*current, self))
    }

    pub fn samples_real_stacks(&self) -> bool {
        let options = &self.options;
        let hidden_time = options.excluded_to_package && !options.filter.excludes().is_empty();
        options.mode != Mode::Count && (hidden_time || options.all_frames || self.attached)
    }

    pub fn note(&self, note: String) {
        lock(&self.findings).notes.insert(note);
    }

    /// Readies the probes' side. It works before the JVM has finished starting.
    pub fn prepare(&self, env: &Env) {
        roots::enforce(env, None);
        if self.options.mode == Mode::Exact {
            calibration::calibrate(env);
        }
        roots::enforce(env, (!self.options.roots.is_empty()).then_some(self.options.mode));
        record::up_to_date(env).configure(&self.options, self.samples_real_stacks());
    }

    /// Turns on the events that this session needs beyond class loads and threads, or off again.
    pub fn listen(&self, on: bool) {
        if self.options.mode != Mode::Count {
            // A JVM without these events still gives a profile, only without its pauses.
            let _ = tool::listen(Events::GarbageCollections, on);
        }
        if self.options.mode != Mode::Count || !self.options.roots.is_empty() {
            virtual_threads::start_following();
            if !tool::listen_to_mounts(on).unwrap_or(false) && tool::facts().java_version >= 21 {
                self.note("This JVM does not tell when virtual threads move: their calls are exact, but their times and callers may be wrong.".into());
            }
        }
    }

    pub fn records_at_once(&self) -> bool {
        self.options.delay.is_zero() && !self.options.manual_start
    }

    /// Starts the threads and timers that the options ask for.
    pub fn run(self: &Arc<Self>, env: &Env) -> Result<(), String> {
        let options = &self.options;
        if self.samples_real_stacks() {
            real_stacks::start(env)?;
        }
        if !options.delay.is_zero() && !options.manual_start {
            self.after(env, options.delay, |session, env| session.start_recording(env))?;
        }
        if let Some(duration) = options.duration {
            self.after(env, options.delay + duration, |session, env| {
                if session.attached {
                    return crate::lifecycle::detach(env);
                }
                session.stop_recording(env);
                output::write_quietly(env, session)
            })?;
        }
        if let Some(period) = options.every {
            self.write_every(env, period)?;
        }
        options.budget.map_or(Ok(()), |share| budget::Budget::new(share).watch(self, env))
    }

    fn write_every(self: &Arc<Self>, env: &Env, period: Duration) -> Result<(), String> {
        self.after(env, period, move |session, env| {
            session.write_every(env, period)?;
            output::write_quietly(env, session)
        })
    }

    /// Runs `job` on the service thread later, unless the session has ended by then.
    pub fn after(
        self: &Arc<Self>,
        env: &Env,
        delay: Duration,
        job: impl FnOnce(&Arc<Self>, &Env) -> Result<(), String> + Send + 'static,
    ) -> Result<(), String> {
        let session = Arc::downgrade(self);
        service::after(env, delay, move |env| {
            if let Some(session) = session.upgrade().filter(|session| session.is_current()) {
                job(&session, env).unwrap_or_else(|message| crate::say(&message));
            }
        })
    }

    pub fn start_recording(&self, env: &Env) -> Result<(), String> {
        if !recorder().is_recording() {
            // Collecting while stopped drops the calls made since.
            record::up_to_date(env).start();
        }
        ticker::set_interval((self.options.mode != Mode::Count).then(|| *lock(&self.interval)))
    }

    pub fn stop_recording(&self, env: &Env) {
        let _ = ticker::set_interval(None);
        record::up_to_date(env).stop();
    }
}

/// The paths for `file=` patterns, each known to be writable.
pub fn checked_files(patterns: &[String], started_unix_ms: u64) -> Result<Vec<PathBuf>, String> {
    let check = |pattern: &String| {
        let path = expand_file(pattern, std::process::id(), started_unix_ms);
        pprof_profile::check_writable(&path).map_err(|error| error.to_string())?;
        Ok(std::path::absolute(&path).unwrap_or(path))
    };
    patterns.iter().map(check).collect()
}
