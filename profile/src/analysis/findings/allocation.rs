//! A line that allocates heavily.

use super::finding::{LEAST_NS, is_at_least};
use super::wording::{Spot, grouped, in_words, share};
use super::{Finding, FindingKind, jvm};
use crate::analysis::own::MyCode;
use crate::model::units::format_duration;
use crate::model::{Measure, SiteKind, ranked};

const MANY_ALLOCATIONS: u64 = 1_000_000;
/// Of the time of the user's code.
const PERCENT_ALLOCATING: u64 = 10;

pub(super) fn find(mine: &MyCode) -> Vec<Finding> {
    let running = mine.charged.iter().filter(|it| it.running_ns() > 0);
    let methods = grouped(running.map(|it| (it.at.method, (it.at.line, it.running_ns()))));
    methods.into_iter().filter_map(|(method, lines)| allocation(mine, method, &ranked(lines))).collect()
}

/// The method's busiest `new`, if its line is dear, or if it makes most of the objects of a busy collector.
fn allocation(mine: &MyCode, index: u32, lines: &[(u32, u64)]) -> Option<Finding> {
    let profile = mine.profile;
    let site = profile
        .sites(Some(index))
        .filter(|it| it.kind == SiteKind::New)
        .max_by_key(|it| it.count.weight())?;
    let (count, all) = (site.count.weight(), profile.whole.own(Measure::Allocations).weight());
    if count < MANY_ALLOCATIONS {
        return None;
    }
    let line_ns = lines.iter().find(|it| it.0 == site.code.line).map_or(0, |it| it.1);
    let gc_ns = if is_at_least(count, 50, all) { jvm::gc_ns(profile) } else { 0 };
    let cost_ns = line_ns + gc_ns;
    if cost_ns < LEAST_NS || !is_at_least(cost_ns, PERCENT_ALLOCATING, mine.running_ns) {
        return None;
    }
    let gc = if gc_ns > 0 {
        format!("; collecting garbage took {}", format_duration(gc_ns))
    } else {
        String::new()
    };
    let predicate = format!(
        "runs new {} {} times, on a line that takes {}{gc}",
        site.target.rsplit('.').next().unwrap_or_default(),
        in_words(site.count),
        share(mine, line_ns)
    );
    let spot = Spot { method: index, line: site.code.line };
    Some(spot.finding(profile, FindingKind::Allocation, cost_ns, &predicate, "--callers"))
}
