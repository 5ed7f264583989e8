//! Garbage-collection pauses. The JVM reports them with all Java threads stopped, so they have a lock of their own.

use crate::probe::scopes::PAUSED_NS;
use crate::support::lock;
use pprof_native::thread::{HAS_CPU_CLOCKS, OsThread};
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

pub const MAX_PAUSES: usize = 100_000;

#[derive(Default)]
pub struct Pauses(Mutex<Log>);

#[derive(Default)]
struct Log {
    /// When the pause that is going on began, and the reporting thread's CPU time then.
    current: Option<(Instant, u64)>,
    finished: Vec<(Instant, Instant)>,
    cpu_ns: u64,
    count: u64,
    total: Duration,
    last_end: Option<Instant>,
}

impl Pauses {
    pub fn started(&self) {
        lock(&self.0).current = Some((Instant::now(), own_cpu_ns()));
    }

    pub fn finished(&self) {
        let mut log = lock(&self.0);
        let Some((start, cpu_ns)) = log.current.take() else { return };
        log.cpu_ns += own_cpu_ns().saturating_sub(cpu_ns);
        let end = Instant::now();
        (log.count, log.total, log.last_end) = (log.count + 1, log.total + (end - start), Some(end));
        PAUSED_NS.store(log.total.as_nanos() as u64, Relaxed);
        if log.finished.len() < MAX_PAUSES {
            log.finished.push((start, end));
        }
    }

    /// When the pause that is going on began.
    pub fn current(&self) -> Option<Instant> {
        lock(&self.0).current.map(|(start, _)| start)
    }

    pub fn last_end(&self) -> Option<Instant> {
        lock(&self.0).last_end
    }

    /// How many pauses had ended by `moment`, unless one has ended since.
    pub fn count_if_none_since(&self, moment: Instant) -> Option<u64> {
        let log = lock(&self.0);
        (log.last_end < Some(moment)).then_some(log.count)
    }

    /// The length of all pauses that have ended.
    pub fn total(&self) -> Duration {
        lock(&self.0).total
    }

    /// The starts and ends of the pauses since the last call.
    pub fn take_finished(&self) -> Vec<(Instant, Instant)> {
        std::mem::take(&mut lock(&self.0).finished)
    }

    /// The CPU time that the JVM's main thread has spent in pauses. The serial collector has no other thread.
    pub fn cpu_ns(&self) -> u64 {
        lock(&self.0).cpu_ns
    }
}

fn own_cpu_ns() -> u64 {
    OsThread::current().cpu_ns().filter(|_| HAS_CPU_CLOCKS).unwrap_or(0)
}
