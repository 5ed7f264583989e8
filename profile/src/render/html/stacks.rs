//! The call tree, the samples, the edges and the timeline, in the shapes of `samples.js`, `edges.js` and
//! `tracks.js` in `page/core`.

use super::parts::ThreadNames;
use super::table::table;
use crate::analysis::Analysis;
use crate::analysis::edges::Edge;
use crate::analysis::findings::callee_name;
use crate::analysis::own::MyCode;
use crate::analysis::stacks::call_tree;
use crate::formats::json::stored::Place;
use crate::model::names::shown;
use crate::model::{self, Measure, Node, Profile, State};
use serde_json::{Value, json};

pub(super) struct Stacks<'a> {
    pub(super) nodes: Vec<Node>,
    /// One for each frame.
    pub(super) places: Vec<Place>,
    /// Those of time.
    pub(super) samples: Vec<Sample<'a>>,
}

pub(super) struct Sample<'a> {
    pub(super) time: model::Sample,
    pub(super) state: &'a State,
    /// The place in the user's code that is charged with it. Start-up has none.
    pub(super) owner: Option<u32>,
    /// What the owner had called, in the words of the findings.
    pub(super) callee: Option<String>,
}

impl<'a> Stacks<'a> {
    pub(super) fn of(mine: &MyCode<'a>) -> Self {
        let (profile, (nodes, node_of)) = (mine.profile, call_tree(mine.profile));
        let mut charged = mine.charged.iter().peekable();
        let sample = |&time: &model::Sample| {
            let charged = charged.next_if(|it| it.sample == time);
            let owner =
                mine.own[time.frame as usize].filter(|_| charged.is_some() || time.measure == Measure::Idle);
            Sample {
                time,
                state: profile.state(&time),
                owner,
                callee: charged.and_then(|it| callee_name(profile, it)),
            }
        };
        let samples = profile
            .samples
            .iter()
            .filter(|it| it.measure.is_time())
            .map(sample)
            .filter(|it| it.time.value > 0)
            .collect();
        let places = profile.frames.iter().zip(node_of).map(|(it, node)| Place {
            parent: it.parent,
            node,
            line: it.line,
        });
        Self { nodes, places: places.collect(), samples }
    }

    pub(super) fn tables(&self) -> Value {
        let (numbers, owners) = (depth_first(&self.nodes), self.owners_of_nodes());
        let number = |node: Option<u32>| node.map(|node| numbers[node as usize]).into();
        let mut order: Vec<usize> = (0..numbers.len()).collect();
        order.sort_by_key(|&node| numbers[node]);
        let tree = order.into_iter().map(|at| {
            let Node { parent, method } = self.nodes[at];
            [("parent", number(parent)), ("method", method.into()), ("owner", number(owners[at]))]
        });
        let places = self.places.iter().map(|it| {
            [("parent", it.parent.into()), ("node", number(Some(it.node))), ("line", it.line.into())]
        });
        let samples = self.samples.iter().map(|Sample { time, state, owner, callee }| {
            [
                ("thread", time.thread.into()),
                ("scope", time.scope.into()),
                ("place", time.frame.into()),
                ("owner", (*owner).into()),
                ("callee", callee.as_deref().map(shown).into()),
                ("activity", time.measure.name().into()),
                ("wait", json!(state.waiting)),
                ("lock", state.lock_class().as_deref().map(shown).into()),
                ("inside", state.inside.as_deref().map(shown).into()),
                ("throwing", state.throwing.into()),
                ("caused", (time.measure != Measure::Idle && !state.is_chance()).into()),
                ("time", time.value.into()),
                ("count", time.samples.into()),
            ]
        });
        json!({"tree": table(tree), "places": table(places), "samples": table(samples)})
    }

    /// A slice of the timeline has only a node. It is start-up if most of that node's time is.
    fn owners_of_nodes(&self) -> Vec<Option<u32>> {
        let node = |place: u32| self.places[place as usize].node;
        let mut votes = vec![(None, 0_i128); self.nodes.len()];
        for Sample { time, owner, .. } in self.samples.iter().filter(|it| !it.state.idle) {
            let (found, lead) = &mut votes[node(time.frame) as usize];
            *found = owner.map(node).or(*found);
            *lead += i128::from(time.value) * if owner.is_some() { 1 } else { -1 };
        }
        votes.into_iter().map(|(owner, lead)| owner.filter(|_| lead > 0)).collect()
    }

