//! A comparison as a page. `page/diff/comparison.js` describes the same shapes.

use super::stacks::{Sample, Stacks, edge_table};
use super::table::table;
use super::{DIFF_SCRIPTS, summary, write_page};
use crate::analysis::Analysis;
use crate::analysis::edges::Edge;
use crate::analysis::own::MyCode;
use crate::formats::json::stored::Place;
use crate::model::names::shown;
use crate::model::{self, Interner, Measure, Method, Node, Profile, Run};
use crate::ops::diff::{Change, CodeChange, Diff};
use crate::render::changes::sections::Line;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::{self, Write};

/// Of each table, for a reader whose browser blocks scripts.
const PLAIN_ROWS: usize = 25;

/// For each side, the row of each of its methods.
type RowsOf = [FxHashMap<u32, u32>; 2];

impl Diff {
    pub fn write_html(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut text = Vec::new();
        self.write_text(PLAIN_ROWS, &mut text)?;
        let rows_of = self.rows_of();
        let (nodes, samples) = self.joined_stacks(&rows_of);
        let mut summary = self.summary();
        summary["has"]["stacks"] = (!samples.is_empty()).into();
        summary["has"]["waiting"] = samples.iter().any(|it| it.time.measure == Measure::Waiting).into();
        let places = (0..).zip(&nodes).map(|(node, it)| Place { parent: it.parent, node, line: 0 }).collect();
        let stacks = Stacks { nodes, places, samples }.tables();
        let blocks = [("summary", summary), ("stacks", stacks), ("comparison", self.page_data(&rows_of))];
        write_page(out, DIFF_SCRIPTS, &String::from_utf8_lossy(&text), &blocks)
    }

    /// It has a method for each row, and a thread for each side.
    fn summary(&self) -> Value {
        let methods = self.rows.iter().map(|row| {
            let Method { class, name, kind, .. } = self.method(row);
            Method { class: class.clone(), name: name.clone(), kind: *kind, ..Method::default() }
        });
        let run = Run { command: self.labels.join(" → "), ..self.profiles[1].run.clone() };
        let both = Profile {
            run,
            measures: self.profiles[1].measures,
            methods: methods.collect(),
            ..Profile::default()
        };
        let own = self.profiles.each_ref().map(Analysis::own_code);
        let names: Vec<String> = self.rows.iter().map(|row| row.name.clone()).collect();
        let mut summary = summary::of(&Analysis::of(&both), &names, own[usize::from(!own[1].is_empty())]);
        summary["threads"] = table(["before", "after"].map(|name| [("name", name.into())]));
        summary
    }

    /// One call tree of the rows, with the samples of both sides.
    fn joined_stacks(&self, rows_of: &RowsOf) -> (Vec<Node>, Vec<Sample<'_>>) {
        let (mut nodes, mut samples) = (Interner::default(), Vec::new());
        let has_stacks = self.compares_times() && self.profiles.iter().all(|it| !it.samples.is_empty());
        for (side, profile) in self.profiles.iter().enumerate().filter(|_| has_stacks) {
            // A method without a row was only ever under waiting or idle frames, and is passed over.
            let mut joined: Vec<Option<u32>> = Vec::with_capacity(profile.frames.len());
            for node in &profile.frames {
                let parent = node.parent.and_then(|parent| joined[parent as usize]);
                let row = rows_of[side].get(&node.method);
                joined.push(row.map(|&method| nodes.intern(Node { parent, method })).or(parent));
            }
            let stacks = Stacks::of(&MyCode::of(profile));
            let node = |frame: u32| joined[frame as usize];
            samples.extend(stacks.samples.iter().filter(|it| !it.state.idle).filter_map(|it| {
                let time = model::Sample {
                    thread: side as u32,
                    frame: node(it.time.frame)?,
                    scope: None,
                    ..it.time
                };
                Some(Sample { time, state: it.state, owner: it.owner.and_then(node), callee: None })
            }));
        }
        (nodes.into_values(), samples)
    }

