//! The recorder behind its lock, which is the sink of all samples.

use super::recorder::Recorder;
use crate::probe::scopes::UNOBSERVED;
use crate::sample::{Sample, Sink};
use crate::support::lock;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

pub struct SharedRecorder(Mutex<Recorder>);

impl SharedRecorder {
    pub fn new(recorder: Recorder) -> Self {
        Self(Mutex::new(recorder))
    }

    /// Nobody enters the JVM while holding this, so a suspended thread cannot be holding it.
    pub fn lock(&self) -> MutexGuard<'_, Recorder> {
        lock(&self.0)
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
