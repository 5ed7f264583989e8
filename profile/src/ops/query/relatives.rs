//! A method's callers and callees. Edges give their calls and times; the stacks add waiting, bytes and lines.

use super::{Relation, Row, Table};
use crate::analysis::{Analysis, Figures, Site};
use crate::model::{Figure, Measure, Method, Sample};
use std::cmp::Reverse;
use std::collections::BTreeMap;

const BYTES: [Measure; 2] = [Measure::Bytes, Measure::Live];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Relative<'a> {
    Method(u32),
    /// The method was the first of its thread to have a row.
    Nobody,
    /// Whoever made the calls that `lines` mode could not prove.
    Unproved,
    Itself,
    /// A method without a row, whose time is in its caller's self time.
    Inside(&'a str),
}

#[derive(Default)]
struct Calls {
    calls: Figure,
    /// An edge's time, which in `exact` mode is measured.
    edge_ns: Option<u64>,
    running_ns: u64,
    waiting_ns: u64,
    samples: u64,
    /// Allocated and live.
    bytes: [Figure; 2],
    /// Each with its time, and its bytes.
    lines: BTreeMap<u32, [u64; 2]>,
}

impl Calls {
    fn add_line(&mut self, Site { code, .. }: Site) {
        if code.line > 0 && code.file.is_none() {
            self.lines.entry(code.line).or_default();
        }
    }

    fn add(&mut self, sample: &Sample, line: u32) {
        self.running_ns += sample.of(Measure::Running);
        self.waiting_ns += sample.of(Measure::Waiting);
        self.samples += if sample.of(Measure::Running) > 0 { sample.samples } else { 0 };
        for (sum, _) in self.bytes.iter_mut().zip(BYTES).filter(|it| it.1 == sample.measure) {
            *sum = Figure::sampled(sum.weight() + sample.value, sum.samples.unwrap_or(0) + sample.samples);
        }
        if line > 0 {
            self.lines.entry(line).or_default()[usize::from(!sample.measure.is_time())] += sample.value;
        }
    }
}

fn samples<'a>(profile: &'a Analysis) -> impl Iterator<Item = &'a Sample> {
    profile.samples.iter().filter(|it| !matches!(it.measure, Measure::Idle | Measure::Objects))
}

pub(super) fn callers<'a>(profile: &'a Analysis, method: u32) -> Result<Table<'a>, String> {
    let mut relatives: BTreeMap<Relative, Calls> = BTreeMap::new();
    for edge in profile.edges().iter().filter(|it| it.callee == method) {
        let mut calls = Calls { calls: edge.counted(), edge_ns: Some(edge.callee_ns), ..Calls::default() };
        let sites = edge.caller.into_iter().flat_map(|it| profile.calls_from(it));
        sites.filter(|it| it.1 == Some(method)).for_each(|it| calls.add_line(it.0));
        relatives.insert(edge.caller.map_or(Relative::Nobody, Relative::Method), calls);
    }
    let (all, proved) = (profile.calls(method), relatives.values().map(|it| it.calls.weight()).sum());
    if profile.proves_callers() && all.weight() > proved {
        let calls = Figure::counted(all.weight() - proved, all.is_lower_bound());
        relatives.insert(Relative::Unproved, Calls { calls, ..Calls::default() });
    }
    let innermost = profile.nearest(|frame| profile.frame(frame).method == method);
    let outer = |frame: &u32| innermost[profile.frame(*frame).parent? as usize];
    for sample in samples(profile) {
        let Some(outermost) = std::iter::successors(innermost[sample.frame as usize], outer).last() else {
            continue;
        };
        let is_caller = |&frame: &u32| {
            !profile.method_at(outermost).kind.has_probes() || profile.method_at(frame).kind.has_probes()
        };
        let caller = profile.stack(outermost).skip(1).find(is_caller).map(|frame| profile.frame(frame));
        let calls =
            relatives.entry(caller.map_or(Relative::Nobody, |it| Relative::Method(it.method))).or_default();
        calls.add(sample, caller.map_or(0, |it| it.line));
    }
    table(profile, Relation { role: "caller", of: profile.name(method).into() }, relatives)
}

