//! Reads the `trace.log` that a D program writes when built with `dmd -profile`.

mod demangle;
mod edge_times;
mod estimate;
mod syntax;

pub(crate) use syntax::is_trace_log;

use crate::formats::import::new_profile;
use crate::formats::ticks::ticks_to_time;
use crate::model::{Edge, Method, Profile, Unit, limits, validate};
use rustc_hash::FxHashMap;
use syntax::Log;

const ESTIMATES_NOTE: &str = "A trace.log has neither stacks nor times on edges. Those shown here are \
    estimates, made by sharing each function's time among its callers by their calls, as far as their own times allow.";
const NO_SUMMARY_NOTE: &str = "The file lacks the summary that ends a trace.log, so it may be truncated.";

pub(crate) fn read(text: &str) -> Result<Profile, String> {
    let log = Log::parse(text)?;
    let mut profile = new_profile("D trace.log", Unit::Ticks);
    profile.run.edge_times_estimated = true;
    profile.methods = methods(&log)?;
    profile.edges = edges(&log, &mut profile.methods);
    profile.threads[0].calls = (0..).zip(profile.methods.iter().map(|it| it.calls)).collect();
    validate::check_sums(&profile)?;
    estimate::edge_times_and_stacks(&mut profile);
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
        calls: function.calls.saturating_add(function.times_a_root),
        calls_at_least: function.times_a_root > 0,
        self_ns: function.self_ticks,
        total_ns: function.total_ticks.max(function.self_ticks),
        ..Method::default()
    });
    Ok(methods.collect())
}

/// Also makes each method's calls the sum of its incoming edges.
fn edges(log: &Log<'_>, methods: &mut [Method]) -> Vec<Edge> {
    let edge = |caller, callee, calls| Edge { caller, callee, calls: Some(calls), ..Edge::default() };
    let mut edges = Vec::with_capacity(log.calls.len());
    let mut incoming = vec![0u64; methods.len()];
    for (&(caller, callee), listed) in &log.calls {
        let calls = listed.under_caller.max(listed.under_callee);
        incoming[callee as usize] = incoming[callee as usize].saturating_add(calls);
        edges.push(edge(Some(caller), callee, calls));
    }
    for ((method, incoming), callee) in methods.iter_mut().zip(incoming).zip(0..) {
        method.calls = method.calls.max(incoming);
        edges.extend((method.calls > incoming).then(|| edge(None, callee, method.calls - incoming)));
    }
    edges
}
