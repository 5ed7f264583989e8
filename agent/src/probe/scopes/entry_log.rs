//! What one entry did. It lasts longer than the entry only if that is kept as a slow or a typical one.

use super::tally::Tally;
use crate::support::lock;
use rustc_hash::FxHashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, Weak};
use std::time::Instant;

/// Threads take turns at these, so that few share a lock.
pub(super) const SHARDS: usize = 64;

/// The length of all the collector's pauses so far.
pub static PAUSED_NS: AtomicU64 = AtomicU64::new(0);
static LOGS: LazyLock<[Mutex<Logs>; SHARDS]> = LazyLock::new(|| std::array::from_fn(|_| Mutex::default()));

#[derive(Default)]
#[repr(align(128))]
struct Logs {
    last_id: u32,
    by_id: FxHashMap<u32, Weak<EntryLog>>,
}

pub struct EntryLog {
    /// What its samples are labelled with. It is never 0.
    pub id: u32,
    /// Some of its calls were not told from those of other entries.
    pub lacks_calls: AtomicBool,
    facts: Mutex<Facts>,
}

#[derive(Default)]
pub struct Facts {
    /// `None` if it is not timed.
    pub began: Option<Instant>,
    pub duration_ns: Option<u64>,
    /// In the collector's pauses. Until it ends, those before it.
    pub paused_ns: u64,
    /// In the scopes that were opened inside it.
    pub nested_ns: u64,
    /// With no thread working or waiting for it.
    pub unattended_ns: u64,
    pub bytes: u64,
    /// By text: how often, and how long.
    pub queries: FxHashMap<Arc<str>, (u64, u64)>,
    /// Only its calls.
    pub tally: Tally,
    /// By a recording's place and state, and whether it was one-time work: the time and the number of samples.
    pub times: FxHashMap<(u32, u32, bool), (u64, u64)>,
    /// In the recording, unless it began before that.
    pub start_ns: Option<u64>,
    outer: Option<Arc<EntryLog>>,
    workers: u32,
    most_workers: u32,
    left_at: Option<Instant>,
}

/// A thread works for an entry for as long as this lasts.
pub(super) struct Attendance(Arc<EntryLog>);

pub(super) fn own_shard() -> usize {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    thread_local!(static SHARD: usize = NEXT.fetch_add(1, Relaxed) % SHARDS);
    SHARD.with(|it| *it)
}

impl EntryLog {
    pub(super) fn new() -> Arc<Self> {
        let shard = own_shard();
        let logs = &mut *lock(&LOGS[shard]);
        let next =
            |id: &u32| Some(id.wrapping_add(SHARDS as u32) / SHARDS as u32 * SHARDS as u32 + shard as u32);
        let mut ids = std::iter::successors(next(&logs.last_id), next);
        let id = ids.find(|id| *id != 0 && !logs.by_id.contains_key(id)).unwrap_or_default();
        let log = Arc::new(Self { id, lacks_calls: false.into(), facts: Mutex::default() });
        logs.last_id = id;
        logs.by_id.insert(id, Arc::downgrade(&log));
        log
    }

    /// `None` once nobody wants it.
    pub fn find(id: u32) -> Option<Arc<Self>> {
        lock(&LOGS[id as usize % SHARDS]).by_id.get(&id)?.upgrade()
    }

    /// No other lock is taken while this is held.
    pub fn facts(&self) -> MutexGuard<'_, Facts> {
        lock(&self.facts)
    }

    pub(super) fn begin(&self, outer: Option<Arc<Self>>) {
        let facts = &mut *self.facts();
        (facts.outer, facts.paused_ns, facts.began) = (outer, PAUSED_NS.load(Relaxed), Some(Instant::now()));
    }

    /// Returns its duration, if it is timed.
    pub(super) fn end(&self) -> Option<u64> {
        let (now, mut facts) = (Instant::now(), self.facts());
        let ns = (now - facts.began?).as_nanos() as u64;
        facts.attend_from(|| now);
        facts.paused_ns = (PAUSED_NS.load(Relaxed) - facts.paused_ns).min(ns);
        facts.duration_ns = Some(ns);
        let outer = facts.outer.take();
        drop(facts);
        outer.inspect(|outer| outer.facts().nested_ns += ns);
        Some(ns)
    }

    pub(super) fn attend(self: &Arc<Self>) -> Attendance {
        let facts = &mut *self.facts();
        facts.attend_from(Instant::now);
        facts.most_workers = facts.most_workers.max(facts.workers);
        Attendance(self.clone())
    }
}

impl Facts {
    /// A sample stands for a whole interval, so a short entry's may add up to more than its threads can have spent.
    /// This is the factor that makes them fit.
    pub fn scale_of_times(&self) -> f64 {
        let attended_ns = self.duration_ns.unwrap_or(0).saturating_sub(self.unattended_ns);
        let most_ns = attended_ns.saturating_mul(self.most_workers.into()).saturating_sub(self.nested_ns);
        (most_ns as f64 / self.times.values().map(|it| it.0 as f64).sum::<f64>()).min(1.0)
    }

    fn attend_from(&mut self, now: impl FnOnce() -> Instant) {
        self.workers += 1;
        self.unattended_ns += self.left_at.take().map_or(0, |it| (now() - it).as_nanos() as u64);
    }
}

impl Drop for Attendance {
    fn drop(&mut self) {
        let mut facts = self.0.facts();
        facts.workers -= 1;
        facts.left_at = (facts.workers == 0).then(Instant::now);
    }
}

impl Drop for EntryLog {
    fn drop(&mut self) {
        lock(&LOGS[self.id as usize % SHARDS]).by_id.remove(&self.id);
    }
}
