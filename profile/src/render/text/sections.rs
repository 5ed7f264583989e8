//! The tables that follow the methods'. One with nothing to show is left out.

use crate::analysis::excludes::suggest_excludes;
use crate::analysis::{Analysis, GroupBy, Row};
use crate::model::Measure::{Bytes, Calls, Running, Waiting};
use crate::model::names::{readable_name, terminal_safe};
use crate::model::units::{format_count, format_duration, format_percent, plural};
use crate::render::marks;
use crate::render::table::{Table, cell};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::io::{self, Write};

/// Each row comes with the number of its members.
fn write_sums(
    profile: &Analysis,
    mut rows: Vec<(Row, u64)>,
    headings: [&str; 4],
    most: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    let [time, time_share, members, name] = headings;
    let mut table = Table::new(&[time, time_share, "waiting", "bytes", "calls", "calls%", members], name);
    rows.sort_by_cached_key(|(it, _)| {
        (
            Reverse((it.own(Running).weight(), it.own(Calls).value(), it.own(Waiting).weight())),
            profile.title(it.key),
        )
    });
    let running_ns = rows.iter().map(|(it, _)| it.own(Running).weight()).sum();
    let (all_calls, unit) = (profile.whole.own(Calls).weight(), profile.measures.unit);
    let more = rows.len().saturating_sub(most);
    for (row, members) in rows.into_iter().take(most) {
        let figures = [
            marks::time(row.own(Running), unit),
            marks::share(row.own(Running), running_ns),
            marks::time(row.own(Waiting).plain().unless_zero(), unit),
            marks::bytes(row.own(Bytes)),
            marks::count(row.own(Calls)),
            row.own(Calls).value().map(|it| format_percent(it, all_calls)).unwrap_or_default(),
            cell(members > 0, || format_count(members)),
        ];
        table.push(figures, &profile.title(row.key));
    }
    table.write_with_more(more, out)
}

pub(super) fn packages(profile: &Analysis, most: usize, out: &mut dyn Write) -> io::Result<()> {
    if profile.methods.iter().all(|it| it.class.is_empty()) {
        return Ok(());
    }
    let mut members = FxHashMap::default();
    for (method, _) in profile.methods.iter().zip(&profile.rows).filter(|(_, row)| row.ran()) {
        *members.entry(method.package_name()).or_default() += u64::from(method.kind.is_method());
    }
    let rows = profile.by(GroupBy::Package).into_iter().filter_map(|row| {
        let members = *members.get(&profile.title(row.key))?;
        Some((row, members))
    });
    writeln!(out, "\nPackages\n")?;
    write_sums(profile, rows.collect(), ["self", "self%", "methods", "package"], most, out)
}

pub(super) fn threads(profile: &Analysis, most: usize, out: &mut dyn Write) -> io::Result<()> {
    if profile.threads.len() <= usize::from(profile.run.imported_from.is_some()) {
        return Ok(());
    }
    let all = profile.by(GroupBy::Thread).into_iter().zip(profile.threads.iter().map(|it| it.count));
    let (mut rows, idle): (Vec<_>, Vec<_>) = all.partition(|(row, _)| row.ran());
    rows.iter_mut().filter(|(_, threads)| *threads == 1).for_each(|(_, threads)| *threads = 0);
    let is_shared_out = rows.len() > 1 && profile.measures.has_durations;
    let how =
        if is_shared_out { ": each method's measured time is shared among them by samples" } else { "" };
    writeln!(out, "\nThreads{how}\n")?;
    write_sums(profile, rows, ["running", "running%", "threads", "thread"], most, out)?;
    match idle.iter().map(|(_, threads)| threads.max(&1)).sum() {
        0 => Ok(()),
        idle => writeln!(out, "  and {}", plural(idle, "idle thread")),
    }
}

pub(super) fn gc_pauses(profile: &Analysis, out: &mut dyn Write) -> io::Result<()> {
    let durations = profile.gc_pauses.iter().map(|it| it.duration_ns);
    let Some(longest) = durations.clone().max() else { return Ok(()) };
    let count = plural(profile.gc_pauses.len() as u64, "pause");
    let (total, longest) = (format_duration(durations.sum()), format_duration(longest));
    writeln!(out, "\nGarbage collection: {count}, {total} in all, the longest {longest}")
}

pub(super) fn skipped(profile: &Analysis, out: &mut dyn Write) -> io::Result<()> {
    if !profile.skipped.is_empty() {
        writeln!(
            out,
            "\nSkipped: these ran without probes, if they ran, and their time is their callers'\n"
        )?;
    }
    for it in &profile.skipped {
        let name = readable_name(&it.class, &it.name, &it.descriptor);
        writeln!(out, "  {}: {}", terminal_safe(&name), terminal_safe(&it.reason))?;
    }
    Ok(())
}

pub(super) fn excludes(profile: &Analysis, out: &mut dyn Write) -> io::Result<()> {
    let Some(suggestion) = suggest_excludes(profile) else { return Ok(()) };
    let mut table = Table::new(&["calls", "calls%", "self%", "methods"], "package or class");
    let running_ns = profile.running_ns();
    for it in &suggestion.excludes {
        let calls_share = format_percent(it.calls, suggestion.total_calls);
        let time_share = cell(running_ns > 0, || format_percent(it.self_ns, running_ns));
        table.push([format_count(it.calls), calls_share, time_share, format_count(it.methods)], &it.pattern);
    }
    writeln!(out, "\nMost calls: exclude these for a faster run that disturbs the times less\n")?;
    table.write(out)?;
    writeln!(out, "\n{}\n{}", suggestion.saving(), terminal_safe(&suggestion.sentence()))
}
