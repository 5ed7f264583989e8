//! The scopes' SQL by statement.

use crate::probe::scopes::Statements;
use pprof_profile::{Interner, Query, SqlFrame, SqlStack};

/// A scope's queries and its pings.
pub(super) fn of<'a>(statements: &'a Statements, frames: &mut Interner<&'a SqlFrame>) -> [Vec<Query>; 2] {
    [false, true].map(|are_pings| {
        Query::joined(statements.0.iter().filter(|it| it.0.1 == are_pings).map(|((text, _), executions)| {
            let figures = &executions.figures;
            let traced: u64 = executions.stacks.values().map(|it| it.1).sum();
            let whole = if figures.stacks_sampled { figures.count } else { traced };
            let stacks = executions.stacks.values().map(|(stack, count)| SqlStack {
                count: (u128::from(*count) * u128::from(whole) / u128::from(traced)) as u64,
                frames: stack.iter().map(|it| frames.intern(it)).collect(),
            });
            Query { text: text.to_string(), stacks: stacks.collect(), ..figures.clone() }
        }))
    })
}
