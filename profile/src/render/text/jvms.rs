//! The JVMs that a command started.

use crate::analysis::Analysis;
use crate::model::Jvm;
use crate::model::units::{format_count, format_duration};
use crate::render::table::{Table, cell};
use std::collections::BTreeSet;
use std::io::{self, Write};

const MOST_ROWS: usize = 30;
const LONGEST_COMMAND: usize = 100;

/// Which JVMs are not in the figures, if any.
pub(super) fn left_out(profile: &Analysis) -> Option<String> {
    let tools: BTreeSet<&str> = profile.jvms.iter().filter(|it| it.helper).map(|it| &*it.tool).collect();
    (!tools.is_empty()).then(|| format!("the work of {}", Vec::from_iter(tools).join(", ")))
}

pub(super) fn write(profile: &Analysis, out: &mut dyn Write) -> io::Result<()> {
    if profile.jvms.is_empty() {
        return Ok(());
    }
    let mut table = Table::new(&["pid", "role", "calls", "running"], "command");
    for Jvm { command, pid, helper, calls, running_ns, .. } in profile.jvms.iter().take(MOST_ROWS) {
        let figures = [
            pid.to_string(),
            if *helper { "helper" } else { "program" }.into(),
            cell(*calls > 0, || format_count(*calls)),
            cell(*running_ns > 0, || format_duration(*running_ns)),
        ];
        match command.char_indices().nth(LONGEST_COMMAND) {
            Some((end, _)) => table.push(figures, &format!("{}…", &command[..end])),
            None => table.push(figures, command),
        }
    }
    writeln!(out, "\nJVMs\n")?;
    table.write_with_more(profile.jvms.len().saturating_sub(MOST_ROWS), out)?;
    if profile.helpers.is_some() {
        writeln!(
            out,
            "  The helpers are in no other figure. `pprof-jvm report --helpers` shows them, from a .json output."
        )?;
    }
    Ok(())
}
