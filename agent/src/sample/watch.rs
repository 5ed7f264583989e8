//! What the sampler remembers of one thread, and how what it sees of the thread becomes samples.

use super::accounts::Accounts;
use super::outlet::Outlet;
use super::sink::{Activity, Frame, Sample, Stack};
use crate::threads::LiveThread;
use pprof_native::sampling::{Armed, queued_ns};
use pprof_native::thread::HAS_CPU_CLOCKS;
use pprof_profile::Wait;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// A wait that was seen this often also gets its exact end.
const LOOKS_OF_A_LONG_WAIT: u32 = 8;
/// The kernel's figure for queueing takes three system calls.
const BETWEEN_QUEUE_READINGS: Duration = Duration::from_millis(16);

/// Where a thread was, and what it did there.
#[derive(Clone)]
pub struct Sight {
    /// `None` if the stack could not be walked.
    pub frames: Option<Arc<[Frame]>>,
    pub activity: Activity,
    pub scope: u32,
    pub is_coarse: bool,
}

struct Waiting {
    sight: Sight,
    looks: u32,
    unsent_ns: u64,
}

pub struct Watch {
    pub thread: Arc<LiveThread>,
    /// The address of the JVM's record of the thread.
    pub java_thread: u64,
    pub armed: Option<Armed>,
    pub accounts: Accounts,
    pub looked: Instant,
    /// When it was last found to have used the CPU.
    pub moved: Instant,
    /// The time and the CPU time between the last two looks.
    gap_ns: u64,
    pub used_ns: u64,
    last_running: Option<Sight>,
    waiting: Option<Waiting>,
    queued: (Instant, u64),
    /// Where its last sample ended.
    sent_until: Instant,
}

impl Watch {
    pub fn new(thread: Arc<LiveThread>, java_thread: u64) -> Self {
        let now = Instant::now();
        let (armed, accounts, gap_ns, used_ns, last_running, waiting) = Default::default();
        let (looked, moved, queued, sent_until) = (now, now, (now, 0), now);
        Self {
            thread,
            java_thread,
            armed,
            accounts,
            looked,
            moved,
            gap_ns,
            used_ns,
            last_running,
            waiting,
            queued,
            sent_until,
        }
    }

    /// Starts the accounts at this moment.
    pub fn restart(&mut self) {
        *self = Self::new(self.thread.clone(), self.java_thread);
        self.accounts = Accounts::new(self.thread.os.cpu_ns().unwrap_or(0));
        // A new thread has hardly queued, and its start should be quick.
        if self.accounts.cpu > 1_000_000 {
            self.queued.1 = queued_ns(self.thread.os).unwrap_or(0);
        }
    }

    pub fn is_carrier(&self) -> bool {
        self.thread.is_carrier.load(Relaxed)
    }

    pub fn scope(&self) -> u32 {
        self.thread.scope.load(Relaxed)
    }

    pub fn has_running_sample(&self) -> bool {
        self.last_running.is_some()
    }

    /// The wait that it was last seen in, if its stack is known and it has not run since.
    pub fn unchanged_wait(&self) -> Option<&Sight> {
        let sight = &self.waiting.as_ref()?.sight;
        Some(sight).filter(|sight| self.used_ns == 0 && sight.frames.is_some())
    }

    pub fn is_waiting(&self) -> bool {
        self.waiting.is_some()
    }

    /// Reads the thread's clock. If the thread has not left the wait in which it was seen, that goes on, and is
    /// sent once it adds up to `batch_ns`. Otherwise this returns true, and `settle` must follow.
    pub fn look(&mut self, now: Instant, batch_ns: u64, outlet: &mut Outlet) -> bool {
        let Some(cpu) = self.thread.os.cpu_ns() else { return false };
        self.gap_ns = (now - std::mem::replace(&mut self.looked, now)).as_nanos() as u64;
        self.used_ns = self.accounts.look(self.gap_ns, if HAS_CPU_CLOCKS { cpu } else { self.accounts.cpu });
        if self.used_ns > 0 || !HAS_CPU_CLOCKS {
            self.moved = now;
            return true;
        }
        // A thread that the JVM has stopped does not stir when a pause begins or ends.
        let lasts = |waiting: &&mut Waiting| {
            !matches!(
                waiting.sight.activity,
                Activity::Waiting { kind: Wait::GcPause | Wait::Jvm, idle: false, .. }
            )
        };
        let Some(waiting) = self.waiting.as_mut().filter(lasts) else { return true };
        waiting.looks += 1;
        waiting.unsent_ns += self.accounts.bill_wait(self.gap_ns, u64::MAX >> 2);
        if waiting.unsent_ns >= batch_ns {
            self.send_wait(outlet);
        }
        false
    }

