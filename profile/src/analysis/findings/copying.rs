//! A copy that grows with each call. Copying executes no bytecodes, so it shows only in bytes.

use super::finding::{LEAST_NS, is_at_least};
use super::quadratic::LEAST_CALLS;
use super::wording::{Spot, exact_calls, in_calls};
use super::work::Work;
use super::{Finding, FindingKind};
use crate::model::units::format_bytes;
use crate::model::{FEW_SAMPLES, Measure, Sample};

/// Of the program's work.
const PERCENT: u64 = 10;
/// A smaller array is copied in less time than most calls take.
const LEAST_BYTES: u64 = 4096;
/// A copy moves several bytes a nanosecond. A method that takes longer than this for each does something else.
const MOST_NS_FOR_A_BYTE: u64 = 2;

pub(super) fn find(work: &Work) -> Vec<Finding> {
    let profile = work.profile;
    let leaf = |it: &Sample| work.leaf(it).map(|frame| Spot::of(profile.frame(frame)));
    let site = |it: &Sample| {
        Some((leaf(it)?, profile.state(it).allocated.as_deref().filter(|it| it.ends_with("[]"))?))
    };
    let at_site = |((spot, class), bytes): ((Spot, &str), Work)| {
        (bytes.sum * MOST_NS_FOR_A_BYTE >= LEAST_NS && bytes.seen() >= 2 * FEW_SAMPLES).then_some(())?;
        let objects = profile.samples_of(Measure::Objects).filter(|it| site(it) == Some((spot, class)));
        let copies: u64 = objects.map(|it| it.value).sum();
        let each = bytes.sum.checked_div(copies).filter(|&it| it >= LEAST_BYTES)?;
        // Copies of all that came before are about as long as they are many: in the run, or in one call of a caller.
        let way = bytes.callers(spot.method);
        let rounds = [&spot].into_iter().chain(&way).filter_map(|it| exact_calls(profile, it.method));
        let series = rounds.map(|calls| copies / calls).find(|&it| it >= LEAST_CALLS / 2).unwrap_or(copies);
        let is_fixed_buffer =
            [each, each / 2].iter().any(|it| it.next_power_of_two().abs_diff(each) < each / 100);
        (copies >= LEAST_CALLS && each >= series / 8 && !is_fixed_buffer).then_some(())?;

        // The JIT charges some of an inlined copy to the caller.
        let is_near = |at: Spot| [&spot].into_iter().chain(way.first()).any(|it| it.method == at.method);
        let ns = work.filter(|it| leaf(it).is_some_and(is_near)).sum;
        let is_dear = ns >= LEAST_NS && is_at_least(ns, PERCENT, work.sum);
        (is_dear && ns <= bytes.sum * MOST_NS_FOR_A_BYTE).then_some(())?;
        let predicate = format!(
            "allocates {} of {class}{}, {} at a time on average, as when each step copies all that came before",
            format_bytes(bytes.sum),
            in_calls(profile, spot.method),
            format_bytes(each)
        );
        Some(Finding {
            to_prove: Some("pprof-jvm growth tells how the bytes grow with the input"),
            ..spot.finding(profile, FindingKind::Copying, ns, &predicate, "--callers").reached_in(&bytes)
        })
    };
    Work::new(profile, profile.samples_of(Measure::Bytes))
        .split(site)
        .into_iter()
        .filter_map(at_site)
        .collect()
}
