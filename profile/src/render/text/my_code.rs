//! The "my code" view as text.

use super::marks::{calls, rough_mark};
use super::table::{Table, cell};
use crate::analysis::own::{MyCode, MyMethod};
use crate::model::Profile;
use crate::model::units::{format_percent, format_time};
use std::cmp::Reverse;
use std::io::{self, Write};

pub(super) fn write(
    profile: &Profile,
    view: &MyCode,
    names: &[String],
    rows: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    let time = |ns: u64| format_time(ns, profile.run.unit);
    let mut table = Table::new(&["running", "running%", "waiting", "calls", "top line"], "method");
    let shown = dearest(view, rows);
    for MyMethod { method, charge, lines } in &shown {
        let (row, runs) = (&profile.methods[*method as usize], charge.running_ns > 0);
        let figures = [
            cell(runs, || format!("{}{}", rough_mark(profile, charge.samples), time(charge.running_ns))),
            cell(runs, || format_percent(charge.running_ns, view.running_ns)),
            cell(charge.waiting_ns > 0, || time(charge.waiting_ns)),
            cell(profile.has_calls_of(row), || calls(row.calls, row.calls_at_least)),
            lines.first().map(|(line, _)| line.to_string()).unwrap_or_default(),
        ];
        table.push(figures, &names[*method as usize]);
    }
    writeln!(out, "\nMy code, with the time of the libraries and the JDK that it calls\n")?;
    table.write_with_more(view.methods.len() - shown.len(), out)?;
    let rest = [(view.start_up_ns, "of start-up"), (view.elsewhere_ns, "with none of my code on the stack")];
    let rest: Vec<String> =
        rest.iter().filter(|(ns, _)| *ns > 0).map(|&(ns, what)| format!("{} {what}", time(ns))).collect();
    if rest.is_empty() { Ok(()) } else { writeln!(out, "  Left out: {}.", rest.join(", and ")) }
}

/// A method that only waits keeps its row when the table is cut short.
fn dearest(view: &MyCode, rows: usize) -> Vec<&MyMethod> {
    let mut order: Vec<usize> = (0..view.methods.len()).collect();
    order.sort_by_key(|&it| Reverse(view.methods[it].charge.caused_ns));
    order.truncate(rows);
    order.sort_unstable();
    order.into_iter().map(|it| &view.methods[it]).collect()
}
