//! Work that is done once, by whichever test comes first, such as filling a cache.
//!
//! It shows as a method that only one scope called before and only another calls now, just as often.

use crate::analysis::baseline::{Counts, Part, Tally};
use crate::analysis::callers::is_jdk;
use pprof_options::MethodName;
use std::collections::{BTreeMap, BTreeSet};

/// For each scope that took over such work, the scopes that had it.
pub(super) fn find(counts: &[Counts; 2]) -> BTreeMap<&str, BTreeSet<&str>> {
    let [before, after] = counts.each_ref().map(sole_callers);
    let mut moves: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for (method, now) in after {
        if let (Some(&Some((from, old))), Some((to, new))) = (before.get(method), now)
            && from != to
            && old == new
        {
            moves.entry(to).or_default().insert(from);
        }
    }
    moves
}

/// For each of the program's methods, its scope and its calls, unless several scopes call it.
fn sole_callers(counts: &Counts) -> BTreeMap<&MethodName, Option<(&str, u64)>> {
    let mut callers = BTreeMap::new();
    for (scope, part) in &counts.parts {
        for (method, tally) in part.methods.iter().filter(|it| !is_jdk(&it.0.class)) {
            callers
                .entry(&**method)
                .and_modify(|it| *it = None)
                .or_insert(Some((scope.as_str(), tally.calls)));
        }
    }
    callers
}

/// The scope as it is now, less what it gained and the `sources` lost.
pub(super) fn taken_out([before, after]: &[Counts; 2], scope: &str, sources: &BTreeSet<&str>) -> Part {
    let (old, mut new) = (&before.parts[scope], after.parts[scope].clone());
    let forgiven = |count: &dyn Fn(&Part) -> u64, now: u64| {
        let lost =
            |name: &&str| count(&before.parts[*name]).saturating_sub(after.parts.get(*name).map_or(0, count));
        now - now.saturating_sub(count(old)).min(sources.iter().map(lost).fold(0, u64::saturating_add))
    };
    new.statements = forgiven(&|part| part.statements, new.statements);
    for (method, tally) in &mut new.methods {
        let of = |part: &Part| part.methods.get(method).copied().unwrap_or(Tally::NONE);
        tally.calls = forgiven(&|part| of(part).calls, tally.calls);
        tally.bytecodes = tally.bytecodes.map(|now| forgiven(&|part| of(part).bytecodes.unwrap_or(0), now));
    }
    new
}
