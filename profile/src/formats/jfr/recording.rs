//! What another tool's chunks add up to.

use super::events::{Events, Kind};
use super::pass::Pass;
use super::stacks::Stacks;
use super::timeline::Tracks;
use super::weights::Settings;
use crate::formats::folding::{Folder, Place};
use crate::model::units::{format_duration, format_percent};
use crate::model::{Measure, Measures, Mode, Profile, Run, Unit};
use pprof_frameworks::jvm_threads::Family;
use rustc_hash::FxHashMap;

/// One chunk of a recording starts as the last ends, to within far less than this.
const MOST_GAP_NS: u64 = 1_000_000_000;
/// Fewer truncated or crowded samples than one in this many move no figure by more than sampling does.
const NEGLIGIBLE: u64 = 100;
const WAITS: [Kind; 6] = [Kind::Native, Kind::Monitor, Kind::Park, Kind::ObjectWait, Kind::Sleep, Kind::Io];
const NOTHING: &str = "the recording has no samples, waits or allocations. Record with \
    -XX:StartFlightRecording=settings=profile, or with async-profiler's cpu, wall, alloc or lock";

#[derive(Default)]
pub(super) struct Recording {
    pub folder: Folder,
    pub settings: Settings,
    pub stacks: Stacks,
    pub run: Run,
    pub tracks: Tracks,
    /// By their ids in Java and in the OS.
    pub threads: FxHashMap<[u64; 2], Thread>,
    /// When each chunk began and ended.
    spans: Vec<(u64, u64)>,
    /// The start of the chunks that follow each other up to the last.
    pub start_unix_ns: u64,
    /// The kinds of event that there were.
    pub kinds: Vec<Kind>,
    pub has_async_profiler: bool,
    pub tally: Tally,
}

/// Numbers of events.
#[derive(Default)]
pub(super) struct Tally {
    pub times: Truncation,
    pub allocations: Truncation,
    pub running: u64,
    pub running_ns: u64,
    pub crowded: u64,
    pub in_java: u64,
    pub without_size: u64,
}

#[derive(Default)]
pub(super) struct Truncation {
    all: u64,
    truncated: u64,
}

impl Truncation {
    pub fn add(&mut self, place: Place, count: u64) {
        self.all = self.all.saturating_add(count);
        self.truncated = self.truncated.saturating_add(if place.is_truncated { count } else { 0 });
    }
}

impl Tally {
    /// The share of truncated stacks among those of times, or else of allocations, if it matters.
    fn truncated_share(&self) -> Option<String> {
        let found =
            [&self.times, &self.allocations].into_iter().find(|it| it.truncated > it.all / NEGLIGIBLE);
        found.map(|it| format_percent(it.truncated, it.all))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Thread {
    pub row: u32,
    pub track: usize,
    /// Of a thread that is not Java's.
    pub family: Option<Family>,
    /// Its waiting is accounted for up to these, by events and by samples.
    pub waited_until: u64,
    pub sampled_until: u64,
    pub has_allocated: bool,
}

impl Recording {
    pub fn add_chunk(&mut self, events: &Events, kinds: &[Kind]) -> Result<(), String> {
        let (start, end) = (events.header.start_unix_ns, events.header.end_unix_ns());
        let goes_on = self
            .spans
            .last()
            .is_some_and(|last| start >= last.0.midpoint(last.1) && start.abs_diff(last.1) < MOST_GAP_NS);
        if !goes_on {
            self.start_unix_ns = start;
            self.threads.clear();
            self.tracks.restart(start, self.spans.is_empty());
        }
        self.spans.push((start, end));
        self.kinds.extend(kinds.iter().filter(|it| !self.kinds.contains(it)).collect::<Vec<_>>());
        Pass::new(self, events, kinds, !goes_on).run()
    }

    pub fn finish(mut self) -> Result<Profile, String> {
        let (settings, tally) = (&self.settings, &self.tally);
        let has =
            |kinds: &[Kind]| kinds.iter().any(|it| self.kinds.contains(it) || settings.enabled.contains(it));
        let is_time = settings.counted_event().is_none();
        let has_bytes = [Kind::Allocation, Kind::AllocationSample].iter().any(|it| self.kinds.contains(it));
        let mut measures = Measures::only(&[], if is_time { Unit::Nanoseconds } else { Unit::Samples });
        measures.recorded.set(&[Measure::Running], has(&[Kind::Execution, Kind::CpuTime, Kind::Wall]));
        measures
            .recorded
            .set(&[Measure::Waiting, Measure::Idle], is_time && (has(&WAITS) || settings.has_wall()));
        measures.recorded.set(&[Measure::Bytes], has_bytes);
        measures.recorded.set(&[Measure::Objects], has_bytes && tally.without_size == 0);
        if tally.times.all == 0 && !has_bytes && !measures.recorded.has(Measure::Running) {
            return Err(NOTHING.into());
        }

        self.spans.sort_unstable();
        let (_, duration_ns) = self.spans.iter().fold((0, 0), |(until, sum): (u64, u64), &(start, end)| {
            (until.max(end), sum + end.saturating_sub(start.max(until)))
        });
        let run = Run {
            imported_from: Some(if self.has_async_profiler { "async-profiler's JFR" } else { "JFR" }.into()),
            mode: Mode::Sample,
            started_unix_ms: self.spans[0].0 / 1_000_000,
            duration_ns,
            interval_ns: tally.running_ns.checked_div(tally.running).filter(|_| is_time).unwrap_or(0),
            running_at_least: tally.crowded > tally.in_java / NEGLIGIBLE,
            waiting_at_least: measures.recorded.has(Measure::Waiting) && !settings.has_wall(),
            totals_at_least: tally.truncated_share().is_some(),
            ..self.run.clone()
        };
        let mut profile = Profile { notes: self.notes(&run), run, measures, ..Profile::default() };
        self.tracks.store_in(&mut profile);
        self.folder.finish(profile)
    }

    fn notes(&self, run: &Run) -> Vec<String> {
        let Self { tally, settings, has_async_profiler, .. } = self;
        let depth = if *has_async_profiler {
            "a larger jstackdepth"
        } else {
            "-XX:FlightRecorderOptions:stackdepth=1024"
        };
        let notes = [
            settings.counted_event().map(|it| format!("The samples are of the event {it}, not of time.")),
            tally.truncated_share().map(|share| {
                format!("{share} of the stacks lack their outer frames, and stand under [truncated stack], so totals are lower bounds. Record with {depth}.")
            }),
            run.running_at_least.then(|| {
                "At times more threads ran than the five that JFR samples in a period, so running times are lower bounds.".into()
            }),
            settings.is_period_guessed.then(|| {
                format!("The recording has no settings. Its period, {}, is estimated from the samples.", format_duration(run.interval_ns))
            }),
            (tally.in_java > 0).then(|| {
                "Running time is JFR's samples of Java code. It lacks the JVM's own work, such as the JIT's, and is not CPU time on a crowded machine.".into()
            }),
            run.waiting_at_least.then(|| {
                let lacks = if *has_async_profiler { "has only waits for locks" } else { "lacks short waits, and those that had not ended" };
                format!("Waiting times are lower bounds: the recording {lacks}.")
            }),
        ];
        notes.into_iter().flatten().collect()
    }
}