    fn page_data(&self, rows_of: &RowsOf) -> Value {
        let change = |it: &Change| json!({"method": it.row, "trend": format!("{:?}", it.trend), "cause": shown(&it.cause), "thin": it.is_thin});
        let scopes = self.scope_sections().into_iter().filter(|it| !it.lines.is_empty()).map(|it| {
            json!({"title": it.title, "remark": it.remark, "headings": it.headings, "lines": spelled(&it.lines)})
        });
        let count = |it: &CodeChange| {
            let (kind, target) =
                it.site.as_ref().map(|(kind, it)| (kind, shown(&kind.readable_target(it)))).unzip();
            [
                ("method", it.row.into()),
                ("kind", json!(kind)),
                ("target", target.into()),
                ("lineBefore", it.lines[0].into()),
                ("lineAfter", it.lines[1].into()),
                ("before", it.counts[0].into()),
                ("after", it.counts[1].into()),
            ]
        };
        let (notes, (headline, causes)) = (self.notes(), self.opening(shown));
        json!({
            "headline": headline,
            "causes": causes,
            "sides": (self.labels.iter().zip(&self.profiles)).map(|(label, it)| [shown(label), shown(&it.run.command)]).collect::<Vec<_>>(),
            "notes": notes.iter().map(String::as_str).chain(self.sameness()).map(shown).collect::<Value>(),
            "calls": self.compares_calls(),
            "times": self.compares_times(),
            "bytes": self.compares_bytes(),
            "edgeCalls": self.profiles.iter().all(|it| it.measures.has_callers),
            "totals": spelled(&self.totals()),
            "scopes": scopes.collect::<Value>(),
            "figures": [self.figures(0), self.figures(1)],
            "changes": self.changes().iter().map(change).collect::<Value>(),
            "counts": table(self.code_changes().iter().map(count)),
            "edges": [self.edges(0, rows_of), self.edges(1, rows_of)],
        })
    }

    /// Of the rows that ran on this side.
    fn figures(&self, side: usize) -> Value {
        let has_samples = self.profiles[side].measures.is_sampled;
        table(self.rows.iter().enumerate().filter_map(|(method, row)| {
            let it = row.sides[side]?;
            Some([
                ("method", method.into()),
                ("calls", it.calls.value().into()),
                ("atLeast", it.calls.known().is_none().into()),
                ("bytecodes", it.bytecodes.known().into()),
                ("self", it.own.weight().into()),
                ("total", it.total.weight().into()),
                ("waiting", it.own_waiting.weight().into()),
                ("bytes", it.own_bytes.value().into()),
                ("selfSamples", it.own.samples.filter(|_| has_samples).into()),
                ("totalSamples", it.total.samples.filter(|_| has_samples).into()),
            ])
        }))
    }

    /// Between rows, each of which may join several methods.
    fn edges(&self, side: usize, rows_of: &RowsOf) -> Value {
        let mut sums: BTreeMap<(u32, u32), Edge> = BTreeMap::new();
        // Calls that were proved on one side need not be on the other.
        let is_counted = self.profiles[side].measures.has_callers;
        let is_compared =
            |it: &&Edge| is_counted || !it.counted().is_recorded() || it.callee_ns + it.caller_ns > 0;
        for edge in self.profiles[side].edges().iter().filter(is_compared) {
            let row = |method: Option<u32>| rows_of[side].get(&method?).copied();
            if let Some((caller, callee)) = row(edge.caller).zip(row(Some(edge.callee))) {
                let sum = sums.entry((caller, callee)).or_insert(Edge {
                    caller: Some(caller),
                    callee,
                    ..Edge::default()
                });
                sum.calls = edge.calls.map(|more| sum.calls.unwrap_or(0) + more);
                sum.callee_ns += edge.callee_ns;
                sum.caller_ns += edge.caller_ns;
            }
        }
        edge_table(sums.values())
    }
}

fn spelled(lines: &[Line]) -> Value {
    lines.iter().map(|it| json!({"name": shown(&it.name), "figures": it.figures})).collect()
}
