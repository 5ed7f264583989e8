//! How the methods' work grows, as text.

use super::table::Table;
use crate::analysis::callers::{Callers, is_jdk, position};
use crate::analysis::findings::{Work, leads_there};
use crate::model::Measure;
use crate::model::names::terminal_safe;
use crate::model::units::{format_bytes, format_count, format_duration};
use crate::ops::growth::{Growth, Order, Row};
use std::io::{self, Write};

/// Of the methods that grow faster than the input, this many are explained.
const EXPLAINED: usize = 3;

/// What the measure is called, and how its figures are spelt.
fn unit(measure: Measure) -> (&'static str, fn(u64) -> String) {
    match measure {
        Measure::Bytes => ("bytes", format_bytes),
        Measure::Running => ("time", format_duration),
        _ => ("bytecodes", format_count),
    }
}

impl Growth {
    pub fn write_text(&self, rows: usize, out: &mut dyn Write) -> io::Result<()> {
        if self.rows.is_empty() {
            return writeln!(out, "No method's work grows with the size.");
        }
        self.verdict().iter().try_for_each(|it| writeln!(out, "{}", terminal_safe(it)))?;
        let sizes: Vec<String> = self.sizes.iter().copied().map(format_count).collect();
        let headings: Vec<&str> =
            ["growth", "in"].into_iter().chain(sizes.iter().map(String::as_str)).collect();
        let mut table = Table::new(&headings, "method");
        for row in self.rows.iter().take(rows) {
            let (order, (unit, spell)) =
                (row.order.map_or("irregular".into(), |it| it.to_string()), unit(row.measure));
            let values = row.values.iter().copied().map(spell);
            table.push([order, unit.into()].into_iter().chain(values), &self.name(row.method));
        }
        table.write_titled("Work at each size, by how it grows", self.rows.len().saturating_sub(rows), out)
    }

    fn verdict(&self) -> Vec<String> {
        let steepest = self.rows.iter().filter_map(|it| it.order).max();
        let mut lines = Vec::new();
        match (self.rows.iter().find(|it| it.doubt > steepest), steepest) {
            (Some(row), _) if steepest <= Some(Order::N_LOG_N) => {
                let largest = self.sizes[self.sizes.len() - 1];
                return vec![format!(
                    "The sizes do not agree on an order: the work of {} rises unevenly. Give one more size, such as {}.",
                    self.name(row.method),
                    largest.saturating_mul(2)
                )];
            }
            (_, Some(order)) => lines.push(format!("The steepest growth is {order}.")),
            (_, None) => lines.push("The work is irregular, and nothing of weight grows steeply.".into()),
        }
        let mut steep: Vec<&Row> = self.rows.iter().filter(|it| it.order > Some(Order::N_LOG_N)).collect();
        // A method without a loop grows only because its caller does, unless it calls itself.
        let loops = |row: &Row| self.largest.loops(Some(row.method)).any(|(_, it)| it.weight() > 0);
        steep.sort_by_key(|row| {
            (std::cmp::Reverse(row.order), row.measure == Measure::Bytecodes && !loops(row))
        });
        let causes = steep.iter().enumerate().filter(|&(at, row)| {
            at == 0
                || (row.measure != Measure::Bytecodes || loops(row))
                    && steep[..at].iter().all(|it| it.method != row.method)
        });
        let callers = Callers::new(&self.largest);
        lines.extend(causes.take(EXPLAINED).flat_map(|(_, row)| self.explain(row, &callers)));
        lines
    }

    fn explain(&self, row: &Row, callers: &Callers) -> Vec<String> {
        let (profile, method, (unit, spell)) = (&self.largest, self.method(row.method), unit(row.measure));
        let busiest = profile.loops(Some(row.method)).max_by_key(|it| it.1.weight()).filter(|it| {
            row.measure == Measure::Bytecodes && it.1.weight() >= profile.calls(row.method).weight()
        });
        let evidence = match busiest {
            Some((it, iterations)) => {
                let place =
                    it.file.as_ref().map(|file| format!("{file}:{}", it.line)).or(position(method, it.line));
                let place = place.map_or("a loop".into(), |it| format!("the loop at {it}"));
                format!(", in {place}: {} iterations", format_count(iterations.weight()))
            }
            None => format!(" in {unit}: {}", spell(row.values[row.values.len() - 1])),
        };
        let (order, size) =
            (row.order.unwrap_or(Order::LINEAR), format_count(self.sizes[self.sizes.len() - 1]));
        let mut lines = vec![format!("  {} is {order}{evidence} at {size}.", self.name(row.method))];

        // Call sites lead out of the JDK even in a run that is too short for samples.
        let is_outside = |index| !is_jdk(&self.method(index).class);
        let call = (!is_outside(row.method))
            .then(|| callers.climb(row.method, |_| true, is_outside).first().copied())
            .flatten();
        if let Some(call) = call {
            let position = call.position(profile).map(|it| format!(" at {it}")).unwrap_or_default();
            lines.push(format!(
                "    {} reaches it{position}, through {}.",
                self.name(call.caller),
                self.name(call.callee)
            ));
        }
        let (cause, sampled) = (
            call.map_or(row.method, |it| it.caller),
            if row.measure == Measure::Bytecodes { Measure::Running } else { row.measure },
        );
        let way = leads_there(&Work::new(profile, profile.samples_of(sampled)), cause);
        lines.extend(way.map(|(sentence, _)| format!("    {sentence}")));
        lines
    }
}
