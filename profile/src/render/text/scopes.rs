//! The table of scopes.

use crate::analysis::{Analysis, GroupBy, Key, Row};
use crate::model::Measure::{Bytecodes, Calls, Entries, Running, ScopeBytes, Statements, Waiting};
use crate::model::units::{format_bytes, format_count, format_duration, three_digits};
use crate::model::{Figure, Histogram, Scope, Unit};
use crate::render::marks;
use crate::render::table::Table;
use std::cmp::Reverse;
use std::io::{self, Write};
use std::ops::Range;

const HEADINGS: &str =
    "entries wall p50 p99 max running each waiting each SQL each bytes each calls each bytecodes each";
const TIMES: Range<usize> = 1..9;
const COUNTS: Range<usize> = 9..17;
/// Of 120 columns, this leaves a name 32. Wider figures make two tables.
const WIDEST: usize = 88;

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
    let durations = |row: &Row| scope(row)?.durations.as_ref();
    let shows_each =
        rows.iter().any(|row| entries(row).weight().max(durations(row).map_or(0, Histogram::count)) > 1);
    rows.sort_by_cached_key(|row| {
        let size = [Running, Bytecodes, Calls].map(|it| row.own(it).weight());
        (!scope(row).is_some_and(|it| it.is_named()), Reverse(size), profile.title(row.key))
    });
    let shown = rows.iter().take(most).chain(&outside);
    let shown: Vec<_> =
        shown.map(|row| (cells(row, entries(row), scope(row), shows_each), profile.title(row.key))).collect();
    let table = |columns: Range<usize>| {
        let headings: Vec<_> = HEADINGS.split(' ').collect();
        let mut table = Table::new(&[&headings[..1], &headings[columns.clone()]].concat(), "scope");
        shown
            .iter()
            .for_each(|(cells, name)| table.push([&cells[..1], &cells[columns.clone()]].concat(), name));
        table
    };
    let (whole, more) = (table(TIMES.start..COUNTS.end), rows.len().saturating_sub(most));
    if whole.width() <= WIDEST {
        whole.write_titled("Scopes, in total and for each entry", more, out)?;
    } else {
        table(TIMES).write_titled("Scopes, in total and for each entry: times", more, out)?;
        table(COUNTS).write_titled("Scopes, in total and for each entry: counts", more, out)?;
    }
    super::slowest::write_brief(profile, out)
}

fn cells(row: &Row, entries: Figure, scope: Option<&Scope>, shows_each: bool) -> Vec<String> {
    let each = if shows_each { entries } else { Figure::default() };
    let [p50, p99, max] =
        scope.and_then(Scope::latencies).map(|it| it.map(format_duration)).unwrap_or_default();
    let none = String::new;
    let walls = if shows_each { [none(), p50, p99, max] } else { [max, none(), none(), none()] };
    let times = [Running, Waiting]
        .map(|it| row.own(it).unless_zero())
        .map(|it| [marks::time(it, Unit::Nanoseconds), marks::time_each(it, each, Unit::Nanoseconds)]);
    let counts = [Statements, ScopeBytes, Calls, Bytecodes].map(|measure| {
        let it = row.own(measure).unless_zero();
        let is_whole = it.weight().checked_rem(each.weight()) == Some(0);
        let spell = if measure == ScopeBytes { format_bytes } else { format_count };
        let mean = |mean| {
            if is_whole || measure == ScopeBytes {
                spell(it.weight() / each.weight())
            } else {
                three_digits(mean)
            }
        };
        [marks::marked(it, spell), marks::marked(it.per(each), mean)]
    });
    let pairs = times.into_iter().chain(counts).flatten();
    [marks::count(entries.unless_zero())].into_iter().chain(walls).chain(pairs).collect()
}
