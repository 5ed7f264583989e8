//! Samples for a hunt: every frame of every thread, whatever a recording's options leave out.

use super::fold::Folder;
use super::rows::{Spot, ThreadState, Times};
use super::tree::Tree;
use crate::methods::Methods;
use crate::sample::{Precision, Sample};
use pprof_native::thread::OsThread;
use pprof_options::Options;
use pprof_profile::Interner;
use std::collections::BTreeMap;

/// Later threads are left out, so a program that makes one for each request cannot fill the memory.
const MAX_THREADS: usize = 20_000;

pub struct Lookout {
    pub tree: Tree,
    pub states: Interner<ThreadState>,
    /// By thread id.
    pub threads: BTreeMap<u64, SeenThread>,
    running_samples: u64,
    coarse_samples: u64,
    folder: Folder,
}

pub struct SeenThread {
    pub os: OsThread,
    pub name: String,
    pub times: Times,
}

impl Lookout {
    pub fn new(methods: &'static Methods) -> Self {
        let folder = Folder::new(methods, &Options::parse("frames=all").expect("valid options"));
        let (tree, states, threads) = Default::default();
        Self { tree, states, threads, running_samples: 0, coarse_samples: 0, folder }
    }

    pub fn take(&mut self, sample: &Sample) {
        let thread = sample.thread;
        if self.threads.len() >= MAX_THREADS && !self.threads.contains_key(&thread.id) {
            return;
        }
        let Some((path, state)) = self.folder.fold(sample.stack, &sample.activity) else { return };
        let Some((place, stands_for)) = self.tree.intern(path, 1.0) else { return };
        if state.waiting.is_none() {
            self.running_samples += 1;
            self.coarse_samples += u64::from(sample.precision == Precision::Coarse);
        }
        let new = || SeenThread { os: thread.os, name: String::new(), times: Times::default() };
        let seen = self.threads.entry(thread.id).or_insert_with(new);
        if seen.name.is_empty() {
            seen.name = thread.name();
        }
        let spot = Spot { place, state: self.states.intern(state), scope: 0 };
        seen.times.entry(spot).or_default().add((sample.weight_ns as f64 * stands_for) as u64, 1);
    }

    /// Whether enough of the running code lacks the JIT's finer tables to mislead.
    pub fn is_coarse(&self) -> bool {
        self.coarse_samples * 10 > self.running_samples
    }
}
