//! How each method's work grows with the size of the input, from profiles of `lines` mode.

mod order;

pub use order::Order;

use crate::analysis::Analysis;
use crate::analysis::baseline::Counts;
use crate::model::names::readable_name;
use crate::model::{Measure, Method, Profile};
use pprof_options::MethodName;
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::cmp::Reverse;

pub struct Growth {
    pub(crate) sizes: Vec<u64>,
    /// The steepest first.
    pub(crate) rows: Vec<Row>,
    pub(crate) largest: Analysis<'static>,
}

pub(crate) struct Row {
    /// In the largest run's profile.
    pub method: u32,
    /// `None` if its work jumps.
    pub order: Option<Order>,
    pub bytecodes: Vec<u64>,
}

impl Growth {
    /// Takes three or more runs in order of rising size, and fits the last three. The error is the cause.
    pub fn new(mut runs: Vec<(u64, Profile)>) -> Result<Self, String> {
        let sizes: Vec<u64> = runs.iter().map(|it| it.0).collect();
        let fitted = *sizes.last_chunk().ok_or("three sizes are needed")?;
        let work: Vec<_> = runs.iter().map(|(_, profile)| work(&Analysis::of(profile))).collect();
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
        Ok(Self { sizes, rows, largest: Analysis::new(Cow::Owned(runs.pop().expect("there are three").1)) })
    }

    /// The methods that grow faster than `limit`, each with its order.
    pub fn above(&self, limit: Order) -> Vec<(String, Order)> {
        let over = |row: &Row| Some((self.name(row.method), row.order.filter(|&it| it > limit)?));
        self.rows.iter().filter_map(over).collect()
    }

    pub(crate) fn method(&self, index: u32) -> &Method {
        &self.largest.methods[index as usize]
    }

    pub(crate) fn name(&self, index: u32) -> String {
        let method = self.method(index);
        readable_name(&method.class, &method.name, &method.descriptor)
    }
}

/// The bytecodes under each name that is the same in every run, with the index of its busiest method.
fn work(profile: &Analysis) -> FxHashMap<MethodName, (u32, u64)> {
    let mut work: FxHashMap<_, (u32, u64)> = FxHashMap::default();
    let bytecodes_of = |index: u32| profile.rows[index as usize].own(Measure::Bytecodes).value();
    for (method, index) in profile.methods.iter().zip(0..) {
        if let (Some(bytecodes), Some(key)) = (bytecodes_of(index), Counts::default().key(method)) {
            let (busiest, sum) = work.entry(key).or_insert((index, 0));
            if Some(bytecodes) > bytecodes_of(*busiest) {
                *busiest = index;
            }
            *sum = sum.saturating_add(bytecodes);
        }
    }
    work
}
