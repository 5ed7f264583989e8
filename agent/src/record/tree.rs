//! The sampled call paths, by method and by line.
//!
//! As the tree fills, new paths lose their lines and their recursion, which changes no method's time. Then they are
//! sampled in their turn: one is kept in place of several, so that each method's time stays right on average.

use crate::sample::Frame;
use pprof_profile::{Interner, Node};
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;

/// Past this many places, new ones have no line, and a new path has each caller once.
const MAX_LINED: usize = 300_000;
/// Past this many, a sample may add `FIRST_ALLOWANCE` places on average. That halves with each `PLACES_FOR_A_HALVING`,
/// so a billion samples make little more than a million places.
pub const MAX_UNTHINNED: usize = 500_000;
const FIRST_ALLOWANCE: f64 = 64.0;
const PLACES_FOR_A_HALVING: f64 = 30_000.0;
/// Deeper than this, a path always leaves out methods that it already has.
const FULL_DEPTH: usize = 512;

/// A frame, and the place of its caller.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Step {
    pub parent: Option<u32>,
    pub frame: Frame,
}

#[derive(Default)]
pub struct Tree {
    places: Interner<Step>,
    nodes: Interner<Node>,
    node_of_place: Vec<u32>,
    depth_of_node: Vec<u32>,
    /// A new path is kept each time that their chances add up to one.
    chances: f64,
    pub is_coarse: bool,
    pub is_thinned: bool,
}

impl Tree {
    pub fn place(&self, place: u32) -> Step {
        self.places.values()[place as usize]
    }

    /// Every place is less than this.
    pub fn node(&self, node: u32) -> Node {
        self.nodes.values()[node as usize]
    }

    pub fn node_of(&self, place: u32) -> u32 {
        self.node_of_place[place as usize]
    }

    pub fn depth(&self, node: u32) -> u64 {
        self.depth_of_node[node as usize].into()
    }

    /// The place of a path, given outermost first, and the number of such samples that this one stands for. `None` if
    /// another stands for it. `intervals` is its length.
    pub fn intern(&mut self, path: &[Frame], intervals: f64) -> Option<(u32, f64)> {
        let whole = without_recursion(path, FULL_DEPTH);
        if self.node_of_place.len() < MAX_LINED {
            return Some((self.add(None, whole.iter().copied())?, 1.0));
        }
        self.is_coarse = true;
        if let (place, []) = self.follow(&whole) {
            return Some((place?, 1.0));
        }
        let short = without_recursion(path, 0);
        let (parent, missing) = self.follow(&short);
        let chance = match self.node_of_place.len().checked_sub(MAX_UNTHINNED) {
            Some(excess) if !missing.is_empty() => {
                let allowance = FIRST_ALLOWANCE * (-(excess as f64) / PLACES_FOR_A_HALVING).exp2();
                (allowance * intervals.max(1.0) / missing.len() as f64).min(1.0)
            }
            _ => 1.0,
        };
        self.is_thinned |= chance < 1.0;
        self.chances += chance;
        if self.chances < 1.0 {
            return None;
        }
        self.chances -= 1.0;
        Some((self.add(parent, missing.iter().map(|&frame| Frame { line: 0, ..frame }))?, 1.0 / chance))
    }

    /// The place here of one of `other`'s. `copied` has those that are here already.
    pub fn copy(&mut self, other: &Tree, place: u32, copied: &mut FxHashMap<u32, u32>) -> u32 {
        let path = std::iter::successors(Some(place), |&it| other.place(it).parent);
        for missing in Vec::from_iter(path.take_while(|it| !copied.contains_key(it))).into_iter().rev() {
            let Step { parent, frame } = other.place(missing);
            copied
                .extend(self.add(parent.map(|it| copied[&it]), [frame].into_iter()).map(|it| (missing, it)));
        }
        copied[&place]
    }

