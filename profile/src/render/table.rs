//! Columns of figures, with a name at the end of each row, where its length does no harm.

use crate::model::names::terminal_safe;
use crate::model::units::format_count;
use std::io::{self, Write};

pub(crate) struct Table {
    rows: Vec<(Vec<String>, String)>,
}

impl Table {
    pub(crate) fn new(headings: &[&str], name: &str) -> Self {
        Self { rows: vec![(headings.iter().map(|&it| it.into()).collect(), name.into())] }
    }

    pub(crate) fn push(&mut self, figures: impl IntoIterator<Item = String>, name: &str) {
        self.rows.push((figures.into_iter().collect(), terminal_safe(name).into_owned()));
    }

    pub(crate) fn has(&self, mark: &str) -> bool {
        self.rows.iter().flat_map(|(figures, _)| figures).any(|figure| figure.starts_with(mark))
    }

    /// Writes nothing if there are no rows.
    pub(crate) fn write_titled(&self, title: &str, more: usize, out: &mut dyn Write) -> io::Result<()> {
        if self.rows.len() == 1 {
            return Ok(());
        }
        writeln!(out, "\n{title}\n")?;
        self.write_with_more(more, out)
    }

    /// Ends by saying how many rows were left out, if any were.
    pub(crate) fn write_with_more(&self, more: usize, out: &mut dyn Write) -> io::Result<()> {
        self.write(out)?;
        if more > 0 { writeln!(out, "  and {} more", format_count(more as u64)) } else { Ok(()) }
    }

    /// Without the names.
    pub(crate) fn width(&self) -> usize {
        self.widths().iter().map(|(_, width)| 2 + width).sum()
    }

    /// Of each column in which some row has a figure.
    fn widths(&self) -> Vec<(usize, usize)> {
        let (heading, body) = (&self.rows[0].0, &self.rows[1..]);
        (0..heading.len())
            .filter_map(|column| {
                let widest = body.iter().map(|(figures, _)| figures[column].chars().count()).max()?;
                (widest > 0).then(|| (column, widest.max(heading[column].chars().count())))
            })
            .collect()
    }

    pub(crate) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let widths = self.widths();
        for (figures, name) in &self.rows {
            for &(column, width) in &widths {
                write!(out, "  {:>width$}", figures[column])?;
            }
            if name.is_empty() { writeln!(out)? } else { writeln!(out, "  {name}")? }
        }
        Ok(())
    }
}

/// The figure if it applies, or an empty cell.
pub(crate) fn cell(applies: bool, figure: impl FnOnce() -> String) -> String {
    if applies { figure() } else { String::new() }
}
