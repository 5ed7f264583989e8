//! All threads, and when each is looked at.
//!
//! Looks come at a beat that does not depend on what a thread has just done, since that would bias them.

use super::sampled_thread::SampledThread;
use super::shared::Shared;
use pprof_native::thread::OsThread;
use rustc_hash::{FxHashMap, FxHashSet};
use std::time::{Duration, Instant};

/// A thread that has used no CPU for this long is looked at as seldom as their number demands.
const DORMANT_AFTER: Duration = Duration::from_millis(300);
/// One that the tick misleads about keeps its fine timer for this long.
const FINE_WHILE_DORMANT: Duration = Duration::from_secs(10);
/// The time between passes over the threads, as a multiple of the CPU time that one takes.
pub const AWAKE_REST: u32 = 60;
const DORMANT_REST: u32 = 200;
/// The more threads there are, the longer the pieces in which a wait is sent, up to this.
const LONGEST_BATCH_NS: u64 = 5_000_000_000;

pub struct SampledThreads {
    /// By thread id.
    pub all: FxHashMap<u64, SampledThread>,
    pub shared: Shared,
    /// A thread has gone without a timer, so the dormant ones give up theirs.
    pub lacks_timers: bool,
    awake: FxHashSet<u64>,
    awake_pass: Pass,
    dormant_pass: Pass,
    /// The CPU clock of the thread that looks, as it began.
    looking_since: Duration,
}

/// When some threads were last looked at, and the CPU time that this usually takes.
pub struct Pass {
    pub last: Instant,
    pub cost: Duration,
}

impl Default for Pass {
    fn default() -> Self {
        Self { last: Instant::now(), cost: Duration::ZERO }
    }
}

impl Pass {
    pub fn note(&mut self, now: Instant, cost: Duration) {
        // The first look at many threads is dear, but not the next.
        *self = Self { last: now, cost: ((self.cost * 3 + cost) / 4).min(cost * 2) };
    }
}

/// The calling thread's CPU clock.
pub fn own_cpu() -> Duration {
    Duration::from_nanos(OsThread::current().cpu_ns().unwrap_or(0))
}

impl SampledThreads {
    pub fn new(shared: Shared) -> Self {
        let (all, awake, lacks_timers, awake_pass, dormant_pass, looking_since) = Default::default();
        Self { all, shared, lacks_timers, awake, awake_pass, dormant_pass, looking_since }
    }

    /// Starts the accounts at this moment.
    pub fn restart(&mut self) {
        self.all.values_mut().for_each(SampledThread::restart);
        self.shared.restart();
        self.awake_pass.last = Instant::now();
    }

    pub fn wake(&mut self, id: u64) {
        self.awake.insert(id);
    }

    /// The time between looks at a thread that is awake.
    pub fn usual_gap(&self, round: Duration) -> Duration {
        round.max(self.awake_pass.cost * AWAKE_REST)
    }

    /// Looks at the threads that are due, or at all. Returns those whose stacks are needed, or `None` if none is due.
    ///
    /// While looks take running samples too, no thread is dormant: its first moments after waking would be missed.
    pub fn look(&mut self, at_all: bool, is_tracing: bool) -> Option<Vec<u64>> {
        let now = Instant::now();
        let cost = self.awake_pass.cost + if is_tracing { self.dormant_pass.cost } else { Duration::ZERO };
        if !at_all && now - self.awake_pass.last < cost * AWAKE_REST {
            return None;
        }
        let shared = &mut self.shared;
        shared.gap_ns = (now - std::mem::replace(&mut self.awake_pass.last, now)).as_nanos() as u64;
        let batch_ns = ((self.all.len() as u64).pow(2) * 10_000).min(LONGEST_BATCH_NS);
        let mut changed = Vec::new();
        let is_full =
            at_all || is_tracing || now - self.dormant_pass.last >= self.dormant_pass.cost * DORMANT_REST;
        if is_full {
            let (started, lacks_timers) = (own_cpu(), std::mem::take(&mut self.lacks_timers));
            for (&id, thread) in self.all.iter_mut().filter(|(id, _)| !self.awake.contains(id)) {
                if thread.look(now, batch_ns, shared) {
                    changed.push(id);
                } else if lacks_timers {
                    thread.armed = None;
                    thread.choose_source(shared);
                } else if !thread.starts_at_ticks() || now - thread.moved > FINE_WHILE_DORMANT {
                    thread.armed.iter_mut().for_each(|armed| armed.coarsen());
                }
            }
            self.dormant_pass.note(now, own_cpu() - started);
        }
        self.looking_since = own_cpu();
        let woken = changed.len();
        self.awake.retain(|id| {
            let Some(thread) = self.all.get_mut(id) else { return false };
            changed.extend(thread.look(now, batch_ns, shared).then_some(*id));
            now - thread.moved < DORMANT_AFTER
        });
        self.awake.extend(&changed[..woken]);
        if is_full {
            shared.review_young();
        }
        Some(changed)
    }

    /// The stacks that `look` asked for have been taken, which also held up the program for this long.
    pub fn looked(&mut self, held_up: Duration) {
        self.awake_pass.note(self.awake_pass.last, own_cpu().saturating_sub(self.looking_since).max(held_up));
    }

    pub fn flush(&mut self) {
        for thread in self.all.values_mut() {
            thread.claim_from_the_young(&mut self.shared);
            thread.flush(&mut self.shared);
        }
    }
}
