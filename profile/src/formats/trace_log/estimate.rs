//! Estimates what a call graph without stacks leaves out: the times of its edges, and from them its stacks.

use super::{Graph, edge_times};
use crate::analysis::edges::Edge;
use crate::formats::import::CallTree;
use crate::model::apportion::apportion;
use crate::model::limits;
use std::cmp::Reverse;

/// A graph can have more paths than there is memory. These bound the stacks: one is cut at `MAX_DEPTH`, and
/// is split among a function's `MAX_CALLERS` busiest callers only while it has `1 / FINENESS` of the time.
const MAX_DEPTH: usize = 128;
const MAX_CALLERS: usize = 32;
const FINENESS: u64 = 5_000;

/// Fills the edges' times, and returns the stacks.
pub(super) fn edge_times_and_stacks(graph: &mut Graph) -> CallTree {
    let mut outgoing = vec![Vec::new(); graph.times.len()];
    for (index, edge) in graph.edges.iter().enumerate() {
        if let Some(caller) = edge.caller.filter(|&caller| caller != edge.callee) {
            outgoing[caller as usize].push(index);
        }
    }
    let mut incoming = entering_edges(&graph.edges, &outgoing);
    edge_times::estimate(graph, &incoming);
    incoming.iter_mut().for_each(|list| list.sort_by_key(|&edge| Reverse(graph.edges[edge].callee_ns)));
    stacks(graph, &incoming)
}

/// For each method, the edges into it that are not recursive. They form no cycle.
fn entering_edges(edges: &[Edge], outgoing: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut entering = vec![Vec::new(); outgoing.len()];
    let mut roots = Vec::new();
    for (index, edge) in edges.iter().enumerate().filter(|(_, edge)| edge.caller.is_none()) {
        entering[edge.callee as usize].push(index);
        roots.push(edge.callee as usize);
    }
    let (mut seen, mut on_stack) = (vec![false; outgoing.len()], vec![false; outgoing.len()]);
    for start in roots.into_iter().chain(0..outgoing.len()) {
        if std::mem::replace(&mut seen[start], true) {
            continue;
        }
        let mut stack = vec![(start, outgoing[start].iter())];
        while let Some((caller, callees)) = stack.last_mut() {
            let next = callees.next();
            on_stack[*caller] = next.is_some();
            let Some(&edge) = next else {
                stack.pop();
                continue;
            };
            let callee = edges[edge].callee as usize;
            if !on_stack[callee] {
                entering[callee].push(edge);
            }
            if !std::mem::replace(&mut seen[callee], true) {
                stack.push((callee, outgoing[callee].iter()));
            }
        }
    }
    entering
}

/// Follows each method's self time down through its callers, so that the stacks keep the self times exact.
fn stacks(graph: &Graph, incoming: &[Vec<usize>]) -> CallTree {
    let finest = graph.times.iter().map(|it| it.own).sum::<u64>() / FINENESS;
    let mut tree = CallTree::default();
    // Each is a frame (or the bottom of the stack), the frames above it, and the time that it carries.
    let mut pending: Vec<(Option<u32>, usize, u64)> =
        graph.times.iter().zip(0..).map(|(method, index)| (Some(index), 0, method.own)).collect();
    let mut stack = Vec::new();
    while let Some((frame, above, time)) = pending.pop() {
        if time == 0 {
            continue;
        }
        stack.truncate(above);
        stack.extend(frame);
        let callers = frame.map_or(&[][..], |method| &incoming[method as usize]);
        let is_full = tree.size() + MAX_DEPTH + graph.times.len() > limits::IMPORTED_NODES.most;
        if is_full {
            tree.add(stack.first().copied(), time);
            continue;
        }
        if callers.is_empty() || stack.len() == MAX_DEPTH {
            tree.add(stack.iter().rev().copied(), time);
            continue;
        }
        let followed = callers.iter().take(if time > finest { MAX_CALLERS } else { 1 });
        let edges = followed.map(|&edge| &graph.edges[edge]);
        let mut weights: Vec<u64> = edges.clone().map(|edge| edge.callee_ns).collect();
        weights[0] = weights[0].max(1);
        let shares = apportion(time, &weights);
        pending.extend(edges.zip(shares).map(|(edge, share)| (edge.caller, stack.len(), share)));
    }
    tree
}
