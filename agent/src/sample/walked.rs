//! The usual source of samples: running threads copy their own stacks in a signal handler, and the stacks of
//! waiting threads are copied from outside. It never enters the JVM, so safepoints do not bend it.

use super::accounts::Periods;
use super::names::Names;
use super::pace::Pace;
use super::sink::Activity;
use super::stacks::Stacks;
use super::waits::{Held, classify};
use super::watch::{Sight, Watch};
use super::watches::{Watches, own_cpu};
use pprof_native::sampling::{LARGEST_COPY, Signal, kernel_tick};
use pprof_walker::{Failure, ThreadState};
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// A thread gets a fine timer when it has used this much CPU time since the last look.
const BUSY_NS: u64 = 200_000;
/// CPU time that no signal has come for in this many periods has no stack.
const SILENT_PERIODS: u64 = 64;
const USUAL_CHUNK_BYTES: usize = 8 << 10;
/// By then the code that an older copy points into may have been replaced.
const STALE_AFTER: Duration = Duration::from_secs(5);

pub struct Walked {
    stacks: Stacks,
    /// `None` while nothing is sampled, or if the program has taken every signal.
    signal: Option<Signal>,
    period: Duration,
    kernel_tick: Duration,
    /// Code with a compile id up to this one was compiled without the tables for every instruction.
    coarse_until: u32,
    /// The kernel has refused a fine timer, and would again.
    lacks_fine_timers: bool,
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
        }
    }

    /// False if no signal is free.
    pub fn claim_signal(&mut self) -> bool {
        self.signal = self.signal.filter(|signal| signal.is_ours());
        self.signal = self.signal.or_else(|| Signal::claim(self.stacks.memory, self.stacks.layout));
        self.signal.is_some()
    }

    pub fn start(&mut self, watches: &mut Watches, pace: &Pace) {
        self.period = period(pace);
        watches.all.values_mut().for_each(|watch| watch.armed = None);
        self.claim_signal();
        watches.all.values_mut().for_each(|watch| self.arm(watch));
    }

    pub fn stop(&mut self, watches: &mut Watches) {
        watches.all.values_mut().for_each(|watch| watch.armed = None);
        if let Some(signal) = self.signal.take() {
            drop(signal.captures());
            signal.release();
        }
    }

    pub fn arm(&self, watch: &mut Watch) {
        let thread = &watch.thread;
        watch.armed =
            self.signal.and_then(|signal| signal.arm(thread.os, thread.id, watch.java_thread, self.period));
        if let Some(armed) = &watch.armed {
            armed.set_label(&thread.scope);
            armed.make_room_for_chunks(if watch.is_carrier() { USUAL_CHUNK_BYTES } else { 0 });
        }
    }

    /// With `at_all`, every thread is looked at. Returns the time until the next round.
    pub fn round(&mut self, watches: &mut Watches, pace: &mut Pace, at_all: bool) -> Duration {
        if self.signal.is_some_and(|signal| !signal.is_ours()) {
            self.start(watches, pace);
        }
        watches.outlet.sink.tick(pace.interval().max(if self.lacks_fine_timers {
            self.kernel_tick
        } else {
            Duration::ZERO
        }));
        let started = own_cpu();
        let samples = self.take_captures(watches);
        if samples > 0 {
            pace.count(samples, own_cpu() - started);
        }
        if std::mem::replace(&mut self.period, period(pace)) != self.period {
            watches
                .all
                .values()
                .flat_map(|watch| &watch.armed)
                .for_each(|armed| armed.set_period(self.period));
        }
        let mut saw_new_wait = false;
        if let Some(changed) = watches.look(Instant::now(), at_all) {
            let usual_gap = watches.usual_gap(pace.round());
            changed.into_iter().for_each(|id| saw_new_wait |= self.observe(id, usual_gap, watches));
            watches.looked(Duration::ZERO);
        }
        pace.next_round(samples, saw_new_wait)
    }

    fn periods(&self, watch: &Watch) -> Periods {
        let is_fine = watch.armed.as_ref().is_some_and(|armed| armed.is_fine());
        let [fine, tick] = [self.period, self.period.max(self.kernel_tick)].map(|it| it.as_nanos() as u64);
        Periods { fine: is_fine.then_some(fine), tick }
    }

    /// Returns how many there were.
    pub fn take_captures(&mut self, watches: &mut Watches) -> usize {
        let captures = self.signal.map(Signal::captures).unwrap_or_default();
        let (count, now) = (captures.len(), Instant::now());
        self.stacks.begin_batch();
        for capture in captures {
            let taken = capture.taken;
            let Some(watch) = watches.all.get_mut(&taken.key) else { continue };
            let snapshot = capture.snapshot(self.stacks.epoch_at(taken.at));
            let walked = (now - taken.at < STALE_AFTER)
                .then(|| self.stacks.walk(&snapshot, false, &mut watches.names));
            let in_jvm = matches!(snapshot.state, ThreadState::Vm | ThreadState::Blocked);
            let sight = Sight {
                frames: walked
                    .and_then(|walked| walked.inspect_err(|&failure| self.learn(watch, failure)).ok()),
                activity: if in_jvm { Activity::InJvm } else { Activity::Running },
                scope: taken.label,
                is_coarse: self.stacks.walker.top_compile_id().is_some_and(|id| id <= self.coarse_until),
            };
            let weight_ns = watch.accounts.bill_signal(taken.cause, taken.cpu_ns, self.periods(watch));
            watch.send_running(sight, taken.at, weight_ns, &mut watches.outlet);
            watches.wake(taken.key);
        }
        count
    }

    /// Prepares for the next sample of a virtual thread whose frames on the heap were missing.
    fn learn(&self, watch: &Watch, failure: Failure) {
        watch.thread.is_carrier.fetch_or(failure == Failure::HeapFrames, Relaxed);
        let (Some(signal), Some(armed), true) = (self.signal, &watch.armed, watch.is_carrier()) else {
            return;
        };
        armed.make_room_for_chunks(if failure == Failure::TooDeep {
            LARGEST_COPY
        } else {
            USUAL_CHUNK_BYTES
        });
        if signal.chunk_reader().get().is_none()
            && let Some(reader) = self.stacks.walker.chunk_reader(self.stacks.memory, watch.java_thread)
        {
            let _ = signal.chunk_reader().set(reader);
        }
    }

    /// Returns whether the thread waits.
    fn observe(&mut self, id: u64, usual_gap: Duration, watches: &mut Watches) -> bool {
        let Some(watch) = watches.all.get_mut(&id) else { return false };
        self.refine(watch);
        let sight = self.waiting_sight(watch, &mut watches.names);
        watch.settle(sight, usual_gap, &mut watches.outlet);
        if watch.accounts.unbilled_cpu() > SILENT_PERIODS * self.periods(watch).tick {
            let sight =
                Sight { frames: None, activity: Activity::Running, scope: watch.scope(), is_coarse: false };
            let weight_ns = watch.bill_look();
            watch.send_running(sight, watch.looked, weight_ns, &mut watches.outlet);
        }
        watch.is_waiting()
    }

    /// Gives a busy thread a timer that is finer than the kernel's tick, and out of step with it.
    fn refine(&mut self, watch: &mut Watch) {
        let is_busy = watch.used_ns >= BUSY_NS.min(self.period.as_nanos() as u64 / 2);
        if let Some(armed) =
            watch.armed.as_mut().filter(|armed| is_busy && !self.lacks_fine_timers && !armed.is_fine())
        {
            self.lacks_fine_timers = !armed.refine(self.period);
        }
    }

    /// `None` if the thread is running, or is ready to.
    fn waiting_sight(&mut self, watch: &mut Watch, names: &mut Names) -> Option<Sight> {
        let (java_thread, os) = (watch.java_thread, watch.thread.os);
        let view = self.stacks.layout.view(self.stacks.memory, java_thread)?;
        match view.state {
            ThreadState::Java | ThreadState::Vm => return None,
            // To the JVM, a thread that computes in native code is no different from one that is blocked there.
            ThreadState::Native if os.cpu_ns() != Some(watch.accounts.cpu) || os.is_runnable() => {
                return None;
            }
            ThreadState::Native | ThreadState::Blocked => {}
        }
        let (cpu_ns, held, scope) = (os.cpu_ns(), self.stacks.held(java_thread, view.state), watch.scope());
        if let Some(sight) = watch.unchanged_wait() {
            return Some(Sight {
                activity: classify(names, sight.frames.as_deref()?, held),
                ..sight.clone()
            });
        }
        let at_monitor = matches!(held, Held::AtMonitor(_));
        let (layout, memory) = (self.stacks.layout, self.stacks.memory);
        let held_still = || layout.view(memory, java_thread) == Some(view) && os.cpu_ns() == cpu_ns;
        let mut walk = |walked: &mut Self, watch: &Watch| {
            let chunks =
                walked.signal.filter(|_| watch.is_carrier()).and_then(|signal| signal.chunk_reader().get());
            walked.stacks.walk_still((java_thread, view), at_monitor, chunks, held_still, names)
        };
        let mut walked = walk(self, watch)?;
        if walked == Err(Failure::HeapFrames) {
            self.learn(watch, Failure::HeapFrames);
            walked = walk(self, watch)?;
        }
        let frames = walked.ok();
        let mut activity = classify(names, frames.as_deref().unwrap_or_default(), held);
        if let Activity::Waiting { idle, .. } = &mut activity {
            *idle &= frames.is_some();
        }
        Some(Sight { frames, activity, scope, is_coarse: false })
    }
}

/// A little short of the interval, so as not to fall in step with a program that works in round periods.
fn period(pace: &Pace) -> Duration {
    pace.interval().mul_f64(0.9787)
}
