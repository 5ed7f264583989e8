//! The CPU time of the threads that run no Java code, so that a profile adds up to the process's.

use crate::sample::{Family, Pauses};
use crate::threads::Threads;
use pprof_native::thread::OsThread;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// A compiler thread that the JVM no longer needs ends after half a second without work, so none is missed.
const PERIOD: Duration = Duration::from_millis(400);
/// With thousands of threads, listing them takes long, and is done less often.
const REST_FACTOR: u32 = 1000;

#[derive(Clone, Copy, Default)]
pub struct FamilyTime {
    /// The most threads that it had at once.
    pub threads: u64,
    pub cpu_ns: u64,
}

pub type JvmTimes = BTreeMap<Family, FamilyTime>;

#[derive(Default)]
pub struct JvmThreads {
    /// Each thread's CPU time at the last look.
    known: FxHashMap<OsThread, (Family, u64)>,
    in_pauses_ns: u64,
    due: Option<Instant>,
}

impl JvmThreads {
    pub fn is_due(&self) -> bool {
        self.due.is_none_or(|due| due <= Instant::now())
    }

    /// Adds the CPU time since the last look to `times`.
    pub fn look(&mut self, threads: &Threads, pauses: &Pauses, times: &mut JvmTimes) {
        let (started, before) = (Instant::now(), std::mem::take(&mut self.known));
        let mut counts = BTreeMap::<Family, u64>::new();
        for os in OsThread::all() {
            let (known, live) = (before.get(&os).copied(), threads.find(os));
            let family = match (live, known) {
                (Some(live), _) if live.is_ours.load(Relaxed) => Family::Agent,
                (Some(_), _) => continue,
                (None, Some((family, _))) if family != Family::Other => family,
                // A thread names itself just after it starts.
                (None, _) => Family::of(&os.name().unwrap_or_default()),
            };
            let Some(cpu_ns) = os.cpu_ns() else { continue };
            self.known.insert(os, (family, cpu_ns));
            // An unknown thread may be a Java thread that has just ended, whose time is in its samples.
            let earlier = known.map_or(if family == Family::Other { cpu_ns } else { 0 }, |(_, ns)| ns);
            times.entry(family).or_default().cpu_ns += cpu_ns.saturating_sub(earlier);
            *counts.entry(family).or_default() += 1;
        }
        let in_pauses_ns = pauses.cpu_ns() - self.in_pauses_ns;
        self.in_pauses_ns += in_pauses_ns;
        let jvm = &mut times.entry(Family::Jvm).or_default().cpu_ns;
        let collecting_ns = in_pauses_ns.min(*jvm);
        *jvm -= collecting_ns;
        times.entry(Family::Collector).or_default().cpu_ns += collecting_ns;
        for (family, time) in times {
            time.threads = time.threads.max(counts.get(family).copied().unwrap_or(1));
        }
        self.due = Some(started + (started.elapsed() * REST_FACTOR).clamp(PERIOD, 10 * PERIOD));
    }
}
