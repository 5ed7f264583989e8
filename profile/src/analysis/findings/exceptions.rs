//! Exceptions as control flow.

use super::finding::{LEAST_NS, is_at_least};
use super::wording::{Spot, in_calls, in_words, share_of_all, without_package};
use super::work::{Work, is_changeable};
use super::{Finding, FindingKind};
use crate::analysis::{Analysis, Site};
use crate::model::units::format_duration;
use crate::model::{FEW_SAMPLES, Measure, Sample, SiteKind};

/// Of the program's work. A sound program builds next to no exceptions, so little is enough...
const PERCENT_BUILDING: u64 = 2;
/// ...but some parsers backtrack with them by design, and their user can do little about it.
const PERCENT_IN_LIBRARIES: u64 = 15;
/// For all of a method that throws or catches many.
const PERCENT: u64 = 5;
/// An exception without a stack trace is cheap to build, so only its count gives it away.
const MANY: u64 = 100_000;

pub(super) fn find(work: &Work) -> Vec<Finding> {
    let profile = work.profile;
    let thrower = |sample: &Sample| {
        let is_thrower = |frame: &u32| {
            let method = profile.method_at(*frame);
            let builds =
                method.name == "<init>" && ["Exception", "Error"].iter().any(|it| method.class.ends_with(it));
            is_changeable(method) && !builds
        };
        profile.stack(sample.frame).find(is_thrower).map(|frame| profile.frame(frame).method)
    };
    work.split(thrower).iter().filter_map(|(method, its)| in_method(work.sum, *method, its)).collect()
}

fn in_method(work_ns: u64, method: u32, its: &Work) -> Option<Finding> {
    let profile = its.profile;
    let (building, site) = (its.filter(|it| profile.state(it).throwing), busiest_site(profile, method));
    let is_own = profile.own_code().contains(&profile.methods[method as usize]);
    let percent = |own: u64| if is_own { own } else { PERCENT_IN_LIBRARIES };
    // A few samples prove that there are many exceptions, though they give their time only roughly.
    let builds_many = building.seen() >= FEW_SAMPLES / 2
        && building.sum >= LEAST_NS / 2
        && is_at_least(building.sum, percent(PERCENT_BUILDING), work_ns);
    let (spot, at_stake, predicate) = if builds_many {
        let about = if building.seen() < FEW_SAMPLES { "about " } else { "" };
        let callees =
            building.split(|it| profile.state(it).inside.as_deref().filter(|it| !it.ends_with("<init>")));
        let inside = callees.first().filter(|(_, part)| is_at_least(part.sum, 90, building.sum));
        let inside =
            inside.map(|(callee, _)| format!(" inside {}", without_package(callee))).unwrap_or_default();
        let count = site.map(|site| format!(", and {}", counted(site))).unwrap_or_default();
        let (time, calls) = (format_duration(building.sum), in_calls(profile, method));
        (
            building.spot(method),
            &building,
            format!("spends {about}{time} building exceptions{inside}{count}{calls}"),
        )
    } else {
        let is_dear = its.sum >= LEAST_NS && is_at_least(its.sum, percent(PERCENT), work_ns);
        let site = site.filter(|site| site.count.weight() >= MANY && is_dear)?;
        let (share, calls) = (share_of_all(profile, its.sum), in_calls(profile, method));
        (Spot { method, line: site.code.line }, its, format!("{}{calls}, and takes {share}", counted(site)))
    };
    Some(Finding {
        to_prove: (!profile.has(Measure::Bytecodes)).then_some("--mode lines counts them"),
        ..spot
            .finding(profile, FindingKind::Exceptions, at_stake.sum, &predicate, "--callers")
            .reached_in(at_stake)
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
