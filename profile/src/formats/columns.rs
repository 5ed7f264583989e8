//! The columns of the formats that hold several figures for each line: pprof's and Callgrind's.

use crate::model::Measure::{
    Allocations, Bytecodes, Bytes, Calls, Executions, Live, Objects, Running, Throws, Waiting,
};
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
    let all = [Calls, Bytecodes, Executions, Allocations, Throws, Objects, Bytes, Live, Waiting, Running];
    all.into_iter().filter(|&it| profile.has(it) || it == Calls && !profile.has(Running)).collect()
}

pub(super) fn name_and_unit(measure: Measure, unit: Unit) -> (String, &'static str) {
    match (measure, unit) {
        // These are the names of Go's own heap profiles, which pprof has flags for.
        (Objects, _) => ("alloc_objects".into(), "count"),
        (Bytes, _) => ("alloc_space".into(), "bytes"),
        (Live, _) => ("inuse_space".into(), "bytes"),
        _ if !measure.is_time() => (measure.name(), "count"),
        (_, Unit::Nanoseconds) => (measure.name(), "nanoseconds"),
        (_, Unit::Ticks) => ("ticks".into(), "count"),
        (_, Unit::Samples) => ("samples".into(), "count"),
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
