//! The recorder behind its lock, which is the sink of all samples.

use super::recorder::Recorder;
use crate::probe::scopes::UNOBSERVED;
use crate::sample::{Sample, Sink};
use crate::support::lock;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

pub struct SharedRecorder {
    recorder: Mutex<Recorder>,
    /// Whoever waits for the recorder holds this, so one that takes it again and again lets the others go between.
    next_in_line: Mutex<()>,
}

impl SharedRecorder {
    pub fn new(recorder: Recorder) -> Self {
        Self { recorder: recorder.into(), next_in_line: Mutex::default() }
    }

    /// Nobody enters the JVM while holding this, so a suspended thread cannot be holding it.
    pub fn lock(&self) -> MutexGuard<'_, Recorder> {
        let _next = lock(&self.next_in_line);
        lock(&self.recorder)
    }
}

impl Sink for SharedRecorder {
    fn tick(&self, interval: Duration) {
        self.lock().tick(interval);
    }

    fn take(&self, sample: &Sample) {
        if sample.scope & UNOBSERVED == 0 {
            self.lock().take(sample);
        }
    }
}
