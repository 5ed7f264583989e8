//! Exact mode's probes. Each only notes the clock in its thread's journal, which is booked when it is full or read.
//!
//! So a probe takes no lock and looks nothing up, and costs the same each time, which lets it be subtracted.

use super::stopwatch::Stopwatch;
use crate::probe::block::{JOURNAL_ENTRIES, Top};
use crate::probe::thread_counters::ThreadCounters;
use crate::support::lock;
use pprof_bytecode::RESUMED;
use pprof_native::clock::FastClock;
use std::sync::MutexGuard;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// In place of the id of an entered method.
const EXIT: u64 = u64::MAX;
/// Booking takes less even when tables grow. Any longer, the thread was waiting for a CPU, and its samples say so.
const LONGEST_BOOKING_NS: u64 = 500_000;

/// `number` is a method's id, with `RESUMED` if this is no call.
#[inline]
pub fn enter(counters: &ThreadCounters, number: u32) -> Top {
    let Some(clock) = counters.timing.clock().filter(|_| !counters.is_muted()) else {
        return counters.block.top();
    };
    let caller = counters.block.top();
    counters.block.set_top(caller.pushed(number & !RESUMED));
    note(counters, clock, caller, number.into());
    caller
}

/// Ends the calls above `top`: one at a return, and any that an exception has left open.
#[inline]
pub fn unwind(counters: &ThreadCounters, top: Top) {
    if counters.is_muted() {
        return;
    }
    counters.block.set_top(top);
    if let Some(clock) = counters.timing.clock() {
        note(counters, clock, top, EXIT);
    }
}

#[inline(always)]
fn note(counters: &ThreadCounters, clock: &FastClock, top: Top, event: u64) {
    let (length, entries) = counters.block.journal();
    let index = length.load(Relaxed) as usize;
    let (entry, reading) = (&entries[index], clock.ticks());
    entry[0].store(reading, Relaxed);
    entry[1].store(top.unmarked().0, Relaxed);
    entry[2].store(event, Relaxed);
    length.store(index as u64 + 1, Release);
    if index + 1 == JOURNAL_ENTRIES {
        turn_page(counters, clock, reading);
    }
}

#[cold]
fn turn_page(counters: &ThreadCounters, clock: &FastClock, since: u64) {
    let mut stopwatch = emptied(counters);
    let spent = clock.ticks().saturating_sub(since);
    if clock.to_ns(spent) < LONGEST_BOOKING_NS {
        stopwatch.skip(spent);
    }
}

/// Like `booked`, and the journal starts anew. Only for the thread that owns the counters.
pub fn emptied(counters: &ThreadCounters) -> MutexGuard<'_, Stopwatch> {
    let mut stopwatch = booked(counters);
    if std::mem::take(&mut stopwatch.booked_entries) != 0 {
        counters.block.journal().0.store(0, Relaxed);
    }
    stopwatch
}

/// Like `booked`, and open calls have their time so far. The clock is read first, so the booking is no part of it.
pub fn caught_up(counters: &ThreadCounters) -> MutexGuard<'_, Stopwatch> {
    let reading = counters.timing.clock().map_or(0, FastClock::ticks);
    let mut stopwatch = booked(counters);
    stopwatch.run_until(reading, counters.timing.cost());
    stopwatch
}

/// The thread's stopwatch, with all that its journal holds so far.
pub fn booked(counters: &ThreadCounters) -> MutexGuard<'_, Stopwatch> {
    let mut stopwatch = lock(&counters.stopwatch);
    let Some(clock) = counters.timing.clock() else { return stopwatch };
    let ((length, entries), cost) = (counters.block.journal(), counters.timing.cost());
    let length = length.load(Acquire) as usize;
    let first = std::mem::replace(&mut stopwatch.booked_entries, length);
    for [reading, top, event] in &entries[first..length] {
        let (reading, top) = (reading.load(Relaxed), Top(top.load(Relaxed)));
        match event.load(Relaxed) {
            EXIT => stopwatch.exit(reading, top, cost, clock),
            id if id as u32 & RESUMED != 0 => stopwatch.enter_again(reading, top, id as u32 & !RESUMED, cost),
            id => {
                stopwatch.enter(reading, top, id as u32, cost);
                stopwatch.entered.iter_mut().for_each(|calls| *calls.entry(id as u32).or_default() += 1);
            }
        }
    }
    stopwatch
}
