//! A block counts for a scope. To tell one entry's calls from the next one's, it is read between them, where that is
//! affordable.

use super::blocks::Assignment;
use super::entry_log::EntryLog;
use super::latency::LONG_NS;
use super::names::ScopeId;
use pprof_native::thread::OsThread;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64};
use std::sync::{Arc, Weak};
use std::time::Instant;

/// All threads' readings together may take this part of one CPU.
const REST: u64 = 100;
/// How far ahead of that they may be when an entry gets its first. Its last may go twice as far.
const ADVANCE_NS: u64 = 50_000_000 * REST;
/// A scope is short once this many more of its latest entries were short than long.
const SHORT_LEAD: u8 = 4;

pub struct Readings {
    pub counts_calls: AtomicBool,
    origin: Instant,
    /// Since the origin, when the readings so far are paid for.
    paid_at_ns: AtomicU64,
    /// Scopes may share one, which at worst costs an entry its calls.
    short_leads: [AtomicU8; 4096],
}

impl Default for Readings {
    fn default() -> Self {
        let (counts_calls, paid_at_ns) = Default::default();
        Self {
            counts_calls,
            origin: Instant::now(),
            paid_at_ns,
            short_leads: [const { AtomicU8::new(0) }; 4096],
        }
    }
}

impl Readings {
    fn short_lead(&self, scope: ScopeId) -> &AtomicU8 {
        &self.short_leads[scope as usize % self.short_leads.len()]
    }

    pub fn note(&self, scope: ScopeId, duration_ns: u64) {
        let old = self.short_lead(scope).load(Relaxed);
        let new = if duration_ns < LONG_NS { (old + 1).min(2 * SHORT_LEAD) } else { old.saturating_sub(1) };
        // All threads share it, so it is seldom written.
        if new != old {
            self.short_lead(scope).store(new, Relaxed);
        }
    }

    fn now_ns(&self) -> u64 {
        self.origin.elapsed().as_nanos() as u64
    }

    fn can_advance(&self, ns: u64) -> bool {
        self.paid_at_ns.load(Relaxed) < self.now_ns() + ns
    }

    /// The block is about to count for `next`. If it must be read first, this returns what its `entry` is after that.
    pub fn turn(&self, block: &mut Assignment, next: Option<&Arc<EntryLog>>) -> Option<Weak<EntryLog>> {
        if next.is_some_and(|it| std::ptr::eq(block.entry.as_ptr(), &**it)) {
            return None;
        }
        let kept_if = |log: &Arc<EntryLog>, is_affordable: &dyn Fn() -> bool| {
            if !log.lacks_calls.load(Relaxed) && !is_affordable() {
                log.lacks_calls.store(true, Relaxed);
            }
            !log.lacks_calls.load(Relaxed)
        };
        let is_unread = !std::mem::take(&mut block.is_fresh);
        let may_begin = || {
            let is_long = block.unnamed.is_some() || self.short_lead(block.owner).load(Relaxed) < SHORT_LEAD;
            self.counts_calls.load(Relaxed) && is_long && self.can_advance(ADVANCE_NS)
        };
        let next = next.filter(|it| kept_if(it, &may_begin)).map_or_else(Weak::new, Arc::downgrade);
        let ends_one =
            block.entry.upgrade().is_some_and(|it| kept_if(&it, &|| self.can_advance(2 * ADVANCE_NS)));
        if is_unread && (ends_one || next.strong_count() > 0) {
            return Some(next);
        }
        block.entry = next;
        None
    }

    pub fn pay_for(&self, reading: impl FnOnce()) {
        let cpu_ns = || OsThread::current().cpu_ns().unwrap_or(0);
        let before_ns = cpu_ns();
        reading();
        self.paid_at_ns.fetch_max(self.now_ns(), Relaxed);
        self.paid_at_ns.fetch_add(cpu_ns().saturating_sub(before_ns) * REST, Relaxed);
    }
}
