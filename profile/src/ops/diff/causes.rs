//! Where a change of cost starts. Each sample is charged to the nearest method whose own calls do not explain its change,
//! so work that only moved among that method's callees and the JDK adds up to nothing.

use super::Diff;
use super::changes::Basis;
use super::rows::Row;
use crate::analysis::callers::is_jdk;
use crate::analysis::stacks::stacks;
use crate::analysis::{Analysis, Figures};
use crate::model::{Figure, Frame, Kind, Measure, ranked};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

/// Calls that changed by less are taken to be the same.
const LEAST_MORE_CALLS: f64 = 1.05;

/// The methods are indexes of rows.
pub(crate) struct Cause {
    pub method: u32,
    /// What is charged to it, before and after.
    pub cost: [Figure; 2],
    /// On the dearer side, the line that holds most of the change. 0 if it is not known.
    pub line: u32,
    /// What it calls there, and the method below in which most of the change is.
    pub callee: Option<u32>,
    pub hottest: Option<u32>,
}

/// Samples of one side, and the way from the method that answers for them to the method that they are in.
#[derive(Clone, Copy)]
struct Charge {
    side: usize,
    cost: Figure,
    line: u32,
    callee: Option<u32>,
    top: Option<u32>,
}

impl Diff {
    /// The largest change first. Time and waiting can be asked for together.
    pub(super) fn causes(&self, measures: &[Measure]) -> Vec<Cause> {
        let mut causes: Vec<Cause> =
            self.charges(measures).iter().map(|(&method, it)| cause(method, it)).collect();
        causes.sort_by_key(|it| (Reverse(it.cost[0].weight().abs_diff(it.cost[1].weight())), it.method));
        causes
    }

    /// The methods whose own time changed without changing that of the method that answers for most of it, each with
    /// that method.
    pub(super) fn offsets(&self, basis: &Basis) -> FxHashMap<u32, u32> {
        let mut shares = Vec::new();
        for (method, charges) in self.charges(&[Measure::Running]) {
            let is_same = basis.times && !basis.is_real(cause(method, &charges).cost);
            shares
                .extend(charges.iter().filter_map(|it| Some(((it.top?, method, is_same), it.cost.weight()))));
        }
        let most: FxHashMap<_, _> = ranked(shares)
            .into_iter()
            .rev()
            .map(|((top, method, is_same), _)| (top, (method, is_same)))
            .collect();
        most.into_iter()
            .filter(|&(top, (method, is_same))| is_same && top != method)
            .map(|(top, it)| (top, it.0))
            .collect()
    }

    /// By the method that answers for them.
    fn charges(&self, measures: &[Measure]) -> FxHashMap<u32, Vec<Charge>> {
        let passes_up: Vec<bool> = self.rows.iter().map(|row| self.passes_up(row, measures)).collect();
        let mut charges: FxHashMap<u32, Vec<Charge>> = FxHashMap::default();
        for (side, (profile, rows_of)) in self.profiles.iter().zip(self.rows_of()).enumerate() {
            let row = |frame: Frame| rows_of.get(&frame.method).copied();
            let answers = |frame: Frame| row(frame).is_some_and(|it| !passes_up[it as usize]);
            let nearest = profile.nearest(|frame| answers(profile.frame(frame)));
            let called =
                profile.nearest(|it| profile.frame(it).parent.is_some_and(|it| answers(profile.frame(it))));
            for (top, cost) in costs(profile, measures) {
                let (at, callee) = match top.parent.and_then(|it| Some((it, nearest[it as usize]?))) {
                    Some((parent, at)) if !answers(top) => {
                        let callee = called[parent as usize].filter(|_| at != parent);
                        (profile.frame(at), row(callee.map_or(top, |it| profile.frame(it))))
                    }
                    _ => (top, None),
                };
                let charge = Charge { side, cost, line: at.line, callee, top: row(top) };
                row(at).into_iter().for_each(|row| charges.entry(row).or_default().push(charge));
            }
        }
        charges
    }

    /// Whether its callers answer for it: it is not the program's, or it is new, or its calls account for at least half
    /// of its change, counted in doublings.
    fn passes_up(&self, row: &Row, measures: &[Measure]) -> bool {
        let method = self.method(row);
        if method.kind == Kind::Package || is_jdk(&method.class) {
            return true;
        }
        if !self.compares_calls() || row.sides.iter().flatten().any(|it| it.calls.known().is_none()) {
            return false;
        }
        let totals = row.pair(|it| total(it, measures));
        // What no sample saw is taken for a thousandth of the other side.
        let least = (totals[0].max(totals[1]) / 1000).max(1);
        let growth = |[before, after]: [u64; 2]| (after as f64 / before as f64).ln();
        let (calls, cost) = (growth(row.calls()), growth(totals.map(|it| it.max(least))));
        row.calls().contains(&0) || calls.abs() > LEAST_MORE_CALLS.ln() && calls * cost >= cost * cost / 2.0
    }
}

/// A method's cost with all that it calls.
pub(super) fn total(it: Figures, measures: &[Measure]) -> Figure {
    let of = |measure: &Measure| match measure {
        Measure::Running => it.total,
        Measure::Waiting => it.total_waiting,
        _ => it.total_bytes,
    };
    measures.iter().map(of).filter(|it| it.value().is_some()).reduce(|sum, it| sum + it).unwrap_or_default()
}

fn costs(profile: &Analysis, measures: &[Measure]) -> Vec<(Frame, Figure)> {
    let is_clocked = |measure| measure == Measure::Running && !profile.measures.is_sampled;
    let clocked =
        stacks(profile).into_iter().filter(|it| is_clocked(it.measure) && measures.contains(&it.measure));
    let sampled = profile.samples.iter().filter(|it| {
        measures.contains(&it.measure) && !is_clocked(it.measure) && !profile.state(it).is_chance()
    });
    let sampled = sampled.map(|it| {
        // A wait's stack is read once, however long it lasts.
        let lasted = (it.measure == Measure::Waiting).then(|| it.value / profile.run.interval_ns.max(1));
        let samples = lasted.unwrap_or(it.samples);
        (
            profile.frame(it.frame),
            if samples > 0 { Figure::sampled(it.value, samples) } else { Figure::exact(it.value) },
        )
    });
    clocked.map(|it| (it.top, Figure::exact(it.value))).chain(sampled).collect()
}

fn cause(method: u32, charges: &[Charge]) -> Cause {
    let cost = [0, 1].map(|side| {
        charges.iter().filter(|it| it.side == side).fold(Figure::exact(0), |sum, it| sum + it.cost)
    });
    let dearer = usize::from(cost[1].weight() > cost[0].weight());
    let change = |it: &Charge| if it.side == dearer { 1 } else { -1 } * i128::from(it.cost.weight());
    let callee = ranked(charges.iter().map(|it| (it.callee, change(it))))[0].0;
    let through = || charges.iter().filter(|it| it.callee == callee);
    let hottest = ranked(through().map(|it| (it.top, change(it))))[0].0;
    let lines = ranked(through().filter(|it| it.side == dearer).map(|it| (it.line, it.cost.weight())));
    let hottest = hottest.filter(|&it| it != method && Some(it) != callee);
    Cause { method, cost, line: lines.first().map_or(0, |it| it.0), callee, hottest }
}
