//! Turns sampled call paths into the times of methods and edges, in one walk of the call tree.

mod lines;

pub(crate) use lines::{derive_lines, derive_scopes};

use crate::model::{Edge, Profile};
use rustc_hash::FxHashMap;

/// Fills the methods' times and samples and the edges' times from `nodes` and `paths`, whose indexes must be
/// valid. Edges keep their `calls`; those seen only in samples are added. The times of lines and scopes come
/// from `place_times`, if there are any.
pub fn derive_times(profile: &mut Profile) {
    if !profile.place_times.is_empty() {
        derive_lines(profile);
        derive_scopes(profile);
    }
    for method in &mut profile.methods {
        (method.self_ns, method.self_waiting_ns, method.self_samples) = (0, 0, 0);
        (method.total_ns, method.total_waiting_ns, method.total_samples) = (0, 0, 0);
    }
    for edge in &mut profile.edges {
        (edge.callee_ns, edge.caller_ns) = (0, 0);
    }
    for path in &profile.paths {
        let method = &mut profile.methods[profile.nodes[path.node as usize].method as usize];
        method.self_ns += path.running_ns;
        method.self_waiting_ns += path.waiting_ns;
        method.self_samples += path.samples;
    }
    let (subtrees, first_root) = subtrees(profile);
    let mut walk = Walk {
        edge_indexes: profile
            .edges
            .iter()
            .zip(0..)
            .map(|(it, index)| ((it.caller, it.callee), index))
            .collect(),
        innermost: vec![None; profile.methods.len()],
        stack: Vec::new(),
        profile,
    };
    let mut next = first_root;
    loop {
        if let Some(node) = next {
            walk.enter(node, &subtrees[node]);
            next = subtrees[node].first_child;
        } else if let Some(node) = walk.leave() {
            next = subtrees[node].next_sibling;
        } else {
            return;
        }
    }
}

/// The time of a node with all that it calls. Only nodes that have some are linked.
#[derive(Clone, Copy, Default)]
struct Subtree {
    running_ns: u64,
    waiting_ns: u64,
    samples: u64,
    /// The part of `running_ns` with no probed frame from this node up.
    unprobed_ns: u64,
    first_child: Option<usize>,
    next_sibling: Option<usize>,
}

impl Subtree {
    fn add(&mut self, other: &Self) {
        self.running_ns += other.running_ns;
        self.waiting_ns += other.waiting_ns;
        self.samples += other.samples;
        self.unprobed_ns += other.unprobed_ns;
    }
}

fn subtrees(profile: &Profile) -> (Vec<Subtree>, Option<usize>) {
    let mut subtrees = vec![Subtree::default(); profile.nodes.len()];
    for &crate::model::PathTime { node, running_ns, waiting_ns, samples, .. } in &profile.paths {
        let own = Subtree { running_ns, waiting_ns, samples, unprobed_ns: running_ns, ..Subtree::default() };
        subtrees[node as usize].add(&own);
    }
    let mut first_root = None;
    for (index, node) in profile.nodes.iter().enumerate().rev() {
        if profile.methods[node.method as usize].kind.has_probes() {
            subtrees[index].unprobed_ns = 0;
        }
        let subtree = subtrees[index];
        if subtree.running_ns == 0 && subtree.waiting_ns == 0 && subtree.samples == 0 {
            continue;
        }
        subtrees[index].next_sibling = match node.parent {
            Some(parent) => {
                subtrees[parent as usize].add(&subtree);
                subtrees[parent as usize].first_child.replace(index)
            }
            None => first_root.replace(index),
        };
    }
    (subtrees, first_root)
}

struct Walk<'a> {
    profile: &'a mut Profile,
    edge_indexes: FxHashMap<(Option<u32>, u32), usize>,
    /// For each method, the depth of its innermost frame on `stack`.
    innermost: Vec<Option<usize>>,
    stack: Vec<Frame>,
}

struct Frame {
    node: usize,
    method: u32,
    /// The depth of the nearest probed frame, which may be this one.
    probed: Option<usize>,
    /// The depth of the next frame of the same method, towards the root.
    outer: Option<usize>,
    /// The edge by which the walk last left this frame.
    leaving_by: usize,
}

impl Walk<'_> {
    fn enter(&mut self, node: usize, subtree: &Subtree) {
        let method = self.profile.nodes[node].method;
        let has_probes = self.profile.methods[method as usize].kind.has_probes();
        let depth = self.stack.len();
        let below = depth.checked_sub(1);
        let probed_below = self.stack.last().and_then(|frame| frame.probed);

        let incoming = if has_probes {
            if below != probed_below {
                self.call(below, method, subtree.running_ns);
            }
            self.call(probed_below, method, subtree.running_ns)
        } else {
            // A probed caller has edges straight to the callbacks, so their time is not this edge's too.
            self.call(
                below,
                method,
                if below == probed_below { subtree.unprobed_ns } else { subtree.running_ns },
            )
        };

        let outer = self.innermost[method as usize].replace(depth);
        if let Some(outer) = outer {
            self.profile.edges[self.stack[outer].leaving_by].caller_ns -= subtree.running_ns;
        } else {
            self.profile.edges[incoming].callee_ns += subtree.running_ns;
            let row = &mut self.profile.methods[method as usize];
            row.total_ns += subtree.running_ns;
            row.total_waiting_ns += subtree.waiting_ns;
            row.total_samples += subtree.samples;
        }
        let probed = if has_probes { Some(depth) } else { probed_below };
        self.stack.push(Frame { node, method, probed, outer, leaving_by: incoming });
    }

    /// Charges `ns` to the edge from the frame at `depth`, and returns the edge.
    fn call(&mut self, depth: Option<usize>, callee: u32, ns: u64) -> usize {
        let caller = depth.map(|depth| self.stack[depth].method);
        let edges = &mut self.profile.edges;
        let edge = *self.edge_indexes.entry((caller, callee)).or_insert_with(|| {
            edges.push(Edge { caller, callee, ..Edge::default() });
            edges.len() - 1
        });
        if let Some(depth) = depth {
            edges[edge].caller_ns += ns;
            self.stack[depth].leaving_by = edge;
        }
        edge
    }

    fn leave(&mut self) -> Option<usize> {
        let frame = self.stack.pop()?;
        self.innermost[frame.method as usize] = frame.outer;
        Some(frame.node)
    }
}
