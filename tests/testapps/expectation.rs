//! The directives that say what a profile must hold.

use crate::methods::Methods;
use pprof_profile::Histogram;
use pprof_testkit::stored::{Edge, Method, Profile};
use std::ops::RangeInclusive;

pub enum Expectation {
    Calls(Methods, String),
    /// The caller is `None` for "no probed caller".
    EdgeCalls(Option<Methods>, Methods, String),
    /// With words of the reason. Without any, the methods may be skipped but need not be.
    Skipped(Methods, String),
    /// By the optimising compiler.
    Compiled(Methods),
    /// Two sums of times, of which the first is the smaller.
    Time {
        comparison: String,
        app_class: String,
        exact_only: bool,
    },
}

/// What a run left behind.
pub struct Observed<'a> {
    pub profile: &'a Profile,
    /// The value of `n` in a count.
    pub size: u64,
    pub jit_log: &'a str,
}

impl Expectation {
    /// `None` for a comment that is no such directive.
    pub fn parse(line: &str, app_class: &str) -> Option<Self> {
        let methods = |text| Methods::parse(text, app_class);
        Some(match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["expect", name, count] => Self::Calls(methods(name), count.into()),
            ["edge", caller, callee, count] => {
                Self::EdgeCalls((caller != "-").then(|| methods(caller)), methods(callee), count.into())
            }
            ["skipped", name, ref reason @ ..] => Self::Skipped(methods(name), reason.join(" ")),
            ["compiled", name] => Self::Compiled(methods(name)),
            [kind @ ("time" | "durations"), ref words @ ..] if words.contains(&"<") => Self::Time {
                comparison: words.join(" "),
                app_class: app_class.into(),
                exact_only: kind == "durations",
            },
            ["expect" | "edge" | "compiled" | "time" | "durations", ..] => {
                panic!("malformed directive: {line}")
            }
            _ => return None,
        })
    }

    pub fn fault(&self, observed: &Observed) -> Option<String> {
        let profile = observed.profile;
        let mode = profile.run.mode;
        let check_count = |what: String, found: u64, count: &str| {
            let wanted = range_of(count, observed.size);
            (!wanted.contains(&found)).then(|| format!("{what}: {found} calls, not {wanted:?}"))
        };
        match self {
            Self::Calls(..) | Self::Skipped(..) if !mode.records_calls() => None,
            Self::Calls(methods, count) => {
                check_count(methods.to_string(), methods.rows(profile).map(|row| row.calls).sum(), count)
            }
            Self::EdgeCalls(caller, callee, count) if mode.records_lines() => {
                let found = edges(profile, caller.as_ref(), callee).map(|it| it.counted().weight()).sum();
                let into = profile.edges.iter().filter(|it| callee.has(&profile.methods[it.callee as usize]));
                let is_exact = into.filter_map(|it| it.calls).sum::<u64>()
                    == callee.rows(profile).map(|row| row.calls).sum::<u64>();
                let is_bound = !is_exact && found <= *range_of(count, observed.size).end();
                check_count(format!("a proved edge to {callee}"), found, count).filter(|_| !is_bound)
            }
            Self::EdgeCalls(..) if !mode.records_edges() => None,
            Self::EdgeCalls(caller, callee, count) => {
                let found = edges(profile, caller.as_ref(), callee).filter_map(|edge| edge.calls).sum();
                let caller = caller.as_ref().map_or("no probed caller".into(), Methods::to_string);
                check_count(format!("{caller} -> {callee}"), found, count)
            }
            Self::Skipped(methods, reason) => {
                let mut rows = profile.skipped.iter().filter(|row| row.reason.contains(reason));
                let listed = rows.any(|row| methods.matches(&row.class, &row.name, &row.descriptor));
                (!listed && !reason.is_empty())
                    .then(|| format!("{methods} is not skipped for {reason:?}: {:?}", profile.skipped))
            }
            Self::Compiled(methods) => {
                (!was_compiled(methods, observed.jit_log)).then(|| format!("C2 did not compile {methods}"))
            }
            // Without counts, a quick method may have no row at all.
            Self::Time { .. } if !(mode.records_samples() && mode.records_calls()) => None,
            Self::Time { exact_only: true, .. } if !mode.records_durations() => None,
            Self::Time { comparison, app_class, .. } => {
                let (left, right) = comparison.split_once(" < ").unwrap();
                let [left, right] = [left, right].map(|sum| nanoseconds(sum, app_class, profile));
                (left >= right).then(|| format!("not {comparison}, with {left} ns and {right} ns"))
            }
        }
    }
}

