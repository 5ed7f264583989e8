//! What the page reads as it opens. `page/core/report.js` describes the same shapes.

use super::table::table;
use crate::analysis::Analysis;
use crate::analysis::own::OwnCode;
use crate::model::Measure::{Bytecodes, Bytes, Calls, Live, Running, Waiting};
use crate::model::names::{readable_name, shown};
use crate::model::{FEW_SAMPLES, Figure, Jvm, Method};
use crate::render::text;
use serde_json::{Value, json};

pub(super) fn of(profile: &Analysis, names: &[String], own: &OwnCode) -> Value {
    let run = &profile.run;
    let title =
        if run.command.is_empty() { run.imported_from.as_deref().unwrap_or("Profile") } else { &run.command };
    let skipped = profile.skipped.iter().map(|it| {
        let name = readable_name(&it.class, &it.name, &it.descriptor);
        [("name", shown(&name).into()), ("reason", shown(&it.reason).into())]
    });
    json!({
        "title": shown(title),
        "modeName": run.mode.name(),
        "imported": run.imported_from.is_some(),
        "unit": profile.measures.unit,
        "has": contents(profile),
        "totals": totals(profile),
        "minSamples": FEW_SAMPLES,
        "interval": run.interval_ns,
        "probeCost": run.probe_cost_ns,
        "facts": text::facts(profile).iter().map(|(label, value)| json!([label, shown(value)])).collect::<Value>(),
        "notes": profile.notes.iter().map(|note| shown(note)).collect::<Value>(),
        "methods": methods(profile, names, own),
        "skipped": table(skipped),
        "ownCode": own.sentence().filter(|_| !own.is_empty()).map(|it| shown(&it)),
        "jvms": profile.jvms.iter().map(jvm).collect::<Value>(),
    })
}

/// A figure that was not recorded is null.
fn methods(profile: &Analysis, names: &[String], own: &OwnCode) -> Value {
    let mut is_on_a_stack = vec![false; names.len()];
    profile.frames.iter().for_each(|frame| is_on_a_stack[frame.method as usize] = true);
    table(profile.methods.iter().zip(names).zip(&profile.rows).zip(is_on_a_stack).map(
        |(((it, name), row), is_on_a_stack)| {
            let figures = row.figures();
            // The page tells a time that is too short by its being 0.
            let time = |it: Figure| it.is_recorded().then_some(it.weight()).into();
            let is_listed = row.ran() || profile.run.imported_from.is_some();
            // Nothing leads to a method that never ran, and most of `lines` mode's did not.
            let is_named = is_listed || is_on_a_stack || !figures.bytecodes.is_recorded();
            let [package, class, member, parameters] = if is_named { split(it, name) } else { [""; 4] };
            let duration = |at: usize| it.spread().map(|spread| spread[at]).into();
            [
                ("package", shown(package).into()),
                ("class", shown(class).into()),
                ("member", shown(member).into()),
                ("parameters", shown(parameters).into()),
                ("kind", json!(it.kind)),
                ("ran", is_listed.into()),
                ("mine", own.contains(it).into()),
                ("calls", figures.calls.value().into()),
                ("atLeast", it.calls_at_least.into()),
                ("bytecodes", figures.bytecodes.value().into()),
                ("bytecodesAtLeast", it.counts_at_least.into()),
                ("self", time(figures.own)),
                ("total", time(figures.total)),
                ("waiting", figures.own_waiting.value().into()),
                ("totalWaiting", figures.total_waiting.value().into()),
                ("selfSamples", figures.own.samples.into()),
                ("totalSamples", figures.total.samples.into()),
                ("bytes", figures.own_bytes.value().into()),
                ("bytesSamples", figures.own_bytes.samples.into()),
                ("live", figures.live_bytes.value().into()),
                ("liveSamples", figures.live_bytes.samples.into()),
                ("min", duration(0)),
                ("p50", duration(1)),
                ("p99", duration(2)),
                ("max", duration(3)),
            ]
        },
    ))
}

/// `shop`, `.Cart`, `.total` and `(int)`, each of which many names share.
fn split<'a>(method: &Method, name: &'a str) -> [&'a str; 4] {
    if !method.kind.is_method() {
        return [name, "", "", ""];
    }
    let length = |prefix: &str| if name.starts_with(prefix) { prefix.len() } else { 0 };
    let (package, class) = (length(method.package()), length(method.package()).max(length(&method.class)));
    let member = name[class..].find('(').map_or(name.len(), |at| class + at);
    [&name[..package], &name[package..class], &name[class..member], &name[member..]]
}

fn contents(profile: &Analysis) -> Value {
    let run = &profile.run;
    let has_stacks = profile.times().next().is_some();
    json!({
        "calls": profile.has(Calls),
        "times": profile.has(Running),
        "sampledTimes": profile.measures.is_sampled,
        "measuredTimes": profile.measures.has_durations,
        "waiting": profile.whole.own(Waiting).weight() > 0,
        "bytes": profile.has(Bytes),
        "live": profile.has(Live),
        "waitKinds": profile.states.iter().any(|it| it.waiting.is_some()),
        "allRunning": !run.running_at_least,
        "allWaiting": !run.waiting_at_least,
        "idle": profile.states.iter().any(|it| it.idle),
        "lines": profile.lines(None).map(|it| it.method).chain(profile.code.iter().map(|it| it.method)).any(|it| profile.rows[it as usize].ran()),
        "lineCounts": profile.has(Bytecodes),
        "scopes": !profile.scopes.is_empty(),
        "edges": profile.measures.has_callers && !profile.edges().is_empty() || has_stacks || profile.proves_callers(),
        "edgeCalls": profile.measures.has_callers || profile.proves_callers(),
        "provedCalls": profile.proves_callers(),
        "estimatedEdges": run.edge_times_estimated,
        "stacks": has_stacks,
        "timeline": profile.timeline.iter().flat_map(|it| &it.tracks).any(|it| !it.slices.is_empty()),
        "threads": profile.threads.len() > usize::from(run.imported_from.is_some()),
    })
}

fn totals(profile: &Analysis) -> Value {
    json!({
        "calls": profile.whole.own(Calls).weight(),
        "running": profile.running_ns(),
        "waiting": profile.whole.own(Waiting).weight(),
        "bytes": profile.whole.own(Bytes).weight(),
        "live": profile.whole.own(Live).weight(),
        "duration": profile.run.duration_ns,
        "samples": profile.whole.samples()[0],
        "threads": profile.threads.iter().map(|it| it.count.max(1)).sum::<u64>(),
        "profiles": profile.run.merged.max(1),
    })
}

fn jvm(it: &Jvm) -> Value {
    json!({"command": shown(&it.command), "pid": it.pid, "helper": it.helper, "tool": shown(&it.tool), "calls": it.calls, "running": it.running_ns})
}
