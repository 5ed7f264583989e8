//! A loop whose iterations for each call are as many as its calls, or half as many.

use super::finding::{LEAST_NS, is_at_least};
use super::wording::{Spot, exact_calls, share_of_all, short_name};
use super::work::Work;
use super::{Finding, FindingKind};
use crate::model::Measure;
use crate::model::units::{format_count, plural};

/// Of the program's work.
const PERCENT: u64 = 8;
/// With fewer, two counts agree by chance too often.
pub(super) const LEAST_CALLS: u64 = 1_000;
/// A search or a shift takes nanoseconds a step. Dearer steps are the program's purpose.
const MOST_STEP_NS: u64 = 200;

pub(super) fn find(work: &Work) -> Vec<Finding> {
    let mut dear = Vec::from_iter(
        work.totals().into_iter().filter(|it| it.1 >= LEAST_NS && is_at_least(it.1, PERCENT, work.sum)),
    );
    dear.sort_unstable();
    dear.into_iter().filter_map(|(method, _)| in_method(work, method)).collect()
}

fn in_method(work: &Work, method: u32) -> Option<Finding> {
    let profile = work.profile;
    let calls = exact_calls(profile, method).filter(|&it| it >= LEAST_CALLS)?;
    let samples = &work.under(method);
    let loops = profile.loops(Some(method)).map(|(code, count)| (Spot { method, line: code.line }, count));
    let callees = samples.split(|it| {
        let at = samples.frame_of(it, method)?;
        let beneath = profile.stack(it.frame).take_while(|&frame| frame != at);
        beneath.map(|frame| profile.frame(frame).method).filter(|&it| profile.calls(it).weight() > 0).last()
    });
    let called = callees.iter().map(|&(method, _)| (Spot { method, line: 0 }, profile.calls(method)));
    let steps = loops.chain(called).filter_map(|(step, count)| Some((step, count.known()?)));
    let steps: Vec<_> = steps
        .filter(|it| it.1 / calls >= LEAST_CALLS / 2 - 2 && samples.sum / it.1 <= MOST_STEP_NS)
        .collect();
    steps.first()?;
    // The series may begin again with each call of a method further out.
    let way = samples.callers(method);
    let outer = way.iter().filter_map(|it| Some((exact_calls(profile, it.method)?, Some(it.method))));
    let (rounds, round, step, steps) = [(1, None)].into_iter().chain(outer).find_map(|(rounds, round)| {
        let &(step, steps) = steps.iter().find(|it| is_square(calls / rounds, it.1 as f64 / calls as f64))?;
        Some((rounds, round, step, steps))
    })?;

    let each = format_count((steps + calls / 2) / calls);
    let does = if step.method == method {
        format!("a loop runs {each} times")
    } else {
        format!("{} is called {each} times", short_name(step.method(profile)))
    };
    let within = round.map(|it| {
        format!(
            ", {} for each of {}",
            format_count(calls / rounds),
            short_name(&profile.methods[it as usize])
        )
    });
    let predicate = format!(
        "takes {}. It has {}{}, and for each of them {does} on average, so twice the input would cost four times as much",
        share_of_all(profile, profile.rows[method as usize].total(Measure::Running).weight()),
        plural(calls, "call"),
        within.unwrap_or_default()
    );
    let finding =
        samples.spot(method).finding(profile, FindingKind::Quadratic, samples.sum, &predicate, "--callees");
    let related = Vec::from_iter((step.method != method).then_some((step.method, step.line)));
    Some(Finding { related, ..finding }.reached_in(samples))
}

/// Whether each of `calls` goes over all the items, or over those before its own. Round numbers agree by chance, as
/// in a thousand rounds over a thousand items.
fn is_square(calls: u64, steps_each: f64) -> bool {
    let is_round = (steps_each + 0.25) % 50.0 < 0.5;
    // A few of the calls may be for something else.
    let slack = if is_round { 1.0 } else { (calls as f64 / 500.0).max(2.0) };
    !(is_round && calls.is_multiple_of(100))
        && [1.0, 2.0].iter().any(|it| (steps_each - calls as f64 / it).abs() <= slack)
}
