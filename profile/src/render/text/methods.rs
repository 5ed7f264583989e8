//! The table of methods, and the key to its marks.

use crate::analysis::Analysis;
use crate::model::Measure;
use crate::model::units::format_percent;
use crate::model::{FEW_SAMPLES, Kind};
use crate::render::marks::{self, AT_LEAST, AT_MOST, ROUGH, TOO_SHORT};
use crate::render::table::{Table, cell};
use std::io::{self, Write};

const IN_CALLER: &str = "in caller";

/// The brief form fits a terminal: it has no times per call.
pub(super) fn table(profile: &Analysis, rows: &[u32], brief: bool) -> Table {
    let all =
        "self self% total total% calls calls% bytecodes self/call total/call bytes live min p50 p99 max";
    let headings: Vec<&str> = all.split(' ').take(if brief { 6 } else { usize::MAX }).collect();
    let mut table = Table::new(&headings, "method");
    let (has_times, all_calls) = (profile.has(Measure::Running), profile.whole.own(Measure::Calls).weight());
    for &index in rows {
        let (figures, spread) =
            (profile.rows[index as usize].figures(), profile.methods[index as usize].spread());
        let cells = headings.iter().map(|&heading| match heading {
            "self" if has_times && !figures.own.is_recorded() => IN_CALLER.into(),
            "calls%" => cell(!has_times && profile.has(Measure::Calls), || {
                format_percent(figures.calls.weight(), all_calls)
            }),
            _ => marks::method_cell(heading, &figures, spread, profile.running_ns(), profile.measures.unit),
        });
        table.push(cells, profile.name(index));
    }
    table
}

/// Explains the marks that the table has.
pub(super) fn write_key(
    profile: &Analysis,
    table: &Table,
    rows: &[u32],
    out: &mut dyn Write,
) -> io::Result<()> {
    let has_kind =
        |kinds: &[Kind]| rows.iter().any(|&index| kinds.contains(&profile.methods[index as usize].kind));
    let few =
        format!("rests on fewer than {FEW_SAMPLES} samples; a longer run or a shorter interval= gives more");
    let unprobed = profile.run.imported_from.is_none()
        && profile.has(Measure::Calls)
        && has_kind(&[Kind::Unprobed, Kind::Native]);
    let key = [
        (table.has(ROUGH), ROUGH, few.as_str()),
        (
            table.has(AT_LEAST),
            AT_LEAST,
            match profile.run.imported_from {
                Some(_) if profile.measures.has_states => "at least: the file does not hold all of it",
                Some(_) => "at least: the file does not count calls from code that was not traced",
                None if profile.has(Measure::Executions) => {
                    "at least: the method was running, or some calls ran without the probe"
                }
                None => "at least: some calls ran without the probe, and their time is the caller's",
            },
        ),
        (table.has(AT_MOST), AT_MOST, "at most: the time is divided by too few calls"),
        (table.has(IN_CALLER), IN_CALLER, "counted but not timed: its time is in its callers' self time"),
        (table.has(TOO_SHORT), TOO_SHORT, "below what can be measured: less than the probes' own cost"),
        (
            has_kind(&[Kind::Jvm]),
            "[JVM]",
            "and its like: work outside the program's methods, such as the JIT's",
        ),
        (has_kind(&[Kind::Package]), "[name]", "all the excluded code of that name: sampled, not counted"),
        (unprobed, "no calls", "a method without probes: sampled, not counted"),
    ];
    for (_, mark, meaning) in key.iter().filter(|(is_used, ..)| *is_used) {
        writeln!(out, "  {mark:>9}  {meaning}")?;
    }
    Ok(())
}
