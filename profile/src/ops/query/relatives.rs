//! A method's callers and callees. Edges give their calls and times; the stacks add waiting and lines.

use super::answer::{Relation, Row, Table};
use crate::analysis::line_stacks::{LineStacks, Time};
use crate::analysis::own::Charge;
use crate::model::Profile;
use std::cmp::Reverse;
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Relative<'a> {
    Method(u32),
    /// The method was the first of its thread to have a row.
    Nobody,
    Itself,
    /// A method without a row, whose time is in its caller's self time.
    Inside(&'a str),
}

#[derive(Default)]
struct Calls {
    calls: Option<u64>,
    /// An edge's time, which in `exact` mode is measured.
    edge_ns: Option<u64>,
    sampled: Charge,
    lines: BTreeMap<u32, u64>,
}

impl Calls {
    fn add(&mut self, time: &Time, line: u32) {
        self.sampled.add(time);
        if line > 0 {
            *self.lines.entry(line).or_default() += time.running_ns + time.waiting_ns;
        }
    }
}

pub(super) fn callers<'a>(profile: &'a Profile, names: &[String], method: u32) -> Result<Table<'a>, String> {
    let mut relatives: BTreeMap<Relative, Calls> = BTreeMap::new();
    for edge in profile.edges.iter().filter(|it| it.callee == method) {
        let calls = Calls { calls: edge.calls, edge_ns: Some(edge.callee_ns), ..Calls::default() };
        relatives.insert(edge.caller.map_or(Relative::Nobody, Relative::Method), calls);
    }
    let stacks = LineStacks::of(profile);
    let innermost = stacks.nearest(|frame| stacks.frame(frame).method == method);
    let outer = |frame: &u32| innermost[stacks.frame(*frame).parent? as usize];
    for time in &stacks.times {
        let Some(outermost) = std::iter::successors(innermost[time.frame as usize], outer).last() else {
            continue;
        };
        let is_caller = |&frame: &u32| {
            !stacks.method(outermost).kind.has_probes() || stacks.method(frame).kind.has_probes()
        };
        let caller = stacks.stack(outermost).skip(1).find(is_caller).map(|frame| stacks.frame(frame));
        let calls =
            relatives.entry(caller.map_or(Relative::Nobody, |it| Relative::Method(it.method))).or_default();
        calls.add(time, caller.map_or(0, |it| it.line));
    }
    table(profile, names, Relation { role: "caller", of: names[method as usize].clone() }, relatives)
}

pub(super) fn callees<'a>(profile: &'a Profile, names: &[String], method: u32) -> Result<Table<'a>, String> {
    let row = &profile.methods[method as usize];
    let mut relatives: BTreeMap<Relative, Calls> = BTreeMap::new();
    for edge in profile.edges.iter().filter(|it| it.caller == Some(method)) {
        let calls = Calls { calls: edge.calls, edge_ns: Some(edge.caller_ns), ..Calls::default() };
        relatives.insert(Relative::Method(edge.callee), calls);
    }
    if !profile.is_sampled() && profile.has_times_of(row) {
        relatives.insert(Relative::Itself, Calls { edge_ns: Some(row.self_ns), ..Calls::default() });
    }
    let stacks = LineStacks::of(profile);
    let innermost = stacks.nearest(|frame| stacks.frame(frame).method == method);
    for time in &stacks.times {
        let Some(frame) = innermost[time.frame as usize] else { continue };
        let above: Vec<u32> = stacks.stack(time.frame).take_while(|&it| it != frame).collect();
        let probed = above.iter().rfind(|&&it| row.kind.has_probes() && stacks.method(it).kind.has_probes());
        let callee = match (probed.or(above.last()), &time.state.inside) {
            (Some(&callee), _) => Relative::Method(stacks.frame(callee).method),
            (None, Some(inside)) if profile.is_sampled() => Relative::Inside(inside),
            (None, _) => Relative::Itself,
        };
        relatives.entry(callee).or_default().add(time, stacks.frame(frame).line);
    }
    table(profile, names, Relation { role: "callee", of: names[method as usize].clone() }, relatives)
}

fn table<'a>(
    profile: &'a Profile,
    names: &[String],
    relation: Relation,
    relatives: BTreeMap<Relative, Calls>,
) -> Result<Table<'a>, String> {
    if !profile.has_times() {
        return Err(format!(
            "count mode records no {}s; --mode time samples them, and --mode graph counts them",
            relation.role
        ));
    }
    let row = |(relative, calls): (Relative, Calls)| {
        let (name, method) = match relative {
            Relative::Method(index) => {
                (names[index as usize].clone(), Some(&profile.methods[index as usize]))
            }
            Relative::Nobody => ("(no caller)".into(), None),
            Relative::Itself => ("(its own code)".into(), None),
            Relative::Inside(name) => (name.into(), None),
        };
        let mut lines = Vec::from_iter(calls.lines);
        lines.sort_by_key(|&(_, ns)| Reverse(ns));
        Row {
            name,
            method,
            lines: lines.into_iter().map(|(line, _)| line).collect(),
            calls: calls.calls,
            calls_at_least: method.is_some_and(|it| it.calls_at_least),
            total_ns: calls.edge_ns.or(Some(calls.sampled.running_ns)),
            total_waiting_ns: Some(calls.sampled.waiting_ns),
            total_samples: profile.is_sampled().then_some(calls.sampled.samples),
            ..Row::default()
        }
    };
    Ok(Table { relation: Some(relation), rows: relatives.into_iter().map(row).collect(), left_out: 0 })
}
