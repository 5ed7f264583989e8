//! A query or other I/O call that is repeated many times for each request.
//!
//! Counts say how often the call ran, and samples say from where. Only a scope has both at once.

use super::finding::{LEAST_NS, is_at_least};
use super::wording::{Spot, exact_calls, grouped, ranked, short_name};
use super::{Finding, FindingKind};
use crate::analysis::line_stacks::Time;
use crate::analysis::own::OwnTime;
use crate::model::units::{format_count, format_duration, format_percent, plural};
use crate::model::{FEW_SAMPLES, Method, Profile, Wait};
use pprof_frameworks::io;
use std::collections::BTreeSet;

/// For each call of the method that repeats it.
const MANY: u64 = 10;
const LEAST_REQUESTS: u64 = 3;
/// Of the I/O call's time.
const PERCENT_OF_CALL: u64 = 20;
/// Of the running time of the user's code: with counts, and without.
const PERCENT: u64 = 5;
const PERCENT_UNCOUNTED: u64 = 15;

/// A sample in an I/O call.
struct Sample<'a> {
    time: &'a Time<'a>,
    /// The frame that counts the call.
    call: u32,
    /// The own frames from that one to the root.
    own: Vec<u32>,
}

pub(super) fn find(time: &OwnTime) -> Vec<Finding> {
    let stacks = &time.stacks;
    // The innermost is the driver's, so a pool's wrapper does not count as well.
    let statement = stacks.nearest(|frame| is_statement(stacks.method(frame)));
    let counted = stacks.nearest(|frame| stacks.method(frame).kind.has_probes());
    let samples = time.charged.iter().map(|it| &it.time).filter(|it| it.caused_ns() > 0).filter_map(|it| {
        let call = statement[it.frame as usize].or(counted[it.frame as usize].filter(|_| is_io(it)))?;
        let own = stacks.stack(call).filter(|&frame| time.own[frame as usize] == Some(frame)).collect();
        Some(((stacks.frame(call).method, it.scope), Sample { time: it, call, own }))
    });
    let calls =
        grouped(samples).into_iter().map(|((method, scope), samples)| Call { time, method, scope, samples });
    let mut found: Vec<Finding> = calls.flat_map(|call| call.findings()).collect();
    found.sort_by_key(|it| std::cmp::Reverse(it.cost_ns));
    found
}

/// A batch is the cure, not the fault.
fn is_statement(method: &Method) -> bool {
    let types = method.implements.iter().chain([&method.class]).map(String::as_str);
    io::sends_statement(types, &method.name, &method.descriptor) && !method.name.ends_with("Batch")
}

fn is_io(time: &Time) -> bool {
    let inside = time.state.inside.as_deref().unwrap_or_default();
    time.state.waiting == Some(Wait::Native) || io::is_jdk_io(inside)
}

/// The samples of one I/O method, in one scope or outside all.
struct Call<'a> {
    time: &'a OwnTime<'a>,
    method: u32,
    scope: Option<u32>,
    samples: Vec<Sample<'a>>,
}

/// How often a line of the user's makes the call.
struct Repetition {
    spot: Spot,
    /// Of the call, from anywhere.
    count: u64,
    /// The calls of the spot's method.
    requests: u64,
    /// An estimate of the call's count for each.
    each: u64,
    sampled_ns: u64,
}