    /// The last place of the path that there is, with or without lines, and the frames after it.
    fn follow<'p>(&mut self, mut path: &'p [Frame]) -> (Option<u32>, &'p [Frame]) {
        let mut parent = None;
        while let [frame, rest @ ..] = path {
            let mut known =
                |line| self.places.intern_within(Step { parent, frame: Frame { line, ..*frame } }, 0);
            let Some(place) = known(frame.line).or_else(|| known(0)) else { break };
            (parent, path) = (Some(place), rest);
        }
        (parent, path)
    }

    fn add(&mut self, parent: Option<u32>, frames: impl Iterator<Item = Frame>) -> Option<u32> {
        frames.fold(parent, |parent, frame| {
            // A path's places were mostly added one after another, and the table's lines are seldom in the CPU's cache.
            let (step, next) = (Step { parent, frame }, parent.map_or(0, |it| it + 1));
            let is_next = self.places.values().get(next as usize) == Some(&step);
            let place = if is_next { next } else { self.places.intern(step) };
            if place as usize == self.node_of_place.len() {
                let parent = parent.map(|parent| self.node_of(parent));
                let node = self.nodes.intern(Node { parent, method: frame.method });
                if node as usize == self.depth_of_node.len() {
                    self.depth_of_node
                        .push(parent.map_or(0, |parent| self.depth_of_node[parent as usize]) + 1);
                }
                self.node_of_place.push(node);
            }
            Some(place)
        })
    }
}

/// Leaves out the callers after the first `kept` whose methods the path already has.
fn without_recursion(path: &[Frame], kept: usize) -> Cow<'_, [Frame]> {
    if path.len() <= kept + 1 {
        return path.into();
    }
    let mut seen = FxHashSet::default();
    let stays = |&(index, frame): &(usize, &Frame)| {
        seen.insert(frame.method) || index < kept || index + 1 == path.len()
    };
    path.iter().enumerate().filter(stays).map(|(_, &frame)| frame).collect()
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub fn path(methods: &[u32]) -> Vec<Frame> {
        methods.iter().map(|&method| Frame { method, line: 1 }).collect()
    }

    #[test]
    fn two_lines_of_a_caller_are_two_places_of_one_node() {
        let mut tree = Tree::default();
        let [first, second] = [10, 11].map(|line| {
            tree.intern(&[Frame { method: 2, line }, Frame { method: 3, line: 5 }], 1.0).unwrap().0
        });
        assert_ne!(first, second);
        assert_eq!((tree.node_of(first), tree.depth(tree.node_of(first))), (tree.node_of(second), 2));
    }

    #[test]
    fn deep_recursion_keeps_every_method_and_the_leaf() {
        let mut tree = Tree::default();
        let leaf =
            tree.intern(&path(&[vec![2], vec![3; 5000], vec![4], vec![3; 5000]].concat()), 1.0).unwrap().0;
        assert_eq!((tree.place(leaf).frame.method, tree.place(leaf - 1).frame.method), (3, 4));
        assert_eq!(tree.depth(tree.node_of(leaf)), FULL_DEPTH as u64 + 2);
    }

    #[test]
    fn a_full_tree_all_but_stops_growing_and_keeps_each_methods_total() {
        let (mut tree, mut random) = (Tree::default(), fastrand::Rng::with_seed(1));
        // Of methods 0 to 3, each is on the stacks of one phase, under callers that hardly ever repeat.
        let mut totals = [0.0; 4];
        for phase in [0, 1, 2, 3].into_iter().flat_map(|phase| [phase; 8_000]) {
            let callers = (0..100).map(|_| random.u32(10..100_000));
            let methods: Vec<_> = callers.chain([phase, 9]).collect();
            if let Some((leaf, samples)) = tree.intern(&path(&methods), 1.0) {
                totals[tree.place(tree.place(leaf).parent.unwrap()).frame.method as usize] += samples;
            }
        }
        assert!(totals.iter().all(|total| (7_800.0..8_200.0).contains(total)), "{totals:?}");
        assert!(tree.is_thinned && tree.node_of_place.len() < 750_000, "{}", tree.node_of_place.len());
    }
}
