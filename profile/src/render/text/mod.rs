//! The flat profile.

mod annotated;
mod code;
mod findings;
mod header;
mod jvms;
mod memory;
mod methods;
mod my_code;
mod opening;
mod queries;
mod scopes;
mod sections;
mod slowest;
mod tree;
mod waiting;

pub use annotated::write_annotated;
pub(crate) use header::facts;
pub use slowest::write_slowest;
pub use tree::write_tree;

use crate::analysis::excludes::suggest_excludes;
use crate::analysis::{Analysis, View};
use crate::model::Measure;
use crate::model::names::terminal_safe;
use crate::model::units::plural;
use crate::model::{Profile, Unit};
use std::io::{self, BufWriter, Write};

const MY_CODE_ROWS: usize = 15;
/// Of a table that can have thousands.
const TOP_ROWS: usize = 25;

/// Writes a table with at most so many rows.
type Section = fn(&Analysis, usize, &mut dyn Write) -> io::Result<()>;

pub(crate) const TITLE: &str = "pprof-jvm profile";

pub(crate) fn write(profile: &Analysis, out: &mut dyn Write) -> io::Result<()> {
    let out = &mut BufWriter::new(out);
    writeln!(out, "{TITLE}\n")?;
    header::write(profile, out)?;
    if !profile.notes.is_empty() || profile.methods.is_empty() {
        writeln!(out)?;
    }
    write_notes(profile, out)?;
    opening::write(profile, MY_CODE_ROWS, out)?;

    let mut long_tables = Vec::new();
    let mut top_of = |section: Section, out: &mut dyn Write| {
        let (mut top, mut whole) = (Vec::new(), Vec::new());
        section(profile, TOP_ROWS, &mut top)?;
        section(profile, usize::MAX, &mut whole)?;
        if whole != top {
            long_tables.extend(whole);
        }
        out.write_all(&top)
    };
    top_of(scopes::write, out)?;
    top_of(queries::write, out)?;
    top_of(write_methods, out)?;
    code::write(profile, out)?;
    memory::write(profile, out)?;
    waiting::write(profile, out)?;
    top_of(sections::packages, out)?;
    top_of(sections::threads, out)?;
    sections::gc_pauses(profile, out)?;
    jvms::write(profile, out)?;
    sections::excludes(profile, out)?;
    sections::skipped(profile, out)?;
    if !long_tables.is_empty() {
        writeln!(out, "\nThe long tables, in full")?;
        out.write_all(&long_tables)?;
    }
    out.flush()
}

fn write_methods(profile: &Analysis, most: usize, out: &mut dyn Write) -> io::Result<()> {
    let all = shown_methods(profile);
    let (rows, more) = all.split_at(most.min(all.len()));
    // The table has no column for waiting.
    if rows.is_empty()
        || ![Measure::Running, Measure::Calls, Measure::Bytes, Measure::Live]
            .iter()
            .any(|&it| profile.has(it))
    {
        return Ok(());
    }
    let order = match profile.measures.unit {
        _ if !profile.has(Measure::Running) && !profile.has(Measure::Calls) => "bytes",
        _ if !profile.has(Measure::Running) => "calls",
        Unit::Nanoseconds => "self time",
        Unit::Ticks => "self time, in ticks",
        Unit::Samples => "self time, in samples",
    };
    writeln!(out, "\nMethods, by {order}")?;
    let table = methods::table(profile, rows, false);
    methods::write_key(profile, &table, rows, out)?;
    writeln!(out)?;
    table.write_with_more(more.len(), out)
}

/// The totals, the first `rows` methods, the notes and the suggested excludes, for a terminal. Every line ends
/// with a newline.
pub fn summary(profile: &Profile, rows: usize) -> String {
    let mut text = Vec::new();
    write_summary(&Analysis::shown(profile, &View::default()), rows, &mut text)
        .expect("writing to memory cannot fail");
    String::from_utf8_lossy(&text).into_owned()
}

fn write_summary(profile: &Analysis, rows: usize, out: &mut dyn Write) -> io::Result<()> {
    let mut order = shown_methods(profile);
    order.truncate(rows);
    if !order.is_empty() {
        let calls = profile.has(Measure::Calls).then(|| header::calls(profile));
        let time = profile.has(Measure::Running).then(|| header::time(profile));
        writeln!(out, "{}", calls.into_iter().chain(time).collect::<Vec<_>>().join("; "))?;
        waiting::cpu_shortage(profile).iter().try_for_each(|it| writeln!(out, "{it}"))?;
        if opening::write_brief(profile, rows.div_ceil(2), out)? {
            order.truncate(rows.div_ceil(2));
        }
        let table = methods::table(profile, &order, true);
        table.write(out)?;
        methods::write_key(profile, &table, &order, out)?;
    }
    scopes::write(profile, rows, out)?;
    if let Some(work) = jvms::left_out(profile) {
        writeln!(out, "Left out: {}.", terminal_safe(&work))?;
    }
    write_notes(profile, out)?;
    if let Some(first) = profile.skipped.first() {
        let name = crate::model::names::readable_name(&first.class, &first.name, &first.descriptor);
        let others = match profile.skipped.len() as u64 - 1 {
            0 => String::new(),
            others => format!(", and {}", plural(others, "other")),
        };
        writeln!(out, "Skipped: {} ({}){others}", terminal_safe(&name), terminal_safe(&first.reason))?;
    }
    match suggest_excludes(profile) {
        Some(it) => writeln!(out, "{}\n{}", it.saving(), terminal_safe(&it.sentence())),
        None => Ok(()),
    }
}

/// Leaves out what only idle threads stood in, and the methods that are listed only for lines that never ran.
fn shown_methods(profile: &Analysis) -> Vec<u32> {
    profile.hottest_first().into_iter().filter(|&index| profile.rows[index as usize].ran()).collect()
}

fn write_notes(profile: &Analysis, out: &mut dyn Write) -> io::Result<()> {
    if profile.methods.is_empty() && profile.notes.is_empty() {
        writeln!(out, "Note: The profile is empty: no probed method was called while it was recorded.")?;
    }
    profile.notes.iter().try_for_each(|note| writeln!(out, "Note: {}", terminal_safe(note)))
}
