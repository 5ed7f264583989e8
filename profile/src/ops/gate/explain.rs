//! The gate's finding, for a terminal and as Markdown.

use super::cause::Cause;
use super::rule::{Measure, Rule};
use crate::formats::counts::Counts;
use crate::model::names::terminal_safe;
use crate::model::units::{format_count, plural};
use crate::ops::diff::markdown::{code, table};
use crate::ops::diff::sections::{CHANGE_HEADINGS, Line};
use crate::ops::diff::text::write_lines;
use std::io::{self, Write};

/// Of more failures, the rest are only named.
pub(super) const EXPLAINED: usize = 20;
const ROWS: usize = 20;

pub struct Judgement {
    rules: Vec<(Measure, Rule)>,
    is_scoped: bool,
    judged: usize,
    pub(super) remarks: Vec<String>,
    /// How many scopes took over one-time work.
    pub(super) moved: usize,
    pub(super) failures: Vec<Failure>,
}

pub(super) struct Failure {
    pub scope: String,
    pub entries: [u64; 2],
    pub tables: Vec<(Measure, Vec<Line>)>,
    pub cause: Option<Cause>,
}

/// Makes a name from the program safe for the medium.
type Quote = fn(&str) -> String;

impl Judgement {
    pub(super) fn new(rules: Vec<(Measure, Rule)>, [before, after]: &[Counts; 2], judged: usize) -> Self {
        let mut remarks = Vec::new();
        for (side, place) in [(after, "new"), (before, "only in the baseline")] {
            let count = (side.parts.len() - judged) as u64;
            remarks.extend((count > 0).then(|| format!("Not judged: {} {place}.", scopes_are(count))));
        }
        let lacks_bytecodes =
            after.parts.values().flat_map(|it| it.methods.values()).any(|it| it.bytecodes.is_none());
        if lacks_bytecodes && rules.iter().any(|it| it.0 == Measure::Bytecodes) {
            remarks
                .push("Some methods have no exact count of bytecodes, and are judged by calls alone.".into());
        }
        Self { rules, is_scoped: after.is_scoped, judged, remarks, moved: 0, failures: Vec::new() }
    }

    pub fn passed(&self) -> bool {
        self.failures.is_empty()
    }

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
            for (measure, lines) in &failure.tables {
                let name = format!("{} of", measure.name());
                write!(out, "{gap}")?;
                (if markdown { table } else { write_lines })(CHANGE_HEADINGS, &name, lines, ROWS, out)?;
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

fn scopes_are(count: u64) -> String {
    format!("{} that {}", plural(count, "scope"), if count == 1 { "is" } else { "are" })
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
