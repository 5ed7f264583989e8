//! A method's source, with its counts, times and bytes in the margin.

use super::code::per_call;
use super::methods;
use crate::analysis::coverage::LineCounts;
use crate::analysis::source::{Listing, Sources};
use crate::analysis::{Analysis, Line, View};
use crate::model::Measure;
use crate::model::names::terminal_safe;
use crate::render::marks;
use crate::render::table::{Table, cell};
use std::collections::BTreeMap;
use std::io::{self, Write};

const TAB: &str = "    ";
const NO_LINE_TABLE: &str = "Its class has no line table. Compile it with javac -g, which Maven and Gradle \
    do unless debug is switched off.";

/// Writes each of these methods: its figures, its source, and then its loops and sites.
pub fn write_annotated(
    profile: &Analysis,
    methods: &[u32],
    view: &View,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (sources, counts) = (Sources::new(profile, &view.sources), LineCounts::of(profile));
    for (position, &index) in methods.iter().enumerate() {
        if position > 0 {
            writeln!(out)?;
        }
        let lines: Vec<Line> = profile.lines(Some(index)).collect();
        let table = methods::table(profile, &[index], true);
        table.write(out)?;
        methods::write_key(profile, &table, &[index], out)?;
        if lines.is_empty() {
            writeln!(out, "\n{}", why_no_lines(profile, index))?;
        } else if profile.measures.has_durations {
            writeln!(out, "\nThe lines' times are sampled, and include the probes' cost.")?;
        }
        let listings = sources.listings(index);
        for lines in lines.chunk_by(|a, b| a.file == b.file) {
            let listing = listings.iter().find(|it| it.file == *lines[0].file);
            write_lines(profile, &counts, lines, listing, out)?;
        }
        write_sites(profile, index, out)?;
    }
    Ok(())
}

fn why_no_lines(profile: &Analysis, index: u32) -> &'static str {
    let (method, row) = (&profile.methods[index as usize], &profile.rows[index as usize]);
    match () {
        _ if profile.run.imported_from.is_some() && profile.measures.has_states => {
            "No sample found it at a known line."
        }
        _ if profile.run.imported_from.is_some() => "An imported profile has no lines.",
        _ if method.name.is_empty() => "This row is not one method, so it has no lines.",
        _ if row.own(Measure::Bytecodes).is_recorded() => NO_LINE_TABLE,
        _ if profile.has(Measure::Executions) => {
            "Its lines were not counted, and no sample found it at a known line."
        }
        _ if !profile.measures.has_states => "The profile has no lines. Record it with mode=lines.",
        _ if row.samples()[1] > 0 && method.source_file.is_none() => NO_LINE_TABLE,
        _ => "No sample found it at a known line. mode=lines counts every line.",
    }
}

fn write_lines(
    profile: &Analysis,
    counts: &LineCounts,
    lines: &[Line],
    listing: Option<&Listing>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut rows: BTreeMap<u32, (Option<&Line>, &str)> =
        lines.iter().map(|line| (line.line, (Some(line), ""))).collect();
    for (number, text) in listing.iter().flat_map(|it| (it.first_line..).zip(&it.text)) {
        rows.entry(number).or_default().1 = text;
    }
    let mut table = Table::new(
        &["count", "self", "total", "waiting", "new objects", "bytes", "total-bytes", "live", "line"],
        "",
    );
    for (number, (line, text)) in rows {
        let figures = line.map(|line| {
            let times = [
                line.row.own(Measure::Running),
                line.row.total(Measure::Running),
                line.row.own(Measure::Waiting),
            ];
            let [own, total, waiting] = times.map(|it| marks::time(it.unless_zero(), profile.measures.unit));
            let bytes =
                [line.row.own(Measure::Bytes), line.row.total(Measure::Bytes), line.row.own(Measure::Live)];
            let [bytes, total_bytes, live] = bytes.map(marks::bytes);
            let objects =
                cell(profile.has(Measure::Bytes), || marks::count(line.row.own(Measure::Allocations)));
            [marks::count(counts.count(line)), own, total, waiting, objects, bytes, total_bytes, live]
        });
        let figures = figures.unwrap_or_default().into_iter().chain([number.to_string()]);
        table.push(figures, text.replace('\t', TAB).trim_end());
    }
    let title = match listing {
        Some(Listing { warning: Some(warning), .. }) => format!("Warning: {warning}"),
        Some(listing) => listing.path.clone(),
        None => format!(
            "{} was not found. Give --source a directory or a source jar that has it.",
            profile.methods[lines[0].method as usize].source_path(lines[0].file)
        ),
    };
    table.write_titled(&terminal_safe(&title), 0, out)
}

fn write_sites(profile: &Analysis, method: u32, out: &mut dyn Write) -> io::Result<()> {
    let loops = profile.loops(Some(method)).map(|(it, iterations)| {
        let each = per_call(iterations, profile.calls(method));
        let each = cell(!each.is_empty(), || format!(", {each} for each call"));
        (&it.file, it.line, iterations, "loop".into(), format!("iterations{each}"))
    });
    let sites = profile
        .sites(Some(method))
        .map(|it| (&it.code.file, it.code.line, it.count, it.kind.name(), it.readable_target()));
    let mut rows: Vec<_> = loops.chain(sites).collect();
    rows.sort_by_key(|&(file, line, ..)| (file, line));
    let mut table = Table::new(&["count", "line", "kind"], "target");
    for (file, line, count, kind, target) in rows {
        let file = file.as_ref().map(|path| format!("{path}:")).unwrap_or_default();
        let place = cell(line > 0, || format!("{}{line}", terminal_safe(&file)));
        table.push([marks::count(count), place, kind], &target);
    }
    let bytecodes = marks::count(profile.rows[method as usize].own(Measure::Bytecodes));
    if !bytecodes.is_empty() {
        writeln!(out, "\nBytecodes executed: {bytecodes}")?;
    }
    table.write_titled("Loops and sites", 0, out)
}
