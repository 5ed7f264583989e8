//! What opens the text profile and the summary: the findings, and the user's own code.

use super::{findings, my_code};
use crate::analysis::Analysis;
use crate::analysis::findings::findings;
use crate::analysis::own::MyCode;
use crate::model::Measure;
use crate::model::names::terminal_safe;
use std::collections::BTreeSet;
use std::io::{self, Write};

/// What was taken for the user's code. An imported profile need not be of Java.
pub(super) fn own_code(profile: &Analysis) -> Option<String> {
    let could_be_named =
        (profile.run.imported_from.is_none() || !profile.run.jvm.is_empty()) && !profile.methods.is_empty();
    profile.own_code().sentence().or(could_be_named.then(|| "none was found; --mine names it".into()))
}

/// For the summary, whose table of methods follows. Returns whether it wrote a table of its own.
pub(super) fn write_brief(profile: &Analysis, rows: usize, out: &mut dyn Write) -> io::Result<bool> {
    if let Some(sentence) = own_code(profile).filter(|_| profile.has(Measure::Running)) {
        writeln!(out, "My code: {}", terminal_safe(&sentence))?;
    }
    let mut opening = Vec::new();
    let has_table = write(profile, rows, &mut opening)?;
    if !opening.is_empty() {
        out.write_all(&opening)?;
        writeln!(out, "\nAll code, by self time\n")?;
    }
    Ok(has_table)
}

/// Shows `rows` of the user's methods, and returns whether it did. The table is left out where the table of
/// methods would say the same.
pub(super) fn write(profile: &Analysis, rows: usize, out: &mut dyn Write) -> io::Result<bool> {
    let mine = MyCode::of(profile);
    findings::write(&findings(&mine), out)?;
    let charged: BTreeSet<u32> = mine.charged.iter().map(|it| it.at.method).collect();
    let self_ns: u64 =
        charged.iter().map(|&it| profile.rows[it as usize].own(Measure::Running).weight()).sum();
    let says_more = !charged.is_empty() && self_ns < profile.running_ns() / 10 * 9;
    if says_more {
        my_code::write(&mine, rows, out)?;
    }
    Ok(says_more)
}
