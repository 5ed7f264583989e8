//! What was run, and how much was recorded.

use crate::analysis::Analysis;
use crate::model::Measure;
use crate::model::names::terminal_safe;
use crate::model::units::{
    format_bytes, format_count, format_duration, format_nanoseconds, format_percent, plural,
};
use crate::model::{Figure, Mode, Periods, Run, Unit};
use std::io::{self, Write};

pub(super) fn write(profile: &Analysis, out: &mut dyn Write) -> io::Result<()> {
    facts(profile).iter().try_for_each(|(label, value)| writeln!(out, "{label:<10}{}", terminal_safe(value)))
}

/// Labels and values, of which none is empty.
pub(crate) fn facts(profile: &Analysis) -> Vec<(&'static str, String)> {
    let run = &profile.run;
    let recorded = run.imported_from.is_none();
    let is_whole = recorded || profile.measures.has_states;
    let threads = profile.threads.iter().map(|it| it.count.max(1)).fold(0, u64::saturating_add);
    let lines = [
        ("Command", Some(run.command.clone())),
        ("JVM", Some(if run.pid == 0 { run.jvm.clone() } else { format!("{}, pid {}", run.jvm, run.pid) })),
        ("Source", run.imported_from.clone()),
        (
            "Merged",
            (run.merged > 1).then(|| format!("{}; figures are their sums", plural(run.merged, "profile"))),
        ),
        ("Periods", periods(run)),
        ("Left out", super::jvms::left_out(profile)),
        ("Mode", recorded.then(|| mode(run))),
        ("Filters", recorded.then(|| run.filters())),
        ("My code", super::opening::own_code(profile)),
        ("Options", Some(run.options.clone())),
        ("Duration", (run.duration_ns > 0).then(|| format_duration(run.duration_ns))),
        ("Threads", recorded.then(|| format_count(threads))),
        (
            "Calls",
            profile.has(Measure::Calls).then(|| calls(profile)).or(is_whole.then(|| "not recorded".into())),
        ),
        ("Bytecodes", profile.has(Measure::Bytecodes).then(|| bytecodes(profile))),
        ("Samples", (run.samples > 0 || recorded && profile.measures.is_sampled).then(|| samples(run))),
        ("Time", Measure::TIMES.iter().any(|&it| profile.has(it)).then(|| time(profile))),
        ("Allocated", bytes(profile, Measure::Bytes)),
        ("Live", bytes(profile, Measure::Live)),
        ("CPU", super::waiting::cpu_shortage(profile)),
        ("Idle", Some(profile.whole.own(Measure::Idle)).filter(|it| it.weight() > 0).map(idle)),
        (
            "Probes",
            run.probe_cost_ns
                .map(|ns| format!("{} a call, subtracted from the times", format_nanoseconds(ns))),
        ),
    ];
    lines.into_iter().filter_map(|(label, value)| Some((label, value.filter(|it| !it.is_empty())?))).collect()
}

fn periods(run: &Run) -> Option<String> {
    let Periods { count, ended_unix_ms, .. } = run.periods?;
    let [from, to] = [run.started_unix_ms, ended_unix_ms].map(pprof_options::time_in_utc);
    Some(format!("{}, from {from} to {to} UTC", format_count(count)))
}

fn mode(run: &Run) -> String {
    let meaning = match (run.mode, &run.clock) {
        (Mode::Sample, _) => "times are sampled; calls are not recorded".into(),
        (Mode::Lines, _) => "calls and lines are counted exactly; times are sampled".into(),
        (Mode::Count, _) => "calls are exact; no time was recorded".into(),
        (Mode::Time, _) => "calls are exact; times are sampled".into(),
        (Mode::Graph, _) => "calls are exact, for each caller too; times are sampled".into(),
        (Mode::Exact, None) => "calls are exact; each is timed".into(),
        (Mode::Exact, Some(clock)) => format!("calls are exact; each is timed (clock: {clock})"),
    };
    format!("{}: {meaning}", run.mode.name())
}

pub(super) fn calls(profile: &Analysis) -> String {
    let called = profile.rows.iter().filter(|it| it.own(Measure::Calls).weight() > 0).count() as u64;
    let calls = profile.whole.own(Measure::Calls);
    let bound = if calls.is_lower_bound() { "at least " } else { "" };
    format!("{bound}{} of {}", plural(calls.weight(), "call"), plural(called, "method"))
}

fn samples(run: &Run) -> String {
    let mut text = format_count(run.samples);
    if run.interval_ns > 0 {
        text += &format!(", at intervals of {}", format_duration(run.interval_ns));
    }
    if run.unwalked_samples > 0 {
        let share = format_percent(run.unwalked_samples, run.samples);
        text += &format!("; {} ({share}) could not be walked", plural(run.unwalked_samples, "stack"));
    }
    text
}

fn bytecodes(profile: &Analysis) -> String {
    let bytecodes = profile.whole.own(Measure::Bytecodes);
    format!(
        "{}{} executed",
        if bytecodes.is_lower_bound() { "at least " } else { "" },
        format_count(bytecodes.weight())
    )
}

fn bytes(profile: &Analysis, measure: Measure) -> Option<String> {
    let bytes = profile.whole.own(measure);
    let from = bytes.samples.map(|it| format!(", from {}", plural(it, "sampled object")));
    Some(format_bytes(bytes.value()?) + &from.unwrap_or_default())
}

fn idle(time: Figure) -> String {
    let bound = if time.is_lower_bound() { "at least " } else { "" };
    format!("{bound}{} waiting for work, which only report --idle counts", format_duration(time.weight()))
}

pub(super) fn time(profile: &Analysis) -> String {
    let spell = |time: Figure| {
        let amount = match profile.measures.unit {
            Unit::Nanoseconds => format_duration(time.weight()),
            Unit::Ticks => plural(time.weight(), "tick"),
            Unit::Samples => plural(time.weight(), "sample"),
        };
        if time.is_lower_bound() { format!("at least {amount}") } else { amount }
    };
    let [running, waiting] = [Measure::Running, Measure::Waiting].map(|it| profile.whole.own(it));
    match waiting.weight() {
        0 if profile.run.imported_from.is_some() => spell(running),
        0 => format!("{} running", spell(running)),
        _ if !running.is_recorded() => format!("{} waiting", spell(waiting)),
        _ => format!("{} running, {} waiting", spell(running), spell(waiting)),
    }
}
