//! Writes a `.counts` file. Its columns have fixed widths, so that one changed count changes one line.

use super::TITLE;
use super::spelling::{escaped, spell};
use crate::analysis::baseline::Counts;
use crate::model::{Measure, Profile};
use rustc_hash::FxHashMap;
use std::io::{self, BufWriter, Write};

pub(crate) fn write(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    if !profile.has(Measure::Calls) {
        return Err(io::Error::other(
            "the profile has no call counts; record it with mode=count or mode=lines",
        ));
    }
    let (counts, out) = (Counts::of(profile), &mut BufWriter::new(out));
    writeln!(out, "{TITLE}: calls, {}method", if counts.has_bytecodes { "bytecodes, " } else { "" })?;
    let mut spelled = FxHashMap::default();
    for (name, part) in &counts.parts {
        writeln!(out)?;
        if counts.is_scoped {
            let word = if part.is_test { "test" } else { "scope" };
            writeln!(out, "{word} {}\nentries {}", escaped(name, ""), part.entries)?;
        }
        if part.statements > 0 {
            writeln!(out, "statements {}", part.statements)?;
        }
        for (method, tally) in &part.methods {
            write!(out, "{:>10}", format!("{}{}", tally.calls, if tally.calls_at_least { "+" } else { "" }))?;
            if counts.has_bytecodes {
                write!(out, " {:>12}", tally.bytecodes.map_or("?".into(), |it| it.to_string()))?;
            }
            writeln!(out, "  {}", spelled.entry(method).or_insert_with(|| spell(method)))?;
        }
    }
    out.flush()
}