    /// Takes what the thread was found to wait for, if anything. `usual_gap` is the time between looks.
    pub fn settle(&mut self, sight: Option<Sight>, usual_gap: Duration, outlet: &mut Outlet) {
        let mut share_ns = self.gap_ns;
        if let Some(old) = self.waiting.as_mut().filter(|old| old.looks >= LOOKS_OF_A_LONG_WAIT) {
            // Nothing tells when one wait gave way to the next.
            let rest_ns = self.gap_ns.saturating_sub(self.used_ns) / if sight.is_some() { 2 } else { 1 };
            old.unsent_ns += self.accounts.bill_wait(rest_ns, 0);
            share_ns -= rest_ns;
        }
        self.send_wait(outlet);
        if self.looked - self.queued.0 >= BETWEEN_QUEUE_READINGS {
            self.send_queueing(sight.as_ref(), outlet);
        }
        let credit_ns = usual_gap.as_nanos() as u64;
        self.waiting = sight.map(|sight| Waiting {
            sight,
            looks: 1,
            unsent_ns: self.accounts.bill_wait(share_ns, credit_ns),
        });
        self.send_wait(outlet);
    }

    fn send_wait(&mut self, outlet: &mut Outlet) {
        if let Some(waiting) = self.waiting.as_mut().filter(|waiting| waiting.unsent_ns > 0) {
            let (sight, weight_ns) = (waiting.sight.clone(), std::mem::take(&mut waiting.unsent_ns));
            self.send(&sight, self.looked, weight_ns, outlet);
        }
    }

    /// The kernel adds up how long a thread queues, but only a running sample tells where.
    fn send_queueing(&mut self, otherwise: Option<&Sight>, outlet: &mut Outlet) {
        if self.accounts.unbilled_wait() < 1_000_000 {
            return;
        }
        let Some(total_ns) = queued_ns(self.thread.os) else { return };
        let queued_ns =
            total_ns.saturating_sub(std::mem::replace(&mut self.queued, (self.looked, total_ns)).1);
        self.send_stop(Wait::Cpu, queued_ns, otherwise, outlet);
    }

    /// Sends a wait that came upon the thread as it ran.
    pub fn send_stop(&mut self, kind: Wait, ns: u64, otherwise: Option<&Sight>, outlet: &mut Outlet) {
        let Some(sight) = self.last_running.as_ref().filter(|sight| sight.frames.is_some()).or(otherwise)
        else {
            return;
        };
        let idle = matches!(sight.activity, Activity::Waiting { idle: true, .. });
        let sight = Sight { activity: Activity::Waiting { kind, lock: None, idle }, ..sight.clone() };
        let weight_ns = self.accounts.bill_wait(ns, 0);
        self.send(&sight, self.looked, weight_ns, outlet);
    }

    pub fn send_running(&mut self, sight: Sight, at: Instant, weight_ns: u64, outlet: &mut Outlet) {
        self.send_wait(outlet);
        self.send(&sight, at, weight_ns, outlet);
        if sight.frames.is_some() {
            self.last_running = Some(sight);
        }
    }

    /// The weight of a running sample that a look has taken.
    pub fn bill_look(&mut self) -> u64 {
        if HAS_CPU_CLOCKS {
            self.accounts.bill_up_to(self.accounts.cpu)
        } else {
            self.accounts.bill_wait(self.gap_ns, 0)
        }
    }

    /// Sends all that is owed up to the last look, with `extra_ns` of running time. CPU time is kept back while
    /// there is no stack to give it to.
    pub fn flush(&mut self, extra_ns: u64, outlet: &mut Outlet) {
        self.send_wait(outlet);
        self.send_queueing(None, outlet);
        if let Some(sight) = self.last_running.clone() {
            let weight_ns = self.accounts.bill_up_to(self.accounts.cpu) + extra_ns;
            self.send(&sight, self.looked, weight_ns, outlet);
        }
    }

    fn send(&mut self, sight: &Sight, end: Instant, weight_ns: u64, outlet: &mut Outlet) {
        if weight_ns == 0 || self.thread.is_ours.load(Relaxed) {
            return;
        }
        // Weights are not quite the times between samples. Small gaps are closed, so that a timeline has none.
        let weight = Duration::from_nanos(weight_ns);
        let behind = end.saturating_duration_since(self.sent_until + weight);
        let start = self.sent_until + if behind < BETWEEN_QUEUE_READINGS { Duration::ZERO } else { behind };
        self.sent_until = start + weight;
        outlet.emit(&Sample {
            thread: &self.thread,
            stack: sight.frames.as_deref().map_or(Stack::Unwalked, Stack::Frames),
            activity: sight.activity.clone(),
            scope: sight.scope,
            is_coarse: sight.is_coarse,
            start,
            weight_ns,
        });
    }
}
