//! Writes down what a method's counters mean.

use super::flow::{Edge, Entry, Flow, Loss, OUTSIDE, Site};
use super::graph::{Graph, Hazard};
use super::inlined;
use super::placement::Placement;
use super::way::Way;
use crate::code::Code;
use crate::instruction::Kind;

/// Whether one of the method's own handlers may catch a loss. They catch what calls throw too, and count that
/// in a first loss counter that means nothing.
pub(super) fn handlers_see_losses(graph: &Graph<'_>) -> bool {
    graph.ops.iter().any(|op| op.in_try && op.hazard == Hazard::Throws)
}

pub(super) fn flow(graph: &Graph<'_>, code: &Code<'_>, placement: &Placement, sites: Box<[Site]>) -> Flow {
    let edge = |counted: &Way| {
        let (from, to) = counted.ends();
        let to = if matches!(counted, Way::Start(_)) { OUTSIDE } else { graph.ops[to].step };
        Edge { from: from.map_or(OUTSIDE, |from| graph.ops[from].step), to }
    };
    let mut losses = Vec::new();
    losses.extend(handlers_see_losses(graph).then_some(Loss { step: OUTSIDE, ordinal: OUTSIDE }));
    let mut fallible = 0;
    for op in &graph.ops {
        let is_fallible = op.instruction.kind == Kind::Fallible;
        if op.hazard == Hazard::Throws {
            losses.push(Loss { step: op.step, ordinal: if is_fallible { fallible } else { OUTSIDE } });
        }
        fallible += u16::from(is_fallible);
    }
    let mut opening = placement.opening.clone();
    opening.sort_unstable();
    let early_losses =
        (placement.counted.len()..).zip(&losses).filter(|it| opening.binary_search(&it.1.step).is_ok());
    let calls = (0..placement.call_edges).chain(early_losses.map(|it| it.0)).map(|it| it as u32).collect();
    let step = |pc| graph.ops.get(graph.index(pc)).map_or(placement.steps.len() as u16, |op| op.step);
    let handlers = code.handlers().map(|it| (step(it.start), step(it.end), it.target));
    let jumps = graph
        .ops
        .iter()
        .filter(|op| op.is_jsr())
        .map(|op| (op.step, op.step + 1, op.instruction.branch_target()));
    let entry = |(first_step, end_step, pc)| Entry { first_step, end_step, target: step(pc) };
    let (inlined, is_inline_function) = inlined::copies(graph, code);
    Flow {
        steps: placement.steps[..].into(),
        edges: placement.counted.iter().map(edge).collect(),
        losses: losses.into(),
        calls,
        sites,
        entries: handlers.chain(jumps).map(entry).collect(),
        inlined,
        is_inline_function,
        fallible,
    }
}
