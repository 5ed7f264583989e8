//! A query or other I/O call that is repeated many times for each request.
//!
//! Counts say how often the call ran, and samples say from where. Only a scope has both at once.

use super::finding::{LEAST_NS, is_at_least};
use super::wording::{Spot, exact_calls, grouped, short_name};
use super::{Finding, FindingKind};
use crate::analysis::Analysis;
use crate::analysis::own::MyCode;
use crate::analysis::queries::mean;
use crate::model::ranked;
use crate::model::units::{format_count, format_duration, format_percent, plural};
use crate::model::{FEW_SAMPLES, Label, Measure, Method, State, Wait, What};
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
struct InCall {
    ns: u64,
    samples: u64,
    /// The frame that counts the call.
    call: u32,
    /// The own frames from that one to the root.
    own: Vec<u32>,
}

pub(super) fn find(mine: &MyCode) -> Vec<Finding> {
    let profile = mine.profile;
    // The innermost is the driver's, so a pool's wrapper does not count as well.
    let statement = profile.nearest(|frame| is_statement(profile.method_at(frame)));
    let counted = profile.nearest(|frame| profile.method_at(frame).kind.has_probes());
    let samples =
        mine.charged.iter().map(|it| &it.sample).filter(|it| profile.caused_ns(it) > 0).filter_map(|it| {
            let call = statement[it.frame as usize]
                .or(counted[it.frame as usize].filter(|_| is_io(profile.state(it))))?;
            let own = profile.stack(call).filter(|&frame| mine.own[frame as usize] == Some(frame)).collect();
            Some((
                (profile.frame(call).method, it.scope),
                InCall { ns: profile.caused_ns(it), samples: it.samples, call, own },
            ))
        });
    let calls =
        grouped(samples).into_iter().map(|((method, scope), samples)| Call { mine, method, scope, samples });
    // Where statements were counted by text, no estimate is needed.
    let is_counted = |call: &Call| {
        is_statement(&profile.methods[call.method as usize])
            && call.scope.is_some_and(|it| !profile.scopes[it as usize].queries.is_empty())
    };
    let mut found: Vec<Finding> =
        calls.filter(|it| !is_counted(it)).flat_map(|call| call.findings()).collect();
    found.sort_by_key(|it| std::cmp::Reverse(it.cost_ns));
    found
}

fn is_statement(method: &Method) -> bool {
    let types = method.implements.iter().chain([&method.class]).map(String::as_str);
    io::sends_statement(types, &method.name, &method.descriptor)
}

fn is_io(state: &State) -> bool {
    let inside = state.inside.as_deref().unwrap_or_default();
    state.waiting == Some(Wait::Native) || io::is_jdk_io(inside)
}

