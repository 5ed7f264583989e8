//! Exact mode's clock, and what its probes cost.

use super::workers::{self, Worker};
use super::{journal, shim};
use crate::jvm::{Argument, Env};
use pprof_native::clock::FastClock;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

static CLOCK: OnceLock<FastClock> = OnceLock::new();
static COST: OnceLock<ProbeCost> = OnceLock::new();

/// The ticks that probes add to a call of an empty method.
#[derive(Clone, Copy, Default)]
pub struct ProbeCost {
    /// Between the clock reads of its entry and its exit.
    pub inside: u64,
    /// The rest, which its caller sees.
    pub outside: u64,
    /// Booking the call later, for which the clock is stopped.
    booking: u64,
}

/// `None` until exact mode has been used.
#[inline]
pub fn clock() -> Option<&'static FastClock> {
    CLOCK.get()
}

#[inline]
pub fn cost() -> ProbeCost {
    COST.get().copied().unwrap_or_default()
}

pub fn cost_ns() -> f64 {
    let ProbeCost { inside, outside, booking } = cost();
    clock().map_or(0.0, |clock| clock.to_ns((inside + outside + booking) * 10) as f64 / 10.0)
}

/// Times an empty probed method until the JIT has compiled the loop around it, and keeps the quickest batch.
pub fn calibrate(env: &Env) {
    const BATCHES: usize = 1200;
    const LONGEST: Duration = Duration::from_millis(300);
    let clock = CLOCK.get_or_init(FastClock::calibrate);
    let Some(worker) = workers::with_current(env, |worker| worker).filter(|_| COST.get().is_none()) else {
        return;
    };
    let started = Instant::now();
    let in_time = (0..BATCHES).take_while(|_| started.elapsed() < LONGEST);
    let batches: Vec<_> = in_time.filter_map(|_| time_batch(env, worker, clock)).collect();
    let quickest = batches.iter().copied().min_by_key(|cost| cost.inside + cost.outside).unwrap_or_default();
    let booking = batches.iter().map(|cost| cost.booking).min().unwrap_or_default();
    let _ = COST.set(ProbeCost { booking, ..quickest });
}

fn time_batch(env: &Env, worker: &Worker, clock: &FastClock) -> Option<ProbeCost> {
    /// They fit in the journal.
    const CALLS: u64 = 80;
    shim::call(env, c"calibrate", c"(I)V", &[Argument::Int(CALLS as i32)]).ok()?;
    let before = clock.ticks();
    let mut stopwatch = journal::emptied(worker);
    let booking = clock.ticks().saturating_sub(before) / CALLS;
    let methods = stopwatch.harvest().methods;
    let own = |id| Some(methods.iter().find(|(method, _)| *method == id)?.1.own / CALLS);
    Some(ProbeCost { inside: own(1)?, outside: own(0)?, booking })
}
