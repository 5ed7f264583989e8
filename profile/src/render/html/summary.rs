//! What the page reads as it opens. `page/data.js` describes the same shapes.

use super::{advice, code};
use crate::analysis::own::OwnCode;
use crate::model::names::{readable_name, shown};
use crate::model::{FEW_SAMPLES, Interner, Jvm, Kind, Method, Profile, Unit};
use crate::render::text;
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Summary {
    title: String,
    mode_name: &'static str,
    imported: bool,
    unit: Unit,
    has: Value,
    totals: Value,
    min_samples: u64,
    interval: u64,
    probe_cost: Option<f64>,
    facts: Vec<(&'static str, String)>,
    notes: Vec<String>,
    packages: Vec<String>,
    /// A name and a package.
    classes: Vec<(String, u32)>,
    methods: Vec<MethodRow>,
    /// A name and a reason.
    skipped: Vec<(String, String)>,
    own_code: Option<String>,
    jvms: Vec<Value>,
    findings: Value,
    excludes: Option<Value>,
}

/// The name, class, kind, calls and whether they are a lower bound; the self and total running times, waiting
/// times and samples; the spread of durations; whether it is the user's; the bytecodes, and whether the counts of
/// its code are lower bounds. A figure that was not recorded is `None`.
type MethodRow = (
    String,
    u32,
    Kind,
    Option<u64>,
    bool,
    SelfAndTotal,
    SelfAndTotal,
    SelfAndTotal,
    Option<[u64; 4]>,
    bool,
    Option<u64>,
    bool,
);
type SelfAndTotal = Option<(u64, u64)>;

impl Summary {
    pub(super) fn of(profile: &Profile, names: Vec<String>, own: &OwnCode) -> Self {
        let run = &profile.run;
        let (mut packages, mut classes) = (Interner::default(), Interner::default());
        let methods = (profile.methods.iter().zip(names))
            .map(|(method, name)| {
                let (class, package) = match method.kind {
                    Kind::Package | Kind::Gc | Kind::Jvm => (name.as_str(), name.as_str()),
                    _ => (method.class.as_str(), method.package()),
                };
                let class = classes.intern((shown(class), packages.intern(shown(package))));
                method_row(profile, method, &name, class, own.contains(method))
            })
            .collect();
        let skipped = profile.skipped.iter();
        Self {
            title: shown(title(profile)),
            mode_name: run.mode.name(),
            imported: run.imported_from.is_some(),
            unit: run.unit,
            has: contents(profile),
            totals: totals(profile),
            min_samples: FEW_SAMPLES,
            interval: run.interval_ns,
            probe_cost: run.probe_cost_ns,
            facts: text::facts(profile).into_iter().map(|(label, value)| (label, shown(&value))).collect(),
            notes: profile.notes.iter().map(|note| shown(note)).collect(),
            packages: packages.into_values(),
            classes: classes.into_values(),
            methods,
            skipped: skipped
                .map(|it| (shown(&readable_name(&it.class, &it.name, &it.descriptor)), shown(&it.reason)))
                .collect(),
            own_code: own.sentence().filter(|_| !own.is_empty()).map(|it| shown(&it)),
            jvms: profile.jvms.iter().map(jvm).collect(),
            findings: json!([]),
            excludes: None,
        }
    }

    pub(super) fn with_advice(self, profile: &Profile) -> Self {
        Self { findings: advice::finding_list(profile), excludes: advice::excludes(profile), ..self }
    }
}

fn title(profile: &Profile) -> &str {
    match profile.run.command.as_str() {
        "" => profile.run.imported_from.as_deref().unwrap_or("Profile"),
        command => command,
    }
}

fn method_row(profile: &Profile, method: &Method, name: &str, class: u32, mine: bool) -> MethodRow {
    let is_timed = profile.has_times_of(method);
    let is_sampled =
        is_timed && samples_are_known(profile) && (profile.is_sampled() || !method.kind.has_probes());
    // Where no method has probes, that sets none apart.
    let is_usual = method.kind == Kind::Unprobed && !profile.has_calls();
    (
        shown(name),
        class,
        if is_usual { Kind::Probed } else { method.kind },
        profile.has_calls_of(method).then_some(method.calls),
        method.calls_at_least,
        is_timed.then_some((method.self_ns, method.total_ns)),
        is_timed.then_some((method.self_waiting_ns, method.total_waiting_ns)),
        is_sampled.then_some((method.self_samples, method.total_samples)),
        method.spread(),
        mine,
        method.bytecodes,
        method.counts_at_least,
    )
}

/// An imported profile may have weights whose samples are not known.
fn samples_are_known(profile: &Profile) -> bool {
    profile.run.imported_from.is_none() || profile.run.samples > 0
}

fn contents(profile: &Profile) -> Value {
    let run = &profile.run;
    let recorded = run.imported_from.is_none().then_some(run.mode);
    let counts_edges = recorded.is_some_and(|mode| mode.records_edges());
    json!({
        "calls": profile.has_calls(),
        "times": profile.has_times(),
        "waiting": profile.waiting_ns() > 0 || profile.paths.iter().any(|it| it.waiting_ns > 0),
        "measuredTimes": recorded.is_some_and(|mode| mode.records_durations()),
        "waitKinds": profile.states.iter().any(|it| it.waiting.is_some()),
        "idle": profile.states.iter().any(|it| it.idle),
        "lines": profile.methods.iter().any(code::has_code),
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
