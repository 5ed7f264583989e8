//! Reads the `trace.log` that a D program writes when built with `dmd -profile`.

mod demangle;
mod edge_times;
mod estimate;
mod syntax;

pub(crate) use syntax::is_trace_log;

use crate::analysis::edges::Edge;
use crate::formats::import::new_profile;
use crate::formats::ticks::ticks_to_time;
use crate::model::{Count, Label, Measure, Measures, Method, Profile, Unit, What, limits};
use rustc_hash::FxHashMap;
use syntax::Log;

const ESTIMATES_NOTE: &str = "A trace.log has neither stacks nor times on edges. Those shown here are \
    estimates, made by sharing each function's time among its callers by their calls, as far as their own times allow.";
const NO_SUMMARY_NOTE: &str = "The file lacks the summary that ends a trace.log, so it may be truncated.";

/// The file's figures, by function.
struct Graph {
    times: Vec<Times>,
    edges: Vec<Edge>,
}

struct Times {
    own: u64,
    total: u64,
}

pub(crate) fn read(text: &str) -> Result<Profile, String> {
    let log = Log::parse(text)?;
    let measures =
        Measures { has_callers: true, ..Measures::only(&[Measure::Running, Measure::Calls], Unit::Ticks) };
    let mut profile = new_profile("D trace.log", measures);
    profile.run.edge_times_estimated = true;
    profile.methods = methods(&log)?;
    let mut calls: Vec<u64> =
        log.functions.iter().map(|it| it.calls.saturating_add(it.times_a_root)).collect();
    let edges = edges(&log, &mut calls);
    let times =
        log.functions.iter().map(|it| Times { own: it.self_ticks, total: it.total_ticks.max(it.self_ticks) });
    let mut graph = Graph { times: times.collect(), edges };
    for ((method, calls), times) in (0..).zip(calls).zip(&graph.times) {
        let count = Count::of_run(What::Method(method), Measure::Calls, calls);
        let times = [(What::Method(method), times.own), (What::Total(method), times.total)];
        profile.counts.extend([count, Count { label: Label::Thread(0), ..count }]);
        profile.counts.extend(times.map(|(what, ticks)| Count::of_run(what, Measure::Running, ticks)));
    }
    let calls = |it: &Edge| {
        Count::of_run(
            What::Edge { caller: it.caller, callee: it.callee },
            Measure::Calls,
            it.calls.unwrap_or(0),
        )
    };
    profile.counts.extend(graph.edges.iter().map(calls));
    profile.check_sums()?;
    estimate::edge_times_and_stacks(&mut graph).store_in(&mut profile);
    profile.counts.extend(graph.edges.iter().flat_map(Edge::times));
    profile.join_rows();
    profile.notes.push(ESTIMATES_NOTE.into());
    profile.notes.extend((!log.ends_in_summary).then(|| NO_SUMMARY_NOTE.into()));
    if let Some(rate) = log.ticks_per_second {
        ticks_to_time(&mut profile, rate)
            .map_err(|cause| format!("at its {rate} ticks a second, {cause}"))?;
    }
    Ok(profile)
}

fn methods(log: &Log<'_>) -> Result<Vec<Method>, String> {
    let (mut names, mut bytes) = (Vec::new(), 0);
    for function in &log.functions {
        let name = demangle::demangle(function.symbol);
        bytes += name.scope.len() + name.name.len() + name.parameters.len();
        limits::DEMANGLED_BYTES.check(bytes)?;
        names.push(name);
    }
    let mut uses = FxHashMap::<_, usize>::default();
    for name in &names {
        *uses.entry(name).or_default() += 1;
    }
    let methods = log.functions.iter().zip(&names).map(|(function, name)| Method {
        class: name.scope.clone(),
        name: name.name.clone(),
        // Functions may differ in nothing but their attributes or return types.
        descriptor: match uses[name] {
            1 => name.parameters.clone(),
            _ => format!("{} [{}]", name.parameters, function.symbol),
        },
        calls_at_least: function.times_a_root > 0,
        ..Method::default()
    });
    Ok(methods.collect())
}

/// Also makes each method's calls the sum of its incoming edges.
fn edges(log: &Log<'_>, calls: &mut [u64]) -> Vec<Edge> {
    let edge = |caller, callee, calls| Edge { caller, callee, calls: Some(calls), ..Edge::default() };
    let mut edges = Vec::with_capacity(log.calls.len());
    let mut incoming = vec![0u64; calls.len()];
    for (&(caller, callee), listed) in &log.calls {
        let calls = listed.under_caller.max(listed.under_callee);
        incoming[callee as usize] = incoming[callee as usize].saturating_add(calls);
        edges.push(edge(Some(caller), callee, calls));
    }
    for ((calls, incoming), callee) in calls.iter_mut().zip(incoming).zip(0..) {
        *calls = incoming.max(*calls);
        edges.extend((*calls > incoming).then(|| edge(None, callee, *calls - incoming)));
    }
    edges
}
