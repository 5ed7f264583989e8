//! A comparison as text.

use super::sections::{CHANGE_HEADINGS, Line};
use crate::model::FEW_SAMPLES;
use crate::model::names::{shown, terminal_safe};
use crate::ops::diff::Diff;
use crate::render::table::Table;
use std::io::{self, Write};

impl Diff {
    /// Shows the first `rows` of each table.
    pub fn write_text(&self, rows: usize, out: &mut dyn Write) -> io::Result<()> {
        let (headline, causes) = self.opening(shown);
        writeln!(out, "{headline}")?;
        (1..).zip(causes).try_for_each(|(rank, (_, cause))| writeln!(out, "  {rank}. {cause}"))?;
        writeln!(out)?;
        for (side, (label, profile)) in ["Before", "After"].iter().zip(self.labels.iter().zip(&self.profiles))
        {
            let line = format!("{side:<8}{label}  {}", profile.run.command);
            writeln!(out, "{}", terminal_safe(line.trim_end()))?;
        }
        for note in self.notes() {
            writeln!(out, "Note: {}", terminal_safe(&note))?;
        }
        writeln!(out)?;
        write_lines(CHANGE_HEADINGS, "whole run", &self.totals(), 0, out)?;
        if let Some(sameness) = self.sameness() {
            writeln!(out, "\n{sameness}")?;
        }
        let sections = self.sections(rows);
        for section in &sections {
            writeln!(out, "\n{}. {}\n", section.title, section.remark)?;
            write_lines(section.headings, "method", &section.lines, section.more, out)?;
        }
        if self.compares_times() {
            let mut figures = sections.iter().flat_map(|it| &it.lines).flat_map(|it| &it.figures);
            writeln!(
                out,
                "\nChanges of time that chance could explain are left out; a busy machine causes others."
            )?;
            if figures.any(|figure| figure.contains('~')) {
                writeln!(out, "~ rests on fewer than {FEW_SAMPLES} samples.")?;
            }
        }
        Ok(())
    }
}

pub(crate) fn write_lines(
    headings: &[&str],
    name: &str,
    lines: &[Line],
    more: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut table = Table::new(headings, name);
    for line in lines {
        table.push(line.figures.iter().cloned(), &line.name);
    }
    table.write_with_more(more, out)
}
