//! A comparison as a page. `html/page/diff/data.js` describes the same shapes.

use super::write_comparison;
use crate::analysis::own::OwnCode;
use crate::model::names::shown;
use crate::model::{Interner, Method, Node, PathTime, Profile, Run, Site, Thread};
use crate::ops::diff::rows::Figures;
use crate::ops::diff::sections::Line;
use crate::ops::diff::{Change, CodeChange, Diff};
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
        let rows_of: RowsOf = [0, 1].map(|side| {
            (0..)
                .zip(&self.rows)
                .flat_map(|(index, row)| row.methods[side].iter().map(move |&it| (it, index)))
                .collect()
        });
        let both = self.as_one_profile(&rows_of);
        let own = self.profiles.each_ref().map(OwnCode::of);
        let own = if own[1].is_empty() { &own[0] } else { &own[1] };
        let names = self.rows.iter().map(|row| row.name.clone()).collect();
        write_comparison(&both, names, own, &self.page_data(&rows_of), &String::from_utf8_lossy(&text), out)
    }

    /// It has a method for each row, and each side's stacks as a thread.
    fn as_one_profile(&self, rows_of: &RowsOf) -> Profile {
        let methods = self.rows.iter().map(|row| {
            let side = usize::from(!row.methods[1].is_empty());
            let Method { class, name, kind, .. } =
                &self.profiles[side].methods[row.methods[side][0] as usize];
            Method { class: class.clone(), name: name.clone(), kind: *kind, ..Method::default() }
        });
        let (mut nodes, mut paths) = (Interner::default(), Vec::new());
        let has_stacks = self.compares_times() && self.profiles.iter().all(|it| !it.paths.is_empty());
        for (side, profile) in self.profiles.iter().enumerate().filter(|_| has_stacks) {
            // A method without a row was only ever under waiting or idle frames, and is passed over.
            let mut joined: Vec<Option<u32>> = Vec::with_capacity(profile.nodes.len());
            for node in &profile.nodes {
                let parent = node.parent.and_then(|parent| joined[parent as usize]);
                let row = rows_of[side].get(&node.method);
                joined.push(row.map(|&method| nodes.intern(Node { parent, method })).or(parent));
            }
            let moved = |it: &PathTime| {
                Some(PathTime { thread: side as u32, node: joined[it.node as usize]?, ..*it })
            };
            paths.extend(profile.paths.iter().filter_map(moved));
        }
        let run = Run { command: self.labels.join(" → "), ..self.profiles[1].run.clone() };
        let threads = ["before", "after"].map(|name| Thread { name: name.into(), ..Thread::default() });
        Profile {
            run,
            methods: methods.collect(),
            threads: threads.into(),
            nodes: nodes.into_values(),
            paths,
            ..Profile::default()
        }
    }

    fn page_data(&self, rows_of: &RowsOf) -> Value {
        let row_of = |it: &Change| (0..2).find_map(|side| rows_of[side].get(it.methods[side].first()?));
        let change = |it: &Change| json!([row_of(it), format!("{:?}", it.trend), it.cause, it.is_thin]);
        let scopes = self.scope_sections().into_iter().filter(|it| !it.lines.is_empty()).map(|it| {
            json!({"title": it.title, "remark": it.remark, "headings": it.headings, "lines": spelled(&it.lines)})
        });
        let named: FxHashMap<&str, usize> =
            self.rows.iter().enumerate().map(|(index, row)| (&*row.name, index)).collect();
        let count = |it: CodeChange| {
            let site = it.site.map(|(kind, target)| {
                (kind, shown(&Site { kind, target, ..Site::default() }.readable_target()))
            });
            json!({"method": named[&*it.method], "site": site, "lines": it.lines, "counts": it.counts})
        };
        let notes = self.notes();
        json!({
            "sides": (self.labels.iter().zip(&self.profiles)).map(|(label, it)| [shown(label), shown(&it.run.command)]).collect::<Vec<_>>(),
            "notes": notes.iter().map(String::as_str).chain(self.sameness()).map(shown).collect::<Value>(),
            "calls": self.compares_calls(),
            "times": self.compares_times(),
            "totals": spelled(&self.totals()),
            "scopes": scopes.collect::<Value>(),
            "rows": self.rows.iter().map(|row| json!([0, 1].map(|side| row.sides[side].map(|it| self.figures(side, it))))).collect::<Value>(),
            "changes": self.changes().iter().map(change).collect::<Value>(),
            "counts": self.code_changes().into_iter().map(count).collect::<Value>(),
            "edges": self.edges(rows_of),
        })
    }

    fn figures(&self, side: usize, it: Figures) -> Value {
        let samples = self.profiles[side].is_sampled().then_some([it.self_samples, it.total_samples]);
        let samples = samples.filter(|_| self.profiles[side].run.samples > 0);
        json!([
            it.has_probes.then_some(it.calls),
            !it.is_counted,
            it.bytecodes,
            it.self_ns,
            it.total_ns,
            it.waiting_ns,
            samples
        ])
    }

    /// The caller's and the callee's rows and, for each side, the calls, the callee's time and the caller's.
    fn edges(&self, rows_of: &RowsOf) -> Value {
        type Sums = (Option<u64>, u64, u64);
        let mut edges: BTreeMap<(u32, u32), [Option<Sums>; 2]> = BTreeMap::new();
        for (side, profile) in self.profiles.iter().enumerate() {
            for edge in &profile.edges {
                let row = |method: Option<u32>| rows_of[side].get(&method?).copied();
                if let Some(ends) = row(edge.caller).zip(row(Some(edge.callee))) {
                    let (calls, callee_ns, caller_ns) =
                        edges.entry(ends).or_default()[side].get_or_insert_default();
                    *calls = edge.calls.map(|more| calls.unwrap_or(0) + more);
                    *callee_ns += edge.callee_ns;
                    *caller_ns += edge.caller_ns;
                }
            }
        }
        let counted = self.profiles.iter().all(|it| it.edges.iter().any(|edge| edge.calls.is_some()));
        json!({"counted": counted, "list": edges.into_iter().collect::<Vec<_>>()})
    }
}

fn spelled(lines: &[Line]) -> Value {
    lines.iter().map(|it| json!({"name": shown(&it.name), "figures": it.figures})).collect()
}
