//! What counts as too much.

use super::CallLimit;
use crate::analysis::baseline::{Methods, Role, Tally, WHOLE_RUN, shown};
use crate::analysis::callers::is_jdk;
use crate::model::Measure;
use pprof_options::MethodName;
use std::cmp::Reverse;

/// Beside a run's total that is over the limit stand this many of the methods that added most to it.
const CONTRIBUTORS: usize = 3;
/// Ordinary fixes in a parser added up to 400 calls, and a quarter, to its smallest tests. A test that gains fewer calls
/// than this has a limit `LENIENCY` times as high, and one that gains fewer than `TRIFLE` has none.
const SMALL_GAIN: u64 = 1000;
const LENIENCY: u64 = 4;
const TRIFLE: u64 = 20;
/// About, in the programs that we measured.
const BYTECODES_A_CALL: u64 = 10;

#[derive(Clone, Copy, Debug)]
pub struct Rule {
    pub limit: CallLimit,
    /// A scope whose count is below this is not judged, nor is such a method of a run without scopes. Without it, a
    /// test may gain a little.
    pub floor: Option<u64>,
}

/// What was counted, before and after.
pub(crate) type Breach = (String, [u64; 2]);

pub(crate) fn gain([before, after]: [u64; 2]) -> u64 {
    after.saturating_sub(before)
}

impl Rule {
    /// Of a scope's totals by role. The program's own is judged too, or the JDK's share would water it down.
    pub(super) fn of_scope(
        &self,
        measure: Measure,
        name: &str,
        totals: [[Tally; 3]; 2],
        is_test: bool,
    ) -> Option<Breach> {
        let [own, jdk] =
            [Role::Program, Role::Jdk].map(|role| totals.map(|it| it[role as usize].of(measure)));
        let whole = [0, 1].map(|side| own[side].saturating_add(jdk[side]));
        let is_over = |counts: [u64; 2]| {
            let calls = gain(counts) / if measure == Measure::Calls { 1 } else { BYTECODES_A_CALL };
            match self.floor {
                None if is_test && calls < SMALL_GAIN && self.limit > CallLimit::percent(0) => {
                    calls >= TRIFLE && self.limit.times(LENIENCY).is_broken_by(counts)
                }
                floor => counts[1] >= floor.unwrap_or(0) && self.limit.is_broken_by(counts),
            }
        };
        let has_moved_from_jdk =
            jdk[0].saturating_sub(jdk[1]) >= gain(own) / 2 && jdk[0] > jdk[1] && gain(own) < own[0];
        let own = (is_over(own) && !has_moved_from_jdk).then(|| (format!("{name} (without the JDK)"), own));
        is_over(whole).then(|| (name.into(), whole)).or(own)
    }

    /// Of a run without scopes, in which each method is judged too. None, if it is within the limit.
    pub(super) fn of_run(&self, measure: Measure, sides: [&Methods; 2]) -> Vec<Breach> {
        let known = |method: &MethodName| {
            let tallies = sides.map(|it| it.get(method).copied().unwrap_or(Tally::NONE));
            (measure == Measure::Calls || tallies.iter().all(|it| it.bytecodes.is_some()))
                .then(|| tallies.map(|it| it.of(measure)))
        };
        let methods = sides[1].keys().chain(sides[0].keys().filter(|it| !sides[1].contains_key(*it)));
        let mut changes: Vec<_> = methods.filter_map(|it| Some((&**it, known(it)?))).collect();
        changes.sort_by_key(|it| Reverse(gain(it.1)));
        let total = |with_jdk: bool| {
            let counted = || changes.iter().filter(|it| with_jdk || !is_jdk(&it.0.class));
            [0, 1].map(|side| counted().map(|it| it.1[side]).fold(0, u64::saturating_add))
        };
        let (whole, own) = (total(true), total(false));
        let mut totals = vec![(WHOLE_RUN.into(), whole)];
        totals.extend((own != whole).then(|| ("(without the JDK)".into(), own)));
        totals.retain(|it| self.limit.is_broken_by(it.1));
        let contributors = if totals.is_empty() { 0 } else { CONTRIBUTORS };
        let is_over = |&(method, counts): &(&MethodName, [u64; 2])| {
            sides[0].contains_key(method)
                && counts[1] >= self.floor.unwrap_or(0)
                && self.limit.is_broken_by(counts)
        };
        let grown = changes.iter().take_while(|it| gain(it.1) > 0).enumerate();
        totals.extend(
            grown.filter(|&(rank, it)| rank < contributors || is_over(it)).map(|(_, it)| (shown(it.0), it.1)),
        );
        totals
    }
}
