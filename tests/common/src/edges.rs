//! Holds the edges that `lines` mode proves against those that `graph` mode counts.

use crate::stored::{Edge, Profile};
use std::collections::BTreeMap;

/// Those that call themselves exact and differ, or are lower bounds and too high. A method whose own calls differ between
/// the two runs is passed over: reflection lists members in another order, and stacks overflow at another depth.
pub fn wrongly_proved(lines: &Profile, graph: &Profile) -> Vec<String> {
    let ends = |profile, edge: &Edge| (edge.caller.map(|it| name(profile, it)), name(profile, edge.callee));
    let counted = BTreeMap::from_iter(graph.edges.iter().filter_map(|it| Some((ends(graph, it), it.calls?))));
    let calls = BTreeMap::from_iter((0..).zip(&graph.methods).map(|(at, it)| (name(graph, at), it.calls)));
    let (repeated, others): (Vec<_>, Vec<_>) = (lines.edges.iter())
        .filter(|it| it.counted().is_recorded())
        .partition(|it| calls.get(&name(lines, it.callee)) == Some(&lines.methods[it.callee as usize].calls));
    assert!(others.len() <= repeated.len(), "the two runs have little in common");
    let fault = |edge: &Edge| {
        let truth = counted.get(&ends(lines, edge)).copied().unwrap_or(0);
        let is_wrong = edge.calls.is_some_and(|it| it != truth) || edge.least_calls > Some(truth);
        is_wrong.then(|| format!("{:?} has {truth} calls, not {:?}", ends(lines, edge), edge.counted()))
    };
    repeated.into_iter().filter_map(fault).collect()
}

/// Of all calls, the share whose edges are exact.
pub fn exact_share(lines: &Profile) -> f64 {
    let exact: u64 = lines.edges.iter().filter_map(|it| it.calls).sum();
    exact as f64 / lines.methods.iter().map(|it| it.calls).sum::<u64>() as f64
}

fn name(profile: &Profile, index: u32) -> String {
    let method = &profile.methods[index as usize];
    format!("{}.{}{}", method.class, method.name, method.descriptor)
}
