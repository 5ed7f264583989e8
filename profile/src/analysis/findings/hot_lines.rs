//! The user's lines where the time goes, and among them those that allocate heavily.

use super::finding::{LEAST_NS, is_at_least};
use super::wording::{Spot, grouped, in_calls, in_words, main_callee, share};
use super::{Finding, FindingKind};
use crate::analysis::Analysis;
use crate::analysis::callers::is_jdk;
use crate::analysis::own::{Charged, MyCode, is_main};
use crate::model::ranked;
use crate::model::units::format_duration;
use crate::model::{FEW_SAMPLES, Kind, Measure};

/// A method is judged by this many of its lines, so that a long one is not hot for its length alone.
const LINES: usize = 3;
/// Some code has to be the hottest. It is a finding from this share of the time of the user's code...
const PERCENT: u64 = 30;
/// ...or from this share inside the JDK, where one short call can hide a loop.
const PERCENT_IN_JDK: u64 = 8;
/// Calling libraries is what most programs are for, so this is a share of all the program's work.
const PERCENT_IN_LIBRARIES: u64 = 40;
/// Of all the program's work: the user's code may be a small part of it.
const LEAST_PERCENT: u64 = 3;

pub(super) fn find(mine: &MyCode) -> Vec<Finding> {
    let running = mine.charged.iter().filter(|it| it.running_ns() > 0);
    let methods = grouped(running.map(|it| (it.at.method, it)));
    let in_method = |(method, samples): (u32, Vec<&Charged>)| {
        let lines = ranked(samples.iter().map(|it| (it.at.line, it.running_ns())));
        hot(mine, method, &samples, &lines)
    };
    methods.into_iter().filter_map(in_method).collect()
}

/// `lines` has each line's running time, the largest first.
fn hot(mine: &MyCode, index: u32, samples: &[&Charged], lines: &[(u32, u64)]) -> Option<Finding> {
    let profile = mine.profile;
    let method = &profile.methods[index as usize];
    let lines: Vec<(u32, u64)> =
        lines.iter().copied().take(LINES).filter(|it| it.1 >= lines[0].1 / 5).collect();
    let on = |line: u32| samples.iter().copied().filter(move |it| it.at.line == line);
    let samples: Vec<&Charged> = lines.iter().flat_map(|&(line, _)| on(line)).collect();
    let sum = |is_wanted: &dyn Fn(&Charged) -> bool| -> u64 {
        samples.iter().filter(|it| is_wanted(it)).map(|it| it.running_ns()).sum()
    };
    let is_library = |it: &Charged| match it.callee.map(|callee| profile.method_at(callee)) {
        Some(callee) => callee.kind != Kind::Jvm && !is_jdk(&callee.class),
        None => mine.profile.state(&it.sample).inside.as_deref().is_some_and(|inside| !is_jdk(inside)),
    };
    let is_hand_over = |it: &Charged| {
        is_main(method) && it.callee.is_none_or(|it| profile.calls(profile.frame(it).method).weight() <= 1)
    };
    let (cost_ns, work_ns) = (sum(&|_| true), mine.running_ns + mine.elsewhere_ns);
    let in_jdk = sum(&|it| {
        !is_library(it) && (it.callee.is_some() || mine.profile.state(&it.sample).inside.is_some())
    });
    let stands_out = is_at_least(sum(&|it| !is_library(it)), PERCENT, mine.running_ns)
        || is_at_least(in_jdk, PERCENT_IN_JDK, mine.running_ns)
        || is_at_least(sum(&|it| is_library(it) && !is_hand_over(it)), PERCENT_IN_LIBRARIES, work_ns);
    let is_supported = samples.iter().map(|it| it.sample.samples).sum::<u64>() >= 2 * FEW_SAMPLES;
    if !(stands_out && is_supported && cost_ns >= LEAST_NS && is_at_least(cost_ns, LEAST_PERCENT, work_ns)) {
        return None;
    }

    let callee = |line: u32| main_callee(profile, &on(line).collect::<Vec<_>>());
    let detail = match lines[..] {
        [(line, _)] => {
            let inside =
                callee(line).map(|(callee, ns)| format!(", {} of it inside {callee}", format_duration(ns)));
            let runs = runs(profile, index, line).map(|runs| format!("; the line ran {runs} times"));
            inside.into_iter().chain(runs).collect()
        }
        _ => {
            let part = |&(line, ns): &(u32, u64)| {
                let inside = callee(line).map(|(callee, _)| format!(" ({callee})")).unwrap_or_default();
                let line = if line == 0 { "unknown lines".into() } else { format!("line {line}") };
                format!("{} on {line}{inside}", format_duration(ns))
            };
            let runs = runs(profile, index, lines[0].0)
                .map(|runs| format!("; line {} ran {runs} times", lines[0].0));
            format!(": {}{}", lines.iter().map(part).collect::<Vec<_>>().join(", "), runs.unwrap_or_default())
        }
    };
    let calls = in_calls(profile, index);
    let predicate =
        format!("takes {}{}{calls}{detail}", share(mine, cost_ns), if calls.is_empty() { "" } else { "," });
    let spot = Spot { method: index, line: lines[0].0 };
    Some(Finding {
        lines: lines.iter().map(|it| it.0).collect(),
        to_prove: (!profile.has(Measure::Bytecodes)).then_some("--mode lines counts each line"),
        ..spot.finding(profile, FindingKind::HotLine, cost_ns, &predicate, "--callees")
    })
}

fn runs(profile: &Analysis, method: u32, line: u32) -> Option<String> {
    let count = profile.lines(Some(method)).find(|it| it.line == line && it.file.is_none())?.count();
    count.is_recorded().then(|| in_words(count))
}
