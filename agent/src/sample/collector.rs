//! Whether ZGC or Shenandoah is at work. They stop a thread that finds no memory without a pause, and HotSpot exports
//! nothing that tells such a thread from one that waits for a class.

use crate::jvm::flags::Flags;
use pprof_frameworks::jvm_threads::Family;
use pprof_native::thread::OsThread;
use rustc_hash::FxHashMap;
use std::time::{Duration, Instant};

/// The collector starts more threads as it needs them.
const BETWEEN_LISTINGS: Duration = Duration::from_secs(1);
/// One answer serves all the threads of a round.
const ANSWER_HOLDS: Duration = Duration::from_millis(1);

#[derive(Default)]
pub struct ConcurrentCollector {
    /// For each of the process's threads, whether it works for the collector.
    threads: FxHashMap<OsThread, bool>,
    listed: Option<Instant>,
    answer: Option<(Instant, bool)>,
}

impl ConcurrentCollector {
    pub fn find() -> Option<Self> {
        Flags::find()?.has_concurrent_collector().then(Self::default)
    }

    pub fn is_working(&mut self) -> bool {
        if self.listed.is_none_or(|at| at.elapsed() > BETWEEN_LISTINGS) {
            // The VM thread runs the collector's handshakes.
            let works = |name: String| name == "VM Thread" || Family::of(&name) == Family::Collector;
            let entry = |os: OsThread| {
                (os, self.threads.get(&os).copied().unwrap_or_else(|| os.name().is_some_and(works)))
            };
            (self.threads, self.listed) =
                (OsThread::all().into_iter().map(entry).collect(), Some(Instant::now()));
        }
        self.answer.take_if(|(at, _)| at.elapsed() > ANSWER_HOLDS);
        let ask = || (Instant::now(), self.threads.iter().any(|(os, &works)| works && os.is_runnable()));
        self.answer.get_or_insert_with(ask).1
    }
}
