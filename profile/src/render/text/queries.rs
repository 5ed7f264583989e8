//! The table of SQL statements.

use crate::analysis::Analysis;
use crate::analysis::queries::{Causes, mean};
use crate::model::units::{format_count, format_duration};
use crate::model::{Label, Measure, Query, What};
use crate::render::table::{Table, cell};
use std::cmp::Reverse;
use std::io::{self, Write};

const HEADINGS: [&str; 6] = ["count", "each", "time", "batches", "mean size", "largest"];

pub(super) fn write(profile: &Analysis, most: usize, out: &mut dyn Write) -> io::Result<()> {
    let (causes, mut table) = (Causes::of(profile), Table::new(&HEADINGS, "scope, statement and line"));
    let mut scopes: Vec<_> = (0..).zip(&profile.scopes).collect();
    scopes.sort_by_cached_key(|(_, it)| {
        (!it.is_named(), Reverse(it.queries.iter().map(|it| it.count).sum::<u64>()))
    });
    // Each scope has its turn, and a lone one all the rows.
    let per_scope = if scopes.len() == 1 { usize::MAX } else { most / 5 };
    let (mut shown, mut all) = (0, 0);
    for (index, scope) in scopes {
        let entries =
            profile.count(Label::Scope(index), What::All, Measure::Entries).filter(|_| scope.is_named());
        let figures = |count: u64, about: &str, more: [String; 4]| {
            let each = entries.filter(|&it| it > 1).map(|it| format!("{about}{}", mean(count, it)));
            [format!("{about}{}", format_count(count)), each.unwrap_or_default()].into_iter().chain(more)
        };
        let pings = scope.pings.iter().map(|it| (it, "a pool's ping, not counted: "));
        let rows = scope.queries.iter().map(|it| (it, "")).chain(pings);
        all += rows.clone().count();
        for (nth, (query, remark)) in rows.take(if shown < most { per_scope } else { 0 }).enumerate() {
            if nth == 0 {
                table.push(HEADINGS.map(|_| String::new()), &scope.name);
            }
            table.push(
                figures(query.count, "", time_and_batches(query)),
                &format!("  {remark}{}", query.text),
            );
            for cause in causes.behind(query).iter().take(per_scope) {
                let about = if query.stacks_sampled { "~" } else { "" };
                cause.name().inspect(|name| {
                    table.push(figures(cause.count, about, Default::default()), &format!("    from {name}"))
                });
            }
            shown += 1;
        }
    }
    table.write_titled("SQL statements, in total and for each entry", all - shown, out)
}

fn time_and_batches(query: &Query) -> [String; 4] {
    let if_batched = |count| cell(query.batches > 0, || format_count(count));
    [
        format_duration(query.ns),
        if_batched(query.batches),
        mean(query.batched, query.batches),
        if_batched(query.largest_batch),
    ]
}
