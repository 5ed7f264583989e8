//! A comparison as Markdown, for a pull request.

use super::sections::{CHANGE_HEADINGS, Line};
use crate::model::names::terminal_safe;
use crate::model::units::format_count;
use crate::ops::diff::Diff;
use std::io::{self, Write};

impl Diff {
    /// Shows the first `rows` of each table, folded away.
    pub fn write_markdown(&self, rows: usize, out: &mut dyn Write) -> io::Result<()> {
        let (headline, causes) = self.opening(code);
        writeln!(out, "**{headline}**\n")?;
        (1..).zip(causes).try_for_each(|(rank, (_, cause))| writeln!(out, "{rank}. {cause}\n"))?;
        writeln!(out, "From {} to {}:\n", code(&self.labels[0]), code(&self.labels[1]))?;
        table(CHANGE_HEADINGS, "whole run", &self.totals(), 0, out)?;
        self.notes().iter().try_for_each(|note| writeln!(out, "\nNote: {}", code(note)))?;
        if let Some(sameness) = self.sameness() {
            writeln!(out, "\n{sameness}")?;
        }
        for section in self.sections(rows) {
            writeln!(out, "\n<details><summary>{}</summary>\n\n{}\n", section.title, section.remark)?;
            table(section.headings, "name", &section.lines, section.more, out)?;
            writeln!(out, "\n</details>")?;
        }
        Ok(())
    }
}

pub(crate) fn table(
    headings: &[&str],
    name: &str,
    lines: &[Line],
    more: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    let is_used = |&column: &usize| lines.iter().any(|it| !it.figures[column].is_empty());
    let columns = Vec::from_iter((0..headings.len()).filter(is_used));
    let titles: String = columns.iter().map(|&it| format!("| {} ", headings[it])).collect();
    writeln!(out, "{titles}| {name} |\n|{}:--|", "--:|".repeat(columns.len()))?;
    for line in lines {
        let is_plain = |text: &str| text.chars().all(|c| c.is_alphanumeric() || " ,.+-%→".contains(c));
        let figures = columns
            .iter()
            .map(|&it| &line.figures[it])
            .map(|it| if is_plain(it) { it.clone() } else { code(it) });
        // A bar ends a cell even in a code span.
        let cells: Vec<_> = figures.chain([code(&line.name)]).map(|it| it.replace('|', "\\|")).collect();
        writeln!(out, "| {} |", cells.join(" | "))?;
    }
    match more {
        0 => Ok(()),
        more => writeln!(out, "\nand {} more", format_count(more as u64)),
    }
}

/// A code span, in which nothing is markup. Its fence is longer than any run of backticks inside.
pub(crate) fn code(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{pad}{}{pad}{fence}", terminal_safe(text))
}
