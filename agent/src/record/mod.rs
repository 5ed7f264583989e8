//! Collects what the probes and the ticker saw into one recording.

mod activity;
pub mod gaps;
pub mod gc;
mod known_stacks;
pub mod real_stacks;
pub mod rows;
mod sampler;
pub mod ticker;
pub mod timeline;
pub mod tree;

use crate::jvm::Env;
use crate::lock;
use crate::probe::block::EdgeKey;
use crate::probe::ledger::Ledger;
use crate::probe::stopwatch::{EdgeTimes, MethodTimes};
use crate::probe::workers::{self, Worker};
use crate::probe::{journal, strays};
use crate::registry::{FIRST_ID, registry};
use pprof_native::thread::OsThread;
use pprof_options::{Options, glob_matches};
use pprof_profile::Span;
use rustc_hash::{FxHashMap, FxHashSet};
use sampler::Watch;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::time::{Duration, Instant};

/// All that was recorded since the last reset. Methods are known by their ids.
#[derive(Default)]
pub struct Recording {
    pub rows: rows::Rows,
    pub edges: FxHashMap<EdgeKey, EdgeTimes>,
    pub timings: FxHashMap<u32, MethodTimes>,
    pub tree: tree::Tree,
    pub timeline: timeline::Timeline,
    pub gc_pauses: Vec<Span>,
    /// Calls that were made on no known thread, and so are in no row.
    pub strays: FxHashMap<u32, u64>,
    /// The `threads=` globs that some thread has matched.
    pub matched_globs: FxHashSet<String>,
    pub samples: u64,
    /// Samples whose callers changed while they were being read.
    pub torn_samples: u64,
    pub ticks: u64,
    /// Recorded time at the latest tick.
    pub ticked_ns: u64,
    /// Recorded time before the current stretch.
    earlier: Duration,
}

impl Recording {
    /// The time between ticks that was achieved.
    pub fn interval_ns(&self) -> u64 {
        self.ticked_ns.checked_div(self.ticks).unwrap_or(0)
    }
}

#[derive(Default)]
pub struct Recorder {
    pub recording: Recording,
    /// When the current stretch of recording began.
    since: Option<Instant>,
    collected_at: Option<Instant>,
    thread_globs: Vec<String>,
    /// By worker index.
    watches: Vec<Watch>,
    stray_ledger: Ledger,
    known_stacks: known_stacks::KnownStacks,
    gaps: Option<gaps::Gaps>,
    /// The frame that stands for a GC pause, if those are shown.
    gc_frame: Option<u32>,
    /// Each method's calls in the life of the process, recorded or not.
    lifetime_calls: FxHashMap<u32, u64>,
    /// The same for single threads that a hunt has asked about.
    followed: FxHashMap<OsThread, FxHashMap<u32, u64>>,
}

/// Nobody enters the JVM while holding this, so a suspended thread cannot be holding it.
pub fn recorder() -> MutexGuard<'static, Recorder> {
    static RECORDER: LazyLock<Mutex<Recorder>> = LazyLock::new(Mutex::default);
    lock(&RECORDER)
}

/// The recorder, with everything in it that the live threads have done so far.
pub fn up_to_date(env: &Env) -> MutexGuard<'static, Recorder> {
    let workers = workers::all();
    workers.iter().for_each(|worker| worker.refresh_name(env));
    let mut recorder = recorder();
    recorder.collected_at = Some(Instant::now());
    recorder.collect_pauses();
    recorder.collect_strays();
    workers.iter().filter(|worker| worker.os_thread().is_some()).for_each(|worker| recorder.collect(worker));
    recorder
}

impl Recorder {
    /// Starts afresh, not yet recording.
    pub fn configure(&mut self, options: &Options, real_stacks: bool) {
        self.since = None;
        self.thread_globs = options.threads.clone();
        self.gaps = real_stacks.then(gaps::Gaps::default);
        self.gc_frame = options.all_frames.then(gc::frame).flatten();
        self.recording.timeline = timeline::Timeline::new(options.slots);
        self.reset();
    }

    /// Forgets what has been collected. The next recording begins there, so nothing falls between the two.
    pub fn reset(&mut self) {
        let timeline = timeline::Timeline::new(self.recording.timeline.slots);
        self.recording = Recording { timeline, ..Recording::default() };
        self.watches.clear();
        self.since = self.since.and(self.collected_at);
    }

    pub fn start(&mut self) {
        self.since.get_or_insert_with(Instant::now);
    }

    pub fn stop(&mut self) {
        self.recording.earlier = self.recorded();
        self.since = None;
    }

