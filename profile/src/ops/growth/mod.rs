//! How each method's work grows with the size of the input, from profiles of `lines` mode.

mod order;

pub use order::Order;

use crate::analysis::Analysis;
use crate::analysis::baseline::Counts;
use crate::analysis::findings::Work;
use crate::analysis::own::MyCode;
use crate::model::Measure::{Bytecodes, Bytes, Running};
use crate::model::names::readable_name;
use crate::model::{Measure, Method, Profile};
use order::{Series, slope};
use pprof_options::MethodName;
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::cmp::Reverse;

/// A step this steep is no noise on a linear series.
const STEEP: f64 = 1.5;
/// Of the largest run: a sampled figure is judged from this share, and a steep step of any raises doubt.
const PERCENT: u64 = 10;
/// A quadratic's first size has a sixteenth of these.
const LEAST_SAMPLES: u64 = 50;

pub struct Growth {
    pub(crate) sizes: Vec<u64>,
    /// The steepest first.
    pub(crate) rows: Vec<Row>,
    pub(crate) largest: Analysis<'static>,
}

pub(crate) struct Row {
    /// In the largest run's profile.
    pub method: u32,
    pub measure: Measure,
    /// `None` if the sizes do not agree on one.
    pub order: Option<Order>,
    /// Where they do not and it matters, the order of its steepest step.
    pub doubt: Option<Order>,
    pub values: Vec<u64>,
}

impl Growth {
    /// Takes three or more runs in order of rising size. The error is the cause.
    pub fn new(mut runs: Vec<(u64, Profile)>) -> Result<Self, String> {
        let sizes: Vec<u64> = runs.iter().map(|it| it.0).collect();
        sizes.last_chunk::<3>().ok_or("three sizes are needed")?;
        let profiles: Vec<Analysis> = runs.iter().map(|(_, profile)| Analysis::of(profile)).collect();
        if let Some(index) = profiles.iter().position(|it| it.whole.own(Bytecodes).weight() == 0) {
            return Err(format!("no bytecodes were counted at size {}; check the filter", sizes[index]));
        }
        let mut found: Vec<Row> =
            [Bytecodes, Bytes].into_iter().flat_map(|it| rows(&sizes, &profiles, it)).collect();
        let time = |row: &Row| profiles[sizes.len() - 1].rows[row.method as usize].total(Running).weight();
        // Time is the noisiest witness, and the JIT charges some of a method's to its caller.
        let mut timed = rows(&sizes, &profiles, Running);
        timed.retain(|row| {
            let explains = |it: &Row| it.method == row.method || time(it) >= row.values[sizes.len() - 1] / 4;
            let enough = row.order.or(row.doubt).min(Some(Order::of(STEEP)));
            !found.iter().any(|it| it.order >= enough && explains(it))
        });
        found.extend(timed);
        found.sort_by_key(|row| {
            (Reverse((row.order.or(row.doubt), time(row), row.values.last().copied())), row.method)
        });
        Ok(Self {
            sizes,
            rows: found,
            largest: Analysis::new(Cow::Owned(runs.pop().expect("there are three").1)),
        })
    }

    /// The methods that grow faster than `limit`, each with its order.
    pub fn above(&self, limit: Order) -> Vec<(String, Order)> {
        let mut above: Vec<(String, Order)> = Vec::new();
        for row in &self.rows {
            let name = self.name(row.method);
            let order = row.order.filter(|&it| it > limit && above.iter().all(|it| it.0 != name));
            above.extend(order.map(|it| (name, it)));
        }
        above
    }

    /// Whether a method may grow faster than `limit`, though the sizes do not agree that it does.
    pub fn is_in_doubt(&self, limit: Order) -> bool {
        self.rows.iter().any(|it| it.doubt > Some(limit))
    }

    pub(crate) fn method(&self, index: u32) -> &Method {
        &self.largest.methods[index as usize]
    }

    pub(crate) fn name(&self, index: u32) -> String {
        let method = self.method(index);
        readable_name(&method.class, &method.name, &method.descriptor)
    }
}

/// A row for each method whose figure grows.
fn rows(sizes: &[u64], profiles: &[Analysis], measure: Measure) -> Vec<Row> {
    let figures: Vec<_> = profiles.iter().map(|it| figures(it, measure)).collect();
    let wholes: Vec<u64> = figures.iter().map(|run| run.values().map(|it| it.value).sum()).collect();
    let last = sizes.len() - 1;
    let row = |(key, largest): (&MethodName, &Sum)| {
        let values: Vec<u64> = figures.iter().map(|run| run.get(key).map_or(0, |it| it.value)).collect();
        let series = Series { sizes, values: &values };
        let matters = largest.value >= wholes[last] / 100 * PERCENT;
        let order = if measure == Bytecodes {
            // Less than a bytecode for each further element is chance, such as one more turn of a polling loop.
            (values[last].saturating_sub(values[last - 2]) >= (sizes[last] - sizes[last - 2]).max(100))
                .then_some(())?;
            series.exact_order()
        } else {
            (matters && largest.samples >= LEAST_SAMPLES).then_some(())?;
            series.sampled_order()
        };
        let steepest = series.steepest(measure == Bytecodes);
        let doubt = (order.is_none() && matters && steepest >= STEEP).then(|| Order::of(steepest.round()));
        // Time that only moved from one method to another leaves the whole as it was.
        let has_moved = measure == Running
            && order.or(doubt) > Some(Order::LINEAR)
            && slope(&sizes[last - 1..], &wholes[last - 1..]) < 1.3;
        let is_told = measure == Bytecodes || order.or(doubt).is_some() && !has_moved;
        is_told.then_some(Row { method: largest.method, measure, order, doubt, values })
    };
    figures[last].iter().filter_map(row).collect()
}

/// Of the methods that have one name in every run.
struct Sum {
    /// The busiest of them.
    method: u32,
    value: u64,
    samples: u64,
}

fn figures(profile: &Analysis, measure: Measure) -> FxHashMap<MethodName, Sum> {
    let mut methods: Vec<Sum> = if measure == Bytecodes {
        let counted =
            (0..).zip(&profile.rows).filter_map(|(method, row)| Some((method, row.own(measure).value()?)));
        counted.map(|(method, value)| Sum { method, value, samples: 0 }).collect()
    } else {
        let mine = MyCode::of(profile);
        let work = Work::new(profile, profile.samples_of(measure).filter(|it| !mine.is_start_up(it)));
        let parts = work.split(|it| Some(profile.frame(work.leaf(it)?).method));
        parts.iter().map(|(method, it)| Sum { method: *method, value: it.sum, samples: it.seen() }).collect()
    };
    methods.sort_by_key(|it| Reverse(it.value));
    let mut figures: FxHashMap<_, Sum> = FxHashMap::default();
    for it in methods {
        if let Some(key) = Counts::default().key(&profile.methods[it.method as usize]) {
            let sum = figures.entry(key).or_insert(Sum { value: 0, samples: 0, ..it });
            (sum.value, sum.samples) = (sum.value.saturating_add(it.value), sum.samples + it.samples);
        }
    }
    figures
}
