//! Memory that is never let go: the sites that the agent has seen grow, and what filled a heap that ran out.

use super::wording::{Spot, grouped};
use super::{Finding, FindingKind};
use crate::analysis::own::MyCode;
use crate::model::units::{format_bytes, format_percent};
use crate::model::{Measure, Sample, ranked};
use std::cmp::Reverse;

const MOST: usize = 3;
/// Of a longer path, the innermost steps are shown, and the user's last.
const STEPS: usize = 4;

pub(super) fn find(mine: &MyCode) -> Vec<Finding> {
    let profile = mine.profile;
    let growth = |samples: &[&Sample]| samples.iter().map(|it| profile.state(it).leaks).sum::<u64>();
    // One leak has many lines, such as those of an entry, its key and its node, but one of the user's leads to them all.
    let cause = |it: &Sample| Spot::of(profile.frame(mine.own[it.frame as usize].unwrap_or(it.frame)));
    let is_out = profile.run.heap_ran_out;
    let suspects = profile.samples_of(Measure::Live).filter(|it| is_out || profile.state(it).leaks > 0);
    let mut causes: Vec<_> = grouped(suspects.map(|it| (cause(it), it))).into_values().collect();
    causes.sort_by_key(|it| Reverse(if is_out { bytes(it) } else { growth(it) }));
    let (mut found, all) = (Vec::new(), profile.whole.own(Measure::Live).weight());
    for samples in &causes {
        let rate =
            Some(growth(samples)).filter(|&it| it > 0).map(|it| format!("{} a minute", format_bytes(it)));
        let held = format_bytes(bytes(samples));
        match rate {
            rate if is_out && found.is_empty() => {
                let grew = rate.map(|it| format!(", and grew by {it}")).unwrap_or_default();
                let share = format_percent(bytes(samples), all);
                let figures = format!("held {held} at the OutOfMemoryError, {share} of the live bytes{grew}");
                found.push(finding(mine, FindingKind::OutOfMemory, samples, &figures));
            }
            Some(rate) if found.len() < MOST => {
                found.push(finding(
                    mine,
                    FindingKind::Leak,
                    samples,
                    &format!("piles up at {rate}, {held} so far"),
                ));
            }
            _ => {}
        }
    }
    found
}

fn bytes(samples: &[&Sample]) -> u64 {
    samples.iter().map(|it| it.value).sum()
}

/// It names the line and the path with the most bytes.
fn finding(mine: &MyCode, kind: FindingKind, samples: &[&Sample], figures: &str) -> Finding {
    let profile = mine.profile;
    let at = |frame| Spot::of(profile.frame(frame));
    let (spot, at_spot) = ranked(samples.iter().map(|it| (at(it.frame), it.value)))[0];
    let there = || samples.iter().filter(|it| at(it.frame) == spot);
    let frame = ranked(there().map(|it| (it.frame, it.value)))[0].0;
    let class = ranked(there().map(|it| (&profile.state(it).allocated, it.value)))[0]
        .0
        .as_deref()
        .unwrap_or_default();
    let class = class.rsplit('.').next().unwrap_or(class);

    let own = mine.own[frame as usize];
    let (mut path, mut related) = (Vec::new(), Vec::new());
    for (depth, step) in profile.stack(frame).enumerate().skip(1) {
        if depth <= STEPS || Some(step) == own {
            path.push(at(step).name(profile));
            related.push((at(step).method, at(step).line));
        } else if path.last().is_some_and(|it| it != "…") {
            path.push("…".into());
        }
    }
    let others = if at_spot < bytes(samples) / 10 * 9 {
        ", with what other lines add under the same call,"
    } else {
        ""
    };
    let called =
        if path.is_empty() { String::new() } else { format!(". It is called from {}", path.join(" ← ")) };
    let predicate = format!("allocates {class}, which{others} {figures}{called}");
    let finding = spot.finding(profile, kind, 0, &predicate, "--sort live --callers");
    Finding { related, ..finding }
}
