//! A recording of samples alone, beside the session's: with every frame, and a row for each thread.

use super::Recording;
use super::fold::Folder;
use super::rows::{Row, Spot, Time};
use crate::methods::Methods;
use crate::sample::Sample;
use pprof_native::thread::OsThread;
use pprof_options::Options;
use pprof_profile::Interner;

/// Later threads are left out, so a program that makes one for each request cannot fill the memory.
const MAX_THREADS: usize = 20_000;

pub struct ThreadRecorder {
    pub recording: Recording,
    /// Each row's thread, with its id.
    pub threads: Interner<(OsThread, u64)>,
    folder: Folder,
}

impl ThreadRecorder {
    pub fn new(methods: &'static Methods) -> Self {
        let folder = Folder::new(methods, &Options::parse("frames=all").expect("valid options"));
        Self { recording: Recording::default(), threads: Interner::default(), folder }
    }

    pub fn take(&mut self, sample: &Sample) -> Option<()> {
        let (recording, thread) = (&mut self.recording, sample.thread);
        let (path, state) = self.folder.fold(sample.stack, &sample.activity)?;
        let (place, stands_for) = recording.tree.intern(path, 1.0)?;
        let row = self.threads.intern_within((thread.os, thread.id), MAX_THREADS)?;
        recording.rows.all.resize_with(self.threads.values().len(), || Row { threads: 1, ..Row::default() });
        let row = &mut recording.rows.all[row as usize];
        if row.name.is_empty() {
            row.name = thread.name();
        }
        if state.waiting.is_none() {
            recording.samples += 1;
            *recording.samples_by_precision.entry(sample.precision).or_default() += 1;
        }
        let spot = Spot { place, state: recording.states.intern(state), scope: 0 };
        row.times.entry(spot).or_default().add(Time::of(sample.weight_ns as f64 * stands_for));
        Some(())
    }
}
