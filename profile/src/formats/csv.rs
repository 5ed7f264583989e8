//! One row for each method, for spreadsheets and scripts. A figure that the profile lacks is an empty cell, not 0.

use crate::analysis::{Analysis, Figures};
use crate::model::names::terminal_safe;
use crate::model::{Figure, Measure, Measures, Method, Unit};
use serde_json::{Value, json};
use std::io::{self, Write};

pub(crate) const FIRST_COLUMNS: &str = "method,class,name,descriptor,kind";

/// The names of a row's columns, with their values.
pub(crate) type Record = Vec<(String, Value)>;

pub(crate) fn write(profile: &Analysis, out: &mut dyn Write) -> io::Result<()> {
    let record = |index: Option<u32>| {
        let (method, row) =
            index.map(|it| (&profile.methods[it as usize], &profile.rows[it as usize])).unzip();
        let (figures, name) =
            (row.map(|it| it.figures()).unwrap_or_default(), index.map_or("", |it| profile.name(it)));
        let mut record = record(name, method, &figures, profile.measures);
        record.extend(spread(method.and_then(Method::spread)));
        let code = [
            ("source_file", json!(method.and_then(|it| it.source_file.as_ref()))),
            ("bytecodes", json!(figures.bytecodes.value())),
            ("counts_at_least", is_lower_bound(figures.bytecodes)),
        ];
        record.extend(code.map(|(key, value)| (key.into(), value)));
        let sites = [Measure::Allocations, Measure::Throws, Measure::Catches];
        record.extend(sites.map(|it| (it.name(), json!(row.and_then(|row| row.own(it).value())))));
        record.extend(bytes(&figures));
        record
    };
    write_records(record(None), profile.hottest_first().into_iter().map(Some).map(record), out)
}

/// The columns that every table of methods starts with.
pub(crate) fn record(name: &str, method: Option<&Method>, it: &Figures, measures: Measures) -> Record {
    let samples = |time: Figure| json!(time.samples.filter(|_| measures.is_sampled));
    let fields = [
        ("method", json!(name)),
        ("class", json!(method.map(|it| &it.class))),
        ("name", json!(method.map(|it| &it.name))),
        ("descriptor", json!(method.map(|it| &it.descriptor))),
        ("kind", json!(method.map(|it| it.kind))),
        ("calls", json!(it.calls.value())),
        ("calls_at_least", is_lower_bound(it.calls)),
        ("self_ns", json!(it.own.value())),
        ("total_ns", json!(it.total.value())),
        ("self_waiting_ns", json!(it.own_waiting.value())),
        ("total_waiting_ns", json!(it.total_waiting.value())),
        ("self_samples", samples(it.own)),
        ("total_samples", samples(it.total)),
    ];
    let unit = match measures.unit {
        Unit::Nanoseconds => "_ns",
        Unit::Ticks => "_ticks",
        Unit::Samples => "_weight",
    };
    fields.into_iter().map(|(key, value)| (key.replace("_ns", unit), value)).collect()
}

pub(crate) fn spread(spread: Option<[u64; 4]>) -> Record {
    let keys = ["min_ns", "p50_ns", "p99_ns", "max_ns"].into_iter().enumerate();
    keys.map(|(index, key)| (key.into(), json!(spread.map(|it| it[index])))).collect()
}

pub(crate) fn bytes(it: &Figures) -> Record {
    let figures =
        [("self_bytes", it.own_bytes), ("total_bytes", it.total_bytes), ("live_bytes", it.live_bytes)];
    figures.map(|(key, figure)| (key.into(), json!(figure.value()))).into()
}

pub(crate) fn is_lower_bound(figure: Figure) -> Value {
    json!(figure.value().map(|_| figure.is_lower_bound()))
}

pub(crate) fn write_records(
    heading: Record,
    records: impl Iterator<Item = Record>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    table.write_record(heading.iter().map(|(key, _)| key))?;
    for record in records {
        table.write_record(record.iter().map(|(_, value)| match value {
            Value::Null => String::new(),
            Value::String(text) => as_text(text),
            Value::Array(lines) => lines.iter().map(Value::to_string).collect::<Vec<_>>().join(" "),
            figure => figure.to_string(),
        }))?;
    }
    table.flush()
}

/// A leading apostrophe keeps a spreadsheet from taking a name for a formula.
fn as_text(name: &str) -> String {
    let name = terminal_safe(name);
    let is_formula = name.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{name}") } else { name.into_owned() }
}
