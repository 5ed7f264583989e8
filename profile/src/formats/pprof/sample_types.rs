//! Which of a file's sample types are which of our measures. Go's names are the custom, and other tools vary them.

use crate::formats::columns::name_and_unit;
use crate::model::Measure::{self, Bytes, Live, Objects, Running, Waiting};
use crate::model::{Measures, Unit, Wait};

const UNITS_NS: [(&str, u64); 4] =
    [("nanoseconds", 1), ("microseconds", 1_000), ("milliseconds", 1_000_000), ("seconds", 1_000_000_000)];
const COUNTED: [Measure; 5] =
    [Measure::Calls, Measure::Bytecodes, Measure::Executions, Measure::Allocations, Measure::Throws];

#[derive(Clone, Copy)]
pub(super) struct Column {
    pub index: usize,
    pub measure: Measure,
    /// What each value is multiplied by.
    pub scale: u64,
    pub wait: Option<Wait>,
}

pub(super) struct Columns {
    pub all: Vec<Column>,
    pub measures: Measures,
    /// The one that counts the samples of running time.
    pub samples: Option<usize>,
    /// The time between samples, if it is known.
    pub period_ns: u64,
    pub notes: Vec<String>,
}

fn nanoseconds(unit: &str) -> Option<u64> {
    UNITS_NS.iter().find(|it| it.0 == unit).map(|it| it.1)
}

/// `types` have a name and a unit each, and `period` has a unit.
pub(super) fn choose(types: &[(&str, &str)], default: &str, period: (&str, u64), is_ours: bool) -> Columns {
    let period_ns = nanoseconds(period.0).map_or(0, |scale| period.1.saturating_mul(scale));
    let column = |(index, &(name, unit)): (usize, &(&str, &str))| {
        let has = |words: &[&str]| words.iter().any(|it| name.contains(it));
        let (measure, wait) = match (nanoseconds(unit), unit) {
            (Some(_), _) if has(&["lock", "mutex"]) => (Waiting, Some(Wait::Lock)),
            (Some(_), _) if has(&["wait", "delay", "off_cpu"]) => (Waiting, Some(Wait::Unknown)),
            (Some(_), _) if has(&["cpu", "running"]) => (Running, None),
            (_, "bytes") if has(&["inuse", "live"]) => (Live, None),
            (_, "bytes") if has(&["alloc"]) => (Bytes, None),
            (_, "count") if has(&["alloc"]) && has(&["objects"]) => (Objects, None),
            _ => (
                COUNTED.into_iter().find(|&it| is_ours && name_and_unit(it, Unit::Nanoseconds).0 == name)?,
                None,
            ),
        };
        Some(Column { index, measure, scale: nanoseconds(unit).unwrap_or(1), wait })
    };
    let mut all: Vec<Column> = types.iter().enumerate().filter_map(column).collect();
    // Two types of one measure may be two accounts of the same thing.
    all.sort_by_key(|it| it.measure);
    all.dedup_by_key(|it| it.measure);
    let has_bytes = all.iter().any(|it| it.measure == Bytes);
    all.retain(|it| it.measure != Objects || has_bytes);

    let (mut unit, mut notes) = (Unit::Nanoseconds, Vec::new());
    let mut samples =
        types.iter().position(|it| matches!(it, ("samples" | "sample" | "cpu-samples", "count")));
    let main = types.iter().position(|it| it.0 == default).unwrap_or(types.len() - 1);
    let (name, main_unit) = types[main];
    if all.is_empty()
        || all.iter().all(|it| it.measure != Running && it.index != main) && nanoseconds(main_unit).is_some()
    {
        let is_sampled = main_unit == "count" && name != "ticks";
        let scale = nanoseconds(main_unit).or((is_sampled && period_ns > 0).then_some(period_ns));
        unit = match scale {
            Some(_) => unit,
            None if is_sampled => Unit::Samples,
            None => Unit::Ticks,
        };
        samples = is_sampled.then_some(main).or(samples);
        all.push(Column { index: main, measure: Running, scale: scale.unwrap_or(1), wait: None });
        notes.extend(
            (!is_ours)
                .then(|| format!("What is shown as time is the file's sample type {name}, in {main_unit}.")),
        );
    }
    let is_used = |index: &usize| samples == Some(*index) || all.iter().any(|it| it.index == *index);
    let unused: Vec<&str> = (0..types.len()).filter(|it| !is_used(it)).map(|it| types[it].0).collect();
    notes.extend(
        (!unused.is_empty()).then(|| format!("These sample types are left out: {}.", unused.join(", "))),
    );
    let measures = Measures::only(&Vec::from_iter(all.iter().map(|it| it.measure)), unit);
    Columns { all, measures, samples, period_ns, notes }
}
