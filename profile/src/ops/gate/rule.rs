//! What counts as too much in one scope.

use super::CallLimit;
use crate::analysis::baseline::{Part, Tally, WHOLE_RUN, shown};
use crate::analysis::callers::is_jdk;
use crate::model::Measure;
use pprof_options::MethodName;
use std::cmp::Reverse;

/// Beside a total that is over the limit stand this many of the methods that added most to it.
const CONTRIBUTORS: usize = 3;

#[derive(Clone, Copy, Debug)]
pub struct Rule {
    pub limit: CallLimit,
    /// A method whose count is below this is judged only as part of the totals.
    pub floor: u64,
}

/// What was counted, before and after.
pub(crate) type Breach = (String, [u64; 2]);

pub(super) struct Change<'a> {
    pub method: &'a MethodName,
    pub counts: [u64; 2],
    in_both: bool,
}

impl Change<'_> {
    pub fn gain(&self) -> u64 {
        self.counts[1].saturating_sub(self.counts[0])
    }
}

/// Each method whose count is known on both sides, the largest gain first.
pub(super) fn changes(measure: Measure, parts: [&Part; 2]) -> Vec<Change<'_>> {
    let [before, after] = parts.map(|it| &it.methods);
    let change = |method| {
        let sides = [before.get(method), after.get(method)];
        let [old, new] = sides.map(|side| {
            let tally = side.unwrap_or(&Tally::NONE);
            if measure == Measure::Calls { Some(tally.calls) } else { tally.bytecodes }
        });
        Some(Change { method, counts: [old?, new?], in_both: sides.iter().all(Option::is_some) })
    };
    let methods = after.keys().chain(before.keys().filter(|it| !after.contains_key(*it))).map(|it| &**it);
    let mut changes: Vec<_> = methods.filter_map(change).collect();
    changes.sort_by_key(|it| Reverse(it.gain()));
    changes
}

impl Rule {
    /// The counts to show, or none if the scope is within the limit.
    ///
    /// The program's own total is judged apart from the total with the JDK, or work that moved out of the JDK
    /// would hide more calls of its own. In a scope, the JDK's classes count only towards that total.
    pub(super) fn breaches(&self, measure: Measure, parts: [&Part; 2], is_scope: bool) -> Vec<Breach> {
        let changes = changes(measure, parts);
        let total = |with_jdk: bool| {
            let counted = || changes.iter().filter(|it| with_jdk || !is_jdk(&it.method.class));
            [0, 1].map(|side| counted().map(|it| it.counts[side]).fold(0, u64::saturating_add))
        };
        let (whole, own) = (total(true), total(false));
        let mut totals = vec![(if is_scope { "(whole scope)" } else { WHOLE_RUN }, whole)];
        totals.extend((own != whole).then_some(("(without the JDK)", own)));
        totals.retain(|&(_, counts)| self.limit.is_broken_by(counts));
        let contributors = if totals.is_empty() { 0 } else { CONTRIBUTORS };
        let statements = parts.map(|it| it.statements);
        if measure == Measure::Calls && self.limit.is_broken_by(statements) {
            totals.insert(0, ("(SQL statements)", statements));
        }

        let only_own = !self.limit.is_broken_by(whole) && is_scope;
        let candidates = changes.iter().filter(|it| it.gain() > 0 && !(only_own && is_jdk(&it.method.class)));
        let is_over = |it: &Change| {
            let is_judged =
                it.in_both && it.counts[1] >= self.floor && !(is_scope && is_jdk(&it.method.class));
            is_judged && self.limit.is_broken_by(it.counts)
        };
        let methods = candidates.enumerate().filter(|&(rank, it)| rank < contributors || is_over(it));
        let totals = totals.into_iter().map(|(name, counts)| (name.into(), counts));
        totals.chain(methods.map(|(_, it)| (shown(it.method), it.counts))).collect()
    }
}
