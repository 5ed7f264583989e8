//! The tables of bytes: by line and by type.

use crate::analysis::memory::allocating_lines;
use crate::analysis::{Analysis, GroupBy};
use crate::model::Measure::{self, Allocations, Bytes, Live, Objects};
use crate::render::marks;
use crate::render::table::Table;
use std::cmp::Reverse;
use std::io::{self, Write};

const ROWS: usize = 10;

pub(super) fn write(profile: &Analysis, out: &mut dyn Write) -> io::Result<()> {
    by_line(profile, Bytes, "Allocated bytes, by line: report --sort bytes lists the methods", out)?;
    by_line(profile, Live, "Live bytes, by the line that allocated them", out)?;
    by_type(profile, out)
}

fn by_line(profile: &Analysis, measure: Measure, title: &str, out: &mut dyn Write) -> io::Result<()> {
    let (lines, whole) = (allocating_lines(profile, measure), profile.whole.own(measure).weight());
    let mut table = Table::new(&["bytes", "share", "new objects"], "line");
    for it in lines.iter().take(ROWS) {
        let row = profile.lines(Some(it.method)).find(|line| line.line == it.line && line.file.is_none());
        let objects = row.filter(|_| measure == Bytes).map(|line| line.row.own(Allocations));
        let figures = [
            marks::bytes(it.bytes),
            marks::share(it.bytes, whole),
            marks::count(objects.unwrap_or_default()),
        ];
        table.push(figures, &format!("{}: {}", profile.name_at(it.method, &None, it.line), it.what));
    }
    table.write_titled(title, lines.len().saturating_sub(ROWS), out)
}

fn by_type(profile: &Analysis, out: &mut dyn Write) -> io::Result<()> {
    let (mut types, whole) = (profile.by(GroupBy::Type), profile.whole.own(Bytes).weight());
    types.sort_by_key(|it| (Reverse(it.own(Bytes).weight()), profile.title(it.key)));
    let mut table = Table::new(&["bytes", "share", "objects", "live"], "type");
    for it in types.iter().take(ROWS) {
        let (bytes, objects) = (it.own(Bytes), marks::marked(it.own(Objects), marks::estimate));
        let figures = [marks::bytes(bytes), marks::share(bytes, whole), objects, marks::bytes(it.own(Live))];
        table.push(figures, &profile.title(it.key));
    }
    table.write_titled("Allocated bytes, by type", types.len().saturating_sub(ROWS), out)
}