pub(super) fn callees<'a>(profile: &'a Analysis, method: u32) -> Result<Table<'a>, String> {
    let (row, own) = (&profile.methods[method as usize], profile.rows[method as usize].own(Measure::Running));
    let mut relatives: BTreeMap<Relative, Calls> = BTreeMap::new();
    for edge in profile.edges().iter().filter(|it| it.caller == Some(method)) {
        let calls = Calls { calls: edge.counted(), edge_ns: Some(edge.caller_ns), ..Calls::default() };
        relatives.insert(Relative::Method(edge.callee), calls);
    }
    for (site, callee) in profile.calls_from(method) {
        callee.into_iter().for_each(|it| relatives.entry(Relative::Method(it)).or_default().add_line(site));
    }
    if !profile.measures.is_sampled && own.is_recorded() {
        relatives.insert(Relative::Itself, Calls { edge_ns: Some(own.weight()), ..Calls::default() });
    }
    let innermost = profile.nearest(|frame| profile.frame(frame).method == method);
    for sample in samples(profile) {
        let Some(frame) = innermost[sample.frame as usize] else { continue };
        let above: Vec<u32> = profile.stack(sample.frame).take_while(|&it| it != frame).collect();
        let probed =
            above.iter().rfind(|&&it| row.kind.has_probes() && profile.method_at(it).kind.has_probes());
        let callee = match (probed.or(above.last()), &profile.state(sample).inside) {
            (Some(&callee), _) => Relative::Method(profile.frame(callee).method),
            (None, Some(inside)) if profile.measures.is_sampled => Relative::Inside(inside),
            (None, _) => Relative::Itself,
        };
        relatives.entry(callee).or_default().add(sample, profile.frame(frame).line);
    }
    table(profile, Relation { role: "callee", of: profile.name(method).into() }, relatives)
}

fn table<'a>(
    profile: &'a Analysis,
    relation: Relation,
    relatives: BTreeMap<Relative, Calls>,
) -> Result<Table<'a>, String> {
    if !profile.has(Measure::Running) {
        return Err(format!(
            "count mode records no {}s; --mode time samples them, and --mode graph counts them",
            relation.role
        ));
    }
    // Proved calls are all there, whatever the caller lacks.
    let is_short =
        |it: Option<&Method>| profile.measures.has_callers && it.is_some_and(|it| it.calls_at_least);
    let row = |(relative, calls): (Relative, Calls)| {
        let (name, method) = match relative {
            Relative::Unproved => {
                let figures = Figures { calls: calls.calls, ..Figures::default() };
                return Row { name: "(unproved callers)".into(), figures, ..Row::default() };
            }
            Relative::Method(index) => (profile.name(index).into(), Some(&profile.methods[index as usize])),
            Relative::Nobody => ("(no caller)".into(), None),
            Relative::Itself => ("(its own code)".into(), None),
            Relative::Inside(name) => (name.into(), None),
        };
        let mut lines = Vec::from_iter(calls.lines);
        lines.sort_by_key(|&(_, cost)| Reverse(cost));
        let ns = calls.edge_ns.unwrap_or(calls.running_ns);
        let is_sampled = profile.measures.is_sampled && (ns == 0 || calls.samples > 0);
        let [total_bytes, live_bytes] = [0, 1].map(|at| match calls.bytes[at] {
            unseen if !unseen.is_recorded() && profile.has(BYTES[at]) => Figure::sampled(0, 0),
            bytes => bytes,
        });
        let figures = Figures {
            total_bytes,
            live_bytes,
            calls: match calls.calls.known() {
                Some(count) if is_short(method) => Figure::counted(count, true),
                _ => calls.calls,
            },
            total: if is_sampled { Figure::sampled(ns, calls.samples) } else { Figure::exact(ns) },
            total_waiting: if profile.has(Measure::Waiting) {
                Figure::exact(calls.waiting_ns)
            } else {
                Figure::default()
            },
            ..Figures::default()
        };
        Row { name, method, lines: lines.into_iter().map(|(line, _)| line).collect(), figures, spread: None }
    };
    Ok(Table { relation: Some(relation), rows: relatives.into_iter().map(row).collect(), left_out: 0 })
}
