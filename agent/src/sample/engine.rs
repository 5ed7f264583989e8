//! Runs the rounds of sampling, and starts and stops them as the recording and the listeners come and go.

use super::names::Names;
use super::outlet::{Listener, Outlet};
use super::pace::Pace;
use super::sampled_thread::SampledThread;
use super::sampled_threads::SampledThreads;
use super::shared::{Shared, Source};
use super::sink::{Activity, Frame, Precision, Sample, Sink, Stack};
use super::traced::{Trace, Traced};
use super::waits::Held;
use super::walked::Walked;
use crate::methods::Methods;
use crate::threads::LiveThread;
use pprof_profile::Wait;
use pprof_walker::{ChunkReader, Snapshot, ThreadState};
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

const LISTENERS_INTERVAL: Duration = Duration::from_millis(1);
/// Rounds keep the beat of running samples for this long after the last that needed JVMTI.
const TRACING_LASTS: Duration = Duration::from_secs(2);

/// The threads that have changed. Traces come first, since a thread moves on while its trace is put off.
pub struct Round {
    /// `take_trace` must follow for each.
    pub to_trace: Vec<Arc<LiveThread>>,
    /// `None` if no look was due.
    to_walk: Option<Vec<u64>>,
    samples: usize,
}

/// A look at an unmounted virtual thread.
pub struct Parked<'a> {
    pub row: &'a LiveThread,
    pub held: Held,
    pub label: [u32; 2],
    /// The time, and the number of threads, that it stands for.
    pub stretch: Range<Instant>,
    pub threads: f64,
}

