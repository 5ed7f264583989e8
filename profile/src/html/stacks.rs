//! The call tree and the timeline, in the shapes of `page/tree.js` and `page/tracks.js`.

use super::shown;
use crate::{Node, PathTime, Profile};
use serde::Serialize;

/// Numbers the nodes depth first, so that the page finds a node's descendants right after it.
pub(super) struct DepthFirst {
    numbers: Vec<u64>,
}

#[derive(Serialize)]
pub(super) struct Tree {
    /// -1 at a root.
    parent: Vec<i64>,
    method: Vec<u32>,
    paths: Paths,
}

#[derive(Serialize)]
struct Paths {
    thread: Vec<u64>,
    node: Vec<u64>,
    running: Vec<u64>,
    waiting: Vec<u64>,
    samples: Vec<u64>,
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
        let column = |figure: &dyn Fn(&PathTime) -> u64| profile.paths.iter().map(figure).collect();
        let paths = Paths {
            thread: column(&|it| it.thread.into()),
            node: column(&|it| self.number(it.node)),
            running: column(&|it| it.running_ns),
            waiting: column(&|it| it.waiting_ns),
            samples: column(&|it| it.samples),
        };
        Tree { parent, method, paths }
    }

    pub(super) fn timeline(&self, profile: &Profile) -> Option<Timeline> {
        let timeline = profile.timeline.as_ref()?;
        let tracks = timeline.tracks.iter().filter(|track| !track.slices.is_empty()).map(|track| {
            let slices = track.slices.iter();
            let slices = slices
                .map(|it| (it.start_ns, it.duration_ns, self.number(it.node) * 2 + u64::from(it.waiting)));
            (shown(&track.name), pack(slices.collect()))
        });
        let pauses = pack(profile.gc_pauses.iter().map(|it| (it.start_ns, it.duration_ns, 0)).collect());
        Some(Timeline { interval: timeline.interval_ns, tracks: tracks.collect(), pauses })
    }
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
