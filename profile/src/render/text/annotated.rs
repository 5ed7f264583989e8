//! A method's source, with its counts and times in the margin.

use super::code::per_call;
use super::marks::{calls, line_total, sampled_time};
use super::methods;
use super::table::{Table, cell};
use crate::analysis::source::{Listing, Sources};
use crate::analysis::view::View;
use crate::analysis::waits::with_idle;
use crate::model::names::{readable_names, terminal_safe};
use crate::model::{Line, Method, Profile, SiteKind};
use std::collections::BTreeMap;
use std::io::{self, Write};

const TAB: &str = "    ";
const NO_LINE_TABLE: &str = "Its class has no line table. Compile it with javac -g, which Maven and Gradle \
    do unless debug is switched off.";

/// Writes each of these methods: its figures, its source, and then its loops and sites.
pub fn write_annotated(
    profile: &Profile,
    methods: &[usize],
    view: &View,
    out: &mut dyn Write,
) -> io::Result<()> {
    let counting_idle = view.idle.then(|| with_idle(profile));
    let profile = counting_idle.as_ref().unwrap_or(profile);
    let (names, sources) = (readable_names(&profile.methods), Sources::new(profile, &view.sources));
    for (position, &index) in methods.iter().enumerate() {
        if position > 0 {
            writeln!(out)?;
        }
        let method = &profile.methods[index];
        let table = methods::table(profile, &names, &[index], true);
        table.write(out)?;
        methods::write_key(profile, &table, &[index], out)?;
        if method.lines.is_empty() {
            writeln!(out, "\n{}", why_no_lines(profile, method))?;
        } else if profile.run.mode.records_durations() {
            writeln!(out, "\nThe lines' times are sampled, and include the probes' cost.")?;
        }
        let listings = sources.listings(method);
        for lines in method.lines.chunk_by(|a, b| a.file == b.file) {
            let listing = listings.iter().find(|it| it.file == lines[0].file);
            write_lines(profile, method, lines, listing, out)?;
        }
        write_sites(method, out)?;
    }
    Ok(())
}

fn why_no_lines(profile: &Profile, method: &Method) -> &'static str {
    match () {
        _ if profile.run.imported_from.is_some() => "An imported profile has no lines.",
        _ if method.name.is_empty() => "This row is not one method, so it has no lines.",
        _ if method.bytecodes.is_some() => NO_LINE_TABLE,
        _ if profile.has_line_counts() => {
            "Its lines were not counted, and no sample found it at a known line."
        }
        _ if profile.place_times.is_empty() => "The profile has no lines. Record it with mode=lines.",
        _ if method.total_samples > 0 && method.source_file.is_none() => NO_LINE_TABLE,
        _ => "No sample found it at a known line. mode=lines counts every line.",
    }
}

fn write_lines(
    profile: &Profile,
    method: &Method,
    lines: &[Line],
    listing: Option<&Listing>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut rows: BTreeMap<u32, (Option<&Line>, &str)> =
        lines.iter().map(|line| (line.line, (Some(line), ""))).collect();
    for (number, text) in listing.iter().flat_map(|it| (it.first_line..).zip(&it.text)) {
        rows.entry(number).or_default().1 = text;
    }
    let mut table = Table::new(&["count", "self", "total", "waiting", "line"], "");
    for (number, (line, text)) in rows {
        let figures = line.map(|line| {
            [
                line.count.map(|count| calls(count, method.counts_at_least)).unwrap_or_default(),
                sampled_time(profile, line.self_ns, Some(line.self_samples)),
                line_total(profile, line),
                sampled_time(profile, line.self_waiting_ns, None),
            ]
        });
        let figures = figures.unwrap_or_default().into_iter().chain([number.to_string()]);
        table.push(figures, text.replace('\t', TAB).trim_end());
    }
    let title = match listing {
        Some(Listing { warning: Some(warning), .. }) => format!("Warning: {warning}"),
        Some(listing) => listing.path.clone(),
        None => format!(
            "{} was not found. Give --source a directory or a source jar that has it.",
            method.source_path(&lines[0].file)
        ),
    };
    table.write_titled(&terminal_safe(&title), 0, out)
}

fn write_sites(method: &Method, out: &mut dyn Write) -> io::Result<()> {
    let loops = method.loops.iter().map(|it| {
        let each = per_call(it, method).map(|each| format!(", {each} for each call")).unwrap_or_default();
        (&it.file, it.line, it.iterations, "loop", format!("iterations{each}"))
    });
    let sites = method.sites.iter().map(|it| {
        let kind = match it.kind {
            SiteKind::Call => "call",
            SiteKind::New => "new",
            SiteKind::Throw => "throw",
            SiteKind::Catch => "catch",
        };
        (&it.file, it.line, it.count, kind, it.readable_target())
    });
    let mut rows: Vec<_> = loops.chain(sites).collect();
    rows.sort_by_key(|&(file, line, ..)| (file, line));
    let mut table = Table::new(&["count", "line", "kind"], "target");
    for (file, line, count, kind, target) in rows {
        let file = file.as_ref().map(|path| format!("{path}:")).unwrap_or_default();
        let place = cell(line > 0, || format!("{}{line}", terminal_safe(&file)));
        table.push([calls(count, method.counts_at_least), place, kind.into()], &target);
    }
    let bytecodes = method.bytecodes.map(|it| calls(it, method.counts_at_least));
    if let Some(bytecodes) = bytecodes {
        writeln!(out, "\nBytecodes executed: {bytecodes}")?;
    }
    table.write_titled("Loops and sites", 0, out)
}
