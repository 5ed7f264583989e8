//! Writes a `.counts` file. Its columns have fixed widths, so that one changed count changes one line.

use super::spelling::{escaped, spell};
use super::table::{Counts, TITLE};
use crate::model::Profile;
use std::io::{self, BufWriter, Write};

pub(crate) fn write(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    if profile.run.no_call_counts {
        return Err(io::Error::other(
            "the profile has no call counts; record it with mode=count or mode=lines",
        ));
    }
    let (counts, out) = (Counts::of(profile), &mut BufWriter::new(out));
    writeln!(out, "{TITLE}: calls, {}method", if counts.has_bytecodes { "bytecodes, " } else { "" })?;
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
            writeln!(out, "  {}", spell(method))?;
        }
    }
    out.flush()
}
