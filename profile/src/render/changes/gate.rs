//! The gate's finding, for a terminal and as Markdown.

use super::Quote;
use super::markdown::{code, table};
use super::sections::{CHANGE_HEADINGS, change_line};
use super::text::write_lines;
use crate::model::Measure;
use crate::model::names::shown;
use crate::model::units::{format_bytes, format_count, plural};
use crate::ops::gate::cause::Evidence;
use crate::ops::gate::judgement::{Cause, Judgement};
use crate::ops::gate::rule::{Breach, gain};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

/// So much fits a comment on a pull request.
const CAUSES: usize = 10;
const ROWS: usize = 10;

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
        let (quote, title, gap): (Quote, _, _) = if markdown { (code, "## ", "\n") } else { (shown, "", "") };
        writeln!(out, "{title}{}", self.headline())?;
        self.remarks.iter().try_for_each(|remark| writeln!(out, "{gap}{remark}"))?;
        for (rank, cause) in (1..).zip(&self.causes).take(CAUSES) {
            writeln!(out, "\n{rank}. {}", cause.sentence(quote))?;
            for (name, spell, mut rows) in cause.tables() {
                rows.sort_by_key(|it| Reverse(gain(it.1)));
                let lines = rows.iter().take(ROWS).map(|(name, counts)| change_line(name, *counts, spell));
                let (lines, more) = (Vec::from_iter(lines), rows.len().saturating_sub(ROWS));
                write!(out, "{gap}")?;
                (if markdown { table } else { write_lines })(CHANGE_HEADINGS, &name, &lines, more, out)?;
            }
        }
        match self.causes.len().saturating_sub(CAUSES) {
            0 => Ok(()),
            more => writeln!(out, "\nAnd {}.", plural(more as u64, "smaller cause")),
        }
    }

    fn headline(&self) -> String {
        let limits = self.limits.iter().map(|(measure, limit)| format!("{limit} {}", measure.name()));
        let limits = limits.collect::<Vec<_>>().join(" or ");
        let judged = plural(self.judged as u64, "scope");
        match (self.passed(), self.causes.iter().map(Cause::scopes).sum()) {
            (true, _) if self.is_scoped => format!("Passed: {judged} judged by {limits}."),
            (true, _) => format!("Passed: no count is over {limits}."),
            (false, 0) => format!("Failed: these counts are over {limits}."),
            (false, failed) => format!("Failed: {} of {judged} went over {limits}.", format_count(failed)),
        }
    }
}

/// What is counted, how it is spelled, and the rows.
type Table = (String, fn(u64) -> String, Vec<Breach>);

impl Cause {
    fn scopes(&self) -> u64 {
        self.failures.iter().filter(|it| it.scope.is_some()).count() as u64
    }

    fn sentence(&self, quote: Quote) -> String {
        let reach = if self.scopes() > 0 {
            format!(" It reaches {}:", plural(self.scopes(), "scope"))
        } else {
            String::new()
        };
        let Some(place) = &self.place else { return format!("No one method shows as the cause.{reach}") };
        let position = place.position.as_ref().map(|it| format!(" at {}", quote(it))).unwrap_or_default();
        let method = quote(&place.method) + &position;
        match &place.evidence {
            Evidence::OwnCode => format!("It starts in {method}, which does more work in each call.{reach}"),
            Evidence::Callee(callee) => {
                format!("It starts in {method}, which now spends more in {}.{reach}", quote(callee))
            }
            Evidence::Calls => format!("{method} is called more often; by whom is not known.{reach}"),
            Evidence::Bytes => format!("Most of the further bytes are allocated in {method}.{reach}"),
        }
    }

    /// A scope stands only under its most telling measure.
    fn tables(&self) -> Vec<Table> {
        let (mut rows, mut queries) = (BTreeMap::<_, Vec<Breach>>::new(), BTreeMap::<_, [u64; 2]>::new());
        for failure in &self.failures {
            let shown = failure.breaches.iter().take(if failure.scope.is_some() { 1 } else { usize::MAX });
            shown.for_each(|(measure, breach)| {
                rows.entry(Reverse(*measure)).or_default().push(breach.clone())
            });
            for (text, counts) in &failure.queries {
                let sums = queries.entry(text.clone()).or_default();
                *sums = [0, 1].map(|side| sums[side].saturating_add(counts[side]));
            }
        }
        let table = |(Reverse(measure), rows): (Reverse<Measure>, _)| -> Table {
            (
                format!("{} of", measure.name()),
                if measure == Measure::Bytes { format_bytes } else { format_count },
                rows,
            )
        };
        let mut tables = Vec::from_iter(rows.into_iter().map(table));
        if !queries.is_empty() {
            tables.push(("executions of".into(), format_count, queries.into_iter().collect()));
        }
        tables
    }
}
