//! Work that is done once, by whichever test comes first, such as filling a cache.

use super::rule::gain;
use super::sides::Sides;
use crate::analysis::baseline::{Role, Tally};
use crate::model::Measure;

/// Whether the scope's growth is such work. Then it alone calls a method that is called as often as before, and another
/// scope has lost what it gained, or is gone.
pub(super) fn has_moved(sides: &Sides, scope: &str) -> bool {
    let (part, [old, new]) = (&sides.counts[1].parts[scope], &sides.sums);
    let took_over = part.methods.iter().any(|(key, tally)| {
        let is_alone = [old, new].iter().all(|it| it.get(key).is_some_and(|it| it.calls == tally.calls));
        is_alone
            && part.role(scope, key) == Role::Program
            && !sides.counts[0].parts[scope].methods.contains_key(key)
    });
    let figures = |scope: &str| {
        let own = |measure| sides.totals(scope).map(|it| it[Role::Program as usize].of(measure));
        [Measure::Calls, Measure::Bytecodes]
            .into_iter()
            .flat_map(|it| [sides.work(scope, it), own(it)])
            .collect::<Vec<_>>()
    };
    let gains = Vec::from_iter(figures(scope).into_iter().map(gain));
    let calls = |key| [old, new].map(|it| it.get(key).unwrap_or(&Tally::NONE).calls);
    let has_grown = part.methods.keys().map(|key| gain(calls(key))).fold(0, u64::saturating_add)
        > gains[0].max(gains[1]) / 2;
    let has_lost = |other: &String| {
        figures(other).into_iter().zip(&gains).all(|(figure, &gain)| match figure {
            [before, _] if !sides.counts[1].parts.contains_key(other) => before >= gain && !has_grown,
            [before, after] => before.saturating_sub(after).abs_diff(gain) <= gain / 10,
        })
    };
    took_over && sides.counts[0].parts.keys().any(has_lost)
}
