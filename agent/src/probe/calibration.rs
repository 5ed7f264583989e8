//! Exact mode's clock, and what its probes cost.

use super::{shim, workers};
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
    clock().map_or(0.0, |clock| clock.to_ns((cost().inside + cost().outside) * 10) as f64 / 10.0)
}

/// Times an empty probed method until the JIT has compiled the loop around it, and keeps the quickest batch.
pub fn calibrate(env: &Env) {
    const CALLS: u64 = 500;
    const BATCHES: usize = 1000;
    const LONGEST: Duration = Duration::from_millis(300);
    let clock = CLOCK.get_or_init(FastClock::calibrate);
    let Some(worker) = workers::with_current(env, |worker| worker).filter(|_| COST.get().is_none()) else {
        return;
    };
    let started = Instant::now();
    let batches = (0..BATCHES).take_while(|_| started.elapsed() < LONGEST).filter_map(|_| {
        let before = clock.ticks();
        shim::call(env, c"calibrate", c"(I)V", &[Argument::Int(CALLS as i32)]).ok()?;
        let whole = clock.ticks().saturating_sub(before) / CALLS;
        let inside =
            worker.stopwatch.lock().harvest().methods.iter().map(|(_, times)| times.own).sum::<u64>() / CALLS;
        Some(ProbeCost { inside, outside: whole.saturating_sub(inside) })
    });
    let quickest = batches.min_by_key(|cost| cost.inside + cost.outside);
    let _ = COST.set(quickest.unwrap_or_default());
}
