//! How each method's work grows with the size of the input, from profiles of `lines` mode.

mod order;

pub use order::Order;

use crate::analysis::callers::{Callers, is_jdk, position};
use crate::formats::counts::Counts;
use crate::model::names::{readable_name, terminal_safe};
use crate::model::units::format_count;
use crate::model::{Method, Profile};
use crate::render::text::table::Table;
use pprof_options::MethodName;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::io::{self, Write};

/// Of the methods that grow faster than the input, this many are explained.
const EXPLAINED: usize = 5;

pub struct Growth {
    sizes: Vec<u64>,
    /// The steepest first.
    rows: Vec<Row>,
    largest: Profile,
}

struct Row {
    /// In the largest run's profile.
    method: u32,
    /// `None` if its work jumps.
    order: Option<Order>,
    bytecodes: Vec<u64>,
}

impl Growth {
    /// Takes three or more runs in order of rising size, and fits the last three. The error is the cause.
    pub fn new(mut runs: Vec<(u64, Profile)>) -> Result<Self, String> {
        let sizes: Vec<u64> = runs.iter().map(|it| it.0).collect();
        let fitted = *sizes.last_chunk().ok_or("three sizes are needed")?;
        let work: Vec<_> = runs.iter().map(|(_, profile)| work(profile)).collect();
        if let Some(index) = work.iter().position(FxHashMap::is_empty) {
            return Err(format!("no bytecodes were counted at size {}; check the filter", sizes[index]));
        }
        let mut rows = Vec::new();
        for (key, &(method, _)) in &work[work.len() - 1] {
            let bytecodes: Vec<u64> = work.iter().map(|run| run.get(key).map_or(0, |it| it.1)).collect();
            let last: [u64; 3] = *bytecodes.last_chunk().expect("one for each size");
            // Less than a bytecode for each further element is chance, such as one more turn of a polling loop.
            if last[2].saturating_sub(last[0]) >= (fitted[2] - fitted[0]).max(100) {
                rows.push(Row { method, order: Order::fit(fitted, last), bytecodes });
            }
        }
        rows.sort_by_key(|row| (Reverse((row.order, row.bytecodes.last().copied())), row.method));
        Ok(Self { sizes, rows, largest: runs.pop().expect("there are three").1 })
    }

    /// The methods that grow faster than `limit`, each with its order.
    pub fn above(&self, limit: Order) -> Vec<(String, Order)> {
        let over = |row: &Row| Some((self.name(row.method), row.order.filter(|&it| it > limit)?));
        self.rows.iter().filter_map(over).collect()
    }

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
            steep.filter(|&(method, _)| self.method(method).loops.iter().any(|it| it.iterations > 0));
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
        let busiest = method.loops.iter().max_by_key(|it| it.iterations).into_iter().map(|it| {
            let place =
                it.file.as_ref().map(|file| format!("{file}:{}", it.line)).or(position(method, it.line));
            let place = place.map_or("a loop".into(), |it| format!("the loop at {it}"));
            format!(
                "{} is {order}, in {place}: {} iterations at {size}.",
                self.name(index),
                format_count(it.iterations)
            )
        });
        let is_own = |index| !is_jdk(&self.method(index).class);
        let calls = if is_own(index) { Vec::new() } else { callers.climb(index, |_| true, is_own) };
        let calls = calls.iter().take(CALLERS).map(|call| {
            let position = call.position(&self.largest).map(|it| format!(" at {it}")).unwrap_or_default();
            format!("  {} reaches it{position}, through {}.", self.name(call.caller), self.name(call.callee))
        });
        busiest.chain(calls).collect()
    }

    fn method(&self, index: u32) -> &Method {
        &self.largest.methods[index as usize]
    }

    fn name(&self, index: u32) -> String {
        let method = self.method(index);
        readable_name(&method.class, &method.name, &method.descriptor)
    }
}

/// The bytecodes under each name that is the same in every run, with the index of its busiest method.
fn work(profile: &Profile) -> FxHashMap<MethodName, (u32, u64)> {
    let mut work: FxHashMap<_, (u32, u64)> = FxHashMap::default();
    for (method, index) in profile.methods.iter().zip(0..) {
        if let (Some(bytecodes), Some(key)) = (method.bytecodes, Counts::default().key(method)) {
            let (busiest, sum) = work.entry(key).or_insert((index, 0));
            if method.bytecodes > profile.methods[*busiest as usize].bytecodes {
                *busiest = index;
            }
            *sum = sum.saturating_add(bytecodes);
        }
    }
    work
}
