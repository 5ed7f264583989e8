//! Guesses how often each edge is taken, from the shape of the code.

use std::cmp::Reverse;

use super::graph::{Graph, Hazard};
use super::way::Way;
use crate::changes::Spot;
use crate::instruction::Kind;
use crate::opcode::*;

/// The usual guess at a loop's rounds is 10. Many loops of libraries end at once, or soon.
const ROUNDS: f32 = 4.0;
/// Beside 1, for an exception.
const RARE: f32 = 0.01;

/// What a counter would cost on each way out of a fork, and on each return from a call.
pub(super) fn of_ways(graph: &Graph<'_>) -> Vec<(Way, f32)> {
    let (depths, throws) = (loop_depths(graph), leads_to_throw(graph));
    let (mut ways, mut targets) = (Vec::with_capacity(graph.ops.len() / 2), Vec::new());
    let mut coming = vec![0.0f32; graph.ops.len() + 1];
    let (mut passes, mut depth) = (1.0, 0);
    coming[0] = 1.0;
    for (index, op) in graph.ops.iter().enumerate() {
        // Only a jump back leads to the body of a loop that has its test at the end.
        if op.is_entry || coming[index] > 0.0 {
            passes = coming[index] + if op.is_entry { RARE } else { 0.0 };
        }
        passes *= if depths[index] > depth { ROUNDS } else { 1.0 };
        depth = depths[index];
        if op.hazard == Hazard::Leaves || !matches!(op.instruction.kind, Kind::Branch | Kind::Switch) {
            if op.instruction.falls_through() {
                coming[index + 1] += passes;
                // Where it makes little difference, the counter stays after the call.
                ways.extend((op.hazard == Hazard::Leaves).then_some((Way::Return(index + 1), passes * 0.95)));
            }
            continue;
        }
        let odds = |way: Way| match way {
            _ if throws[way.ends().1] => RARE,
            _ if depths[way.ends().1] < depth => 1.0 / ROUNDS,
            // Values are seldom null, negative or equal.
            Way::Jump { .. } if matches!(op.instruction.opcode(), IFNULL | IFLT | IF_ICMPEQ | IF_ACMPEQ) => {
                0.6
            }
            Way::Jump { .. } => 1.2,
            _ => 1.0,
        };
        let out = Way::out_of(graph, index, &mut targets);
        let all: f32 = out.clone().map(odds).sum();
        for way in out {
            let taken = passes * odds(way) / all;
            coming[way.ends().1] += taken;
            let cost = match way.spot(graph).map(|it| it.spot) {
                None => f32::INFINITY,
                Some(Spot::Stub { .. }) => taken * 1.1,
                Some(_) => taken,
            };
            ways.push((way, cost));
        }
    }
    ways
}

/// For each instruction, how many loops it is in.
fn loop_depths(graph: &Graph<'_>) -> Vec<i32> {
    let branches = graph.ops.iter().enumerate().filter(|(_, op)| op.instruction.kind == Kind::Branch);
    let spans = branches.map(|(index, op)| graph.index(op.instruction.branch_target())..index + 1);
    let mut loops: Vec<_> = spans.filter(|span| !span.is_empty()).collect();
    loops.sort_unstable_by_key(|it| (it.start, Reverse(it.end)));
    loops.dedup_by_key(|it| it.start);
    graph.coverage(loops.into_iter())
}

/// For each instruction, whether it comes to an `athrow` before any branch.
fn leads_to_throw(graph: &Graph<'_>) -> Vec<bool> {
    let mut throws = vec![false; graph.ops.len() + 1];
    for (index, op) in graph.ops.iter().enumerate().rev() {
        throws[index] = match op.instruction.kind {
            Kind::Throw => true,
            Kind::Return | Kind::Branch | Kind::Switch => false,
            _ => throws[index + 1],
        };
    }
    throws
}