pub enum ParkedStack<'a> {
    Chunks(&'a [u8]),
    Trace(Trace, &'a mut Traced),
}

pub struct Engine {
    pub threads: SampledThreads,
    /// The recording's interval if the user has named none. Only that one is lengthened.
    pub default_interval: Option<Duration>,
    /// A single entry's waits are then wanted, so rounds stay quick while a pool is in use.
    pub has_scopes: bool,
    interval: Option<Duration>,
    /// When the recording last had no interval.
    since: Instant,
    /// Whether the walker is used; `None` until that has been decided.
    walks: Option<bool>,
    walked: Option<Result<Walked, String>>,
    /// `None` while nothing is sampled.
    pub pace: Option<Pace>,
    tracing_until: Instant,
    listeners_added: u64,
}

impl Engine {
    pub fn new(sink: &'static dyn Sink, methods: &'static Methods) -> Self {
        let shared = Shared::new(Outlet { sink, listeners: Vec::new() }, Names::new(methods));
        Self {
            threads: SampledThreads::new(shared),
            default_interval: None,
            has_scopes: false,
            interval: None,
            since: Instant::now(),
            walks: None,
            walked: None,
            pace: None,
            tracing_until: Instant::now(),
            listeners_added: 0,
        }
    }

    pub fn is_sampling(&self) -> bool {
        self.pace.is_some()
    }

    /// The error says why all stacks come from JVMTI.
    pub fn choose_source(
        &mut self,
        portable: bool,
        new: impl FnOnce() -> Result<Walked, String>,
    ) -> Result<(), String> {
        self.stop();
        let chosen = match (!portable).then(|| self.walked.get_or_insert_with(new)) {
            None => Err("probe=portable asks for them".into()),
            Some(Err(reason)) => Err(reason.clone()),
            Some(Ok(_)) => Ok(()),
        };
        self.walks = Some(chosen.is_ok());
        self.adjust();
        chosen
    }

    /// `None` while nothing is sampled. The walker is there if it is used.
    fn sampling(&mut self) -> Option<(Option<&mut Walked>, &mut SampledThreads, &mut Pace)> {
        let walked =
            self.walked.as_mut().and_then(|it| it.as_mut().ok()).filter(|_| self.walks == Some(true));
        Some((walked, &mut self.threads, self.pace.as_mut()?))
    }

    pub fn set_interval(&mut self, interval: Option<Duration>) {
        if std::mem::replace(&mut self.interval, interval).is_none() {
            self.since = Instant::now();
        }
        self.adjust();
    }

    pub fn add_listener(&mut self, listener: Listener) -> u64 {
        self.flush();
        self.listeners_added += 1;
        self.threads.shared.outlet.listeners.push((self.listeners_added, listener));
        self.adjust();
        self.listeners_added
    }

    pub fn remove_listener(&mut self, number: u64) {
        self.flush();
        self.threads.shared.outlet.listeners.retain(|&(other, _)| other != number);
        self.adjust();
    }

    fn adjust(&mut self) {
        let is_heard = !self.threads.shared.outlet.listeners.is_empty();
        let wanted = match self.interval {
            Some(interval) if self.interval != self.default_interval => Some((interval, true)),
            _ if is_heard => Some((LISTENERS_INTERVAL, true)),
            default => default.map(|interval| (interval, false)),
        };
        let Some((interval, is_fixed)) = wanted.filter(|_| self.walks.is_some()) else { return self.stop() };
        match &mut self.pace {
            Some(pace) if pace.is(interval, is_fixed) => {}
            Some(pace) => *pace = Pace::new(interval, is_fixed),
            None => {
                self.pace = Some(Pace::new(interval, is_fixed));
                self.threads.restart();
                if let Some((Some(walked), threads, pace)) = self.sampling() {
                    walked.start(threads, pace);
                }
            }
        }
    }

    fn stop(&mut self) {
        if let Some(Ok(walked)) = &mut self.walked {
            walked.stop(&mut self.threads);
        }
        self.pace = None;
    }

    pub fn add(&mut self, mut thread: SampledThread) {
        let id = thread.live.id;
        if self.threads.all.contains_key(&id) {
            return;
        }
        if let Some((walked, threads, _)) = self.sampling() {
            thread.restart();
            threads.lacks_timers |=
                walked.is_some_and(|walked| !walked.equip(&mut thread, &threads.shared, true));
            threads.wake(id);
            if thread.source == Source::Jvmti {
                // It may not live to see a look.
                self.tracing_until = Instant::now() + TRACING_LASTS;
            }
        }
        self.threads.all.insert(id, thread);
    }

    pub fn remove(&mut self, id: u64) {
        let Some((walked, threads, _)) = self.sampling() else { return drop(self.threads.all.remove(&id)) };
        // Its clock is read before it does any of the sampler's work.
        if let Some(thread) = threads.all.get_mut(&id) {
            thread.look(Instant::now(), 0, &mut threads.shared);
            thread.armed = None;
        }
        walked.into_iter().for_each(|walked| _ = walked.take_captures(threads));
        if let Some(mut thread) = threads.all.remove(&id) {
            thread.settle(None, &mut threads.shared);
            thread.flush(&mut threads.shared);
        }
    }

    pub fn flush(&mut self) {
        let Some(round) = self.begin_round(true) else { return };
        round.to_trace.iter().for_each(|thread| self.take_trace(thread.id, None, &mut Traced::default()));
        self.end_round(round, Duration::ZERO);
        self.threads.flush();
    }

    fn is_tracing(&self) -> bool {
        self.walks == Some(false) || Instant::now() < self.tracing_until
    }

    /// With `at_all`, every thread is looked at. `None` if nothing is sampled.
    pub fn begin_round(&mut self, at_all: bool) -> Option<Round> {
        let is_tracing = self.is_tracing();
        let (mut walked, threads, pace) = self.sampling()?;
        let samples = walked.as_mut().map_or(0, |walked| walked.collect(threads, pace));
        let gap = threads.usual_gap(pace.round(is_tracing));
        let (interval, signal_period) = walked.as_ref().map_or((gap, gap), |walked| walked.intervals(pace));
        threads.shared.periods_ns = [signal_period, pace.round(true)].map(|period| period.as_nanos() as u64);
        threads.shared.outlet.sink.tick(interval);

        let (mut to_walk, mut to_trace, mut needs_jvmti) =
            (threads.look(at_all, is_tracing), Vec::new(), false);
        let is_walked = |id: &u64| {
            let Some(thread) = threads.all.get(id).filter(|it| it.source == Source::Jvmti) else {
                return true;
            };
            needs_jvmti = true;
            let is_walked = walked.as_ref().is_some_and(|it| it.can_observe(thread, &threads.shared));
            to_trace.extend((!is_walked).then(|| thread.live.clone()));
            is_walked
        };
        if let Some(ids) = &mut to_walk {
            ids.retain(is_walked);
        }
        if needs_jvmti {
            self.tracing_until = Instant::now() + TRACING_LASTS;
        }
        Some(Round { to_trace, to_walk, samples })
    }

    /// The round's traces have held up the program for `held_up`. Returns the time until the next.
    pub fn end_round(&mut self, round: Round, held_up: Duration) -> Option<Duration> {
        let (is_tracing, has_scopes, mut saw_new_wait) = (self.is_tracing(), self.has_scopes, false);
        let (mut walked, threads, pace) = self.sampling()?;
        for id in round.to_walk.iter().flatten() {
            let (Some(walked), Some(thread)) = (&mut walked, threads.all.get_mut(id)) else { continue };
            walked.observe(thread, &mut threads.shared);
            saw_new_wait |= thread.is_waiting() && (has_scopes || !thread.is_idle());
            threads.lacks_timers |= !walked.equip(thread, &threads.shared, false);
        }
        round.to_walk.inspect(|_| threads.looked(held_up));
        Some(if is_tracing { pace.round(true) } else { pace.next_round(round.samples, saw_new_wait) })
    }

    pub fn take_trace(&mut self, id: u64, trace: Option<Trace>, traced: &mut Traced) {
        let Some((walked, SampledThreads { all, shared, lacks_timers, .. }, pace)) = self.sampling() else {
            return;
        };
        let Some(thread) = all.get_mut(&id) else { return };
        let mut seen = trace.map(|trace| traced.observe(&trace, thread, &mut shared.names));
        if walked.is_none() && !thread.is_waiting() {
            thread.send_stop(Wait::GcPause, traced.paused_ns(), None, shared);
        }
        let running = seen.take_if(|seen| seen.activity == Activity::Running);
        thread.settle(seen, shared);
        if let Some(mut seen) = running {
            seen.precision =
                walked.as_ref().map_or(seen.precision, |it| Precision::Traced(it.fault(thread, shared)));
            thread.send_running(seen, shared.gap_ns, shared);
            pace.count_trace();
        }
        *lacks_timers |= walked.is_some_and(|walked| !walked.equip(thread, shared, false));
    }

    /// While the recording takes samples: the least time between rounds, when it began to, and whether stacks are walked.
    pub fn parked_pace(&self) -> Option<(Duration, Instant, bool)> {
        self.interval.and(Some((self.pace.as_ref()?.round(false), self.since, self.walks?)))
    }

    pub fn chunk_reader_of(&mut self, virtual_thread: u64) -> Option<ChunkReader> {
        let stacks = &self.sampling()?.0?.stacks;
        stacks.walker.chunk_reader_of(stacks.memory, virtual_thread)
    }

    /// Returns its frames.
    pub fn take_parked(&mut self, parked: Parked, stack: ParkedStack) -> Option<Arc<[Frame]>> {
        let (walked, SampledThreads { shared, .. }, _) = self.sampling()?;
        let (frames, activity) = match stack {
            ParkedStack::Trace(trace, traced) => traced.read(&trace, Some(parked.held), &mut shared.names),
            ParkedStack::Chunks(chunks) => {
                let stacks = &mut walked?.stacks;
                let (state, epoch) = (ThreadState::Unmounted, stacks.epoch_at(None));
                // The top frame is at a monitor, or else one whose line nothing shows.
                let snapshot = Snapshot { state, chunks, epoch, ..Snapshot::default() };
                let frames = stacks.walk(&snapshot, true, &mut shared.names).ok();
                (frames.clone(), stacks.wait_of(frames.as_deref(), parked.held, &shared.names))
            }
        };
        shared.outlet.sink.take(&Sample {
            thread: parked.row,
            stack: frames.as_deref().map_or(Stack::Unwalked, Stack::Frames),
            seen_at: parked.stretch.end,
            start: parked.stretch.start,
            weight_ns: (parked.stretch.end - parked.stretch.start).as_nanos() as u64,
            unmounted: Some(parked.threads),
            activity,
            scope: parked.label[0],
            entry: parked.label[1],
            precision: Precision::Exact,
        });
        frames
    }
}
