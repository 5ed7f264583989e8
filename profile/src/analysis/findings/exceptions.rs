//! Exceptions as control flow.

use super::finding::{LEAST_NS, is_at_least};
use super::wording::{Spot, grouped, in_calls, in_words, main_callee, share};
use super::{Finding, FindingKind};
use crate::analysis::own::{Charged, MyCode};
use crate::analysis::{Analysis, Site};
use crate::model::ranked;
use crate::model::{FEW_SAMPLES, Measure, SiteKind};

/// Of the running time of the user's code. A sound program builds next to no exceptions, so little is enough.
const PERCENT_BUILDING: u64 = 2;
/// The same, for all of a method that throws or catches many.
const PERCENT: u64 = 5;
/// An exception without a stack trace is cheap to build, so only its count gives it away.
const MANY: u64 = 100_000;

pub(super) fn find(mine: &MyCode) -> Vec<Finding> {
    let running = mine.charged.iter().filter(|it| it.running_ns() > 0);
    let methods = grouped(running.map(|it| (it.at.method, it)));
    methods.into_iter().filter_map(|(method, samples)| in_method(mine, method, &samples)).collect()
}

fn in_method(mine: &MyCode, index: u32, samples: &[&Charged]) -> Option<Finding> {
    let profile = mine.profile;
    let is_dear = |ns: u64| ns >= LEAST_NS && is_at_least(ns, PERCENT, mine.running_ns);
    let running = |samples: &[&Charged]| samples.iter().map(|it| it.running_ns()).sum::<u64>();
    let building: Vec<&Charged> =
        samples.iter().copied().filter(|it| mine.profile.state(&it.sample).throwing).collect();
    let site = busiest_site(profile, index);
    // A few samples prove that there are many exceptions, though they give their time only roughly.
    let seen: u64 = building.iter().map(|it| it.sample.samples).sum();
    let about = if seen < FEW_SAMPLES { "about " } else { "" };
    let builds_many = seen >= FEW_SAMPLES / 2
        && running(&building) >= LEAST_NS / 2
        && is_at_least(running(&building), PERCENT_BUILDING, mine.running_ns);

    let (line, cost_ns, predicate) = if builds_many {
        let line = ranked(building.iter().map(|it| (it.at.line, it.running_ns())))[0].0;
        let inside = main_callee(profile, &building)
            .filter(|(callee, ns)| !callee.ends_with("<init>") && is_at_least(*ns, 90, running(&building)));
        let inside = inside.map(|(callee, _)| format!(" inside {callee}")).unwrap_or_default();
        let count = site.map(|site| format!(", and {}", counted(site))).unwrap_or_default();
        let (cost_ns, calls) = (running(&building), in_calls(profile, index));
        (
            line,
            cost_ns,
            format!("spends {about}{}, building exceptions{inside}{count}{calls}", share(mine, cost_ns)),
        )
    } else {
        let site = site.filter(|site| site.count.weight() >= MANY && is_dear(running(samples)))?;
        let (cost_ns, calls) = (running(samples), in_calls(profile, index));
        (site.code.line, cost_ns, format!("{}{calls}, and takes {}", counted(site), share(mine, cost_ns)))
    };
    let spot = Spot { method: index, line };
    Some(Finding {
        to_prove: (!profile.has(Measure::Bytecodes)).then_some("--mode lines counts them"),
        ..spot.finding(profile, FindingKind::Exceptions, cost_ns, &predicate, "--callers")
    })
}

fn busiest_site<'a>(profile: &'a Analysis, method: u32) -> Option<Site<'a>> {
    let sites = profile.sites(Some(method)).filter(|it| matches!(it.kind, SiteKind::Throw | SiteKind::Catch));
    sites.filter(|it| it.count.weight() > 0).max_by_key(|it| (it.count.weight(), it.kind))
}

/// `catches NumberFormatException 90,000 times`
fn counted(site: Site) -> String {
    let verb = if site.kind == SiteKind::Catch { "catches" } else { "throws" };
    let class = site.target.rsplit('.').next().filter(|it| !it.is_empty()).unwrap_or("an exception");
    format!("{verb} {class} {} times", in_words(site.count))
}
