//! Measures what exact mode's probes cost.

use super::journal;
use super::timing::ProbeCost;
use crate::jvm::{Argument, Env};
use crate::probe::shim::Shim;
use crate::probe::thread_counters::ThreadCounters;
use pprof_native::clock::FastClock;
use std::time::{Duration, Instant};

/// Times an empty probed method until the JIT has compiled the loop around it, and keeps the quickest batch.
pub fn calibrate(env: &Env, shim: &Shim, counters: &ThreadCounters) {
    const BATCHES: usize = 1200;
    const LONGEST: Duration = Duration::from_millis(300);
    let clock = counters.timing.clock.get_or_init(FastClock::calibrate);
    if counters.timing.cost.get().is_some() {
        return;
    }
    let started = Instant::now();
    let in_time = (0..BATCHES).take_while(|_| started.elapsed() < LONGEST);
    let batches: Vec<_> = in_time.filter_map(|_| time_batch(env, shim, counters, clock)).collect();
    let quickest = batches.iter().copied().min_by_key(|cost| cost.inside + cost.outside).unwrap_or_default();
    let booking = batches.iter().map(|cost| cost.booking).min().unwrap_or_default();
    let _ = counters.timing.cost.set(ProbeCost { booking, ..quickest });
}

fn time_batch(env: &Env, shim: &Shim, counters: &ThreadCounters, clock: &FastClock) -> Option<ProbeCost> {
    /// They fit in the journal.
    const CALLS: u64 = 80;
    shim.call(env, c"calibrate", c"(I)V", &[Argument::Int(CALLS as i32)]).ok()?;
    let before = clock.ticks();
    let mut stopwatch = journal::emptied(counters);
    let booking = clock.ticks().saturating_sub(before) / CALLS;
    let methods = stopwatch.harvest().methods;
    let own = |id| Some(methods.iter().find(|(method, _)| *method == id)?.1.own / CALLS);
    Some(ProbeCost { inside: own(1)?, outside: own(0)?, booking })
}
