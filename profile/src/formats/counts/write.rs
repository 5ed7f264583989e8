//! Writes a `.counts` file. Its columns have fixed widths, so that one changed count changes one line.

use super::TITLE;
use super::spelling::{escaped, spell};
use crate::analysis::baseline::{Counts, Methods};
use crate::model::{Measure, Profile};
use std::io::{self, BufWriter, Write};

pub(crate) fn write(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    if !profile.has(Measure::Calls) {
        return Err(io::Error::other(
            "the profile has no call counts; record it with mode=count or mode=lines",
        ));
    }
    let (counts, out) = (Counts::of(profile).summarised(), &mut BufWriter::new(out));
    writeln!(out, "{TITLE}: calls, {}method", if counts.has_bytecodes { "bytecodes, " } else { "" })?;
    let run = &counts.run;
    for (word, values) in
        [("java", std::slice::from_ref(&run.jvm)), ("include", &run.include), ("exclude", &run.exclude)]
    {
        values
            .iter()
            .filter(|it| !it.is_empty())
            .try_for_each(|it| writeln!(out, "{word} {}", escaped(it, "")))?;
    }
    if run.has_whole_scopes && counts.is_scoped {
        writeln!(out, "whole scopes")?;
    }
    for (name, part) in &counts.parts {
        writeln!(out)?;
        if counts.is_scoped {
            writeln!(out, "{} {}", if part.is_test { "test" } else { "scope" }, escaped(name, ""))?;
        }
        for (word, count, usual) in [("entries", part.entries, 1), ("statements", part.statements, 0)] {
            if count != usual && counts.is_scoped {
                writeln!(out, "{word} {count}")?;
            }
        }
        part.queries
            .iter()
            .try_for_each(|(text, count)| writeln!(out, "sql {count} {}", escaped(text, "")))?;
        write_methods(&part.methods, counts.has_bytecodes, out)?;
    }
    if let Some(summed) = &counts.summed {
        writeln!(out, "\nall scopes")?;
        write_methods(summed, counts.has_bytecodes, out)?;
    }
    out.flush()
}

fn write_methods(methods: &Methods, has_bytecodes: bool, out: &mut impl Write) -> io::Result<()> {
    for (method, tally) in methods {
        write!(out, "{:>10}", format!("{}{}", tally.calls, if tally.calls_at_least { "+" } else { "" }))?;
        if has_bytecodes {
            write!(out, " {:>12}", tally.bytecodes.map_or("?".into(), |it| it.to_string()))?;
        }
        writeln!(out, "  {}", spell(method))?;
    }
    Ok(())
}
