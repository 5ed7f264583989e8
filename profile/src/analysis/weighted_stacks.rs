//! A profile as the list of stacks with times that other tools' formats hold.

use crate::model::Profile;
use crate::model::apportion::apportion;
use std::iter::successors;

#[derive(Clone, Copy, Default)]
pub(crate) struct WeightedStack {
    pub thread: Option<u32>,
    /// The method on top.
    pub method: u32,
    /// The node of its caller.
    pub below: Option<u32>,
    /// The same stack with its lines, if the profile has them.
    place: Option<u32>,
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

    /// The methods, each with its line or 0.
    pub fn frames(&self, profile: &Profile) -> impl Iterator<Item = (u32, u32)> {
        let place = |index: u32| profile.places[index as usize];
        let lines = successors(self.place.map(place), move |it| it.parent.map(place)).map(|it| it.line);
        self.methods(profile).zip(lines.chain(std::iter::repeat(0)))
    }
}

/// Each method's stacks add up to its self time. Where that was measured rather than sampled, it is shared
/// among the stacks by their samples, and a method that no sample saw stands alone.
pub(crate) fn weighted_stacks(profile: &Profile) -> Vec<WeightedStack> {
    let mut by_method = vec![Vec::new(); profile.methods.len()];
    for stack in sampled_stacks(profile) {
        by_method[stack.method as usize].push(stack);
    }
    let mut stacks = Vec::with_capacity(profile.paths.len());
    for ((row, sampled), method) in profile.methods.iter().zip(by_method).zip(0..) {
        let running = apportion(row.self_ns, &sampled.iter().map(|it| it.running_ns).collect::<Vec<_>>());
        let waiting =
            apportion(row.self_waiting_ns, &sampled.iter().map(|it| it.waiting_ns).collect::<Vec<_>>());
        stacks.extend(sampled.into_iter().enumerate().map(|(index, stack)| WeightedStack {
            running_ns: running[index],
            waiting_ns: waiting[index],
            ..stack
        }));
        stacks.push(WeightedStack {
            method,
            running_ns: row.self_ns - running.iter().sum::<u64>(),
            waiting_ns: row.self_waiting_ns - waiting.iter().sum::<u64>(),
            ..WeightedStack::default()
        });
    }
    stacks.retain(|it| it.running_ns > 0 || it.waiting_ns > 0);
    stacks
}

fn sampled_stacks(profile: &Profile) -> Vec<WeightedStack> {
    let stack = |thread, node: u32, place, (running_ns, waiting_ns)| {
        let node = profile.nodes[node as usize];
        let (thread, method, below) = (Some(thread), node.method, node.parent);
        WeightedStack { thread, method, below, place, running_ns, waiting_ns }
    };
    if profile.place_times.is_empty() {
        let paths = profile.paths.iter();
        return paths.map(|it| stack(it.thread, it.node, None, (it.running_ns, it.waiting_ns))).collect();
    }
    let stacks = profile.place_times.iter().filter_map(|time| {
        let state = Some(&profile.states[time.state as usize]).filter(|state| !state.idle)?;
        let times = if state.waiting.is_some() { (0, time.ns) } else { (time.ns, 0) };
        Some(stack(time.thread, profile.places[time.place as usize].node, Some(time.place), times))
    });
    stacks.collect()
}
