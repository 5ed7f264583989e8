//! An answer as text, CSV or JSON. The last two have the same rows and the same names.

use super::answer::{Answer, Relation, Row, Table};
use crate::formats::csv::as_text;
use crate::model::names::terminal_safe;
use crate::model::units::{format_nanoseconds, format_percent, format_time};
use crate::model::{FEW_SAMPLES, Unit};
use crate::render::text::table::cell;
use crate::render::text::{calls, rough_mark, table};
use serde_json::{Map, Value, json};
use std::io::{self, Write};

const LINES_SHOWN: usize = 3;

impl Answer<'_> {
    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let headings = [
            "self",
            "self%",
            "total",
            "total%",
            "waiting",
            "calls",
            "self/call",
            "total/call",
            "bytecodes",
            "lines",
        ];
        let mut is_rough = false;
        for (index, Table { relation, rows, left_out }) in self.tables.iter().enumerate() {
            if let Some(Relation { role, of }) = relation {
                let gap = if index > 0 { "\n" } else { "" };
                writeln!(out, "{gap}C{}s of {}\n", &role[1..], terminal_safe(of))?;
            }
            let mut table = table::Table::new(&headings, relation.as_ref().map_or("method", |it| it.role));
            rows.iter().for_each(|row| table.push(self.cells(row), &row.name));
            table.write_with_more(*left_out, out)?;
            is_rough |= table.has("~");
        }
        if is_rough { writeln!(out, "  ~ rests on fewer than {FEW_SAMPLES} samples") } else { Ok(()) }
    }

    fn cells(&self, row: &Row) -> [String; 10] {
        let (profile, unit) = (self.profile, self.profile.run.unit);
        let times = |ns: Option<u64>, samples: Option<u64>| {
            let mark = samples.map_or("", |samples| rough_mark(profile, samples));
            let Some(ns) = ns.filter(|&ns| ns > 0) else {
                return [cell(ns.is_some(), || format!("{mark}0")), String::new(), String::new()];
            };
            let calls =
                row.calls.filter(|&calls| calls > 0 && !row.calls_at_least && unit == Unit::Nanoseconds);
            let each = calls.map(|calls| format!("{mark}{}", format_nanoseconds(ns as f64 / calls as f64)));
            [
                format!("{mark}{}", format_time(ns, unit)),
                format_percent(ns, profile.running_ns()),
                each.unwrap_or_default(),
            ]
        };
        let [own, own_share, own_each] = times(row.self_ns, row.self_samples);
        let [total, total_share, total_each] = times(row.total_ns, row.total_samples);
        let waiting = row.self_waiting_ns.or(row.total_waiting_ns).filter(|&ns| ns > 0);
        let bytecodes = row.bytecodes.map(|it| calls(it, row.method.is_some_and(|it| it.counts_at_least)));
        let mut lines: Vec<String> = row.lines.iter().take(LINES_SHOWN).map(u32::to_string).collect();
        lines.extend((row.lines.len() > LINES_SHOWN).then(|| "...".into()));
        [
            own,
            own_share,
            total,
            total_share,
            waiting.map(|ns| format_time(ns, unit)).unwrap_or_default(),
            row.calls.map(|it| calls(it, row.calls_at_least)).unwrap_or_default(),
            own_each,
            total_each,
            bytecodes.unwrap_or_default(),
            lines.join(","),
        ]
    }

    /// An array with an object for each row.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let objects: Vec<Map<String, Value>> = self.records().map(Map::from_iter).collect();
        serde_json::to_writer_pretty(&mut *out, &objects)?;
        writeln!(out)
    }

    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut table = csv::Writer::from_writer(out);
        let heading = self.record(self.tables[0].relation.as_ref(), &Row::default());
        table.write_record(heading.iter().map(|(key, _)| key))?;
        for record in self.records() {
            table.write_record(record.iter().map(|(_, value)| match value {
                Value::Null => String::new(),
                Value::String(text) => as_text(text),
                Value::Array(lines) => lines.iter().map(Value::to_string).collect::<Vec<_>>().join(" "),
                figure => figure.to_string(),
            }))?;
        }
        table.flush()
    }

    fn records(&self) -> impl Iterator<Item = Vec<(String, Value)>> {
        self.tables
            .iter()
            .flat_map(move |it| it.rows.iter().map(move |row| self.record(it.relation.as_ref(), row)))
    }

    fn record(&self, relation: Option<&Relation>, row: &Row) -> Vec<(String, Value)> {
        let mut fields = vec![
            ("method", json!(row.name)),
            ("class", json!(row.method.map(|it| &it.class))),
            ("name", json!(row.method.map(|it| &it.name))),
            ("descriptor", json!(row.method.map(|it| &it.descriptor))),
            ("kind", json!(row.method.map(|it| it.kind))),
            ("calls", json!(row.calls)),
            ("calls_at_least", json!(row.calls.map(|_| row.calls_at_least))),
            ("self_ns", json!(row.self_ns)),
            ("total_ns", json!(row.total_ns)),
            ("self_waiting_ns", json!(row.self_waiting_ns)),
            ("total_waiting_ns", json!(row.total_waiting_ns)),
            ("self_samples", json!(row.self_samples)),
            ("total_samples", json!(row.total_samples)),
        ];
        if let Some(Relation { role, of }) = relation {
            fields.retain(|(key, _)| !key.starts_with("self_"));
            fields.extend([("lines", json!(row.lines)), ("role", json!(role)), ("of", json!(of))]);
        } else {
            let is_bound = row.bytecodes.and(row.method).map(|it| it.counts_at_least);
            fields.extend([("bytecodes", json!(row.bytecodes)), ("bytecodes_at_least", json!(is_bound))]);
        }
        let unit = match self.profile.run.unit {
            Unit::Nanoseconds => "_ns",
            Unit::Ticks => "_ticks",
            Unit::Samples => "_weight",
        };
        fields.into_iter().map(|(key, value)| (key.replace("_ns", unit), value)).collect()
    }
}
