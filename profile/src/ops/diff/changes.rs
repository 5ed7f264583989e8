//! Each method that changed, with the reason that its figures give.

use super::rows::Row;
use crate::analysis::Figures;
use crate::model::Figure;

/// A measured time that changed by less is taken to be the same, and so is the cost of a call.
const LEAST_CHANGE: f64 = 0.05;
/// Of the whole run's time. Measured times have no samples to say what is noise.
const LEAST_MEASURED_SHARE: f64 = 0.001;

/// A pair is before and after. A figure is `None` unless both profiles have it.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub name: String,
    pub(crate) row: u32,
    pub calls: Option<[u64; 2]>,
    pub bytecodes: Option<[u64; 2]>,
    pub own: Option<[Figure; 2]>,
    pub total: Option<[Figure; 2]>,
    /// In the method itself.
    pub waiting_ns: Option<[u64; 2]>,
    pub own_bytes: Option<[Figure; 2]>,
    pub trend: Trend,
    /// `more calls (×4.0)`, `dearer calls (×1.5)`, `time moved in from its callees`
    pub cause: String,
    /// The verdict rests on a time of fewer than [`crate::model::FEW_SAMPLES`] samples.
    pub is_thin: bool,
    /// Orders the changes. A method's own time counts first, so a cause comes before its callers.
    pub(crate) size: [u64; 5],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trend {
    Regressed,
    Appeared,
    /// Between the method and its callees, as when the JIT inlines differently.
    Moved,
    Improved,
    Vanished,
}

/// What the two profiles let be compared.
pub(super) struct Basis {
    pub(super) calls: bool,
    pub(super) times: bool,
    pub(super) totals: bool,
    pub(super) bytes: bool,
    pub(super) is_sampled: bool,
    /// The running time of the longer run.
    pub(super) running_ns: u64,
    pub(super) interval_ns: u64,
}

