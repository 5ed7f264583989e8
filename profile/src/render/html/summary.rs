//! What the page reads as it opens. `page/core/report.js` describes the same shapes.

use super::ran;
use super::table::table;
use crate::analysis::own::OwnCode;
use crate::model::names::{readable_name, shown};
use crate::model::{FEW_SAMPLES, Jvm, Kind, Method, Profile};
use crate::render::text;
use serde_json::{Value, json};

pub(super) fn of(profile: &Profile, names: &[String], own: &OwnCode) -> Value {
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
        "unit": run.unit,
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
fn methods(profile: &Profile, names: &[String], own: &OwnCode) -> Value {
    // An imported profile may have weights whose samples are not known.
    let samples_are_known = profile.run.imported_from.is_none() || profile.run.samples > 0;
    let mut is_on_a_stack = vec![false; names.len()];
    profile.nodes.iter().for_each(|node| is_on_a_stack[node.method as usize] = true);
    table(profile.methods.iter().zip(names).zip(is_on_a_stack).map(|((it, name), is_on_a_stack)| {
        let is_listed = ran(it) || it.calls_at_least || profile.run.imported_from.is_some();
        // Nothing leads to a method that never ran, and most of `lines` mode's did not.
        let is_named = is_listed || is_on_a_stack || it.bytecodes.is_none();
        let [package, class, member, parameters] = if is_named { split(it, name) } else { [""; 4] };
        let is_timed = profile.has_times_of(it);
        let is_sampled = is_timed && samples_are_known && (profile.is_sampled() || !it.kind.has_probes());
        // Of the JVM's own threads, only the CPU clock is read.
        let has_waiting = is_timed && (it.kind != Kind::Jvm || it.total_waiting_ns > 0);
        let duration = |at: usize| it.spread().map(|spread| spread[at]).into();
        [
            ("package", shown(package).into()),
            ("class", shown(class).into()),
            ("member", shown(member).into()),
            ("parameters", shown(parameters).into()),
            ("kind", json!(it.kind)),
            ("ran", is_listed.into()),
            ("mine", own.contains(it).into()),
            ("calls", profile.has_calls_of(it).then_some(it.calls).into()),
            ("atLeast", it.calls_at_least.into()),
            ("bytecodes", it.bytecodes.into()),
            ("bytecodesAtLeast", it.counts_at_least.into()),
            ("self", is_timed.then_some(it.self_ns).into()),
            ("total", is_timed.then_some(it.total_ns).into()),
            ("waiting", has_waiting.then_some(it.self_waiting_ns).into()),
            ("totalWaiting", has_waiting.then_some(it.total_waiting_ns).into()),
            ("selfSamples", is_sampled.then_some(it.self_samples).into()),
            ("totalSamples", is_sampled.then_some(it.total_samples).into()),
            ("min", duration(0)),
            ("p50", duration(1)),
            ("p99", duration(2)),
            ("max", duration(3)),
        ]
    }))
}

/// `shop`, `.Cart`, `.total` and `(int)`, each of which many names share.
fn split<'a>(method: &Method, name: &'a str) -> [&'a str; 4] {
    if matches!(method.kind, Kind::Package | Kind::Gc | Kind::Jvm) {
        return [name, "", "", ""];
    }
    let length = |prefix: &str| if name.starts_with(prefix) { prefix.len() } else { 0 };
    let (package, class) = (length(method.package()), length(method.package()).max(length(&method.class)));
    let member = name[class..].find('(').map_or(name.len(), |at| class + at);
    [&name[..package], &name[package..class], &name[class..member], &name[member..]]
}

fn contents(profile: &Profile) -> Value {
    let run = &profile.run;
    let recorded = run.imported_from.is_none().then_some(run.mode);
    let counts_edges = recorded.is_some_and(|mode| mode.records_edges());
    let has_code = |it: &Method| !(it.lines.is_empty() && it.sites.is_empty() && it.loops.is_empty());
    json!({
        "calls": profile.has_calls(),
        "times": profile.has_times(),
        "sampledTimes": profile.is_sampled(),
        "measuredTimes": recorded.is_some_and(|mode| mode.records_durations()),
        "waiting": profile.waiting_ns() > 0 || profile.paths.iter().any(|it| it.waiting_ns > 0),
        "waitKinds": profile.states.iter().any(|it| it.waiting.is_some()),
        "idle": profile.states.iter().any(|it| it.idle),
        "lines": profile.methods.iter().any(|it| ran(it) && has_code(it)),
        "lineCounts": recorded.is_some_and(|mode| mode.records_lines()),
        "scopes": !profile.scopes.is_empty(),
        "edges": !profile.edges.is_empty(),
        "edgeCalls": counts_edges || profile.edges.iter().any(|it| it.calls.is_some()),
        "estimatedEdges": run.edge_times_estimated,
        "stacks": !profile.paths.is_empty(),
        "timeline": profile.timeline.iter().flat_map(|it| &it.tracks).any(|it| !it.slices.is_empty()),
        "threads": profile.threads.len() > usize::from(run.imported_from.is_some()),
    })
}

fn totals(profile: &Profile) -> Value {
    json!({
        "calls": profile.total_calls(),
        "running": profile.running_ns(),
        "waiting": profile.waiting_ns(),
        "duration": profile.run.duration_ns,
        "samples": profile.paths.iter().map(|it| it.samples).sum::<u64>(),
        "threads": profile.threads.iter().map(|it| it.count.max(1)).sum::<u64>(),
        "profiles": profile.run.merged.max(1),
    })
}

fn jvm(it: &Jvm) -> Value {
    json!({"command": shown(&it.command), "pid": it.pid, "helper": it.helper, "tool": shown(&it.tool), "calls": it.calls, "running": it.running_ns})
}
