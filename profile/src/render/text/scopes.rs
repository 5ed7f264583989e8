//! The table of scopes.

use crate::analysis::{Analysis, GroupBy, Key, Row};
use crate::model::Measure::{Bytecodes, Calls, Entries, Running, Statements, Waiting};
use crate::model::units::{format_count, three_digits};
use crate::model::{Figure, Unit};
use crate::render::marks;
use crate::render::table::Table;
use std::cmp::Reverse;
use std::io::{self, Write};

const HEADINGS: [&str; 11] =
    ["entries", "running", "each", "waiting", "each", "SQL", "each", "calls", "each", "bytecodes", "each"];

pub(super) fn write(profile: &Analysis, most: usize, out: &mut dyn Write) -> io::Result<()> {
    let mut rows = profile.by(GroupBy::Scope);
    let outside = rows.pop().filter(Row::ran);
    if rows.is_empty() {
        return Ok(());
    }
    let scope = |row: &Row| {
        if let Key::Scope(Some(it)) = row.key { Some(&profile.scopes[it as usize]) } else { None }
    };
    let entries =
        |row: &Row| scope(row).filter(|it| !it.is_one_time()).map(|_| row.own(Entries)).unwrap_or_default();
    let shows_each = rows.iter().any(|row| entries(row).weight() > 1);
    rows.sort_by_cached_key(|row| {
        let size = [Running, Bytecodes, Calls].map(|it| row.own(it).weight());
        (!scope(row).is_some_and(|it| it.is_named()), Reverse(size), profile.title(row.key))
    });
    let mut table = Table::new(&HEADINGS, "scope");
    for row in rows.iter().take(most).chain(&outside) {
        let each = if shows_each { entries(row) } else { Figure::default() };
        let times = [Running, Waiting]
            .map(|it| row.own(it).unless_zero())
            .map(|it| [marks::time(it, Unit::Nanoseconds), marks::time_each(it, each, Unit::Nanoseconds)]);
        let counts = [Statements, Calls, Bytecodes].map(|it| row.own(it).unless_zero()).map(|it| {
            let is_whole = it.weight().checked_rem(each.weight()) == Some(0);
            let spell =
                |mean| if is_whole { format_count(it.weight() / each.weight()) } else { three_digits(mean) };
            [marks::count(it), marks::marked(it.per(each), spell)]
        });
        let pairs = times.into_iter().chain(counts).flatten();
        table.push(
            [marks::count(entries(row).unless_zero())].into_iter().chain(pairs),
            &profile.title(row.key),
        );
    }
    writeln!(out, "\nScopes, in total and for each entry\n")?;
    table.write_with_more(rows.len().saturating_sub(most), out)
}