/// The figure that shows best what a method costs.
struct Cost {
    pair: [u64; 2],
    is_exact: bool,
    is_thin: bool,
    /// The words for less and for more of it in each call, and in all where calls are not known.
    each: [&'static str; 2],
    in_all: [&'static str; 2],
}

impl Change {
    pub(super) fn of(index: u32, row: &Row, basis: &Basis) -> Option<Self> {
        let present = || row.sides.iter().flatten();
        let timed = |figure: fn(Figures) -> Figure| {
            let side = |it: Option<Figures>| {
                let time = it.map(figure).unwrap_or_default();
                if basis.is_sampled && !row.is_clocked {
                    Figure::sampled(time.weight(), time.samples.unwrap_or(0))
                } else {
                    time.plain()
                }
            };
            basis.times.then(|| row.sides.map(side))
        };
        let mut change = Self {
            name: row.name.clone(),
            row: index,
            calls: (basis.calls && present().all(|it| it.calls.known().is_some())).then(|| row.calls()),
            bytecodes: present()
                .all(|it| it.bytecodes.known().is_some())
                .then(|| row.pair(|it| it.bytecodes)),
            own: timed(|it| it.own),
            total: timed(|it| it.total).filter(|_| basis.totals),
            waiting_ns: basis.times.then(|| row.pair(|it| it.own_waiting)),
            own_bytes: basis
                .bytes
                .then(|| row.sides.map(|it| it.map_or(Figure::sampled(0, 0), |it| it.own_bytes))),
            trend: Trend::Moved,
            cause: String::new(),
            is_thin: false,
            size: [0; 5],
        };
        let is_real = |&pair: &[Figure; 2]| basis.is_real(pair) && !row.is_jvm_noise();
        let [own, total] = [change.own, change.total].map(|pair| pair.filter(is_real).map(weights));
        let bytes = change.own_bytes.filter(|&it| is_beyond_chance(it, LEAST_CHANGE)).map(weights);
        let waiting = change.waiting_ns.filter(|&pair| basis.is_real_wait(pair));
        let size = |pair: Option<[u64; 2]>| pair.map_or(0, |[before, after]| before.abs_diff(after));
        change.size =
            [size(own) + size(waiting), size(bytes), size(change.bytecodes), size(change.calls), size(total)];

        // A sampled frame that one run missed is no news, unless its time is.
        let is_counted = basis.calls && present().all(|it| it.calls.is_recorded());
        if present().count() == 1 && (is_counted || change.size != [0; 5]) {
            change.trend = if row.sides[0].is_none() { Trend::Appeared } else { Trend::Vanished };
            change.is_thin = !is_counted && is_thin(change.total);
            return Some(change);
        }
        if change.size == [0; 5] {
            return None;
        }
        change.explain(own, total);
        if let Some(pair) = bytes {
            change.add(["fewer bytes", "more bytes"], pair, change.cause.is_empty());
        }
        if let Some(pair) = waiting {
            change.add(["less waiting", "more waiting"], pair, size(waiting) > size(own.or(total)));
        }
        Some(change)
    }

    /// `own` and `total` are the times that changed by more than chance.
    fn explain(&mut self, own: Option<[u64; 2]>, total: Option<[u64; 2]>) {
        let calls = self.calls.filter(|calls| !calls.contains(&0));
        let calls_ratio = calls.map_or(1.0, ratio);
        if let Some((own, total)) = own.zip(self.total.map(weights)).filter(|_| is_same(calls_ratio)) {
            let (own_change, total_change) = (difference(own), difference(total));
            if total_change.abs() <= own_change.abs() / 2.0 {
                let cause = if own_change > 0.0 {
                    "time moved in from its callees"
                } else {
                    "time moved out to its callees"
                };
                (self.cause, self.is_thin) = (cause.into(), is_thin(self.own));
                return;
            }
        }

        let mut causes = Vec::new();
        let mut growth = self.calls.map_or(0.0, difference);
        if growth != 0.0 {
            causes.push(with_ratio(["fewer calls", "more calls"], self.calls.map_or(1.0, ratio)));
        }
        if let Some(cost) = self.cost(own, total) {
            let each = ratio(cost.pair) / calls_ratio;
            // Times are rough, so a call's must change by more when the calls did too.
            let is_explained = match cost.is_exact {
                true => is_same(each) && !causes.is_empty(),
                false => !is_same(calls_ratio) && (0.67..1.5).contains(&each),
            };
            if !is_explained {
                causes.push(with_ratio(if calls.is_some() { cost.each } else { cost.in_all }, each));
                self.is_thin = cost.is_thin;
            }
            growth = difference(cost.pair);
        }
        self.trend = if growth > 0.0 { Trend::Regressed } else { Trend::Improved };
        self.cause = causes.join(", ");
    }

    fn add(&mut self, words: [&str; 2], pair: [u64; 2], decides: bool) {
        let cause = with_ratio(words, ratio(pair));
        self.cause = if self.cause.is_empty() { cause } else { format!("{}, {cause}", self.cause) };
        if decides {
            self.trend = if pair[1] > pair[0] { Trend::Regressed } else { Trend::Improved };
        }
    }

    /// Bytecodes are exact but miss the JDK's work, so a time that went further is believed over them.
    fn cost(&self, own: Option<[u64; 2]>, total: Option<[u64; 2]>) -> Option<Cost> {
        let (each, in_all) = (["cheaper calls", "dearer calls"], ["less time", "more time"]);
        let time = |pair, figures| Cost { pair, is_exact: false, is_thin: is_thin(figures), each, in_all };
        let work = self.bytecodes.filter(|[before, after]| before != after);
        let reach = |pair| ratio(pair).ln().abs();
        match (work, own) {
            (Some(pair), _) if own.is_none_or(|own| reach(own) < reach(pair) + 1.0) => {
                Some(Cost { pair, is_exact: true, is_thin: false, each, in_all: ["less work", "more work"] })
            }
            (_, Some(own)) => Some(total.map_or(time(own, self.own), |it| time(it, self.total))),
            (_, None) => total.map(|pair| Cost {
                each: ["cheaper callees", "dearer callees"],
                in_all: ["less time in its callees", "more time in its callees"],
                ..time(pair, self.total)
            }),
        }
    }
}

impl Basis {
    pub(super) fn is_real(&self, times: [Figure; 2]) -> bool {
        let is_large = difference(weights(times)).abs() > self.running_ns as f64 * LEAST_MEASURED_SHARE;
        is_beyond_chance(times, LEAST_CHANGE) && (is_large || times.iter().all(|it| it.samples.is_some()))
    }

    /// Waiting is sampled in every mode.
    fn is_real_wait(&self, times: [u64; 2]) -> bool {
        self.is_real(times.map(|ns| Figure::sampled(ns, ns / self.interval_ns.max(1))))
    }
}

/// Whether it changed by more than this share, and by more than its samples could. Their counts vary like a Poisson
/// variable's. Three standard deviations, as there are many rows.
pub(crate) fn is_beyond_chance(pair: [Figure; 2], least: f64) -> bool {
    let variance =
        |it: Figure| it.samples.map_or(0.0, |samples| (it.weight() as f64).powi(2) / samples.max(1) as f64);
    let [before, after] = weights(pair);
    before.abs_diff(after) as f64
        > (3.0 * pair.map(variance).iter().sum::<f64>().sqrt()).max(before.min(after) as f64 * least)
}

fn weights(pair: [Figure; 2]) -> [u64; 2] {
    pair.map(Figure::weight)
}

fn is_thin(pair: Option<[Figure; 2]>) -> bool {
    pair.into_iter().flatten().any(|it| it.is_rough() && it.samples != Some(0))
}

fn difference([before, after]: [u64; 2]) -> f64 {
    (i128::from(after) - i128::from(before)) as f64
}

fn ratio([before, after]: [u64; 2]) -> f64 {
    if before == after { 1.0 } else { after as f64 / before as f64 }
}

fn is_same(ratio: f64) -> bool {
    (ratio - 1.0).abs() < LEAST_CHANGE
}

/// `more calls (+12.0%)`, `more calls (×4.00)`
fn with_ratio([less, more]: [&str; 2], ratio: f64) -> String {
    let (words, percent) = (if ratio < 1.0 { less } else { more }, (ratio - 1.0) * 100.0);
    match ratio {
        0.0 | f64::INFINITY => words.into(),
        2.0.. => format!("{words} (×{})", crate::model::units::three_digits(ratio)),
        _ if percent.abs() < 0.05 || percent < -99.95 => words.into(),
        _ => format!("{words} ({percent:+.1}%)"),
    }
}
