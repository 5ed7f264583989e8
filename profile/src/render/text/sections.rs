//! The tables that follow the methods'. One with nothing to show is left out.

use super::marks::{calls, running_mark};
use super::table::{Table, cell};
use crate::analysis::excludes::suggest_excludes;
use crate::analysis::thread_times::ThreadTime;
use crate::model::names::{readable_name, terminal_safe};
use crate::model::units::{format_count, format_duration, format_percent, format_time, plural};
use crate::model::{Kind, Profile};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

/// The figures of a package or a thread.
#[derive(Default)]
struct Sums {
    running_ns: u64,
    waiting_ns: u64,
    samples: u64,
    calls: Option<u64>,
    calls_at_least: bool,
    members: u64,
}

fn sums_table(profile: &Profile, mut rows: Vec<(&str, Sums)>, headings: [&str; 4]) -> Table {
    let [time, time_share, members, name] = headings;
    let mut table = Table::new(&[time, time_share, "waiting", "calls", "calls%", members], name);
    rows.sort_by_key(|(name, it)| (Reverse((it.running_ns, it.calls, it.waiting_ns)), *name));
    let running_ns = rows.iter().map(|(_, it)| it.running_ns).sum();
    let total_calls = profile.total_calls();
    for (name, sums) in rows {
        let mark =
            if profile.is_sampled() { running_mark(profile, sums.running_ns, sums.samples) } else { "" };
        let time = |time| if time == 0 { "0".into() } else { format_time(time, profile.run.unit) };
        let figures = [
            cell(profile.has_times(), || format!("{mark}{}", time(sums.running_ns))),
            cell(sums.running_ns > 0, || format_percent(sums.running_ns, running_ns)),
            cell(sums.waiting_ns > 0, || time(sums.waiting_ns)),
            sums.calls.map(|it| calls(it, sums.calls_at_least)).unwrap_or_default(),
            sums.calls.map(|it| format_percent(it, total_calls)).unwrap_or_default(),
            cell(sums.members > 0, || format_count(sums.members)),
        ];
        table.push(figures, name);
    }
    table
}

pub(super) fn packages(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    if profile.methods.iter().all(|it| it.class.is_empty()) {
        return Ok(());
    }
    let mut packages: BTreeMap<String, Sums> = BTreeMap::new();
    for method in profile.methods.iter().filter(|it| it.calls > 0 || it.total_ns + it.total_waiting_ns > 0) {
        let name = match (method.kind, method.package()) {
            (Kind::Gc, _) => "[GC pause]".into(),
            (Kind::Jvm, _) => format!("[{}]", method.class),
            (_, "") => "(no package)".into(),
            (Kind::Package, package) => format!("[{package}]"),
            (_, package) => package.into(),
        };
        let sums = packages.entry(name).or_default();
        sums.running_ns += method.self_ns;
        sums.waiting_ns += method.self_waiting_ns;
        sums.samples += method.self_samples;
        sums.members += u64::from(!matches!(method.kind, Kind::Package | Kind::Gc | Kind::Jvm));
        sums.calls_at_least |= method.calls_at_least;
        if profile.has_calls_of(method) {
            *sums.calls.get_or_insert(0) += method.calls;
        }
    }
    let (names, sums): (Vec<_>, Vec<_>) = packages.into_iter().unzip();
    let rows = names.iter().map(String::as_str).zip(sums).collect();
    writeln!(out, "\nPackages\n")?;
    sums_table(profile, rows, ["self", "self%", "methods", "package"]).write(out)
}

pub(super) fn threads(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    if profile.threads.len() <= usize::from(profile.run.imported_from.is_some()) {
        return Ok(());
    }
    let (mut rows, mut idle_threads) = (Vec::new(), 0);
    for (thread, time) in profile.threads.iter().zip(profile.thread_times()) {
        let ThreadTime { running_ns, waiting_ns, samples, .. } = time;
        if running_ns == 0 && waiting_ns == 0 && thread.calls.is_empty() {
            idle_threads += thread.count.max(1);
            continue;
        }
        let calls = (!thread.calls.is_empty()).then(|| thread.calls.iter().map(|&(_, calls)| calls).sum());
        let calls_at_least =
            thread.calls.iter().any(|&(method, _)| profile.methods[method as usize].calls_at_least);
        let members = if thread.count > 1 { thread.count } else { 0 };
        rows.push((&*thread.name, Sums { running_ns, waiting_ns, samples, calls, calls_at_least, members }));
    }
    let is_shared_out = rows.len() > 1 && profile.has_times() && !profile.is_sampled();
    let how =
        if is_shared_out { ": each method's measured time is shared among them by samples" } else { "" };
    writeln!(out, "\nThreads{how}\n")?;
    sums_table(profile, rows, ["running", "running%", "threads", "thread"]).write(out)?;
    if idle_threads > 0 { writeln!(out, "  and {}", plural(idle_threads, "idle thread")) } else { Ok(()) }
}

pub(super) fn gc_pauses(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    let durations = profile.gc_pauses.iter().map(|it| it.duration_ns);
    let Some(longest) = durations.clone().max() else { return Ok(()) };
    let count = plural(profile.gc_pauses.len() as u64, "pause");
    let (total, longest) = (format_duration(durations.sum()), format_duration(longest));
    writeln!(out, "\nGarbage collection: {count}, {total} in all, the longest {longest}")
}

pub(super) fn skipped(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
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

pub(super) fn excludes(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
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
    writeln!(out, "\n{}\n{}", suggestion.saving(profile.run.mode), terminal_safe(&suggestion.sentence()))
}
