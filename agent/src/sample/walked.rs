//! The usual source of samples: running threads copy their own stacks in a signal handler, and the stacks of
//! waiting threads are copied from outside. It never enters the JVM, so safepoints do not bend it.

use super::health::Health;
use super::names::Names;
use super::pace::Pace;
use super::sampled_thread::{Observation, SampledThread};
use super::sampled_threads::{SampledThreads, own_cpu};
use super::shared::{Shared, Source};
use super::sink::{Activity, Precision};
use super::stacks::Stacks;
use super::waits::{Held, classify};
use pprof_native::sampling::{LARGEST_COPY, Signal, kernel_tick};
use pprof_profile::Wait;
use pprof_walker::{Failure, ThreadState, ThreadView};
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// A thread gets a fine timer when it has used this much CPU time since the last look.
const BUSY_NS: u64 = 200_000;
/// A fine timer makes its thread's context switches dearer. More are worth that only where the tick misleads.
const FINE_TIMERS: u64 = 64;
const FINE_TIMERS_ON_A_CROWDED_MACHINE: u64 = 256;
/// A new thread gets one at once, if the last was opened within this range. Opening and closing one takes about 1% of
/// the least. A second after the system's last has closed, the next takes the kernel milliseconds.
const SINCE_THE_LAST_FINE_TIMER: Range<Duration> = Duration::from_millis(3)..Duration::from_millis(900);
/// Keeps the period from falling in step with a program that works in round ones.
const SHORT_OF_THE_INTERVAL: f64 = 0.9787;
const USUAL_CHUNK_BYTES: usize = 8 << 10;
/// By then the code that an older copy points into may have been replaced.
const STALE_AFTER: Duration = Duration::from_secs(5);

pub struct Walked {
    pub stacks: Stacks,
    /// `None` while nothing is sampled, or if the program has taken every signal.
    signal: Option<Signal>,
    period: Duration,
    kernel_tick: Duration,
    /// Code with a compile id up to this one was compiled without the tables for every instruction.
    coarse_until: u32,
    /// The kernel has refused a fine timer, and would again.
    lacks_fine_timers: bool,
    last_fine_timer: Option<Instant>,
}

impl Walked {
    pub fn new(mut stacks: Stacks, has_coarse_code: bool) -> Self {
        let coarse_until = if has_coarse_code { stacks.walker.newest_compile_id(stacks.memory) } else { 0 };
        Self {
            stacks,
            signal: None,
            period: Duration::ZERO,
            kernel_tick: kernel_tick(),
            coarse_until,
            lacks_fine_timers: false,
            last_fine_timer: None,
        }
    }

    /// Takes a signal that is free, if there is one, and gives timers to the threads.
    pub fn start(&mut self, threads: &mut SampledThreads, pace: &Pace) {
        self.period = period(pace);
        self.signal = Signal::claim(self.stacks.memory, self.stacks.layout);
        threads.all.values_mut().for_each(|thread| thread.armed = None);
        threads.all.values_mut().for_each(|thread| _ = self.arm(thread, &threads.shared));
    }

    pub fn stop(&mut self, threads: &mut SampledThreads) {
        threads.all.values_mut().for_each(|thread| thread.armed = None);
        if let Some(signal) = self.signal.take() {
            drop(signal.captures());
            signal.release();
        }
    }

    /// False if there is a signal for the thread, but no timer.
    fn arm(&self, thread: &mut SampledThread, shared: &Shared) -> bool {
        if let Some(signal) = self.signal.filter(|_| thread.armed.is_none()) {
            thread.armed = signal.arm(thread.live.os, thread.live.id, thread.java_thread, self.period);
            if let Some(armed) = &thread.armed {
                armed.set_label(thread.live.label.both());
                armed.make_room_for_chunks(if thread.is_carrier() { USUAL_CHUNK_BYTES } else { 0 });
            }
        }
        thread.choose_source(shared);
        thread.armed.is_some() || self.signal.is_none()
    }

