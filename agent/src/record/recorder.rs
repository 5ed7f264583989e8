//! Keeps the recording, and decides what goes into it: which threads, and which stretches of time.

use super::counts::Counts;
use super::entries;
use super::fold::Folder;
use super::jvm_threads::{JvmThreads, JvmTimes};
use super::lines::{self, Counted, Cut, Doubts};
use super::recording::{Ending, Recording};
use super::rows::{Spot, ThreadState, Time};
use super::slices::Slice;
use super::survivors::Survivors;
use super::thread_log::ThreadLog;
use super::timeline::Timeline;
use crate::methods::Methods;
use crate::probe::ledger::Ledger;
use crate::probe::scopes::NONE;
use crate::probe::thread_counters::ThreadCounters;
use crate::probe::{Probes, lost_calls};
use crate::sample::{Activity, MAX_PAUSES, Pauses, Sample, Stack};
use crate::support::{lock, unix_ms};
use crate::threads::{LiveThread, Threads};
use pprof_options::{Options, glob_matches};
use pprof_profile::Span;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// Reading a thread's counters whenever it is renamed may take this part of the time.
const RENAMING_REST: u32 = 100;

pub struct Recorder {
    pub recording: Recording,
    /// With `live`, from the recording's start.
    pub survivors: Option<Survivors>,
    is_live: bool,
    methods: &'static Methods,
    threads: &'static Threads,
    probes: &'static Probes,
    pauses: &'static Pauses,
    /// When the current stretch of recording began.
    since: Option<Instant>,
    collected_at: Option<Instant>,
    thread_globs: Vec<String>,
    folder: Option<Folder>,
    /// Only a profile of the whole process has rows for the JVM's own threads.
    jvm_threads: Option<JvmThreads>,
    /// By thread id.
    logs: FxHashMap<u64, ThreadLog>,
    /// The threads whose logs have samples of unnamed requests.
    unnamed_on: FxHashSet<u64>,
    next_harvest_for_a_name: Instant,
    origin_ledger: Ledger,
    /// Each method's calls in the life of the process, recorded or not.
    lifetime_calls: FxHashMap<u32, u64>,
    /// The same for the counters that each method has passed, in `lines` mode.
    lifetime_passes: FxHashMap<u32, u64>,
    counts_lines: bool,
    /// The methods that have run since `begin_cut`, as in [`Cut::moved`].
    moving: Option<Counted>,
    /// Where recording begins or ends if it does so now.
    cut: Cut,
}

impl Recorder {
    pub fn new(
        methods: &'static Methods,
        threads: &'static Threads,
        probes: &'static Probes,
        pauses: &'static Pauses,
    ) -> Self {
        Self {
            recording: Recording::default(),
            survivors: None,
            is_live: false,
            methods,
            threads,
            probes,
            pauses,
            since: None,
            collected_at: None,
            thread_globs: Vec::new(),
            folder: None,
            jvm_threads: None,
            logs: FxHashMap::default(),
            unnamed_on: FxHashSet::default(),
            next_harvest_for_a_name: Instant::now(),
            origin_ledger: Ledger::default(),
            lifetime_calls: FxHashMap::default(),
            lifetime_passes: FxHashMap::default(),
            counts_lines: false,
            moving: None,
            cut: Cut::default(),
        }
    }

    /// Starts afresh, not yet recording.
    pub fn configure(&mut self, options: &Options) {
        self.since = None;
        self.counts_lines = options.mode.records_lines();
        self.is_live = options.live;
        self.thread_globs = options.threads.clone();
        self.folder = Some(Folder::new(self.methods, options));
        let is_whole = options.roots.is_empty() && options.threads.is_empty();
        self.jvm_threads = (is_whole && options.mode.records_samples()).then(JvmThreads::default);
        self.recording.timeline = Timeline::new(options.slots);
        self.reset();
    }

    /// Forgets what has been collected. The next recording begins there, so nothing falls between the two.
    pub fn reset(&mut self) {
        self.replace_recording();
        self.survivors = (self.is_live && self.is_recording()).then(|| self.new_survivors());
        if self.is_recording() {
            self.recording.doubts.begin_at(&self.cut);
        }
    }

    /// Returns what has been collected. Unlike after a reset, the survivors and the lines' doubts go on.
    pub fn next_period(&mut self) -> Recording {
        let ended = self.replace_recording();
        (self.recording.doubts, self.recording.after) = (ended.doubts.clone(), Some(self.cut.clone()));
        self.survivors.iter_mut().for_each(|it| it.move_over(&ended, &mut self.recording));
        ended
    }

