//! Where threads waited, and for what.

use super::marks::{calls, sampled_time};
use super::table::{Table, cell};
use crate::analysis::waits::Waited;
use crate::model::units::format_percent;
use crate::model::{Profile, Wait};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

/// On a crowded machine every method waits a little, for a CPU.
const ROWS: usize = 20;

pub(super) fn write(profile: &Profile, names: &[String], out: &mut dyn Write) -> io::Result<()> {
    if profile.waiting_ns() == 0 {
        return Ok(());
    }
    writeln!(out, "\nWaiting: asleep, blocked or off the CPU, which the times above leave out\n")?;
    let waits = profile.waits();
    if waits.is_empty() {
        return by_method(profile, names, out);
    }
    let whole = waits.iter().map(|it| it.ns).sum();
    let figures = |ns| [time(profile, ns), format_percent(ns, whole)];
    let mut table = Table::new(&["waiting", "waiting%"], "kind");
    by_kind(&waits).into_iter().for_each(|(wait, ns)| table.push(figures(ns), wait.label()));
    table.write(out)?;

    let mut table = Table::new(&["waiting", "waiting%", "kind"], "where");
    for it in waits.iter().take(ROWS) {
        let place = profile.methods[it.method as usize].name_at(&names[it.method as usize], &None, it.line);
        let lock = it.lock.as_ref().map(|class| format!(", on {class}")).unwrap_or_default();
        table.push(figures(it.ns).into_iter().chain([it.wait.label().into()]), &(place + &lock));
    }
    writeln!(out)?;
    table.write_with_more(waits.len().saturating_sub(ROWS), out)
}

fn by_kind(waits: &[Waited]) -> Vec<(Wait, u64)> {
    let mut sums = BTreeMap::new();
    waits.iter().for_each(|it| *sums.entry(it.wait).or_default() += it.ns);
    let mut sums: Vec<(Wait, u64)> = sums.into_iter().collect();
    sums.sort_by_key(|&(_, ns)| Reverse(ns));
    sums
}

/// For a profile that does not say what was waited for.
fn by_method(profile: &Profile, names: &[String], out: &mut dyn Write) -> io::Result<()> {
    let mut rows: Vec<_> =
        profile.methods.iter().zip(names).filter(|(it, _)| it.self_waiting_ns > 0).collect();
    rows.sort_by_key(|&(it, name)| (Reverse((it.self_waiting_ns, it.total_waiting_ns)), name));
    let waiting_ns = profile.waiting_ns();
    let mut table = Table::new(&["self", "self%", "total", "calls"], "method");
    for &(method, name) in rows.iter().take(ROWS) {
        let [own, total] = [method.self_waiting_ns, method.total_waiting_ns].map(|ns| time(profile, ns));
        let calls = cell(profile.has_calls_of(method), || calls(method.calls, method.calls_at_least));
        table.push([own, format_percent(method.self_waiting_ns, waiting_ns), total, calls], name);
    }
    table.write_with_more(rows.len().saturating_sub(ROWS), out)
}

fn time(profile: &Profile, ns: u64) -> String {
    sampled_time(profile, ns, None)
}