    /// The same for a thread that is new or has been running. It may also get a timer that is finer than the kernel's
    /// tick, and out of step with it.
    pub fn equip(&mut self, thread: &mut SampledThread, shared: &Shared, is_new: bool) -> bool {
        let has_timer = self.arm(thread, shared);
        if thread.suits_the_tick(self.kernel_tick)
            && self.period >= self.kernel_tick.mul_f64(SHORT_OF_THE_INTERVAL)
        {
            thread.armed.iter_mut().for_each(|armed| armed.coarsen());
            return has_timer;
        }
        let is_due = match is_new {
            true => self.last_fine_timer.is_some_and(|at| SINCE_THE_LAST_FINE_TIMER.contains(&at.elapsed())),
            false => thread.used_ns >= BUSY_NS.min(self.period.as_nanos() as u64 / 2),
        };
        let most = if thread.starts_at_ticks() { FINE_TIMERS_ON_A_CROWDED_MACHINE } else { FINE_TIMERS };
        if let Some(armed) =
            thread.armed.as_mut().filter(|armed| is_due && !self.lacks_fine_timers && !armed.is_fine())
        {
            self.lacks_fine_timers = !armed.refine(self.period, most);
            self.last_fine_timer = armed.is_fine().then(Instant::now).or(self.last_fine_timer);
        }
        has_timer
    }

