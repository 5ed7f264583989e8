//! A profile as the list of stacks with times that other tools' formats hold.

use crate::apportion::apportion;
use crate::{PathTime, Profile};
use std::iter::successors;

pub(crate) struct WeightedStack {
    pub thread: Option<u32>,
    /// The method on top.
    pub method: u32,
    /// The node of its caller.
    pub below: Option<u32>,
    pub running_ns: u64,
    pub waiting_ns: u64,
}

impl WeightedStack {
    /// From the top of the stack down.
    pub fn methods(&self, profile: &Profile) -> impl Iterator<Item = u32> {
        let node = |index: u32| profile.nodes[index as usize];
        let below = successors(self.below.map(node), move |it| it.parent.map(node));
        [self.method].into_iter().chain(below.map(|it| it.method))
    }
}

/// Each method's stacks add up to its self time. Where that was measured rather than sampled, it is shared
/// among the stacks by their samples, and a method that no sample saw stands alone.
pub(crate) fn weighted_stacks(profile: &Profile) -> Vec<WeightedStack> {
    let mut paths_by_method: Vec<Vec<&PathTime>> = vec![Vec::new(); profile.methods.len()];
    for path in &profile.paths {
        paths_by_method[profile.nodes[path.node as usize].method as usize].push(path);
    }
    let mut stacks = Vec::with_capacity(profile.paths.len());
    for ((row, paths), method) in profile.methods.iter().zip(paths_by_method).zip(0..) {
        let running = apportion(row.self_ns, &paths.iter().map(|it| it.running_ns).collect::<Vec<_>>());
        let waiting =
            apportion(row.self_waiting_ns, &paths.iter().map(|it| it.waiting_ns).collect::<Vec<_>>());
        stacks.extend(paths.iter().enumerate().map(|(index, path)| WeightedStack {
            thread: Some(path.thread),
            method,
            below: profile.nodes[path.node as usize].parent,
            running_ns: running[index],
            waiting_ns: waiting[index],
        }));
        stacks.push(WeightedStack {
            thread: None,
            method,
            below: None,
            running_ns: row.self_ns - running.iter().sum::<u64>(),
            waiting_ns: row.self_waiting_ns - waiting.iter().sum::<u64>(),
        });
    }
    stacks.retain(|it| it.running_ns > 0 || it.waiting_ns > 0);
    stacks
}
