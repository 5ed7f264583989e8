//! Count, then exclude: the few patterns that take out the most calls and hide the least.

use super::Analysis;
use crate::analysis::own::main_classes;
use crate::model::units::{format_duration, format_percent};
use crate::model::{Measure, Method, Mode, Profile};
use pprof_frameworks::packages::{covers, owner};
use pprof_options::{Filter, Loader, Loaders, Pattern, Verdict};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// A pattern is worth the share of the calls that it removes, less this much of the share that it hides of the
/// methods or of the time, whichever is larger...
const PRICE_OF_HIDING: f64 = 0.5;
/// ...and less this, which keeps the line short.
const PRICE_OF_PATTERN: f64 = 0.02;
const MAX_PATTERNS: usize = 8;
/// A smaller saving, or a smaller share of the run, is not worth the loss of any count.
const LEAST_SAVING_NS: u64 = 10_000_000;
const LEAST_SAVED_SHARE: f64 = 0.01;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suggestion {
    /// The new patterns, with the most calls first.
    pub excludes: Vec<Exclude>,
    /// What to give as `exclude`: the run's own patterns, then the new ones.
    pub patterns: Vec<String>,
    pub calls_removed: u64,
    pub total_calls: u64,
    /// What the probes of the removed calls are estimated to cost, in a run of `mode`.
    pub saved_ns: u64,
    pub mode: Mode,
}

/// A package or class, and what excluding it takes out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exclude {
    pub pattern: String,
    pub calls: u64,
    pub methods: u64,
    pub self_ns: u64,
}

impl Suggestion {
    /// `exclude=a.b:c.D`, quoted for a shell if it has to be.
    pub fn option(&self) -> String {
        format!("exclude={}", shell_quoted(&self.patterns.join(":")))
    }

    /// `exclude=a.b:c.D removes 94.0% of calls`
    pub fn sentence(&self) -> String {
        format!("{} removes {} of calls", self.option(), format_percent(self.calls_removed, self.total_calls))
    }

    /// `Excluding saves about 90.0 ms of CPU time, at an estimated 1 ns for each call in time mode.`
    pub fn saving(&self) -> String {
        let each = match self.saved_ns / self.calls_removed {
            0 => "under 1 ns".into(),
            ns => format!("an estimated {}", format_duration(ns)),
        };
        let (saved, mode) = (format_duration(self.saved_ns), self.mode.name());
        format!("Excluding saves about {saved} of CPU time, at {each} for each call in {mode} mode.")
    }
}

impl Exclude {
    /// The indexes of the methods that `methods` counts.
    pub fn removes(&self, profile: &Analysis) -> Vec<u32> {
        let after = filter_with(profile, std::slice::from_ref(&self.pattern));
        let is_removed =
            |it: &Called| covers(&self.pattern, &it.method.class) && is_excluded(&after, it.method);
        called(profile).into_iter().filter(is_removed).map(|it| it.index).collect()
    }
}

#[derive(Clone, Copy)]
struct Called<'a> {
    index: u32,
    method: &'a Method,
    calls: u64,
    self_ns: u64,
}

/// `run --auto` keeps the counts of what it excluded, which are not to be suggested again.
fn called<'a>(profile: &'a Analysis) -> Vec<Called<'a>> {
    let filter = filter_with(profile, &profile.run.exclude);
    let all = (0..).zip(&profile.methods).zip(&profile.rows).map(|((index, method), row)| {
        let [self_ns, _, calls] = row.heat();
        Called { index, method, calls, self_ns }
    });
    all.filter(|it| it.calls > 0 && !is_excluded(&filter, it.method)).collect()
}

/// The most of a run's CPU time that its probes take: the dearest of the benchmarks' slowdowns, as a share.
fn probes_share(mode: Mode) -> f64 {
    match mode {
        Mode::Sample => 0.0,
        Mode::Count | Mode::Time => 0.25,
        Mode::Lines => 0.45,
        Mode::Graph => 0.65,
        Mode::Exact => 0.99,
    }
}