    fn replace_recording(&mut self) -> Recording {
        self.logs.clear();
        self.since = self.since.and(self.collected_at);
        let timeline = Timeline::new(self.recording.timeline.slots);
        let began_unix_ms = self.since.map(|_| unix_ms());
        std::mem::replace(&mut self.recording, Recording { timeline, began_unix_ms, ..Recording::default() })
    }

    /// For a profile that ends where everything was last collected.
    pub fn ending(&self) -> Ending {
        let (ids, stretch) = (self.recording.scope_ids(), self.collected_at.zip(self.since));
        Ending {
            duration: self.recording.earlier + stretch.map_or(Duration::ZERO, |(end, since)| end - since),
            doubts: self.doubts(),
            alive: self.survivors.as_ref().map(|it| it.alive(&self.recording.tree)),
            lifetime_calls: self.lifetime_calls.clone(),
            scope_names: {
                let names = self.probes.scopes.names();
                ids.into_iter().map(|id| (id, (names.name(id).into(), names.is_test(id)))).collect()
            },
        }
    }

    pub fn start(&mut self) {
        if !self.is_recording() {
            self.recording.began_unix_ms.get_or_insert_with(unix_ms);
            self.since = Some(Instant::now());
            self.survivors = self.survivors.take().or_else(|| self.is_live.then(|| self.new_survivors()));
            self.recording.doubts.begin_at(&self.cut);
        }
    }

    fn new_survivors(&self) -> Survivors {
        Survivors::new(self.pauses, &self.probes.scopes.late_names)
    }

