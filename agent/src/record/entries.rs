//! Gives an entry its own samples.

use super::rows::Spot;
use crate::probe::scopes::{EntryLog, ONE_TIME};
use crate::sample::{Activity, Sample};
use pprof_profile::Wait;
use std::time::{Duration, Instant};

/// What its tasks do after its end has not delayed it. Pauses are measured for each entry, not sampled. One
/// from before `since` may be in a period that has been closed.
pub fn add_sample(sample: &Sample, spot: Spot, ns: u64, since: Option<Instant>) -> Option<()> {
    let is_pause = matches!(sample.activity, Activity::Waiting { kind: Wait::GcPause, .. });
    let log = EntryLog::find(Some(sample.entry).filter(|&id| id != 0 && !is_pause)?)?;
    let facts = &mut *log.facts();
    let age = sample.seen_at.checked_duration_since(facts.began.filter(|&it| since <= Some(it))?)?;
    let longest_ns = facts.duration_ns.unwrap_or(u64::MAX);
    (age <= Duration::from_nanos(longest_ns)).then_some(())?;
    let time = facts.times.entry((spot.place, spot.state, spot.scope == ONE_TIME)).or_default();
    *time = (time.0 + ns.min(longest_ns), time.1 + 1);
    Some(())
}
