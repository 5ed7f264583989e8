//! Why a scope's slowest entries were slow.

use super::findings::wrapped;
use crate::analysis::Analysis;
use crate::analysis::excludes::shell_quoted;
use crate::analysis::slowest::{Pair, SlowEntry, slow_entries};
use crate::model::names::terminal_safe;
use crate::model::units::{format_count, format_duration, plural};
use crate::model::{Figure, Unit};
use crate::render::marks;
use crate::render::table::Table;
use std::io::{self, Write};

const SCOPES: usize = 5;
const ROWS: usize = 8;

/// A line for each scope in which an entry stands out.
pub(super) fn write_brief(profile: &Analysis, out: &mut dyn Write) -> io::Result<()> {
    let scopes = slow_entries(profile);
    let of_scopes = scopes
        .iter()
        .filter_map(|it| it.iter().filter(|it| it.stands_out()).min_by_key(|it| it.is_warm_up()));
    let mut shown: Vec<_> = of_scopes.collect();
    shown.sort_by_cached_key(|it| (it.is_warm_up(), std::cmp::Reverse(it.excess_ns())));
    let name = |it: &SlowEntry| &profile.scopes[it.entry.scope as usize].name;
    let Some(first) = shown.first() else { return Ok(()) };
    writeln!(out, "\nSlow entries, against the typical one\n")?;
    for slow in shown.iter().take(SCOPES) {
        writeln!(out, "{}", wrapped("  ", &format!("{}: {}", name(slow), slow.sentence())))?;
    }
    writeln!(
        out,
        "  More: pprof-jvm report FILE --scope {} --slowest",
        terminal_safe(&shell_quoted(name(first)))
    )
}

/// Those of one scope with their figures, or else a sentence for each in all scopes.
pub fn write_slowest(profile: &Analysis, scope: Option<u32>, out: &mut dyn Write) -> io::Result<()> {
    let mut scopes = slow_entries(profile);
    scopes.retain(|it| scope.is_none_or(|scope| it[0].entry.scope == scope));
    if scopes.is_empty() {
        return writeln!(out, "{}", terminal_safe(&why_none(profile, scope)));
    }
    for (index, entries) in scopes.iter().enumerate() {
        let gap = if index > 0 { "\n" } else { "" };
        writeln!(
            out,
            "{gap}{}. The slowest, against the typical one:",
            terminal_safe(&latency(profile, entries[0].entry.scope))
        )?;
        for (number, slow) in (1..).zip(entries) {
            let gap = if scope.is_some() || number == 1 { "\n" } else { "" };
            writeln!(out, "{gap}{}", wrapped(&format!("  {number}. "), &slow.sentence()))?;
            if scope.is_some() && !slow.entry.is_partial {
                write_figures(profile, slow, out)?;
            }
        }
    }
    Ok(())
}

fn latency(profile: &Analysis, scope: u32) -> String {
    let scope = &profile.scopes[scope as usize];
    let durations =
        scope.durations.as_ref().and_then(|it| Some((it.count(), scope.latencies()?.map(format_duration))));
    match durations {
        None => format!("{}: no entry was timed from its beginning to its end", scope.name),
        Some((1, [.., max])) => format!("{}: one entry of {max}", scope.name),
        Some((count, [p50, p99, max])) => {
            format!("{}: {} entries, p50 {p50}, p99 {p99}, max {max}", scope.name, format_count(count))
        }
    }
}

fn why_none(profile: &Analysis, scope: Option<u32>) -> String {
    match scope {
        _ if profile.scopes.iter().all(|it| it.durations.is_none()) => {
            "This profile has no durations of scopes. Record it with --scope tests, endpoints or a pattern."
                .into()
        }
        Some(scope) => {
            format!("{}. No entry was kept that is slower than the typical one.", latency(profile, scope))
        }
        None => format!(
            "In {}, no entry was kept that is slower than the typical one.",
            plural(profile.scopes.len() as u64, "scope")
        ),
    }
}

fn write_figures(profile: &Analysis, slow: &SlowEntry, out: &mut dyn Write) -> io::Result<()> {
    let remarks = slow.remarks();
    if !remarks.is_empty() {
        writeln!(out, "{}", wrapped("     ", &remarks))?;
    }
    let time = |it| marks::time(it, Unit::Nanoseconds);
    write_pairs(&slow.times, "time, on all its threads", time, out, |it| match it.at {
        Some((method, line)) => format!("{} in {}", it.on.label(), profile.name_at(method, &None, line)),
        None => it.on.label().into(),
    })?;
    write_pairs(&slow.statements, "statement", marks::count, out, |it| it.to_string())?;
    let calls = slow.calls.as_deref().unwrap_or_default();
    write_pairs(calls, "calls of", marks::count, out, |&it| profile.name(it).into())
}

fn write_pairs<K>(
    pairs: &[Pair<K>],
    heading: &str,
    spell: impl Fn(Figure) -> String,
    out: &mut dyn Write,
    name: impl Fn(&K) -> String,
) -> io::Result<()> {
    if pairs.is_empty() {
        return Ok(());
    }
    let mut table = Table::new(&["   this one", " typical"], heading);
    pairs.iter().take(ROWS).for_each(|it| table.push([it.slow, it.typical].map(&spell), &name(&it.of)));
    writeln!(out)?;
    table.write_with_more(pairs.len().saturating_sub(ROWS), out)
}
