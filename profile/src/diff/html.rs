//! A comparison as one page, without scripts.

use super::Diff;
use super::sections::{CHANGE_HEADINGS, Line};
use crate::{format_count, terminal_safe};
use std::io::{self, Write};

const PAGE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");

/// The rest of a table is folded away, so that the next one is in sight and a long page opens quickly.
const OPEN_ROWS: usize = 25;

impl Diff {
    pub fn write_html(&self, out: &mut dyn Write) -> io::Result<()> {
        // The pieces alternate between the page's own text and a slot's name.
        for (index, piece) in PAGE.split("@@").enumerate() {
            match (index % 2, piece) {
                (1, "style") => out.write_all(STYLE.as_bytes())?,
                (1, "before") => out.write_all(escaped(&self.labels[0]).as_bytes())?,
                (1, "after") => out.write_all(escaped(&self.labels[1]).as_bytes())?,
                (1, "before-command") => out.write_all(escaped(&self.profiles[0].run.command).as_bytes())?,
                (1, "after-command") => out.write_all(escaped(&self.profiles[1].run.command).as_bytes())?,
                (1, "content") => self.write_content(out)?,
                _ => out.write_all(piece.as_bytes())?,
            }
        }
        Ok(())
    }

    fn write_content(&self, out: &mut dyn Write) -> io::Result<()> {
        for note in self.notes().iter().map(String::as_str).chain(self.sameness()) {
            writeln!(out, "<p class=note>{}</p>", escaped(note))?;
        }
        write_table(CHANGE_HEADINGS, "whole run", &self.totals(), None, out)?;
        for section in self.sections() {
            let count = |lines: &[Line]| format_count(lines.len() as u64);
            let (open, folded) = section.lines.split_at(section.lines.len().min(OPEN_ROWS));
            let largest = open.first().map(|line| line.change.abs() as f64);
            writeln!(out, "<h2>{} <small>{}</small></h2>", section.title, count(&section.lines))?;
            writeln!(out, "<p>{}</p>", section.remark)?;
            write_table(section.headings, "method", open, largest, out)?;
            if !folded.is_empty() {
                writeln!(out, "<details><summary>{} more</summary>", count(folded))?;
                write_table(section.headings, "method", folded, largest, out)?;
                writeln!(out, "</details>")?;
            }
        }
        Ok(())
    }
}

/// Each row has a bar, whose full length stands for `largest`.
fn write_table(
    headings: &[&str],
    name: &str,
    lines: &[Line],
    largest: Option<f64>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let headings: String = headings.iter().map(|it| format!("<th>{it}")).collect();
    writeln!(out, "<table><thead><tr>{headings}<th>{name}<tbody>")?;
    for line in lines {
        let direction = ["less", "same", "more"][(line.change.signum() + 1) as usize];
        let bar = largest.map_or(0.0, |largest| line.change.abs() as f64 * 100.0 / largest);
        let figures: String = line.figures.iter().map(|it| format!("<td>{}", escaped(it))).collect();
        writeln!(
            out,
            "<tr class={direction} style=\"--bar:{bar:.1}%\">{figures}<td>{}",
            escaped(&line.name)
        )?;
    }
    writeln!(out, "</table>")
}

fn escaped(text: &str) -> String {
    terminal_safe(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