    pub fn stop(&mut self) {
        self.recording.doubts = self.doubts();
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

    /// The probes that each method has run in the life of the process, of the kind that this mode has.
    pub fn lifetime_probes(&self) -> &FxHashMap<u32, u64> {
        if self.counts_lines { &self.lifetime_passes } else { &self.lifetime_calls }
    }

    /// The counters have been read a first time. Returns the threads whose calls are wanted.
    pub fn begin_cut(&mut self) -> Vec<Arc<LiveThread>> {
        self.moving = Some(Counted::default());
        self.threads.all().into_iter().filter(|thread| self.is_wanted(thread)).collect()
    }

    /// The counters have been read again, after those threads were looked at.
    pub fn end_cut(&mut self, mut cut: Cut) {
        lines::add(&mut cut.moved, self.moving.take().unwrap_or_default());
        self.cut = cut;
    }

    /// A thread is ending with these calls unfinished, as the one that calls `System.exit` does.
    pub fn abandon(&mut self, thread: &LiveThread, calls: &Cut) {
        if self.is_recording() && self.is_wanted(thread) {
            self.recording.doubts.end_at(calls);
        }
    }

    fn is_wanted(&self, thread: &LiveThread) -> bool {
        !thread.is_ours.load(Relaxed) && self.wants_name(&thread.name())
    }

    fn wants_name(&self, name: &str) -> bool {
        self.thread_globs.is_empty() || self.thread_globs.iter().any(|glob| glob_matches(glob, name))
    }

    /// What is in doubt if the recording ends at the latest cut.
    fn doubts(&self) -> Doubts {
        let mut doubts = self.recording.doubts.clone();
        if self.is_recording() {
            doubts.end_at(&self.cut);
        }
        doubts
    }

    pub(super) fn tick(&mut self, interval: Duration) {
        self.unnamed_on.retain(|thread| {
            self.logs.get_mut(thread).is_some_and(|log| {
                let scope_of = |it| self.probes.scopes.late_names.scope_of(it);
                log.name_late(scope_of);
                self.recording.timeline.name_late(*thread, scope_of);
                !log.unnamed.is_empty()
            })
        });
        if self.is_recording() {
            let now_ns = self.recorded().as_nanos() as u64;
            let since_ns = now_ns - std::mem::replace(&mut self.recording.ticked_ns, now_ns);
            self.recording.intervals += since_ns as f64 / interval.as_nanos() as f64;
            self.survivors.iter_mut().filter(|it| it.is_due()).for_each(Survivors::review);
            if self.jvm_threads.as_ref().is_some_and(JvmThreads::is_due) {
                self.collect_jvm_threads();
            }
        }
    }

    pub(super) fn take(&mut self, sample: &Sample) {
        let (Some(span), Some(folder)) = (self.span(sample.start, sample.weight_ns), &mut self.folder) else {
            return;
        };
        let Some((path, state)) = folder.fold(sample.stack, &sample.activity) else { return };
        let (recording, log) = (&mut self.recording, self.logs.entry(sample.thread.id).or_default());
        let intervals = span.duration_ns as f64 / recording.interval_ns().max(1) as f64;
        let Some((place, stands_for)) = recording.tree.intern(path, intervals) else { return };
        let former_name = log.former_name(sample.seen_at).cloned();
        let (node, waiting, idle) = (recording.tree.node_of(place), state.waiting.is_some(), state.idle);
        let spot = Spot { place, state: recording.states.intern(state), scope: sample.scope };
        if self.thread_globs.is_empty() || self.is_wanted(sample.thread) {
            entries::add_sample(sample, spot, (span.duration_ns as f64 * stands_for) as u64, self.since);
        }
        if let Activity::Allocating { object: Some(object), size, bytes, .. } = &sample.activity
            && self.is_wanted(sample.thread)
            && let Some(survivors) = &mut self.survivors
        {
            let row = self.recording.rows.named(&former_name.clone().unwrap_or_else(|| sample.thread.name()));
            // A buffer that keeps growing is one leak, whatever its size.
            let states = &mut self.recording.states;
            let state = ThreadState { size_class: None, ..states.values()[spot.state as usize].clone() };
            survivors.add(
                object.clone(),
                (row, Spot { state: states.intern(state), ..spot }),
                sample.seen_at,
                (*size as f64, *bytes as f64 * stands_for),
            );
        }
        if former_name.is_some() {
            self.file(sample.thread, &sample.thread.name(), Counts::default());
        }
        let (recording, log) = (&mut self.recording, self.logs.entry(sample.thread.id).or_default());
        log.times_for(spot.scope).entry(spot).or_default().add(match sample.activity {
            Activity::Allocating { size, bytes, .. } => {
                let bytes = bytes as f64 * stands_for;
                Time { objects: bytes / size as f64, ..Time::of(bytes) }
            }
            _ => Time::of(span.duration_ns as f64 * stands_for * sample.unmounted.unwrap_or(1.0)),
        });
        self.unnamed_on.extend((!log.unnamed.is_empty()).then_some(sample.thread.id));
        let pending = &mut log.pending;
        if !idle && !matches!(sample.activity, Activity::Allocating { .. }) {
            let slice = Slice {
                start_ns: span.start_ns,
                duration_ns: span.duration_ns,
                node,
                waiting,
                scope: spot.scope,
            };
            if sample.unmounted.is_none() {
                recording.timeline.add(sample.thread.id, slice, recording.interval_ns(), &recording.tree);
            }
            pending.samples += 1;
            *pending.by_precision.entry(sample.precision).or_default() += 1;
            pending.unwalked += u64::from(matches!(sample.stack, Stack::Unwalked));
        }
        former_name.inspect(|name| self.file(sample.thread, name, Counts::default()));
    }

    /// Files what the thread has done under the name that it is giving up. Calls that `threads=` does not tell apart
    /// may go to a later name, if names change too fast.
    pub fn rename(&mut self, thread: &LiveThread, name: String) {
        let (former, started) = (thread.name(), Instant::now());
        if former != name && !former.is_empty() {
            if started >= self.next_harvest_for_a_name || self.wants_name(&former) != self.wants_name(&name) {
                self.collect_thread(thread);
                let earliest = started.checked_sub(Duration::from_secs(1)).unwrap_or(started);
                self.next_harvest_for_a_name =
                    self.next_harvest_for_a_name.clamp(earliest, started) + started.elapsed() * RENAMING_REST;
            } else {
                self.file(thread, &former, Counts::default());
            }
            self.logs.entry(thread.id).or_default().end_name(former);
        }
        thread.set_name(name);
    }

    /// The part of a stretch of time that is being recorded, if any.
    fn span(&self, start: Instant, ns: u64) -> Option<Span> {
        let (since, end) = (self.since?, start + Duration::from_nanos(ns));
        let recorded_ns = |at: Instant| (self.recording.earlier + (at - since)).as_nanos() as u64;
        let start_ns = recorded_ns(start.max(since));
        (end > since).then(|| Span { start_ns, duration_ns: recorded_ns(end) - start_ns })
    }

    /// Takes in what a live thread has counted so far.
    pub fn collect_thread(&mut self, thread: &LiveThread) {
        self.collect(thread, self.probes.counter_pool.of(thread));
    }

    /// Takes in all else, once each thread's counts are in.
    pub fn collect_rest(&mut self) {
        self.collected_at = Some(Instant::now());
        for (start, end) in self.pauses.take_finished() {
            let span = self.span(start, (end - start).as_nanos() as u64);
            self.recording.gc_pauses.extend(span);
        }
        self.recording.gc_pauses.truncate(MAX_PAUSES);
        self.collect_jvm_threads();
        self.survivors.iter_mut().filter(|_| self.since.is_some()).for_each(Survivors::review);
        let calls = lost_calls::harvest(self.probes, &mut self.origin_ledger);
        if self.is_recording() {
            calls
                .into_iter()
                .for_each(|(id, calls)| *self.recording.lost_calls.entry(id).or_default() += calls);
        }
        for thread in self.threads.all() {
            self.collect(&thread, None);
        }
        self.collect(self.threads.unmounted(), None);
        let (tallies, is_recording) = (self.probes.scopes.take_tallies(), self.is_recording());
        for (scope, tally) in tallies.into_iter().filter(|(_, tally)| is_recording && !tally.is_empty()) {
            self.recording.scopes.entry(scope).or_default().add(tally);
        }
        for (scope, latency) in self.probes.scopes.ended.take().by_scope.into_iter().filter(|_| is_recording)
        {
            for mut facts in latency.entries.iter().map(|it| it.1.facts()) {
                let began = facts.began.filter(|&it| self.since <= Some(it));
                facts.start_ns = began.and_then(|it| self.span(it, 1)).map(|it| it.start_ns);
            }
            self.recording.latencies.add(self.probes.scopes.names().row(scope).0, latency);
        }
    }

    fn collect_jvm_threads(&mut self) {
        let Some(jvm_threads) = &mut self.jvm_threads else { return };
        let times = if self.since.is_some() { &mut self.recording.jvm_times } else { &mut JvmTimes::new() };
        jvm_threads.look(self.threads, self.pauses, times);
    }

    /// Takes the last of a thread's figures, and empties its counters.
    pub fn retire(&mut self, thread: &LiveThread, counters: Option<&ThreadCounters>) {
        self.collect(thread, counters);
        counters.inspect(|counters| lock(&counters.ledger).clear(counters.block));
        self.logs.remove(&thread.id);
        thread.has_retired.store(true, Relaxed);
    }

    fn collect(&mut self, thread: &LiveThread, counters: Option<&ThreadCounters>) {
        if thread.has_retired.load(Relaxed) {
            return;
        }
        let counts = counters
            .map(|counters| Counts::harvest(counters, self.probes, self.moving.is_some()))
            .unwrap_or_default();
        counts.calls.iter().for_each(|&(id, calls)| *self.lifetime_calls.entry(id).or_default() += calls);

        let (wanted, is_recording) = (self.is_wanted(thread), self.is_recording());
        if self.counts_lines {
            let slots = self.probes.slots.read();
            lines::add(
                &mut self.lifetime_passes,
                counts.counted.iter().map(|&(slot, n)| (slots.owner(slot), n)),
            );
            if let Some(moving) = self.moving.as_mut().filter(|_| wanted) {
                lines::add(moving, counts.in_transit.iter().copied());
            }
            lines::add(
                &mut self.recording.counted,
                counts.counted.iter().copied().filter(|_| wanted && is_recording),
            );
        }
        self.file(thread, &thread.name(), counts);
    }

    /// Adds these counts and the thread's pending samples to the row of this name, if that is wanted.
    fn file(&mut self, thread: &LiveThread, name: &str, counts: Counts) {
        let is_wanted = self.is_recording() && !thread.is_ours.load(Relaxed) && self.wants_name(name);
        let (recording, log) = (&mut self.recording, self.logs.entry(thread.id).or_default());
        recording
            .matched_globs
            .extend(self.thread_globs.iter().filter(|glob| glob_matches(glob, name)).cloned());
        let scope_of = |it| self.probes.scopes.late_names.scope_of(it).or(Some(NONE));
        log.name_late(scope_of);
        recording.timeline.name_late(thread.id, scope_of);
        let pending = std::mem::take(&mut log.pending);
        let row = (is_wanted && !(counts.is_empty() && pending.times.is_empty()))
            .then(|| recording.rows.named(name));
        let names = row.map(|row| (row, name, recording.rows.all[row].name.as_str()));
        recording.timeline.settle(thread.id, names, &recording.tree);
        if let Some(row) = row {
            counts.add_to(recording, row);
            recording.rows.all[row].threads += u64::from(log.rows.insert(row));
            recording.rows.all[row].add_times(pending.times);
            recording.samples += pending.samples;
            recording.unwalked_samples += pending.unwalked;
            for (precision, samples) in pending.by_precision {
                *recording.samples_by_precision.entry(precision).or_default() += samples;
            }
        }
    }
}
