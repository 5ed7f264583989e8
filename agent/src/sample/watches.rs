//! All threads, and when each is looked at.
//!
//! Looks come at a beat that does not depend on what a thread has just done, since that would bias them.

use super::names::Names;
use super::outlet::Outlet;
use super::watch::Watch;
use pprof_frameworks::generated::without_numbers;
use pprof_native::thread::OsThread;
use rustc_hash::{FxHashMap, FxHashSet};
use std::time::{Duration, Instant};

/// A thread that has used no CPU for this long is looked at as seldom as their number demands.
const DORMANT_AFTER: Duration = Duration::from_millis(300);
/// The time between passes over the threads, as a multiple of the CPU time that one takes.
const AWAKE_REST: u32 = 60;
const DORMANT_REST: u32 = 200;
/// The more threads there are, the longer the pieces in which a wait is sent, up to this.
const LONGEST_BATCH_NS: u64 = 5_000_000_000;
/// A thread with less CPU time than this may well get no sample.
const BRIEF_NS: u64 = 10_000_000;
const MAX_ORPHANED_NAMES: usize = 1000;

pub struct Watches {
    /// By thread id.
    pub all: FxHashMap<u64, Watch>,
    awake: FxHashSet<u64>,
    pub outlet: Outlet,
    pub names: Names,
    awake_pass: Pass,
    dormant_pass: Pass,
    /// The CPU clock of the thread that looks, as it began.
    looking_since: Duration,
    /// CPU time of threads that ended before their first sample, by name. The next like them that is sampled
    /// stands for them all.
    orphaned_ns: FxHashMap<String, u64>,
}

struct Pass {
    last: Instant,
    cost: Duration,
}

impl Pass {
    fn note(&mut self, now: Instant, cost: Duration) {
        // The first look at many threads is dear, but not the next.
        *self = Self { last: now, cost: ((self.cost * 3 + cost) / 4).min(cost * 2) };
    }
}

/// The calling thread's CPU clock.
pub fn own_cpu() -> Duration {
    Duration::from_nanos(OsThread::current().cpu_ns().unwrap_or(0))
}

impl Watches {
    pub fn new(outlet: Outlet, names: Names) -> Self {
        let [awake_pass, dormant_pass] =
            [(); 2].map(|()| Pass { last: Instant::now(), cost: Duration::ZERO });
        Self {
            all: FxHashMap::default(),
            awake: FxHashSet::default(),
            outlet,
            names,
            awake_pass,
            dormant_pass,
            looking_since: Duration::ZERO,
            orphaned_ns: FxHashMap::default(),
        }
    }

    pub fn wake(&mut self, id: u64) {
        self.awake.insert(id);
    }

    /// The time between looks at a thread that is awake.
    pub fn usual_gap(&self, round: Duration) -> Duration {
        round.max(self.awake_pass.cost * AWAKE_REST)
    }

    /// Looks at the threads that are due, or at all. Returns those whose stacks are needed, or `None` if none is due.
    pub fn look(&mut self, now: Instant, at_all: bool) -> Option<Vec<u64>> {
        if !at_all && now - self.awake_pass.last < self.awake_pass.cost * AWAKE_REST {
            return None;
        }
        let batch_ns = ((self.all.len() as u64).pow(2) * 10_000).min(LONGEST_BATCH_NS);
        let mut changed = Vec::new();
        if at_all || now - self.dormant_pass.last >= self.dormant_pass.cost * DORMANT_REST {
            let started = own_cpu();
            for (&id, watch) in self.all.iter_mut().filter(|(id, _)| !self.awake.contains(id)) {
                changed.extend(watch.look(now, batch_ns, &mut self.outlet).then_some(id));
            }
            self.dormant_pass.note(now, own_cpu() - started);
        }
        let started = own_cpu();
        let woken = changed.len();
        self.awake.retain(|id| {
            let Some(watch) = self.all.get_mut(id) else { return false };
            changed.extend(watch.look(now, batch_ns, &mut self.outlet).then_some(*id));
            let is_awake = now - watch.moved < DORMANT_AFTER;
            watch.armed.iter_mut().filter(|_| !is_awake).for_each(|armed| armed.coarsen());
            is_awake
        });
        self.awake.extend(&changed[..woken]);
        self.awake_pass.last = now;
        self.looking_since = started;
        Some(changed)
    }

    /// The stacks that `look` asked for have been taken, which also held up the program for this long.
    pub fn looked(&mut self, held_up: Duration) {
        self.awake_pass.note(self.awake_pass.last, own_cpu().saturating_sub(self.looking_since).max(held_up));
    }

    pub fn flush(&mut self) {
        self.all.values_mut().for_each(|watch| watch.flush(0, &mut self.outlet));
    }

    /// Reads the clock of a thread that is ending, before it does any of the sampler's work.
    pub fn take_last_look(&mut self, id: u64) {
        if let Some(watch) = self.all.get_mut(&id) {
            watch.look(Instant::now(), 0, &mut self.outlet);
        }
    }

    /// Sends that thread's last samples.
    pub fn close(&mut self, mut watch: Watch) {
        watch.settle(None, Duration::ZERO, &mut self.outlet);
        let (name, is_brief) = (without_numbers(&watch.thread.name()), watch.accounts.used() < BRIEF_NS);
        if watch.has_running_sample() {
            let adopted_ns = is_brief.then(|| self.orphaned_ns.remove(&name)).flatten();
            watch.flush(adopted_ns.unwrap_or(0), &mut self.outlet);
        } else {
            if self.orphaned_ns.len() >= MAX_ORPHANED_NAMES {
                self.orphaned_ns.clear();
            }
            *self.orphaned_ns.entry(name).or_default() += watch.accounts.unbilled_cpu();
        }
    }
}