impl Call<'_> {
    fn profile(&self) -> &Profile {
        self.time.stacks.profile
    }

    fn spot(&self, frame: u32) -> Spot {
        Spot::of(self.time.stacks.frame(frame))
    }

    fn findings(&self) -> Vec<Finding> {
        if self.profile().run.no_call_counts {
            return self.uncounted().into_iter().collect();
        }
        let spots: BTreeSet<Spot> =
            self.samples.iter().flat_map(|it| &it.own).map(|&it| self.spot(it)).collect();
        let repeating: Vec<Repetition> = spots.into_iter().filter_map(|spot| self.repetition(spot)).collect();
        // The loop is in the innermost of them. Its callers only pass the request on.
        let innermost = self.samples.iter().filter_map(|sample| {
            let spot = |&frame: &u32| repeating.iter().position(|it| it.spot == self.spot(frame));
            Some((sample.own.iter().find_map(spot)?, sample.time.caused_ns()))
        });
        let loops = ranked(innermost).into_iter().filter(|&(it, ns)| ns >= repeating[it].sampled_ns / 2);
        loops.filter_map(|(it, _)| self.finding(&repeating[it])).collect()
    }

    fn calls(&self, method: u32) -> Option<u64> {
        let all = exact_calls(self.profile(), &self.profile().methods[method as usize])?;
        let Some(scope) = self.scope else { return Some(all) };
        self.profile().scopes[scope as usize].calls.iter().find(|it| it.0 == method).map(|it| it.1)
    }

    fn repetition(&self, spot: Spot) -> Option<Repetition> {
        let (under, others): (Vec<&Sample>, Vec<&Sample>) =
            self.samples.iter().partition(|it| it.own.iter().any(|&frame| self.spot(frame) == spot));
        let ns = |samples: &[&Sample]| samples.iter().map(|it| it.time.caused_ns()).sum::<u64>();
        let (sampled_ns, all_ns) = (ns(&under), ns(&under) + ns(&others));
        let is_supported = under.iter().map(|it| it.time.samples).sum::<u64>() >= FEW_SAMPLES;
        if !is_supported || !is_at_least(sampled_ns, PERCENT_OF_CALL, all_ns) {
            return None;
        }
        let requests = self.calls(spot.method).filter(|&calls| self.are_requests(spot, calls, under[0]))?;
        let (count, here) = if spot.method == self.method {
            let line = spot.method(self.profile()).lines.iter().find(|it| it.line == spot.line)?;
            line.count.filter(|_| self.scope.is_none()).map(|count| (count, count))?
        } else {
            // One slow query must not be taken for many, so each call of another caller keeps one for itself.
            let caller =
                |it: &&Sample| it.own.iter().find(|&&frame| frame != it.call).map(|&it| self.spot(it).method);
            let callers: BTreeSet<u32> = others.iter().filter_map(caller).collect();
            let elsewhere: u64 = callers.into_iter().filter_map(|it| self.calls(it)).sum();
            let count = self.calls(self.method)?;
            let by_time = (count as f64 * sampled_ns as f64 / all_ns as f64) as u64;
            (count, by_time.min(count.saturating_sub(elsewhere)))
        };
        let each = here / requests;
        (each >= MANY).then_some(Repetition { spot, count, requests, each, sampled_ns })
    }

    /// A method that each thread enters once is the loop that takes the requests, unless a framework called it.
    fn are_requests(&self, spot: Spot, calls: u64, sample: &Sample) -> bool {
        let threads =
            self.profile().threads.iter().filter(|it| it.calls.iter().any(|it| it.0 == spot.method));
        let is_called_back = sample.own.last().is_some_and(|&it| self.time.stacks.frame(it).parent.is_some());
        calls >= LEAST_REQUESTS && (is_called_back || calls > threads.map(|it| it.count.max(1)).sum())
    }

    /// All that the line takes: a query's cost is mostly in the layers around it.
    fn cost_ns(&self, spot: Spot) -> u64 {
        let under = self.time.stacks.nearest(|frame| self.spot(frame) == spot);
        let times = self.time.charged.iter().map(|it| &it.time).filter(|it| it.scope == self.scope);
        times.filter(|it| under[it.frame as usize].is_some()).map(Time::caused_ns).sum()
    }

    fn finding(&self, found: &Repetition) -> Option<Finding> {
        let (profile, &Repetition { spot, count, requests, each, sampled_ns }) = (self.profile(), found);
        let cost_ns = self.cost_ns(spot);
        let call = &profile.methods[self.method as usize];
        let least_ns = if is_statement(call) { LEAST_NS / 4 } else { LEAST_NS };
        if cost_ns < least_ns || !is_at_least(cost_ns, PERCENT, self.time.running_ns) {
            return None;
        }
        let what = if is_statement(call) { "SQL statements" } else { "I/O calls" };
        let (cost, name, times) = (format_duration(cost_ns), short_name(call), format_count(count));
        let calls = plural(requests, "call");
        let scope = self.scope.map(|it| &profile.scopes[it as usize]).filter(|it| it.entries > 0);
        let (predicate, to_prove) = if spot.method == self.method {
            (format!("takes {cost} on a line that does I/O, and that ran {times} times in {calls}"), None)
        } else if let Some(scope) = scope {
            let count = if is_statement(call) && scope.statements > 0 { scope.statements } else { count };
            let (each, entries) = (average(count, scope.entries), format_count(scope.entries));
            let evidence = format!("{} in {entries} entries", format_count(count));
            (format!("takes {cost} in {}, which makes {each} {what} each time: {evidence}", scope.name), None)
        } else {
            let all_ns = self.samples.iter().map(|it| it.time.caused_ns()).sum();
            let evidence = format!(
                "{name} ran {times} times, with {} of its time here",
                format_percent(sampled_ns, all_ns)
            );
            let predicate = format!(
                "takes {cost}, and makes about {} {what} in each of its {calls}: {evidence}",
                rough(each)
            );
            (predicate, Some("--scope endpoints (or tests) counts them exactly"))
        };
        let finding = spot.finding(profile, FindingKind::RepeatedIo, cost_ns, &predicate, "--callees");
        Some(Finding { scope: self.scope, to_prove, ..finding })
    }

    /// Without counts, many quick statements and one slow one look the same.
    fn uncounted(&self) -> Option<Finding> {
        let profile = self.profile();
        let call = Some(&profile.methods[self.method as usize]).filter(|it| is_statement(it))?;
        let spots = self.samples.iter().filter_map(|it| Some((self.spot(*it.own.first()?), it.time.samples)));
        let (spot, _) = ranked(spots).into_iter().next().filter(|it| it.1 >= FEW_SAMPLES)?;
        let cost_ns = self.cost_ns(spot);
        let work_ns = self.time.running_ns + self.time.elsewhere_ns;
        (cost_ns >= LEAST_NS && is_at_least(cost_ns, PERCENT_UNCOUNTED, work_ns)).then(|| {
            let predicate = format!(
                "takes {} on a line that sends SQL statements ({}), perhaps many for each request",
                format_duration(cost_ns),
                short_name(call)
            );
            let finding = spot.finding(profile, FindingKind::RepeatedIo, cost_ns, &predicate, "--callees");
            Finding { to_prove: Some("--mode time counts the statements"), ..finding }
        })
    }
}

/// To one significant digit, which is all that an estimate from samples has.
fn rough(count: u64) -> String {
    let unit = 10u64.pow(count.ilog10());
    format_count((count + unit / 2) / unit * unit)
}

fn average(count: u64, entries: u64) -> String {
    match count % entries {
        0 => format_count(count / entries),
        _ => format!("{:.1}", count as f64 / entries as f64),
    }
}
