//! The sampled call paths. Past its limits a path loses callers, but never its running method.

use rustc_hash::{FxHashMap, FxHashSet};

pub const MAX_NODES: usize = 500_000;
/// Deeper than this, a path leaves out methods that it already has, which changes no total time.
const FULL_DEPTH: usize = 512;

#[derive(Clone, Copy)]
pub struct Node {
    pub parent: Option<u32>,
    pub method: u32,
    pub depth: u32,
}

#[derive(Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
    children: FxHashMap<(Option<u32>, u32), u32>,
    /// Some path has lost callers for lack of room.
    pub coarsened: bool,
}

impl Tree {
    /// The node of a path, given outermost first.
    pub fn intern(&mut self, path: &[u32]) -> Option<u32> {
        let (&leaf, callers) = path.split_last()?;
        let (full, deep) = callers.split_at(callers.len().min(FULL_DEPTH));
        let mut seen: FxHashSet<u32> =
            if deep.is_empty() { FxHashSet::default() } else { full.iter().copied().collect() };
        let mut parent = None;
        for &method in full.iter().chain(deep.iter().filter(|&&method| seen.insert(method))) {
            parent = self.child(parent, method, MAX_NODES).or(parent);
        }
        self.child(parent, leaf, MAX_NODES + MAX_NODES / 2).or_else(|| self.child(None, leaf, usize::MAX))
    }

    fn child(&mut self, parent: Option<u32>, method: u32, limit: usize) -> Option<u32> {
        if let Some(&node) = self.children.get(&(parent, method)) {
            return Some(node);
        }
        if self.nodes.len() >= limit {
            self.coarsened = true;
            return None;
        }
        let depth = parent.map_or(0, |parent| self.nodes[parent as usize].depth) + 1;
        self.nodes.push(Node { parent, method, depth });
        let node = self.nodes.len() as u32 - 1;
        self.children.insert((parent, method), node);
        Some(node)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deep_recursion_keeps_every_method_and_the_leaf() {
        let path: Vec<u32> = [vec![2], vec![3; 5000], vec![4], vec![3; 5000]].concat();
        let mut tree = Tree::default();
        let leaf = tree.intern(&path).unwrap() as usize;
        assert_eq!(
            (tree.nodes[leaf].method, tree.nodes[leaf - 1].method, tree.nodes.len()),
            (3, 4, FULL_DEPTH + 2)
        );
    }

    #[test]
    fn a_full_tree_stops_growing_but_keeps_the_leaf() {
        let mut tree = Tree::default();
        for n in 0..1_000_000 {
            let leaf = tree.intern(&[n / 1000, n % 1000, 7]).unwrap();
            assert_eq!(tree.nodes[leaf as usize].method, 7);
        }
        assert!(tree.coarsened && tree.nodes.len() <= MAX_NODES * 3 / 2 + 1);
    }
}
