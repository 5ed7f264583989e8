//! The "my code" view as text.

use crate::analysis::GroupBy;
use crate::analysis::own::MyCode;
use crate::model::Measure::{Running, Waiting};
use crate::model::units::format_time;
use crate::render::marks;
use crate::render::table::Table;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

pub(super) fn write(mine: &MyCode, most: usize, out: &mut dyn Write) -> io::Result<()> {
    let (profile, rows) = (mine.profile, mine.rollup(GroupBy::Method));
    let unit = profile.measures.unit;
    // By method and line, the time that it caused: a method that only waits keeps its row when the table is cut short.
    let mut caused: BTreeMap<u32, BTreeMap<u32, u64>> = BTreeMap::new();
    for it in &mine.charged {
        *caused.entry(it.at.method).or_default().entry(it.at.line).or_default() +=
            profile.caused_ns(&it.sample);
    }
    let by_time = |&method: &u32| {
        (Reverse([Running, Waiting].map(|it| rows[method as usize].own(it).weight())), method)
    };
    let mut shown: Vec<u32> = caused.keys().copied().collect();
    shown.sort_by_cached_key(|method| (Reverse(caused[method].values().sum::<u64>()), by_time(method)));
    shown.truncate(most);
    shown.sort_by_key(by_time);

    let mut table = Table::new(&["running", "running%", "waiting", "bytes", "calls", "top line"], "method");
    for method in &shown {
        let it = rows[*method as usize].figures();
        let top_line = caused[method].iter().filter(|it| *it.0 > 0).min_by_key(|it| Reverse(it.1));
        let figures = [
            marks::time(it.own.unless_zero(), unit),
            marks::share(it.own, mine.running_ns),
            marks::time(it.own_waiting.plain().unless_zero(), unit),
            marks::bytes(it.own_bytes),
            marks::count(it.calls),
            top_line.map(|(line, _)| line.to_string()).unwrap_or_default(),
        ];
        table.push(figures, profile.name(*method));
    }
    writeln!(out, "\nMy code, with the time of the libraries and the JDK that it calls\n")?;
    table.write_with_more(caused.len() - shown.len(), out)?;
    let rest = [(mine.start_up_ns, "of start-up"), (mine.elsewhere_ns, "with none of my code on the stack")];
    let rest =
        rest.iter().filter(|(ns, _)| *ns > 0).map(|&(ns, what)| format!("{} {what}", format_time(ns, unit)));
    let rest: Vec<String> = rest.collect();
    if rest.is_empty() { Ok(()) } else { writeln!(out, "  Left out: {}.", rest.join(", and ")) }
}
