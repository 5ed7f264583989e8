//! What the sampler remembers of one thread, and how what it sees of the thread becomes samples.

use super::accounts::CpuAccount;
use super::health::{Health, SILENT_PERIODS};
use super::shared::{Shared, Source};
use super::sink::{Activity, Frame, Precision, Sample, Stack};
use super::tick_trial::TickTrial;
use crate::threads::LiveThread;
use pprof_native::sampling::{Armed, queued_ns_and_runs};
use pprof_native::thread::HAS_CPU_CLOCKS;
use pprof_profile::Wait;
use std::cell::OnceCell;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// A wait that was seen this often also gets its exact end.
const LOOKS_OF_A_LONG_WAIT: u32 = 8;
/// No timeline or entry needs an idle wait soon, and a server has many such threads.
const IDLE_BATCH_NS: u64 = 500_000_000;
/// A round that comes later than the calmest has been held up, and is no measure.
const LONGEST_ADVANCE_NS: u64 = 64_000_000;
/// The kernel's figure for queueing takes three system calls.
const BETWEEN_QUEUE_READINGS: Duration = Duration::from_millis(16);
/// CPU time that is still owed at a dump is shared among up to this many of the latest stacks.
const RECENT_STACKS: usize = 8;

/// Where a thread was, and what it did there.
#[derive(Clone)]
pub struct Observation {
    pub at: Instant,
    /// `None` if the stack could not be walked.
    pub frames: Option<Arc<[Frame]>>,
    pub activity: Activity,
    /// Its scope and its entry.
    pub label: [u32; 2],
    pub precision: Precision,
}

impl Observation {
    pub fn is_idle(&self) -> bool {
        matches!(self.activity, Activity::Waiting { idle: true, .. })
    }
}

struct Waiting {
    seen: Observation,
    looks: u32,
    /// The thread has run since.
    is_over: bool,
    unsent_ns: u64,
    /// What its first look was given beyond the thread's age. A long wait gives that back.
    advance_ns: u64,
}

pub struct SampledThread {
    pub live: Arc<LiveThread>,
    /// The address of the JVM's record of the thread.
    pub java_thread: u64,
    pub stack_base: OnceCell<Option<u64>>,
    pub armed: Option<Armed>,
    tick_trial: TickTrial,
    pub source: Source,
    health: Health,
    account: CpuAccount,
    /// Its CPU clock at the last look.
    pub cpu_ns: u64,
    /// Its CPU time so far, until that is enough for an account of its own.
    young_ns: Option<u64>,
    /// Time without a CPU that no sample has been given. It is negative if they have been given too much.
    owed_wait_ns: i64,
    started: Instant,
    looked: Instant,
    /// When it was last found to have used the CPU.
    pub moved: Instant,
    /// The time and the CPU time between the last two looks.
    gap_ns: u64,
    pub used_ns: u64,
    /// Newest first.
    recent: VecDeque<Observation>,
    waiting: Option<Waiting>,
    queued: (Instant, u64),
    /// Where its last sample ended.
    sent_until: Instant,
}

impl SampledThread {
    pub fn new(live: Arc<LiveThread>, java_thread: u64) -> Self {
        let now = Instant::now();
        Self {
            live,
            java_thread,
            stack_base: OnceCell::new(),
            armed: None,
            tick_trial: TickTrial::default(),
            source: Source::Jvmti,
            health: Health::default(),
            account: CpuAccount::owing(0),
            cpu_ns: 0,
            young_ns: Some(0),
            owed_wait_ns: 0,
            started: now,
            looked: now,
            moved: now,
            gap_ns: 0,
            used_ns: 0,
            recent: VecDeque::new(),
            waiting: None,
            queued: (now, 0),
            sent_until: now,
        }
    }

    /// Starts the accounts at this moment.
    pub fn restart(&mut self) {
        *self = Self::new(self.live.clone(), self.java_thread);
        self.cpu_ns = self.live.os.cpu_ns().unwrap_or(0);
        // A new thread has hardly queued, and its start should be quick.
        if self.cpu_ns > 1_000_000 {
            self.queued.1 = queued_ns_and_runs(self.live.os).map_or(0, |it| it.0);
        }
    }

