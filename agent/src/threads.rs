//! The JVM's live platform threads, whether or not they have a block to count in.

use crate::jvm::{Env, Global, Object};
use crate::support::lock;
use pprof_native::thread::OsThread;
use rustc_hash::FxHashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::sync::{Arc, Mutex, OnceLock};

pub const UNMOUNTED_ROW: &str = "(parked virtual threads)";

/// The scope and the entry that a thread works for, or 0 for none. The signal handler copies both at once.
#[derive(Default)]
pub struct Label([AtomicU32; 2]);

impl Label {
    pub fn scope(&self) -> &AtomicU32 {
        &self.0[0]
    }

    pub fn entry(&self) -> &AtomicU32 {
        &self.0[1]
    }

    pub fn both(&self) -> &[AtomicU32; 2] {
        &self.0
    }
}

pub struct LiveThread {
    /// Unlike the kernel's id, it is never used again. Later threads have higher ones.
    pub id: u64,
    pub os: OsThread,
    /// The thread is the agent's own.
    pub is_ours: AtomicBool,
    /// It is known to run virtual threads.
    pub is_carrier: AtomicBool,
    /// Its last figures have been taken.
    pub has_retired: AtomicBool,
    pub label: Label,
    /// The method in whose on-stack replacement its latest running sample fell; `u32::MAX` for none.
    pub osr_method: AtomicU32,
    java: Mutex<Option<Arc<Global>>>,
    name: Mutex<String>,
}

impl LiveThread {
    pub fn new(id: u64, os: OsThread, name: &str) -> Self {
        let (is_ours, is_carrier, has_retired) = Default::default();
        Self {
            id,
            os,
            is_ours,
            is_carrier,
            has_retired,
            label: Label::default(),
            osr_method: u32::MAX.into(),
            java: Mutex::default(),
            name: Mutex::new(name.into()),
        }
    }

    /// Its `java.lang.Thread`.
    pub fn java(&self) -> Option<Arc<Global>> {
        lock(&self.java).clone()
    }

    /// As of the last `refresh_name`.
    pub fn name(&self) -> String {
        lock(&self.name).clone()
    }

    pub fn refresh_name(&self, env: &Env) {
        if let Some(name) = self.java().and_then(|thread| env.thread_name(&thread).ok()) {
            self.set_name(name);
        }
    }

    pub fn set_name(&self, name: String) {
        *lock(&self.name) = name;
    }

    fn bind(&self, env: &Env, thread: Option<&Object>) {
        let kept = thread.and_then(|thread| env.keep(thread)).map(Arc::new);
        // The old reference is released after the lock, since that enters the JVM.
        let _old = std::mem::replace(&mut *lock(&self.java), kept);
        self.refresh_name(env);
    }
}

#[derive(Default)]
pub struct Threads {
    live: Mutex<FxHashMap<OsThread, Arc<LiveThread>>>,
    made: AtomicU64,
    unmounted: OnceLock<LiveThread>,
}

impl Threads {
    /// In the order in which they became known.
    pub fn all(&self) -> Vec<Arc<LiveThread>> {
        let mut all: Vec<_> = lock(&self.live).values().cloned().collect();
        all.sort_unstable_by_key(|thread| thread.id);
        all
    }

    /// Stands for all virtual threads that have no carrier.
    pub fn unmounted(&self) -> &LiveThread {
        self.unmounted.get_or_init(|| LiveThread::new(u64::MAX, OsThread(0), UNMOUNTED_ROW))
    }

    pub fn find(&self, os: OsThread) -> Option<Arc<LiveThread>> {
        lock(&self.live).get(&os).cloned()
    }

    /// It is quick for the calling thread.
    pub fn of(&self, env: &Env, thread: &Object) -> Option<Arc<LiveThread>> {
        let is_it = |live: &Arc<LiveThread>| live.java().is_some_and(|java| env.is_same(&java, thread));
        self.find(OsThread::current()).filter(is_it).or_else(|| self.all().into_iter().find(is_it))
    }

    fn find_or_add(&self, os: OsThread) -> Arc<LiveThread> {
        let new = || Arc::new(LiveThread::new(self.made.fetch_add(1, Relaxed), os, ""));
        lock(&self.live).entry(os).or_insert_with(new).clone()
    }

    /// The JVM announces the calling thread.
    pub fn started(&self, env: &Env, thread: &Object) -> Arc<LiveThread> {
        let live = self.find_or_add(OsThread::current());
        live.bind(env, Some(thread));
        live
    }

    /// The calling thread, or its carrier, even if the JVM has not announced it.
    pub fn current(&self, env: &Env) -> Arc<LiveThread> {
        let live = self.find_or_add(OsThread::current());
        if live.java().is_none() {
            live.bind(env, env.current_platform_thread().as_deref());
        }
        live
    }

    /// Adds the threads that started before the agent did. False if some may have been missed.
    pub fn adopt_running(&self, env: &Env) -> bool {
        let Ok(threads) = env.threads() else { return false };
        let found = env.os_threads(&threads);
        for (thread, os) in threads.iter().zip(&found) {
            let live = os.map(|os| self.find_or_add(os));
            live.filter(|live| live.java().is_none()).inspect(|live| live.bind(env, Some(thread)));
        }
        found.iter().all(Option::is_some)
    }

    pub fn forget(&self, env: &Env, thread: &LiveThread) {
        thread.bind(env, None);
        lock(&self.live).remove(&thread.os);
    }

    /// Keeps the calling thread out of the profile.
    pub fn mark_as_ours(&self, env: &Env) {
        self.current(env).is_ours.store(true, Relaxed);
    }
}
