//! What the calls that `lines` mode has proved say of a profile and of its sites.

use super::{Analysis, Site};
use crate::model::{Count, Label, Measure, Method, SiteKind, What};
use rustc_hash::FxHashMap;

impl Analysis<'_> {
    /// Some edges have counted calls, and others may be missing.
    pub(crate) fn proves_callers(&self) -> bool {
        let is_edge = |it: &Count| matches!(it.what, What::Edge { .. }) && it.measure == Measure::Calls;
        !self.measures.has_callers && self.counts_of(Label::Run).iter().rev().any(is_edge)
    }

    /// The method's sites that made calls, each with its callee if one edge has just the calls of that target.
    pub(crate) fn calls_from(&self, caller: u32) -> impl Iterator<Item = (Site<'_>, Option<u32>)> {
        let sites = self.sites(Some(caller)).filter(|it| it.kind == SiteKind::Call && it.count.weight() > 0);
        let mut by_target: FxHashMap<&str, u64> = FxHashMap::default();
        sites.clone().for_each(|it| *by_target.entry(it.target).or_default() += it.count.weight());
        let counts = self.counts_of(Label::Run);
        let start =
            |caller| counts.partition_point(|it| it.what < What::Edge { caller: Some(caller), callee: 0 });
        let edges = counts[start(caller)..start(caller + 1)].iter().filter(|it| it.measure == Measure::Calls);
        let mut fits = Vec::new();
        for edge in edges {
            let What::Edge { callee, .. } = edge.what else { continue };
            let method = &self.methods[callee as usize];
            for (&target, _) in by_target.iter().filter(|it| *it.1 == edge.value) {
                fits.extend(distance(target, method).map(|distance| (distance, target, callee)));
            }
        }
        // A namesake, as in the JDK, may have had as many calls.
        let callee_of = move |target: &str| {
            let &best @ (distance, _, callee) = fits.iter().filter(|it| it.1 == target).min()?;
            let mut rivals = fits.iter().filter(|&&it| it != best && (it.1 == target || it.2 == callee));
            rivals.all(|it| it.0 > distance).then_some(callee)
        };
        sites.map(move |site| (site, callee_of(site.target)))
    }
}

/// Whether the descriptors differ, as under a bridge that is not shown, and whether the classes do.
fn distance(target: &str, method: &Method) -> Option<[bool; 2]> {
    let (class, member) = target.rsplit_once('.')?;
    let descriptor = member.strip_prefix(&method.name).filter(|it| it.starts_with('('))?;
    let distance = [descriptor != method.descriptor, class != method.class];
    (distance == [false; 2] || method.name != "<init>").then_some(distance)
}
