//! Exceptions as control flow.

use super::finding::{LEAST_NS, is_at_least};
use super::wording::{Spot, bound, grouped, in_calls, main_callee, ranked, share};
use super::{Finding, FindingKind};
use crate::analysis::own::{Charged, OwnTime};
use crate::model::units::format_count;
use crate::model::{FEW_SAMPLES, Method, Site, SiteKind};

/// Of the running time of the user's code. A sound program builds next to no exceptions, so little is enough.
const PERCENT_BUILDING: u64 = 2;
/// The same, for all of a method that throws or catches many.
const PERCENT: u64 = 5;
/// An exception without a stack trace is cheap to build, so only its count gives it away.
const MANY: u64 = 100_000;

pub(super) fn find(time: &OwnTime) -> Vec<Finding> {
    let running = time.charged.iter().filter(|it| it.time.running_ns > 0);
    let methods = grouped(running.map(|it| (it.at.method, it)));
    methods.into_iter().filter_map(|(method, samples)| in_method(time, method, &samples)).collect()
}

fn in_method(time: &OwnTime, index: u32, samples: &[&Charged]) -> Option<Finding> {
    let profile = time.stacks.profile;
    let method = &profile.methods[index as usize];
    let is_dear = |ns: u64| ns >= LEAST_NS && is_at_least(ns, PERCENT, time.running_ns);
    let running = |samples: &[&Charged]| samples.iter().map(|it| it.time.running_ns).sum::<u64>();
    let building: Vec<&Charged> = samples.iter().copied().filter(|it| it.time.state.throwing).collect();
    let site = busiest_site(method);
    // A few samples prove that there are many exceptions, though they give their time only roughly.
    let seen: u64 = building.iter().map(|it| it.time.samples).sum();
    let about = if seen < FEW_SAMPLES { "about " } else { "" };
    let builds_many = seen >= FEW_SAMPLES / 2
        && running(&building) >= LEAST_NS / 2
        && is_at_least(running(&building), PERCENT_BUILDING, time.running_ns);

    let (line, cost_ns, predicate) = if builds_many {
        let line = ranked(building.iter().map(|it| (it.at.line, it.time.running_ns)))[0].0;
        let inside = main_callee(&time.stacks, &building)
            .filter(|(callee, ns)| !callee.ends_with("<init>") && is_at_least(*ns, 90, running(&building)));
        let inside = inside.map(|(callee, _)| format!(" inside {callee}")).unwrap_or_default();
        let count = site.map(|site| format!(", and {}", counted(method, site))).unwrap_or_default();
        let (cost_ns, calls) = (running(&building), in_calls(profile, method));
        (
            line,
            cost_ns,
            format!("spends {about}{}, building exceptions{inside}{count}{calls}", share(time, cost_ns)),
        )
    } else {
        let site = site.filter(|site| site.count >= MANY && is_dear(running(samples)))?;
        let (cost_ns, calls) = (running(samples), in_calls(profile, method));
        (site.line, cost_ns, format!("{}{calls}, and takes {}", counted(method, site), share(time, cost_ns)))
    };
    let spot = Spot { method: index, line };
    Some(Finding {
        to_prove: (!profile.run.mode.records_lines()).then_some("--mode lines counts them"),
        ..spot.finding(profile, FindingKind::Exceptions, cost_ns, &predicate, "--callers")
    })
}

fn busiest_site(method: &Method) -> Option<&Site> {
    let sites = method.sites.iter().filter(|it| matches!(it.kind, SiteKind::Throw | SiteKind::Catch));
    sites.filter(|it| it.count > 0).max_by_key(|it| (it.count, it.kind))
}

/// `catches NumberFormatException 90,000 times`
fn counted(method: &Method, site: &Site) -> String {
    let verb = if site.kind == SiteKind::Catch { "catches" } else { "throws" };
    let class = site.target.rsplit('.').next().filter(|it| !it.is_empty()).unwrap_or("an exception");
    format!("{verb} {class} {}{} times", bound(method), format_count(site.count))
}