/// The samples of one I/O method, in one scope or outside all.
struct Call<'a> {
    mine: &'a MyCode<'a>,
    method: u32,
    scope: Option<u32>,
    samples: Vec<InCall>,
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
    fn profile(&self) -> &Analysis<'_> {
        self.mine.profile
    }

    fn spot(&self, frame: u32) -> Spot {
        Spot::of(self.mine.profile.frame(frame))
    }

    fn findings(&self) -> Vec<Finding> {
        if !self.profile().has(Measure::Calls) {
            return self.uncounted().into_iter().collect();
        }
        let spots: BTreeSet<Spot> =
            self.samples.iter().flat_map(|it| &it.own).map(|&it| self.spot(it)).collect();
        let repeating: Vec<Repetition> = spots.into_iter().filter_map(|spot| self.repetition(spot)).collect();
        // The loop is in the innermost of them. Its callers only pass the request on.
        let innermost = self.samples.iter().filter_map(|sample| {
            let spot = |&frame: &u32| repeating.iter().position(|it| it.spot == self.spot(frame));
            Some((sample.own.iter().find_map(spot)?, sample.ns))
        });
        let loops = ranked(innermost).into_iter().filter(|&(it, ns)| ns >= repeating[it].sampled_ns / 2);
        loops.filter_map(|(it, _)| self.finding(&repeating[it])).collect()
    }

    fn calls(&self, method: u32) -> Option<u64> {
        let all = exact_calls(self.profile(), method)?;
        let Some(scope) = self.scope else { return Some(all) };
        self.in_scope(scope, What::Method(method), Measure::Calls)
    }

    fn in_scope(&self, scope: u32, what: What, measure: Measure) -> Option<u64> {
        self.profile().count(Label::Scope(scope), what, measure)
    }

    fn repetition(&self, spot: Spot) -> Option<Repetition> {
        let (under, others): (Vec<&InCall>, Vec<&InCall>) =
            self.samples.iter().partition(|it| it.own.iter().any(|&frame| self.spot(frame) == spot));
        let ns = |samples: &[&InCall]| samples.iter().map(|it| it.ns).sum::<u64>();
        let (sampled_ns, all_ns) = (ns(&under), ns(&under) + ns(&others));
        let is_supported = under.iter().map(|it| it.samples).sum::<u64>() >= FEW_SAMPLES;
        if !is_supported || !is_at_least(sampled_ns, PERCENT_OF_CALL, all_ns) {
            return None;
        }
        let requests = self.calls(spot.method).filter(|&calls| self.are_requests(spot, calls, under[0]))?;
        let (count, here) = if spot.method == self.method {
            let line = self.profile().lines(Some(spot.method)).find(|it| it.line == spot.line)?;
            line.count().value().filter(|_| self.scope.is_none()).map(|count| (count, count))?
        } else {
            // One slow query must not be taken for many, so each call of another caller keeps one for itself.
            let caller =
                |it: &&InCall| it.own.iter().find(|&&frame| frame != it.call).map(|&it| self.spot(it).method);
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
    fn are_requests(&self, spot: Spot, calls: u64, sample: &InCall) -> bool {
        let threads = (0..).zip(&self.profile().threads).filter(|&(thread, _)| {
            self.profile().count(Label::Thread(thread), What::Method(spot.method), Measure::Calls).is_some()
        });
        let is_called_back =
            sample.own.last().is_some_and(|&it| self.mine.profile.frame(it).parent.is_some());
        calls >= LEAST_REQUESTS && (is_called_back || calls > threads.map(|(_, it)| it.count.max(1)).sum())
    }

    /// All that the line takes: a query's cost is mostly in the layers around it.
    fn cost_ns(&self, spot: Spot) -> u64 {
        let under = self.mine.profile.nearest(|frame| self.spot(frame) == spot);
        let times = self.mine.charged.iter().map(|it| &it.sample).filter(|it| it.scope == self.scope);
        times.filter(|it| under[it.frame as usize].is_some()).map(|it| self.profile().caused_ns(it)).sum()
    }

    fn finding(&self, found: &Repetition) -> Option<Finding> {
        let (profile, &Repetition { spot, count, requests, each, sampled_ns }) = (self.profile(), found);
        let cost_ns = self.cost_ns(spot);
        let call = &profile.methods[self.method as usize];
        let least_ns = if is_statement(call) { LEAST_NS / 4 } else { LEAST_NS };
        if cost_ns < least_ns || !is_at_least(cost_ns, PERCENT, self.mine.running_ns) {
            return None;
        }
        let what = if is_statement(call) { "SQL statements" } else { "I/O calls" };
        let (cost, name, times) = (format_duration(cost_ns), short_name(call), format_count(count));
        let calls = plural(requests, "call");
        let of_scope = |measure| self.in_scope(self.scope?, What::All, measure).filter(|&it| it > 0);
        let (predicate, to_prove) = if spot.method == self.method {
            (format!("takes {cost} on a line that does I/O, and that ran {times} times in {calls}"), None)
        } else if let Some((scope, entries)) = self.scope.zip(of_scope(Measure::Entries)) {
            let count = of_scope(Measure::Statements).filter(|_| is_statement(call)).unwrap_or(count);
            let scope = &profile.scopes[scope as usize];
            let (each, entries) = (mean(count, entries), format_count(entries));
            let evidence = format!("{} in {entries} entries", format_count(count));
            (format!("takes {cost} in {}, which makes {each} {what} each time: {evidence}", scope.name), None)
        } else {
            let all_ns = self.samples.iter().map(|it| it.ns).sum();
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
        let spots = self.samples.iter().filter_map(|it| Some((self.spot(*it.own.first()?), it.samples)));
        let (spot, _) = ranked(spots).into_iter().next().filter(|it| it.1 >= FEW_SAMPLES)?;
        let cost_ns = self.cost_ns(spot);
        let work_ns = self.mine.running_ns + self.mine.elsewhere_ns;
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
