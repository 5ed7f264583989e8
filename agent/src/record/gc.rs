//! Garbage-collection pauses. The JVM reports them with all Java threads stopped, so they have a lock of their own.

use crate::lock;
use crate::registry::registry;
use pprof_profile::Kind;
use std::sync::Mutex;
use std::time::Instant;

pub const MAX_PAUSES: usize = 100_000;

#[derive(Default)]
pub struct Pauses {
    pub current: Option<Instant>,
    pub finished: Vec<(Instant, Instant)>,
}

static PAUSES: Mutex<Pauses> = Mutex::new(Pauses { current: None, finished: Vec::new() });

pub fn started() {
    lock(&PAUSES).current = Some(Instant::now());
}

pub fn finished() {
    let mut pauses = lock(&PAUSES);
    if let Some(start) = pauses.current.take().filter(|_| pauses.finished.len() < MAX_PAUSES) {
        pauses.finished.push((start, Instant::now()));
    }
}

/// Takes the finished pauses.
pub fn take() -> Pauses {
    let mut pauses = lock(&PAUSES);
    Pauses { current: pauses.current, finished: std::mem::take(&mut pauses.finished) }
}

/// The id of the frame that stands for a pause.
pub fn frame() -> Option<u32> {
    registry().register("GC pause", "", "", Kind::Gc)
}
