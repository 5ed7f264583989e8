//! How the methods' work grows, as text.

use super::table::Table;
use crate::analysis::callers::{Callers, is_jdk, position};
use crate::model::names::terminal_safe;
use crate::model::units::format_count;
use crate::ops::growth::{Growth, Order};
use std::io::{self, Write};

/// Of the methods that grow faster than the input, this many are explained.
const EXPLAINED: usize = 5;

impl Growth {
    pub fn write_text(&self, rows: usize, out: &mut dyn Write) -> io::Result<()> {
        if self.rows.is_empty() {
            return writeln!(out, "No method's work grows with the size.");
        }
        let sizes: Vec<String> = self.sizes.iter().copied().map(format_count).collect();
        let headings: Vec<&str> = ["growth"].into_iter().chain(sizes.iter().map(String::as_str)).collect();
        let mut table = Table::new(&headings, "method");
        for row in self.rows.iter().take(rows) {
            let order = row.order.map_or("irregular".into(), |it| it.to_string());
            table.push(
                [order].into_iter().chain(row.bytecodes.iter().copied().map(format_count)),
                &self.name(row.method),
            );
        }
        writeln!(out, "Bytecodes executed at each size, by how they grow\n")?;
        table.write_with_more(self.rows.len().saturating_sub(rows), out)?;

        let callers = Callers::new(&self.largest);
        let steep = self
            .rows
            .iter()
            .filter_map(|row| Some((row.method, row.order.filter(|&it| it > Order::LINEAR)?)));
        // A method without a loop grows only because its caller does.
        let looping =
            steep.filter(|&(method, _)| self.largest.loops(Some(method)).any(|(_, it)| it.weight() > 0));
        for (method, order) in looping.take(EXPLAINED) {
            writeln!(out)?;
            self.explain(method, order, &callers)
                .iter()
                .try_for_each(|it| writeln!(out, "{}", terminal_safe(it)))?;
        }
        Ok(())
    }

    fn explain(&self, index: u32, order: Order, callers: &Callers) -> Vec<String> {
        const CALLERS: usize = 3;
        let (method, size) = (self.method(index), format_count(self.sizes[self.sizes.len() - 1]));
        let busiest = self.largest.loops(Some(index)).max_by_key(|it| it.1.weight()).into_iter().map(
            |(it, iterations)| {
                let place =
                    it.file.as_ref().map(|file| format!("{file}:{}", it.line)).or(position(method, it.line));
                let place = place.map_or("a loop".into(), |it| format!("the loop at {it}"));
                format!(
                    "{} is {order}, in {place}: {} iterations at {size}.",
                    self.name(index),
                    format_count(iterations.weight())
                )
            },
        );
        let is_own = |index| !is_jdk(&self.method(index).class);
        let calls = if is_own(index) { Vec::new() } else { callers.climb(index, |_| true, is_own) };
        let calls = calls.iter().take(CALLERS).map(|call| {
            let position = call.position(&self.largest).map(|it| format!(" at {it}")).unwrap_or_default();
            format!("  {} reaches it{position}, through {}.", self.name(call.caller), self.name(call.callee))
        });
        busiest.chain(calls).collect()
    }
}