    pub fn is_recording(&self) -> bool {
        self.since.is_some()
    }

    pub fn recorded(&self) -> Duration {
        self.recording.earlier + self.since.map_or(Duration::ZERO, |since| since.elapsed())
    }

    pub fn lifetime_calls(&self) -> &FxHashMap<u32, u64> {
        &self.lifetime_calls
    }

    /// One thread's calls since this was first called for it.
    pub fn follow(&mut self, thread: OsThread) -> &FxHashMap<u32, u64> {
        self.followed.entry(thread).or_default()
    }

    /// Takes the last of a thread's figures, and empties its worker.
    pub fn retire(&mut self, worker: &Worker) {
        self.collect(worker);
        lock(&worker.ledger).clear(worker.block, registry().limit());
        *watch_of(&mut self.watches, worker) = Watch::default();
        self.gaps.iter_mut().for_each(|gaps| gaps.forget(worker.index));
        self.followed.retain(|thread, _| Some(*thread) != worker.os_thread());
        worker.vacate();
    }

    /// Takes the pauses that have ended, and returns whether one is going on.
    fn collect_pauses(&mut self) -> bool {
        let (pauses, recording) = (gc::take(), &mut self.recording);
        if let Some(since) = self.since {
            let recorded_ns = |at: Instant| (recording.earlier + (at - since)).as_nanos() as u64;
            let spans = pauses.finished.iter().filter(|&&(_, end)| end > since).map(|&(start, end)| {
                let start_ns = recorded_ns(start.max(since));
                Span { start_ns, duration_ns: recorded_ns(end) - start_ns }
            });
            recording.gc_pauses.extend(spans);
            recording.gc_pauses.truncate(gc::MAX_PAUSES);
        }
        pauses.current.is_some()
    }

    fn collect_strays(&mut self) {
        let calls = strays::harvest(&mut self.stray_ledger);
        if self.is_recording() {
            calls.into_iter().for_each(|(id, calls)| *self.recording.strays.entry(id).or_default() += calls);
        }
    }

    fn collect(&mut self, worker: &Worker) {
        let limit = registry().limit();
        let counted = lock(&worker.ledger).harvest(worker.block, limit);
        let timed = journal::caught_up(worker).harvest();
        let counted_edges =
            counted.edges.iter().map(|&(key, calls)| (key, EdgeTimes { calls, ..EdgeTimes::default() }));
        let edges: Vec<_> =
            counted_edges.chain(timed.edges).filter(|(key, _)| key.callee() >= FIRST_ID).collect();
        let mut calls = counted.calls;
        calls.extend(edges.iter().map(|(key, times)| (key.callee(), times.calls)));
        calls.retain(|&(id, calls)| id >= FIRST_ID && calls != 0);
        calls.iter().for_each(|&(id, calls)| *self.lifetime_calls.entry(id).or_default() += calls);
        if let Some(followed) = worker.os_thread().and_then(|thread| self.followed.get_mut(&thread)) {
            calls.iter().for_each(|&(id, calls)| *followed.entry(id).or_default() += calls);
        }

        let name = worker.name();
        let globs: Vec<_> =
            self.thread_globs.iter().filter(|glob| glob_matches(glob, &name)).cloned().collect();
        let wanted = !worker.is_ours.load(Relaxed) && (self.thread_globs.is_empty() || !globs.is_empty());
        self.recording.matched_globs.extend(globs);
        let watch = watch_of(&mut self.watches, worker);
        let sampled = std::mem::take(&mut watch.sampled);
        let recording = &mut self.recording;
        recording.timeline.settle(watch.track, wanted.then_some(&name));
        if !wanted
            || self.since.is_none()
            || (calls.is_empty() && sampled.paths.is_empty() && timed.methods.is_empty())
        {
            return;
        }
        let row = *watch.row.get_or_insert_with(|| recording.rows.add_thread(&name));
        recording.rows.add(row, &calls, sampled.paths);
        recording.samples += sampled.samples;
        recording.torn_samples += sampled.torn;
        for (key, times) in edges {
            let total = recording.edges.entry(key).or_default();
            total.calls += times.calls;
            total.callee += times.callee;
            total.caller += times.caller;
        }
        for (id, times) in timed.methods {
            let total = recording.timings.entry(id).or_default();
            total.own += times.own;
            total.durations.add(&times.durations);
        }
    }
}

fn watch_of<'a>(watches: &'a mut Vec<Watch>, worker: &Worker) -> &'a mut Watch {
    if watches.len() <= worker.index {
        watches.resize_with(worker.index + 1, Watch::default);
    }
    &mut watches[worker.index]
}