    pub(super) fn timeline(&self, profile: &Profile) -> Value {
        let Some(timeline) = &profile.timeline else { return Value::Null };
        let (numbers, mut names) = (depth_first(&self.nodes), ThreadNames::default());
        let slices = |spans: Vec<_>| {
            table(apart(spans).into_iter().map(|(gap, duration, (node, waiting)): (_, _, (u32, bool))| {
                [
                    ("gap", gap.into()),
                    ("duration", duration.into()),
                    ("node", node.into()),
                    ("waiting", waiting.into()),
                ]
            }))
        };
        let tracks = timeline.tracks.iter().filter(|track| !track.slices.is_empty()).map(|track| {
            let spans = track.slices.iter().map(|it| {
                (
                    it.start_ns,
                    it.duration_ns,
                    (numbers[self.places[it.node as usize].node as usize], it.waiting),
                )
            });
            let scopes = slices(
                track.scopes.iter().map(|it| (it.start_ns, it.duration_ns, (it.scope, false))).collect(),
            );
            json!({"name": names.distinct(&track.name), "slices": slices(spans.collect()), "scopes": scopes})
        });
        let pauses = profile.gc_pauses.iter().map(|it| (it.start_ns, it.duration_ns, (0, false)));
        json!({"interval": timeline.interval_ns, "tracks": tracks.collect::<Value>(), "pauses": slices(pauses.collect())})
    }
}

/// In the shape of `page/core/memory.js`. The samples that differ only in their measure are neighbours, and one row.
pub(super) fn allocations(mine: &MyCode) -> Value {
    let profile = mine.profile;
    let samples: Vec<_> = profile.samples.iter().filter(|it| !it.measure.is_time()).collect();
    let labels = |it: &model::Sample| (it.thread, it.frame, it.state, it.scope);
    table(samples.chunk_by(|a, b| labels(a) == labels(b)).map(|group| {
        let (first, state) = (group[0], profile.state(group[0]));
        let sum = |measure| group.iter().map(|it| it.of(measure)).sum::<u64>().into();
        let count = |measure| {
            group.iter().filter(|it| it.measure == measure).map(|it| it.samples).sum::<u64>().into()
        };
        [
            ("thread", first.thread.into()),
            ("scope", first.scope.into()),
            ("place", first.frame.into()),
            ("owner", mine.charge(first).into()),
            ("inside", state.inside.as_deref().map(shown).into()),
            ("type", shown(state.allocated.as_deref().unwrap_or_default()).into()),
            ("bytes", sum(Measure::Bytes)),
            ("bytesSamples", count(Measure::Bytes)),
            ("objects", sum(Measure::Objects)),
            ("live", sum(Measure::Live)),
            ("liveSamples", count(Measure::Live)),
        ]
    }))
}

/// Only where they know more than the samples do.
pub(super) fn edges(profile: &Analysis) -> Value {
    let know_more = !profile.measures.is_sampled || profile.measures.has_callers || profile.proves_callers();
    edge_table(if know_more { profile.edges() } else { &[] }.iter())
}

pub(super) fn edge_table<'a>(edges: impl Iterator<Item = &'a Edge>) -> Value {
    table(edges.map(|it| {
        [
            ("caller", it.caller.into()),
            ("callee", it.callee.into()),
            ("calls", it.counted().value().into()),
            ("atLeast", it.counted().is_lower_bound().into()),
            ("calleeTime", it.callee_ns.into()),
            ("callerTime", it.caller_ns.into()),
        ]
    }))
}

/// Numbers the nodes so that the page finds a node's descendants right after it.
fn depth_first(nodes: &[Node]) -> Vec<u32> {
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
    numbers
}

/// Replaces each start by the gap before it, which is mostly 0, and cuts off any overlap.
fn apart<T>(mut spans: Vec<(u64, u64, T)>) -> Vec<(u64, u64, T)> {
    spans.sort_by_key(|&(start, ..)| start);
    let mut previous_end = 0;
    let cut = |(start, duration, rest): (u64, u64, T)| {
        let (start, end) = (start.max(previous_end), start.saturating_add(duration));
        (start < end).then(|| (start - std::mem::replace(&mut previous_end, end), end - start, rest))
    };
    spans.into_iter().filter_map(cut).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn descendants_follow_their_node() {
        let nodes = [None, None, Some(0), Some(1), Some(0), Some(2)].map(|parent| Node { parent, method: 0 });
        assert_eq!(depth_first(&nodes), [0, 4, 1, 5, 3, 2]);
    }

    #[test]
    fn spans_come_in_order_and_apart() {
        let spans = vec![(30, 5, 4), (10, 10, 1), (15, 7, 2), (16, 1, 3)];
        assert_eq!(apart(spans), [(10, 10, 1), (0, 2, 2), (8, 5, 4)]);
    }
}
