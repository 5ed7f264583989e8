//! A session is one set of options in force: from the JVM's start or an attach, to its end or a detach.

use crate::api_patterns::ApiPatterns;
use crate::methods::{Dispatch, MethodName};
use crate::support::{lock, unix_ms};
use pprof_options::{Options, expand_file};
use pprof_profile::{Skipped, View};
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Once};
use std::time::Duration;

pub const MAX_SKIPPED: usize = 100_000;
const HOW_TO_COUNT: &str = "An attach only samples, which changes no class. To count calls too, name your code, as in \
    --include com.acme, or give --mode time to probe everything.";

pub struct Session {
    pub options: Options,
    /// Started in a JVM that was already running.
    pub attached: bool,
    pub started_unix_ms: u64,
    pub files: Mutex<Vec<PathBuf>>,
    pub interval: Mutex<Duration>,
    pub findings: Mutex<Findings>,
    pub api_patterns: ApiPatterns,
    /// It is followed in `lines` mode.
    pub dispatch: Dispatch,
    /// The agent hears of it when a virtual thread moves.
    pub follows_mounts: Once,
    /// The Java API has been used without `scope=`, so the seams of tasks are wanted all the same.
    pub uses_api: AtomicBool,
    /// They are in place.
    pub follows_tasks: Once,
    /// Whether `duration=` is running.
    pub is_timed: AtomicBool,
    /// Whether `loop=` is.
    pub is_looping: AtomicBool,
    /// The JVM samples allocations for it.
    pub has_allocations: AtomicBool,
}

/// What came to light while classes were being rewritten.
#[derive(Clone, Default)]
pub struct Findings {
    pub skipped: BTreeSet<Skipped>,
    pub probed_methods: u64,
    /// The classes that an attach leaves alone, each with the method that has long been computing in it.
    pub long_calls: BTreeMap<String, String>,
    /// The methods that this session gave probes. Others may have had some for a part of it.
    pub probed: FxHashSet<u32>,
    /// The number of classes in each package that loaders other than the JDK's defined.
    pub packages: BTreeMap<String, u64>,
    /// Methods that lost their probes to the budget.
    pub relieved: FxHashSet<u32>,
    /// Methods whose calls the JIT may replace, probe and all.
    pub intrinsics: FxHashSet<u32>,
    /// Some classes were in use before they got their probes.
    pub began_late: bool,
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

    /// Whether some class of this name was left without a probe in this method. Another loader's may have one.
    pub fn has_skipped(&self, method: &MethodName) -> bool {
        let has = |name: &str, descriptor: &str| {
            let (class, name, descriptor) = (method.class.clone(), name.into(), descriptor.into());
            let least = Skipped { class, name, descriptor, reason: String::new() };
            let next = self.skipped.range(&least..).next();
            next.is_some_and(|it| {
                (&it.class, &it.name, &it.descriptor) == (&least.class, &least.name, &least.descriptor)
            })
        };
        !self.skipped.is_empty() && (has("", "") || has(&method.name, &method.descriptor))
    }
}

/// The session that is in force, if any.
#[derive(Default)]
pub struct CurrentSession(Mutex<Option<Arc<Session>>>);

impl CurrentSession {
    pub fn get(&self) -> Option<Arc<Session>> {
        lock(&self.0).clone()
    }

    pub fn set(&self, session: Option<Arc<Session>>) {
        let _old = std::mem::replace(&mut *lock(&self.0), session);
    }

    pub fn is(&self, session: &Session) -> bool {
        self.get().is_some_and(|current| std::ptr::eq(&*current, session))
    }
}

impl Session {
    /// Checks the options, and that the outputs can be written.
    pub fn new(options: &str, attached: bool) -> Result<Arc<Self>, String> {
        let parse = if attached { Options::parse_attach } else { Options::parse };
        let options = parse(options).map_err(|error| error.to_string())?;
        let started_unix_ms = unix_ms();
        let files = checked_files(&options.file_patterns(), started_unix_ms)?;
        let (files, interval) = (files.into(), options.interval.into());
        let only_samples = attached && !options.mode_given && !options.mode.records_calls();
        let notes = only_samples.then(|| HOW_TO_COUNT.into()).into_iter().collect();
        Ok(Arc::new(Self {
            options,
            attached,
            started_unix_ms,
            files,
            interval,
            findings: Findings { notes, began_late: attached, ..Findings::default() }.into(),
            api_patterns: ApiPatterns::default(),
            dispatch: Dispatch::default(),
            follows_mounts: Once::new(),
            uses_api: AtomicBool::new(false),
            follows_tasks: Once::new(),
            is_timed: AtomicBool::new(false),
            is_looping: AtomicBool::new(false),
            has_allocations: AtomicBool::new(false),
        }))
    }

    pub fn view(&self) -> View {
        View { no_source: self.options.no_source, ..View::default() }
    }

    pub fn note(&self, note: String) {
        lock(&self.findings).notes.insert(note);
    }

    /// Without probes, only patterns need the class hook: to change what they name, or to say that they name nothing.
    pub fn needs_class_hook(&self) -> bool {
        let Options { mode, filter, roots, knockouts, .. } = &self.options;
        let has_patterns =
            [filter.includes(), filter.excludes(), roots, knockouts].iter().any(|it| !it.is_empty());
        mode.records_calls() || has_patterns || self.has_seams() || self.api_patterns.any()
    }

    pub fn has_seams(&self) -> bool {
        self.options.scopes.any() || self.uses_api.load(Relaxed)
    }

    pub fn records_at_once(&self) -> bool {
        self.options.delay.is_zero() && !self.options.manual_start
    }
}

/// The paths for `file=` patterns, each known to be writable. Under `run`, a failure is met when they are written.
pub fn checked_files(patterns: &[String], started_unix_ms: u64) -> Result<Vec<PathBuf>, String> {
    let check = |pattern: &String| {
        let path =
            expand_file(&pprof_native::launch::own_pattern(pattern), std::process::id(), started_unix_ms);
        if !pprof_native::launch::is_launched() {
            pprof_profile::check_writable(&path).map_err(|error| error.to_string())?;
        }
        Ok(std::path::absolute(&path).unwrap_or(path))
    };
    patterns.iter().map(check).collect()
}
