//! What the calls that `lines` mode has proved say of a profile and of its sites.

use super::{Analysis, Site};
use crate::model::{Count, Label, Measure, SiteKind, What};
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
        sites.map(move |site| {
            let (class, member) = site.target.rsplit_once('.').unwrap_or_default();
            let calls = by_target[site.target];
            let fitting = edges.clone().filter(|it| it.value == calls).filter_map(|it| {
                let What::Edge { callee, .. } = it.what else { return None };
                let method = &self.methods[callee as usize];
                let descriptor = member.strip_prefix(&method.name).filter(|it| it.starts_with('('))?;
                // A bridge that is not shown had another descriptor.
                Some(((descriptor != method.descriptor, class != method.class), callee))
            });
            let mut fitting = Vec::from_iter(fitting);
            fitting.sort_unstable();
            let is_clear = fitting.get(1).is_none_or(|second| second.0 != fitting[0].0);
            let may_differ = |it: &&((bool, bool), u32)| !it.0.1 || !member.starts_with('<');
            (site, fitting.first().filter(|_| is_clear).filter(may_differ).map(|it| it.1))
        })
    }
}