    /// Why the thread's running stacks come from JVMTI.
    pub fn fault(&self, thread: &SampledThread, shared: &Shared) -> &'static str {
        match self.signal {
            None => "the program uses both SIGURG and SIGWINCH",
            Some(_) => thread.fault(shared).unwrap_or("more threads ran than `ulimit -i` leaves timers for"),
        }
    }

    /// The interval that is achieved, and the period of the timer that every thread has.
    pub fn intervals(&self, pace: &Pace) -> (Duration, Duration) {
        let shortest = if self.lacks_fine_timers { self.kernel_tick } else { Duration::ZERO };
        (pace.interval().max(shortest), self.period.max(self.kernel_tick))
    }

    /// Takes in the running samples, and returns how many there were.
    pub fn collect(&mut self, threads: &mut SampledThreads, pace: &mut Pace) -> usize {
        let started = own_cpu();
        let samples = self.take_captures(threads);
        if samples > 0 {
            pace.count(samples, own_cpu() - started);
        }
        let is_free = || Signal::claim(self.stacks.memory, self.stacks.layout).is_some();
        if self.signal.map_or_else(is_free, |signal| !signal.is_ours()) {
            self.start(threads, pace);
        }
        if std::mem::replace(&mut self.period, period(pace)) != self.period {
            let armed = threads.all.values().flat_map(|thread| &thread.armed);
            armed.for_each(|armed| armed.set_period(self.period));
        }
        samples
    }

    /// Returns how many there were.
    pub fn take_captures(&mut self, threads: &mut SampledThreads) -> usize {
        let captures = self.signal.map(Signal::captures).unwrap_or_default();
        let (count, now) = (captures.len(), Instant::now());
        self.stacks.begin_batch();
        for capture in captures {
            let (taken, shared) = (capture.taken, &mut threads.shared);
            let Some(thread) = threads.all.get_mut(&taken.key) else { continue };
            let snapshot = capture.snapshot(self.stacks.epoch_at(Some(taken.at)));
            let walked =
                (now - taken.at < STALE_AFTER).then(|| self.stacks.walk(&snapshot, false, &mut shared.names));
            thread.note_health(shared, Health::note_signal);
            walked
                .iter()
                .for_each(|walk| thread.note_health(shared, |health| health.note_walk(walk.is_err())));
            let in_jvm = matches!(snapshot.state, ThreadState::Vm | ThreadState::Blocked);
            let is_coarse = self.stacks.walker.top_compile_id().is_some_and(|id| id <= self.coarse_until);
            let osr_method = self.stacks.walker.top_osr_method().and_then(|method| method.tag);
            thread.live.osr_method.store(osr_method.unwrap_or(u32::MAX), Relaxed);
            let seen = Observation {
                at: taken.at,
                frames: walked.and_then(|walk| walk.inspect_err(|&failure| self.learn(thread, failure)).ok()),
                activity: if in_jvm { Activity::InJvm } else { Activity::Running },
                label: taken.label,
                precision: if is_coarse { Precision::Coarse } else { Precision::Exact },
            };
            // Otherwise it only shows whether signals and walks work again.
            if thread.source == Source::Signal {
                thread.send_running(seen, taken.period.as_nanos() as u64, shared);
            }
            threads.wake(taken.key);
        }
        count
    }

    /// Prepares for the next sample of a virtual thread whose frames on the heap were missing.
    fn learn(&self, thread: &SampledThread, failure: Failure) {
        thread.live.is_carrier.fetch_or(failure == Failure::HeapFrames, Relaxed);
        let (Some(signal), Some(armed), true) = (self.signal, &thread.armed, thread.is_carrier()) else {
            return;
        };
        armed.make_room_for_chunks(if failure == Failure::TooDeep {
            LARGEST_COPY
        } else {
            USUAL_CHUNK_BYTES
        });
        if signal.chunk_reader().get().is_none()
            && let Some(reader) = self.stacks.walker.chunk_reader(self.stacks.memory, thread.java_thread)
        {
            let _ = signal.chunk_reader().set(reader);
        }
    }

    /// Whether a thread that lacks signals can do without JVMTI at this look.
    pub fn can_observe(&self, thread: &SampledThread, shared: &Shared) -> bool {
        !thread.are_walks_failing(shared) && self.still_view(thread).is_some()
    }

    /// Settles what the thread waits for, if anything.
    pub fn observe(&mut self, thread: &mut SampledThread, shared: &mut Shared) {
        let mut wait = self.observe_wait(thread, &mut shared.names);
        let is_in_jvm =
            |seen: &Observation| matches!(seen.activity, Activity::Waiting { kind: Wait::Jvm, .. });
        // A wait that has gone on while the collector rested is none for memory.
        if let Some(Activity::Waiting { kind: kind @ Wait::Jvm, idle: false, .. }) =
            wait.as_mut().map(|it| &mut it.activity)
            && !thread.unchanged_wait().is_some_and(is_in_jvm)
            && self.stacks.is_collector_working()
        {
            *kind = Wait::GcStall;
        }
        if wait.as_ref().is_some_and(|seen| seen.frames.is_none()) {
            thread.note_health(shared, |health| health.note_walk(true));
        }
        thread.settle(wait, shared);
    }

    /// `None` if the thread is running, or is ready to.
    fn still_view(&self, thread: &SampledThread) -> Option<ThreadView> {
        let os = thread.live.os;
        self.stacks.layout.view(self.stacks.memory, thread.java_thread).filter(|view| match view.state {
            ThreadState::Java | ThreadState::Vm => false,
            // To the JVM, a thread that computes in native code is no different from one that is blocked there.
            ThreadState::Native => os.cpu_ns() == Some(thread.cpu_ns) && !os.is_runnable(),
            ThreadState::Blocked | ThreadState::Unmounted => true,
        })
    }

    fn observe_wait(&mut self, thread: &SampledThread, names: &mut Names) -> Option<Observation> {
        let (java_thread, os, view) = (thread.java_thread, thread.live.os, self.still_view(thread)?);
        let (cpu_ns, held) = (os.cpu_ns(), self.stacks.held(java_thread, view.state));
        if let Some(seen) = thread.unchanged_wait() {
            let activity = classify(names, seen.frames.as_deref()?, held, seen.is_idle());
            return Some(thread.observation(seen.frames.clone(), activity));
        }
        let at_monitor = matches!(held, Held::AtMonitor(_));
        let (layout, memory) = (self.stacks.layout, self.stacks.memory);
        let base = (*thread.stack_base.get_or_init(|| Some(layout.stack(memory, java_thread)?.end)))?;
        let held_still = || layout.view(memory, java_thread) == Some(view) && os.cpu_ns() == cpu_ns;
        let mut walk = |walked: &mut Self, thread: &SampledThread| {
            let chunks =
                walked.signal.filter(|_| thread.is_carrier()).and_then(|signal| signal.chunk_reader().get());
            walked.stacks.walk_still((java_thread, base, view), at_monitor, chunks, held_still, names)
        };
        let mut walked = walk(self, thread)?;
        if walked == Err(Failure::HeapFrames) {
            self.learn(thread, Failure::HeapFrames);
            walked = walk(self, thread)?;
        }
        let frames = walked.ok();
        let activity = self.stacks.wait_of(frames.as_deref(), held, names);
        Some(thread.observation(frames, activity))
    }
}

fn period(pace: &Pace) -> Duration {
    pace.interval().mul_f64(SHORT_OF_THE_INTERVAL)
}