    pub fn is_carrier(&self) -> bool {
        self.live.is_carrier.load(Relaxed)
    }

    /// The thread at its last look.
    pub fn observation(&self, frames: Option<Arc<[Frame]>>, activity: Activity) -> Observation {
        let label = self.live.label.both().each_ref().map(|it| it.load(Relaxed));
        Observation { at: self.looked, frames, activity, label, precision: Precision::Exact }
    }

    /// The wait that it was last seen in, if its stack is known and it has not run since.
    pub fn unchanged_wait(&self) -> Option<&Observation> {
        self.waiting.as_ref().filter(|it| !it.is_over && it.seen.frames.is_some()).map(|it| &it.seen)
    }

    pub fn is_waiting(&self) -> bool {
        self.waiting.is_some()
    }

    pub fn is_idle(&self) -> bool {
        self.waiting.as_ref().is_some_and(|it| it.seen.is_idle())
    }

    /// Whether a fine timer would cost it much, and tell no more than the kernel's tick does.
    pub fn suits_the_tick(&mut self, tick: Duration) -> bool {
        let read = || Some((queued_ns_and_runs(self.live.os)?.1, self.armed.as_ref()?.take_ticked_ns()));
        self.tick_trial.is_passed(self.cpu_ns, tick.as_nanos() as u64, read)
    }

    /// A thread that wakes to find every CPU taken tends to get one at a tick, which then misses its first moments.
    pub fn starts_at_ticks(&self) -> bool {
        self.is_waiting() && self.queued.1 > self.cpu_ns / 8
    }

