//! A comparison as text.

use super::Diff;
use super::sections::{CHANGE_HEADINGS, Line};
use crate::terminal_safe;
use crate::text::table::Table;
use std::io::{self, Write};

impl Diff {
    /// Shows the first `rows` of each table.
    pub fn write_text(&self, rows: usize, out: &mut dyn Write) -> io::Result<()> {
        for (side, (label, profile)) in ["Before", "After"].iter().zip(self.labels.iter().zip(&self.profiles))
        {
            let line = format!("{side:<8}{label}  {}", profile.run.command);
            writeln!(out, "{}", terminal_safe(line.trim_end()))?;
        }
        for note in self.notes() {
            writeln!(out, "Note: {}", terminal_safe(&note))?;
        }
        writeln!(out)?;
        write_lines(CHANGE_HEADINGS, "whole run", &self.totals(), usize::MAX, out)?;
        if let Some(sameness) = self.sameness() {
            writeln!(out, "\n{sameness}")?;
        }
        for section in self.sections() {
            writeln!(out, "\n{}. {}\n", section.title, section.remark)?;
            write_lines(section.headings, "method", &section.lines, rows, out)?;
        }
        Ok(())
    }
}

pub(super) fn write_lines(
    headings: &[&str],
    name: &str,
    lines: &[Line],
    rows: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut table = Table::new(headings, name);
    for line in lines.iter().take(rows) {
        table.push(line.figures.iter().cloned(), &line.name);
    }
    table.write_with_more(lines.len().saturating_sub(rows), out)
}
