//! Where threads waited, and for what.

use crate::analysis::{Analysis, GroupBy, Key};
use crate::model::Measure::Waiting;
use crate::model::units::format_duration;
use crate::model::{Figure, Wait, ranked};
use crate::render::marks;
use crate::render::table::Table;
use std::cmp::Reverse;
use std::io::{self, Write};

/// On a crowded machine every method waits a little, for a CPU.
const ROWS: usize = 20;
/// A JVM's own start makes its threads queue for less.
const LEAST_QUEUED_NS: u64 = 500_000_000;

/// On an idle machine, threads queue for a few per cent of the time that they run.
pub(super) fn cpu_shortage(profile: &Analysis) -> Option<String> {
    let queued = profile.samples_of(Waiting).filter(|it| profile.state(it).waiting == Some(Wait::Cpu));
    let ns: u64 = queued.map(|it| it.value).sum();
    (ns >= LEAST_QUEUED_NS.max(profile.running_ns() / 4)).then(|| {
        format!(
            "The machine was short of CPU: threads queued {} for one, so waits and wall times are inflated.",
            format_duration(ns)
        )
    })
}

pub(super) fn write(profile: &Analysis, out: &mut dyn Write) -> io::Result<()> {
    let whole = profile.whole.own(Waiting).weight();
    if whole == 0 {
        return Ok(());
    }
    writeln!(out, "\nWaiting: asleep, blocked or off the CPU, which the times above leave out\n")?;
    let (mut kinds, mut waits) = (Vec::new(), Vec::new());
    for row in profile.by(GroupBy::Wait).iter().filter(|row| row.own(Waiting).weight() > 0) {
        let Key::Wait { state, method, line } = row.key else { continue };
        let state = &profile.states[state as usize];
        kinds.extend(state.waiting.map(|kind| (kind, row.own(Waiting))));
        waits.extend(state.waiting.map(|kind| ((kind, state.lock_class(), method, line), row.own(Waiting))));
    }
    if waits.is_empty() {
        return by_method(profile, whole, out);
    }
    let figures = |it: Figure| [marks::time(it, profile.measures.unit), marks::share(it, whole)];
    let mut table = Table::new(&["waiting", "waiting%"], "kind");
    ranked(kinds).into_iter().for_each(|(kind, time)| table.push(figures(time), kind.label()));
    table.write(out)?;

    let (waits, mut table) = (ranked(waits), Table::new(&["waiting", "waiting%", "kind"], "where"));
    for &((kind, ref lock, method, line), time) in waits.iter().take(ROWS) {
        let lock = lock.as_ref().map(|class| format!(", on {class}")).unwrap_or_default();
        table.push(
            figures(time).into_iter().chain([kind.label().into()]),
            &(profile.name_at(method, &None, line) + &lock),
        );
    }
    writeln!(out)?;
    table.write_with_more(waits.len().saturating_sub(ROWS), out)
}

/// For a profile that does not say what was waited for.
fn by_method(profile: &Analysis, whole: u64, out: &mut dyn Write) -> io::Result<()> {
    let rows = profile.rows.iter().map(|row| row.figures()).zip(profile.names());
    let mut rows: Vec<_> = rows.filter(|(it, _)| it.own_waiting.weight() > 0).collect();
    rows.sort_by_key(|&(it, name)| (Reverse([it.own_waiting, it.total_waiting].map(Figure::weight)), name));
    let mut table = Table::new(&["self", "self%", "total", "calls"], "method");
    for (it, name) in rows.iter().take(ROWS) {
        let [own, total] =
            [it.own_waiting, it.total_waiting].map(|it| marks::time(it, profile.measures.unit));
        table.push([own, marks::share(it.own_waiting, whole), total, marks::count(it.calls)], name);
    }
    table.write_with_more(rows.len().saturating_sub(ROWS), out)
}