/// Reads `7`, `3n`, `7..9` or `7..`.
fn range_of(count: &str, size: u64) -> RangeInclusive<u64> {
    let number = |text: &str| match text.strip_suffix('n') {
        Some(factor) => factor.parse::<u64>().unwrap() * size,
        None if text.is_empty() => u64::MAX,
        None => text.parse().unwrap(),
    };
    let (least, most) = count.split_once("..").unwrap_or((count, count));
    number(least)..=number(most)
}

fn edges<'a>(
    profile: &'a Profile,
    caller: Option<&'a Methods>,
    callee: &'a Methods,
) -> impl Iterator<Item = &'a Edge> {
    let is = |methods: &Methods, index: u32| methods.has(&profile.methods[index as usize]);
    profile.edges.iter().filter(move |edge| {
        is(callee, edge.callee)
            && caller.map_or(edge.caller.is_none(), |caller| edge.caller.is_some_and(|at| is(caller, at)))
    })
}

/// Looks for a line like `<nmethod compile_id='9' level='4' method='app.Main work (I)V' ...`.
fn was_compiled(methods: &Methods, jit_log: &str) -> bool {
    jit_log
        .lines()
        .filter(|line| line.starts_with("<nmethod ") && line.contains("level='4'") && !line.contains("'osr'"))
        .filter_map(|line| line.split_once(" method='")?.1.split('\'').next())
        .any(|method| match method.replacen('/', ".", 1).split(' ').collect::<Vec<_>>()[..] {
            [class, name, descriptor] => methods.matches(class, name, descriptor),
            _ => false,
        })
}

/// Evaluates a sum of products, like `3 * total(work) + 1ms`.
fn nanoseconds(sum: &str, app_class: &str, profile: &Profile) -> u64 {
    let value = |term: &str| {
        let Some((quantity, argument)) = term.strip_suffix(')').and_then(|call| call.split_once('(')) else {
            let (number, unit) = term.strip_suffix("ms").map_or((term, 1), |number| (number, 1_000_000));
            return number.parse::<u64>().unwrap() * unit;
        };
        if quantity == "edge" {
            let (caller, callee) = argument.split_once(',').unwrap();
            let [caller, callee] = [caller, callee].map(|name| Methods::parse(name, app_class));
            let times = edges(profile, Some(&caller), &callee).map(|edge| edge.callee_ns);
            return times
                .reduce(u64::saturating_add)
                .unwrap_or_else(|| panic!("the profile has no edge {argument}"));
        }
        let methods = Methods::parse(argument, app_class);
        assert!(methods.rows(profile).next().is_some(), "the profile has no {methods}");
        methods.rows(profile).map(|method| time_of(method, quantity)).sum()
    };
    sum.split(" + ").map(|product| product.split(" * ").map(value).product::<u64>()).sum()
}

fn time_of(method: &Method, quantity: &str) -> u64 {
    let durations = || -> &Histogram { method.durations.as_ref().expect("a method without durations") };
    match quantity {
        "self" => method.self_ns,
        "total" => method.total_ns,
        "waiting" => method.total_waiting_ns,
        "min" => durations().min_ns,
        "max" => durations().max_ns,
        "p50" => durations().percentile(0.5).unwrap(),
        "p99" => durations().percentile(0.99).unwrap(),
        _ => panic!("unknown quantity `{quantity}`"),
    }
}
