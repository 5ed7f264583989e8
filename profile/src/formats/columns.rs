//! The columns of the formats that hold several figures for each line: pprof's and Callgrind's.

use crate::model::Measure::{Allocations, Bytecodes, Calls, Executions, Running, Throws, Waiting};
use crate::model::{Label, Measure, Profile, Unit, What};

/// An exact count, and where it belongs.
pub(super) struct Cell<'a> {
    pub measure: Measure,
    pub file: &'a Option<String>,
    /// 0 for a figure of the whole method.
    pub line: u32,
    pub count: u64,
}

/// Those that the profile has, which are one at least. The main one is last.
pub(super) fn columns(profile: &Profile) -> Vec<Measure> {
    let all = [Calls, Bytecodes, Executions, Allocations, Throws, Waiting, Running];
    all.into_iter().filter(|&it| profile.has(it) || it == Calls && !profile.has(Running)).collect()
}

pub(super) fn name_and_unit(measure: Measure, unit: Unit) -> (String, &'static str) {
    match (measure.is_time(), unit) {
        (false, _) => (measure.name(), "count"),
        (true, Unit::Nanoseconds) => (measure.name(), "nanoseconds"),
        (true, Unit::Ticks) => ("ticks".into(), "count"),
        (true, Unit::Samples) => ("samples".into(), "count"),
    }
}

/// By method, those that are not 0.
pub(super) fn cells(profile: &Profile) -> Vec<Vec<Cell<'_>>> {
    let (mut cells, columns) = (Vec::from_iter(profile.methods.iter().map(|_| Vec::new())), columns(profile));
    let counts = profile.counts_of(Label::Run).iter().filter(|it| it.value > 0 && !it.measure.is_time());
    for it in counts.filter(|it| columns.contains(&it.measure)) {
        let (method, file, line) = match it.what {
            What::Method(method) => (method, &None, 0),
            What::Code(code) => {
                let code = &profile.code[code as usize];
                (code.method, &code.file, code.line)
            }
            _ => continue,
        };
        cells[method as usize].push(Cell { measure: it.measure, file, line, count: it.value });
    }
    cells
}