/// The cost of a call is a mean over real programs. Where the JIT has merged the probes, it would promise too much.
fn saved_ns(profile: &Analysis, mode: Mode, calls: u64) -> u64 {
    let estimate = calls.saturating_mul(probe_ns(mode));
    let threads: u64 = profile.threads.iter().map(|it| it.count.max(1)).fold(0, u64::saturating_add);
    let most_ns = match profile.run.duration_ns {
        _ if mode != profile.run.mode => return estimate,
        // Sampled times hold the probes' time. Measured ones are without it.
        _ if profile.measures.is_sampled => profile.running_ns() as f64 * probes_share(mode),
        0 => return estimate,
        wall_ns => wall_ns as f64 * threads.max(1) as f64 * probes_share(mode),
    };
    estimate.min(most_ns as u64)
}

/// What a probed call adds to a real program, with the JIT's share: the benchmarks' slowdown over their calls.
fn probe_ns(mode: Mode) -> u64 {
    match mode {
        Mode::Sample => 0,
        Mode::Count | Mode::Time => 1,
        Mode::Lines => 3,
        Mode::Graph => 5,
        Mode::Exact => 80,
    }
}

/// `None` if no package or class stands out, or if the probes cost next to nothing. The user's own code, the main
/// class and a bare top-level package are never suggested.
pub fn suggest_excludes(profile: &Analysis) -> Option<Suggestion> {
    suggest_excludes_for(profile, profile.run.mode)
}

/// The same, for a run in another mode.
pub fn suggest_excludes_for(profile: &Analysis, mode: Mode) -> Option<Suggestion> {
    let called = called(profile);
    let total_calls = called.iter().map(|it| it.calls).sum();
    if profile.run.imported_from.is_some() || total_calls == 0 {
        return None;
    }
    let mut kept = main_classes(profile, &profile.rows);
    kept.extend(profile.methods.iter().filter(|it| profile.own_code().contains(it)).map(|it| &*it.class));
    let search = Search { profile, kept, total_calls, total_methods: called.len() };
    let (_, mut excludes) = search.best_among(&called, 0);
    excludes.sort_by(|a, b| b.calls.cmp(&a.calls).then_with(|| a.pattern.cmp(&b.pattern)));
    excludes.truncate(MAX_PATTERNS);
    if called.iter().all(|one| excludes.iter().any(|it| covers(&it.pattern, &one.method.class))) {
        excludes.pop();
    }

    let new: Vec<String> = excludes.iter().map(|it| it.pattern.clone()).collect();
    let calls_removed = removed_by(profile, &new, &called).iter().map(|it| it.calls).sum();
    let patterns = [profile.run.exclude.clone(), new].concat();
    let saved_ns = saved_ns(profile, mode, calls_removed);
    let run_ns = if profile.has(Measure::Running) { profile.running_ns() } else { profile.run.duration_ns };
    let least_ns = LEAST_SAVING_NS.max((run_ns as f64 * LEAST_SAVED_SHARE) as u64);
    (saved_ns >= least_ns).then_some(Suggestion {
        excludes,
        patterns,
        calls_removed,
        total_calls,
        saved_ns,
        mode,
    })
}

struct Search<'a> {
    profile: &'a Analysis<'a>,
    /// The user's classes, and the main ones.
    kept: BTreeSet<&'a str>,
    total_calls: u64,
    total_methods: usize,
}

