//! Estimates the time on each edge of a call graph that has times only for its functions.

use super::Graph;
use crate::analysis::edges::Edge;
use crate::model::apportion::apportion;

/// Each round brings the estimates nearer to the file's figures. A large graph gets fewer.
const MOST_ROUNDS: usize = 2_000;
const MOST_STEPS: usize = 20_000_000;
/// A caller without time for its callees keeps a trace of its share, in case no other caller has any.
const LEAST_SHARE: f64 = 1e-15;

/// Shares each function's total among its `incoming` edges by their calls. Where that gives a caller more than
/// it spent in its callees, the excess moves to the other callers (iterative proportional fitting).
pub(super) fn estimate(graph: &mut Graph, incoming: &[Vec<usize>]) {
    let Graph { times: methods, edges } = graph;
    let mut times = vec![0.0; edges.len()];
    incoming.iter().flatten().for_each(|&edge| times[edge] = calls(&edges[edge]) as f64);
    let fit_to_callees = |times: &mut [f64]| {
        for (callee, incoming) in methods.iter().zip(incoming) {
            let scale = callee.total as f64 / incoming.iter().map(|&edge| times[edge]).sum::<f64>();
            incoming.iter().for_each(|&edge| times[edge] = (times[edge] * scale).max(LEAST_SHARE));
        }
    };
    fit_to_callees(&mut times);
    for _ in 0..(MOST_STEPS / edges.len().max(1)).min(MOST_ROUNDS) {
        let mut spent = vec![0.0; methods.len()];
        let with_callers = || edges.iter().enumerate().filter_map(|(at, it)| Some((at, it.caller? as usize)));
        with_callers().for_each(|(edge, caller)| spent[caller] += times[edge]);
        for (edge, caller) in with_callers() {
            let room = (methods[caller].total - methods[caller].own) as f64;
            if spent[caller] > room {
                times[edge] *= (room / spent[caller]).max(LEAST_SHARE);
            }
        }
        fit_to_callees(&mut times);
    }
    for (callee, incoming) in methods.iter().zip(incoming) {
        let mut weights: Vec<u64> = incoming.iter().map(|&edge| times[edge].round() as u64).collect();
        if weights.iter().all(|&weight| weight == 0) {
            weights.fill(1);
        }
        for (&edge, time) in incoming.iter().zip(apportion(callee.total, &weights)) {
            (edges[edge].callee_ns, edges[edge].caller_ns) = (time, time);
        }
    }
}

fn calls(edge: &Edge) -> u64 {
    edge.calls.unwrap_or(0).max(1)
}
