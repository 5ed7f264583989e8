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
/// A copy moves several bytes a nanosecond. A method that takes longer than this for each does something else.
const MOST_NS_FOR_A_BYTE: u64 = 2;

pub(super) fn find(work: &Work) -> Vec<Finding> {
    let profile = work.profile;
    let leaf = |it: &Sample| work.leaf(it).map(|frame| Spot::of(profile.frame(frame)));
    let site = |it: &Sample| {
        let state = profile.state(it);
        state.size_class?;
        Some((leaf(it)?, state.allocated.as_deref()?))
    };
    let at_site = |((spot, class), bytes): ((Spot, &str), Work)| {
        (bytes.sum * MOST_NS_FOR_A_BYTE >= LEAST_NS && bytes.seen() >= 2 * FEW_SAMPLES).then_some(())?;
        let objects = profile.samples_of(Measure::Objects).filter(|it| site(it) == Some((spot, class)));
        let copies: u64 = objects.map(|it| it.value).sum();
        let each = bytes.sum.checked_div(copies)?;
        // Copies of all that came before are about as long as they are many: in the run, or in one call of a caller.
        let way = bytes.callers(spot.method);
        let rounds = [&spot].into_iter().chain(&way).filter_map(|it| exact_calls(profile, it.method));
        let series = rounds.map(|calls| copies / calls).find(|&it| it >= LEAST_CALLS / 2).unwrap_or(copies);
        (copies >= LEAST_CALLS && each >= series / 8 && grows_in_small_steps(&bytes)).then_some(())?;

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

/// Whether the arrays come in every size up to the largest. Twice the size then has four times the bytes, where a
/// buffer that doubles has twice as many, and one of a fixed size has no others.
fn grows_in_small_steps(bytes: &Work) -> bool {
    let classes = bytes.split(|it| bytes.profile.state(it).size_class);
    // The largest class may have only just begun.
    let top = classes.iter().map(|it| it.0).max().unwrap_or(0);
    let below =
        |steps: u8| classes.iter().find(|it| it.0.saturating_add(steps) == top).map_or(0, |it| it.1.sum);
    below(2) > 0 && below(1) >= 2 * below(2) && below(1) >= 10 * below(3)
}
