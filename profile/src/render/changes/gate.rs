//! The gate's finding, for a terminal and as Markdown.

use super::Quote;
use super::markdown::{code, table};
use super::sections::{CHANGE_HEADINGS, Line, change_line};
use super::text::write_lines;
use crate::model::names::terminal_safe;
use crate::model::units::{format_count, plural};
use crate::ops::gate::judgement::{EXPLAINED, Failure, Judgement};
use std::io::{self, Write};

const ROWS: usize = 20;

impl Judgement {
    /// For a terminal. Every line ends with a newline.
    pub fn text(&self) -> String {
        let mut text = Vec::new();
        self.write(false, &mut text).expect("writing to memory cannot fail");
        String::from_utf8_lossy(&text).into_owned()
    }

    pub fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write(true, out)
    }

    fn write(&self, markdown: bool, out: &mut dyn Write) -> io::Result<()> {
        let quote: Quote = if markdown { code } else { |name| terminal_safe(name).into_owned() };
        let (title, heading, gap) = if markdown { ("## ", "### ", "\n") } else { ("", "", "") };
        writeln!(out, "{title}{}", self.headline())?;
        let moved = (self.moved > 0).then(|| {
            format!(
                "Not counted: one-time work that moved to {} from another.",
                plural(self.moved as u64, "scope")
            )
        });
        self.remarks.iter().chain(&moved).try_for_each(|remark| writeln!(out, "{gap}{remark}"))?;
        for failure in self.failures.iter().take(EXPLAINED) {
            if self.is_scoped {
                writeln!(out, "\n{heading}{}", quote(&failure.scope))?;
            }
            for (measure, breaches) in &failure.tables {
                let lines: Vec<Line> =
                    breaches.iter().map(|(name, counts)| change_line(name, *counts, format_count)).collect();
                let name = format!("{} of", measure.name());
                write!(out, "{gap}")?;
                (if markdown { table } else { write_lines })(CHANGE_HEADINGS, &name, &lines, ROWS, out)?;
            }
            failure.sentences(quote).iter().try_for_each(|sentence| writeln!(out, "{gap}{sentence}"))?;
        }
        if let Some(rest) = self.failures.get(EXPLAINED..).filter(|it| !it.is_empty()) {
            let names: Vec<_> = rest.iter().take(100).map(|it| quote(&it.scope)).collect();
            let end = if names.len() < rest.len() { ", and others" } else { "" };
            writeln!(out, "\nAlso over the limit: {}{end}.", names.join(", "))?;
        }
        if self.failures.iter().take(EXPLAINED).any(|it| it.cause.is_none()) {
            writeln!(
                out,
                "\nTo be told where it starts, compare with a .json profile of mode=lines or mode=graph."
            )?;
        }
        Ok(())
    }

    fn headline(&self) -> String {
        let limits = self.rules.iter().map(|(measure, rule)| format!("{} {}", rule.limit, measure.name()));
        let limits = limits.collect::<Vec<_>>().join(" or ");
        let judged = plural(self.judged as u64, "scope");
        match (self.is_scoped, self.failures.len()) {
            (false, 0) => format!("Passed: no count is over {limits}."),
            (false, _) => format!("Failed: these counts are over {limits}."),
            (true, 0) => format!("Passed: no count in {judged} is over {limits}."),
            (true, failed) => {
                format!("Failed: {} of {judged} went over {limits}.", format_count(failed as u64))
            }
        }
    }
}

impl Failure {
    fn sentences(&self, quote: Quote) -> Vec<String> {
        let [before, after] = self.entries.map(format_count);
        let entries = (before != after).then(|| {
            format!("Its entries went from {before} to {after}, so the earlier counts are scaled to {after}.")
        });
        let cause = self.cause.as_ref().map(|cause| {
            let position = cause.position.as_ref().map(|it| format!(" at {}", quote(it))).unwrap_or_default();
            let growth = match &cause.callee {
                Some(callee) => format!("those of {} or below it did", quote(callee)),
                None => "the work in its own code did".into(),
            };
            let (method, calls) = (quote(&cause.method), format_count(cause.calls));
            format!("It starts in {method}{position}: its calls ({calls}) did not grow, but {growth}.")
        });
        entries.into_iter().chain(cause).collect()
    }
}
