//! A lock that threads queue for.

use super::finding::{LEAST_NS, is_at_least};
use super::wording::{Spot, exact_calls};
use super::work::Work;
use super::{Finding, FindingKind};
use crate::analysis::own::MyCode;
use crate::model::Wait;
use crate::model::units::{format_duration, plural};

/// Of the running time of the user's code, and of the recording's duration.
const PERCENT_OF_RUNNING: u64 = 10;
const PERCENT_OF_DURATION: u64 = 1;
/// A library fills its caches in fewer calls.
const MANY_CALLS: u64 = 100;

pub(super) fn find(mine: &MyCode) -> Vec<Finding> {
    let profile = mine.profile;
    let all = Work::new(profile, profile.times())
        .filter(|it| profile.state(it).waiting == Some(Wait::Lock) && mine.charge(it).is_some());
    let mut found = Vec::new();
    for (spot, waits) in all.split(|it| all.leaf(it).map(|frame| Spot::of(profile.frame(frame)))) {
        let waited = waits.sum;
        if waited < LEAST_NS
            || !is_at_least(waited, PERCENT_OF_RUNNING, mine.running_ns)
            || !is_at_least(waited, PERCENT_OF_DURATION, profile.run.duration_ns)
        {
            continue;
        }
        // Threads meet once at a library's empty cache. That is a fault only if it outlasts their work.
        let is_rare = exact_calls(profile, spot.method).is_some_and(|calls| calls < MANY_CALLS);
        if is_rare && waited < mine.running_ns && !profile.own_code().contains(spot.method(profile)) {
            continue;
        }
        let classes = waits.split(|it| profile.state(it).lock_class());
        let class = classes.first().map(|(class, _)| format!(" ({class})")).unwrap_or_default();
        let each = exact_calls(profile, spot.method).filter(|&calls| calls > 1).map(|calls| {
            format!(", {} for each of its {}", format_duration(waited / calls), plural(calls, "call"))
        });
        let predicate = format!(
            "makes threads queue {} for a lock{class}{}",
            format_duration(waited),
            each.unwrap_or_default()
        );
        found.push(
            spot.finding(profile, FindingKind::Lock, waited, &predicate, "--callees").reached_in(&waits),
        );
    }
    found
}
