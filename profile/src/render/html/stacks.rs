//! The call tree, its times and the timeline, in the shapes of `page/tree.js`, `page/weights.js` and `page/tracks.js`.

use super::parts::ThreadNames;
use crate::model::{Node, Profile};
use serde::Serialize;
use std::collections::BTreeMap;

/// Numbers the nodes depth first, so that the page finds a node's descendants right after it.
pub(super) struct DepthFirst {
    numbers: Vec<u64>,
}

#[derive(Serialize)]
pub(super) struct Tree {
    /// -1 at a root.
    parent: Vec<i64>,
    method: Vec<u32>,
}

#[derive(Default, Serialize)]
pub(super) struct Paths {
    thread: Vec<u32>,
    /// -1 outside any.
    scope: Vec<i64>,
    node: Vec<u64>,
    running: Vec<u64>,
    waiting: Vec<u64>,
    idle: Vec<u64>,
    samples: Vec<u64>,
}

#[derive(Clone, Copy)]
enum Activity {
    Running,
    Waiting,
    Idle,
}

#[derive(Default)]
struct Sums {
    /// By [`Activity`].
    ns: [u64; 3],
    samples: u64,
}

#[derive(Serialize)]
pub(super) struct Timeline {
    interval: u64,
    tracks: Vec<(String, Vec<u64>)>,
    pauses: Vec<u64>,
}

impl DepthFirst {
    pub(super) fn of(nodes: &[Node]) -> Self {
        let mut sizes = vec![1; nodes.len()];
        for (index, node) in nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                sizes[parent as usize] += sizes[index];
            }
        }
        let (mut numbers, mut next_child) = (vec![0; nodes.len()], vec![0; nodes.len()]);
        let mut next_root = 0;
        for (index, node) in nodes.iter().enumerate() {
            let next = node.parent.map_or(&mut next_root, |parent| &mut next_child[parent as usize]);
            numbers[index] = *next;
            *next += sizes[index];
            next_child[index] = numbers[index] + 1;
        }
        Self { numbers }
    }

    fn number(&self, node: u32) -> u64 {
        self.numbers[node as usize]
    }

    pub(super) fn tree(&self, profile: &Profile) -> Tree {
        let (mut parent, mut method) = (vec![0; self.numbers.len()], vec![0; self.numbers.len()]);
        for (node, &number) in profile.nodes.iter().zip(&self.numbers) {
            parent[number as usize] = node.parent.map_or(-1, |parent| self.number(parent) as i64);
            method[number as usize] = node.method;
        }
        Tree { parent, method }
    }

    pub(super) fn paths(&self, profile: &Profile) -> Paths {
        let mut paths = Paths::default();
        for ((thread, scope, node), Sums { ns: [running, waiting, idle], samples }) in sums(profile) {
            paths.thread.push(thread);
            paths.scope.push(scope.map_or(-1, i64::from));
            paths.node.push(self.number(node));
            paths.running.push(running);
            paths.waiting.push(waiting);
            paths.idle.push(idle);
            paths.samples.push(samples);
        }
        paths
    }

    pub(super) fn timeline(&self, profile: &Profile) -> Option<Timeline> {
        let timeline = profile.timeline.as_ref()?;
        let mut names = ThreadNames::default();
        let tracks = timeline.tracks.iter().filter(|track| !track.slices.is_empty()).map(|track| {
            let slices = track.slices.iter();
            let slices = slices
                .map(|it| (it.start_ns, it.duration_ns, self.number(it.node) * 2 + u64::from(it.waiting)));
            (names.distinct(&track.name), pack(slices.collect()))
        });
        let pauses = pack(profile.gc_pauses.iter().map(|it| (it.start_ns, it.duration_ns, 0)).collect());
        Some(Timeline { interval: timeline.interval_ns, tracks: tracks.collect(), pauses })
    }
}

/// By thread, scope and node. Older and imported profiles have only `paths`.
fn sums(profile: &Profile) -> BTreeMap<(u32, Option<u32>, u32), Sums> {
    let mut sums: BTreeMap<_, Sums> = BTreeMap::new();
    let mut add = |key, activity: Activity, ns, samples| {
        let sum = sums.entry(key).or_default();
        sum.ns[activity as usize] += ns;
        sum.samples += samples;
    };
    for time in &profile.place_times {
        let key = (time.thread, time.scope, profile.places[time.place as usize].node);
        match &profile.states[time.state as usize] {
            state if state.idle => add(key, Activity::Idle, time.ns, 0),
            state if state.waiting.is_some() => add(key, Activity::Waiting, time.ns, 0),
            _ => add(key, Activity::Running, time.ns, time.samples),
        }
    }
    for path in profile.paths.iter().filter(|_| profile.place_times.is_empty()) {
        add((path.thread, None, path.node), Activity::Running, path.running_ns, path.samples);
        add((path.thread, None, path.node), Activity::Waiting, path.waiting_ns, 0);
    }
    sums
}

/// Replaces each start by the gap before it, which is mostly 0, and cuts off any overlap.
fn pack(mut spans: Vec<(u64, u64, u64)>) -> Vec<u64> {
    spans.sort_by_key(|&(start, ..)| start);
    let mut packed = Vec::with_capacity(spans.len() * 3);
    let mut previous_end = 0;
    for (start, duration, state) in spans {
        let end = start.saturating_add(duration);
        let start = start.max(previous_end);
        if start < end {
            packed.extend([start - previous_end, end - start, state]);
            previous_end = end;
        }
    }
    packed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn descendants_follow_their_node() {
        let nodes = [None, None, Some(0), Some(1), Some(0), Some(2)].map(|parent| Node { parent, method: 0 });
        assert_eq!(DepthFirst::of(&nodes).numbers, [0, 4, 1, 5, 3, 2]);
    }

    #[test]
    fn packed_spans_are_in_order_and_apart() {
        let spans = vec![(30, 5, 4), (10, 10, 1), (15, 7, 2), (16, 1, 3)];
        assert_eq!(pack(spans), [10, 10, 1, 0, 2, 2, 8, 5, 4]);
    }
}