    /// Why its signals or its walks are of no use at present.
    pub fn fault(&self, shared: &Shared) -> Option<&'static str> {
        self.health.fault().or(self.young_ns.and(shared.young_health.fault()))
    }

    pub fn are_walks_failing(&self, shared: &Shared) -> bool {
        self.health.is_failing || self.young_ns.is_some() && shared.young_health.is_failing
    }

    pub fn note_health(&mut self, shared: &mut Shared, note: impl Fn(&mut Health)) {
        note(&mut self.health);
        self.young_ns.inspect(|_| note(&mut shared.young_health));
    }

    /// Decides where the stacks come from until the next look.
    pub fn choose_source(&mut self, shared: &Shared) {
        let source =
            if self.armed.is_some() && self.fault(shared).is_none() { Source::Signal } else { Source::Jvmti };
        if std::mem::replace(&mut self.source, source) != source {
            self.account = CpuAccount::owing(self.account.owed);
        }
    }

    /// Reads the thread's clock. If the thread has not left the wait in which it was seen, that goes on, and is
    /// sent once it adds up to `batch_ns`. Otherwise this returns true, and `settle` must follow.
    pub fn look(&mut self, now: Instant, batch_ns: u64, shared: &mut Shared) -> bool {
        if self.live.is_ours.load(Relaxed) {
            self.armed = None;
            return false;
        }
        let Some(cpu_ns) = self.live.os.cpu_ns() else { return false };
        self.gap_ns = (now - std::mem::replace(&mut self.looked, now)).as_nanos() as u64;
        let used_ns = cpu_ns.saturating_sub(std::mem::replace(&mut self.cpu_ns, cpu_ns));
        self.used_ns = if HAS_CPU_CLOCKS { used_ns } else { 0 };
        self.owed_wait_ns += self.gap_ns as i64 - self.used_ns as i64;
        if used_ns > 0 {
            self.moved = now;
            self.waiting.iter_mut().for_each(|waiting| waiting.is_over = true);
            self.add_cpu(self.used_ns, shared);
            return true;
        }
        // A thread that the JVM has stopped does not stir when a pause begins or ends.
        let lasts = |waiting: &&mut Waiting| match waiting.seen.activity {
            Activity::Waiting { kind: Wait::GcPause | Wait::GcStall | Wait::Jvm, idle: false, .. } => false,
            _ => !waiting.is_over && waiting.seen.frames.is_some(),
        };
        let Some(waiting) = self.waiting.as_mut().filter(lasts) else { return true };
        waiting.looks += 1;
        let repaid_ns =
            if waiting.looks >= LOOKS_OF_A_LONG_WAIT { waiting.advance_ns.min(self.gap_ns) } else { 0 };
        let weight_ns = self.gap_ns - repaid_ns;
        waiting.advance_ns -= repaid_ns;
        (waiting.seen.at, waiting.unsent_ns) = (now, waiting.unsent_ns + weight_ns);
        self.owed_wait_ns -= weight_ns as i64;
        let can_wait = waiting.seen.is_idle() && waiting.seen.label == [0; 2];
        if waiting.unsent_ns >= batch_ns.max(if can_wait { IDLE_BATCH_NS } else { 0 }) {
            self.send_wait(shared);
        }
        false
    }

    fn add_cpu(&mut self, ns: u64, shared: &mut Shared) {
        let signal_period_ns = shared.period_ns(Source::Signal);
        self.account.add_cpu(ns);
        if self.armed.is_some() {
            self.note_health(shared, |health| health.note_cpu(ns));
            self.health.review(signal_period_ns);
        }
        if let Some(young_ns) = &mut self.young_ns {
            *young_ns += ns;
            let common = shared.young_account(self.source);
            common.add_cpu(ns);
            if *young_ns > SILENT_PERIODS * signal_period_ns {
                common.owed -= self.account.owed;
                self.young_ns = None;
            }
        }
        self.account.rescale(shared.period_ns(self.source));
    }

    /// Gives a wait what it asks for, as long as that overdraws the account by no more than `credit_ns`.
    fn bill_wait(&mut self, wanted_ns: u64, credit_ns: u64) -> u64 {
        let weight_ns = wanted_ns.min((self.owed_wait_ns + credit_ns as i64).max(0) as u64);
        self.owed_wait_ns -= weight_ns as i64;
        weight_ns
    }

    /// Takes what the thread was found to wait for, if anything.
    ///
    /// A wait stands for one gap between looks, as a running sample does for one period. That holds at a thread's first
    /// look too, since it stands in for the threads like it that no look has seen.
    pub fn settle(&mut self, seen: Option<Observation>, shared: &mut Shared) {
        let gap_ns = std::mem::take(&mut self.gap_ns);
        let is_first = (self.looked - self.started).as_nanos() as u64 == gap_ns;
        let advance_ns =
            if is_first { shared.gap_ns.min(LONGEST_ADVANCE_NS).saturating_sub(gap_ns) } else { 0 };
        let mut share_ns = gap_ns + advance_ns;
        if self.waiting.as_ref().is_some_and(|old| old.looks >= LOOKS_OF_A_LONG_WAIT) {
            // Nothing tells when one wait gave way to the next.
            let rest_ns = gap_ns.saturating_sub(self.used_ns) / if seen.is_some() { 2 } else { 1 };
            let weight_ns = self.bill_wait(rest_ns, 0);
            self.waiting.iter_mut().for_each(|old| old.unsent_ns += weight_ns);
            share_ns -= rest_ns;
        }
        self.send_wait(shared);
        if self.looked - self.queued.0 >= BETWEEN_QUEUE_READINGS {
            self.send_queueing(seen.as_ref(), shared);
        }
        self.waiting = seen.map(|seen| Waiting {
            seen,
            looks: 1,
            is_over: false,
            unsent_ns: self.bill_wait(share_ns, shared.gap_ns),
            advance_ns,
        });
        self.send_wait(shared);
    }

    fn send_wait(&mut self, shared: &mut Shared) {
        if let Some(waiting) = self.waiting.as_mut().filter(|waiting| waiting.unsent_ns > 0) {
            let (seen, weight_ns) = (waiting.seen.clone(), std::mem::take(&mut waiting.unsent_ns));
            self.send(&seen, self.looked, weight_ns, shared);
        }
    }

    /// The kernel adds up how long a thread queues, but only a running sample tells where.
    fn send_queueing(&mut self, otherwise: Option<&Observation>, shared: &mut Shared) {
        if self.owed_wait_ns < 1_000_000 {
            return;
        }
        let Some((total_ns, _)) = queued_ns_and_runs(self.live.os) else { return };
        let queued_ns =
            total_ns.saturating_sub(std::mem::replace(&mut self.queued, (self.looked, total_ns)).1);
        self.send_stop(Wait::Cpu, queued_ns, otherwise, shared);
    }

    /// Sends a wait that came upon the thread as it ran.
    pub fn send_stop(&mut self, kind: Wait, ns: u64, otherwise: Option<&Observation>, shared: &mut Shared) {
        let Some(seen) = self.recent.front().or(otherwise) else { return };
        let idle = seen.is_idle();
        let seen = Observation { activity: Activity::Waiting { kind, lock: None, idle }, ..seen.clone() };
        let weight_ns = self.bill_wait(ns, 0);
        self.send(&seen, self.looked, weight_ns, shared);
    }

    /// Sends a sample of the thread's present source.
    pub fn send_running(&mut self, seen: Observation, period_ns: u64, shared: &mut Shared) {
        let is_traced = self.source == Source::Jvmti;
        let weight_ns = match self.young_ns {
            _ if !HAS_CPU_CLOCKS => self.bill_wait(period_ns, 0),
            None => self.account.bill(period_ns, is_traced),
            Some(_) => {
                let weight_ns = shared.young_account(self.source).bill(period_ns, is_traced);
                self.account.note_billed(period_ns, weight_ns);
                weight_ns
            }
        };
        self.send_wait(shared);
        self.send(&seen, seen.at, weight_ns, shared);
        if seen.frames.is_some() {
            self.recent.truncate(RECENT_STACKS - 1);
            self.recent.push_front(seen);
        }
    }

    /// Sends all that is owed up to the last look. What a young thread is owed goes to the next samples of its like.
    pub fn flush(&mut self, shared: &mut Shared) {
        self.send_wait(shared);
        self.send_queueing(None, shared);
        if self.young_ns.is_none() {
            self.pay(self.account.owed, shared);
        }
        self.recent.truncate(1);
    }

    /// At a dump there are no next samples. So a young thread gets what both its own clock and the common account
    /// say is missing. Without a timer it may have run between all the looks, and then has no stack.
    pub fn claim_from_the_young(&mut self, shared: &mut Shared) {
        let ns = self.account.owed.min(shared.young_account(self.source).owed);
        let was_missed = self.source == Source::Jvmti && ns >= shared.period_ns(Source::Jvmti) as i64;
        if self.young_ns.is_some() && ns > 0 && (was_missed || !self.recent.is_empty()) {
            shared.young_account(self.source).owed -= ns;
            self.pay(ns, shared);
        }
    }

    fn pay(&mut self, ns: i64, shared: &mut Shared) {
        let Ok(ns @ 1..) = u64::try_from(ns) else { return };
        self.account.owed -= ns as i64;
        let mut stacks = self.recent.clone();
        stacks.truncate(ns.div_ceil(shared.period_ns(self.source).max(1)) as usize);
        if stacks.is_empty() {
            stacks.push_back(self.observation(None, Activity::Running));
        }
        stacks.iter().for_each(|seen| self.send(seen, self.looked, ns / stacks.len() as u64, shared));
    }

    fn send(&mut self, seen: &Observation, end: Instant, weight_ns: u64, shared: &mut Shared) {
        if weight_ns == 0 || self.live.is_ours.load(Relaxed) {
            return;
        }
        // Weights are not quite the times between samples. Small gaps are closed, so that a timeline has none.
        let weight = Duration::from_nanos(weight_ns);
        let behind = end.saturating_duration_since(self.sent_until + weight);
        let start = self.sent_until + if behind < BETWEEN_QUEUE_READINGS { Duration::ZERO } else { behind };
        self.sent_until = start + weight;
        shared.outlet.emit(&Sample {
            thread: &self.live,
            stack: seen.frames.as_deref().map_or(Stack::Unwalked, Stack::Frames),
            activity: seen.activity.clone(),
            scope: seen.label[0],
            entry: seen.label[1],
            precision: seen.precision,
            seen_at: seen.at,
            start,
            weight_ns,
            unmounted: None,
        });
    }
}