impl Search<'_> {
    /// The best patterns, and their worth, for methods whose classes share their first `shared` bytes.
    fn best_among(&self, methods: &[Called], shared: usize) -> (f64, Vec<Exclude>) {
        let mut groups: FxHashMap<&str, Vec<Called>> = FxHashMap::default();
        for &called in methods {
            if let Some(pattern) = next_pattern(&called.method.class, shared) {
                groups.entry(pattern).or_default().push(called);
            }
        }
        let mut groups: Vec<_> = groups.into_iter().collect();
        groups.sort_by_key(|&(pattern, _)| pattern);
        let (mut worth, mut excludes) = (0.0, Vec::new());
        for (pattern, members) in groups {
            if self.share(members.iter().map(|it| it.calls).sum()) > PRICE_OF_PATTERN {
                let parts = self.best_among(&members, pattern.len());
                let best = self.whole(pattern, &members).filter(|whole| whole.0 > parts.0).unwrap_or(parts);
                worth += best.0;
                excludes.extend(best.1);
            }
        }
        (worth, excludes)
    }

    fn whole(&self, pattern: &str, members: &[Called]) -> Option<(f64, Vec<Exclude>)> {
        let touches_kept = {
            let mut inside = self.kept.range(pattern..).take_while(|it| it.starts_with(pattern));
            let mut around = pattern.match_indices(['.', '$']).map(|(at, _)| &pattern[..at]);
            inside.any(|kept| covers(pattern, kept)) || around.any(|it| self.kept.contains(it))
        };
        // `com` or `org.apache` would also take out whatever else the next run loads from there.
        let is_too_wide = |it: &Called| {
            let package = it.method.package();
            covers(pattern, package) && (!pattern.contains('.') || pattern.len() < owner(package).len())
        };
        if touches_kept || members.iter().any(is_too_wide) || members.len() == self.total_methods {
            return None;
        }
        let removed = removed_by(self.profile, &[pattern.into()], members);
        let calls = removed.iter().map(|it| it.calls).sum();
        let self_ns = removed.iter().map(|it| it.self_ns).sum();
        let hidden_time = self_ns as f64 / self.profile.running_ns().max(1) as f64;
        let hidden = hidden_time.max(removed.len() as f64 / self.total_methods as f64);
        let worth = self.share(calls) - PRICE_OF_HIDING * hidden - PRICE_OF_PATTERN;
        Some((
            worth,
            vec![Exclude { pattern: pattern.into(), calls, methods: removed.len() as u64, self_ns }],
        ))
    }

    fn share(&self, calls: u64) -> f64 {
        calls as f64 / self.total_calls as f64
    }
}

/// The class's name up to the end of its next package, outer class or nested class, as long as it can be
/// written as a pattern.
fn next_pattern(class: &str, shared: usize) -> Option<&str> {
    const MAX_LENGTH: usize = 500;
    let rest = class.get(shared + usize::from(shared > 0)..)?;
    let is_plain = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let end = match rest.find('.') {
        Some(dot) => dot,
        None => rest.match_indices('$').map(|(at, _)| at).find(|&at| at > 0).unwrap_or(rest.len()),
    };
    let pattern = &class[..class.len() - rest.len() + end];
    (end > 0 && pattern.len() <= MAX_LENGTH && rest[..end].chars().all(is_plain)).then_some(pattern)
}

/// Asks the agent's own filter, in which a more specific `include` outweighs an exclude.
fn removed_by<'a>(profile: &Profile, excludes: &[String], methods: &[Called<'a>]) -> Vec<Called<'a>> {
    let filter = filter_with(profile, excludes);
    methods.iter().copied().filter(|it| is_excluded(&filter, it.method)).collect()
}

fn filter_with(profile: &Profile, excludes: &[String]) -> Filter {
    let parse = |patterns: &[String]| patterns.iter().filter_map(|it| Pattern::parse(it).ok()).collect();
    Filter::new(parse(&profile.run.include), parse(excludes), Loaders::All, false)
}

fn is_excluded(filter: &Filter, method: &Method) -> bool {
    matches!(filter.class(&method.class, Loader::Other).method(&method.name), Verdict::Excluded(_))
}

pub(crate) fn shell_quoted(text: &str) -> String {
    shlex::Quoter::new().allow_nul(true).quote(text).unwrap_or_default().into()
}
