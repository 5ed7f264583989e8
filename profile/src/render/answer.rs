//! An answer as text, CSV or JSON. The last two have the same rows and the same names.

use super::marks::{self, ROUGH};
use super::table;
use crate::formats::csv::{self, Record};
use crate::model::FEW_SAMPLES;
use crate::model::names::terminal_safe;
use crate::ops::query::{Answer, Relation, Row, Table};
use serde_json::{Map, Value, json};
use std::io::{self, Write};

const HEADINGS: &str = "self self% total total% waiting calls self/call total/call bytecodes bytes total-bytes bytes/call live min p50 p99 max lines";
const LINES_SHOWN: usize = 3;

impl Answer<'_> {
    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let (headings, mut is_rough) = (Vec::from_iter(HEADINGS.split(' ')), false);
        for (index, Table { relation, rows, left_out }) in self.tables.iter().enumerate() {
            if let Some(Relation { role, of }) = relation {
                let gap = if index > 0 { "\n" } else { "" };
                writeln!(out, "{gap}C{}s of {}\n", &role[1..], terminal_safe(of))?;
            }
            let mut table = table::Table::new(&headings, relation.as_ref().map_or("method", |it| it.role));
            rows.iter().for_each(|row| table.push(headings.iter().map(|it| self.cell(it, row)), &row.name));
            table.write_with_more(*left_out, out)?;
            is_rough |= table.has(ROUGH);
        }
        if is_rough { writeln!(out, "  {ROUGH} rests on fewer than {FEW_SAMPLES} samples") } else { Ok(()) }
    }

    fn cell(&self, heading: &str, row: &Row) -> String {
        if heading != "lines" {
            return marks::method_cell(
                heading,
                &row.figures,
                row.spread,
                self.profile.running_ns(),
                self.profile.measures.unit,
            );
        }
        let lines = row.lines.iter().take(LINES_SHOWN).map(u32::to_string);
        lines.chain((row.lines.len() > LINES_SHOWN).then(|| "...".into())).collect::<Vec<_>>().join(",")
    }

    /// An array with an object for each row.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let objects: Vec<Map<String, Value>> = self.records().map(Map::from_iter).collect();
        serde_json::to_writer_pretty(&mut *out, &objects)?;
        writeln!(out)
    }

    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        csv::write_records(
            self.record(self.tables[0].relation.as_ref(), &Row::default()),
            self.records(),
            out,
        )
    }

    fn records(&self) -> impl Iterator<Item = Record> {
        self.tables
            .iter()
            .flat_map(move |it| it.rows.iter().map(move |row| self.record(it.relation.as_ref(), row)))
    }

    fn record(&self, relation: Option<&Relation>, row: &Row) -> Record {
        let mut record = csv::record(&row.name, row.method, &row.figures, self.profile.measures);
        let named = |(key, value): (&str, Value)| (key.into(), value);
        if let Some(Relation { role, of }) = relation {
            record.extend([("lines", json!(row.lines)), ("role", json!(role)), ("of", json!(of))].map(named));
        } else {
            let it = row.figures.bytecodes;
            record.extend(
                [("bytecodes", json!(it.value())), ("bytecodes_at_least", csv::is_lower_bound(it))]
                    .map(named),
            );
            if self.profile.measures.has_durations {
                record.extend(csv::spread(row.spread));
            }
        }
        record.extend(csv::bytes(&row.figures));
        record.retain(|(key, _)| relation.is_none() || !key.starts_with("self_"));
        record
    }
}
