//! Charges what a thread allocates to whomever it works for.

use super::blocks::State;
use super::names::NONE;
use super::switch::Scopes;
use crate::jvm::{Allocator, Env};
use crate::probe::thread_counters::ThreadCounters;
use crate::support::lock;
use std::sync::atomic::Ordering::Relaxed;

/// A thread's bytes at one moment, without those of the agent.
#[derive(Clone, Copy)]
pub struct Reading(Allocator, u64);

impl Reading {
    fn new(counters: &ThreadCounters, allocator: Allocator, bytes: u64) -> Self {
        Self(allocator, bytes.saturating_sub(counters.scope_blocks.agents_bytes.load(Relaxed)))
    }

    /// It calls into the JVM.
    pub(super) fn of_own_thread(env: &Env, counters: &ThreadCounters) -> Option<Self> {
        env.allocated_bytes().map(|(allocator, bytes)| Self::new(counters, allocator, bytes))
    }
}

impl State {
    /// Charges the bytes since the last reading to the present owners.
    pub(super) fn charge_bytes(&mut self, counters: &ThreadCounters, now: Option<Reading>) {
        let (Some(last), Some(now), false) = (&mut self.bytes, now, counters.is_unobserved()) else { return };
        let Some(bytes) = now.1.checked_sub(last.1).filter(|&it| it != 0) else { return };
        last.1 = now.1;
        self.context.task.api_counts.add_bytes(bytes);
        self.context.entry().inspect(|entry| entry.log.facts().bytes += bytes);
        if self.scope != NONE && !counters.is_muted() {
            self.assignments[counters.scope_blocks.current()].bytes += bytes;
        }
    }

    /// Any thread may call this. One that ends has emptied its context, and so has no reading.
    pub(super) fn charge_bytes_so_far(&mut self, counters: &ThreadCounters) {
        let now = self.bytes.and_then(|Reading(it, _)| Some(Reading::new(counters, it, it.bytes()?)));
        self.charge_bytes(counters, now);
    }
}

impl Scopes {
    pub fn catch_up_on_bytes(&self, counters: &ThreadCounters) {
        lock(&counters.scope_blocks.state).charge_bytes_so_far(counters);
    }
}
