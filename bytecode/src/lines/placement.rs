//! Chooses the edges that get counters.
//!
//! Each step keeps at most one edge without a counter, and those edges form no cycle, so a step's count and its
//! counted edges give the count of the free one. That should be the edge taken most.

use std::cmp::Reverse;

use super::flow::{End, OUTSIDE, Step};
use super::graph::{Graph, Hazard, targets_of};
use crate::coroutine::StateMachine;
use crate::instruction::Kind;
use crate::opcode::*;

/// A counted edge, between instructions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Counted {
    /// A call of a `suspend` function starts at this instruction. It is no edge of the graph.
    Start(usize),
    /// The method's entry, or the return of a call, leads to this instruction.
    Return(usize),
    /// An exception or a `jsr` does.
    Entry(usize),
    /// The instruction before it does.
    Fall(usize),
    Jump {
        from: usize,
        to: usize,
    },
}

impl Counted {
    /// The instructions that it leads from, unless it comes from outside, and to.
    pub fn ends(self) -> (Option<usize>, usize) {
        match self {
            Self::Start(to) | Self::Return(to) | Self::Entry(to) => (None, to),
            Self::Fall(to) => (Some(to - 1), to),
            Self::Jump { from, to } => (Some(from), to),
        }
    }
}

pub(super) struct Placement {
    pub steps: Vec<Step>,
    /// That of the method's calls comes first: its entry, unless it can be resumed.
    pub counted: Vec<Counted>,
    /// A union-find of the steps that free edges join.
    joined: Vec<u16>,
}

impl Placement {
    pub fn new(graph: &mut Graph<'_>, machine: Option<StateMachine>) -> Self {
        let steps = split_into_steps(graph);
        let joined = (0..steps.len() as u16).collect();
        let mut placement = Self { steps, counted: Vec::with_capacity(graph.ops.len() / 2 + 1), joined };
        placement.counted.extend(machine.map(|it| Counted::Start(graph.index(it.start_pc))));
        placement.counted.push(Counted::Return(0));
        let mut forks = Vec::new();
        for (index, op) in graph.ops.iter().enumerate() {
            placement.counted.extend(op.is_entry.then_some(Counted::Entry(index)));
            let next = graph.ops.get(index + 1).filter(|_| op.instruction.falls_through());
            match op.instruction.kind {
                _ if op.hazard == Hazard::Leaves => {
                    placement.counted.extend(next.map(|_| Counted::Return(index + 1)))
                }
                Kind::Branch if !op.instruction.falls_through() => {
                    let to = graph.index(op.instruction.branch_target());
                    placement.free_one_of(graph, &[Counted::Jump { from: index, to }]);
                }
                Kind::Branch | Kind::Switch => forks.push(index),
                _ if next.is_some_and(|next| next.step != op.step) => {
                    placement.free_one_of(graph, &[Counted::Fall(index + 1)]);
                }
                _ => {}
            }
        }
        if !forks.is_empty() {
            placement.place_at_forks(graph, &forks);
        }
        placement
    }

    fn place_at_forks(&mut self, graph: &Graph<'_>, forks: &[usize]) {
        let (depths, throws) = (loop_depths(graph), leads_to_throw(graph));
        let (mut targets, mut edges) = (Vec::new(), Vec::new());
        for &from in forks {
            let instruction = &graph.ops[from].instruction;
            targets_of(instruction, &mut targets);
            edges.clear();
            edges.extend(targets.iter().map(|&pc| Counted::Jump { from, to: graph.index(pc) }));
            if instruction.kind == Kind::Branch && from + 1 < graph.ops.len() {
                // Values are seldom null, negative or equal. Otherwise the jump goes free, since its counter is longer.
                let seldom_jumps = matches!(instruction.opcode(), IFNULL | IFLT | IF_ICMPEQ | IF_ACMPEQ);
                edges.insert(usize::from(!seldom_jumps), Counted::Fall(from + 1));
            }
            edges.sort_by_key(|edge| {
                (throws[edge.ends().1], Reverse(depths[edge.ends().1].min(depths[from])))
            });
            self.free_one_of(graph, &edges);
        }
    }

    /// Frees the first of one step's edges that closes no cycle, and counts the others.
    fn free_one_of(&mut self, graph: &Graph<'_>, edges: &[Counted]) {
        for &edge in edges {
            let (Some(from), to) = edge.ends() else { continue };
            let (from, to) = (graph.ops[from].step, graph.ops[to].step);
            let (from_root, to_root) = (self.root(from), self.root(to));
            let step = &mut self.steps[usize::from(from)];
            if step.next == OUTSIDE && from_root != to_root {
                step.next = to;
                self.joined[usize::from(to_root)] = from_root;
            } else {
                self.counted.push(edge);
            }
        }
    }

    fn root(&mut self, mut step: u16) -> u16 {
        while self.joined[usize::from(step)] != step {
            let grandparent = self.joined[usize::from(self.joined[usize::from(step)])];
            self.joined[usize::from(step)] = grandparent;
            step = grandparent;
        }
        step
    }
}

fn split_into_steps(graph: &mut Graph<'_>) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::with_capacity(graph.ops.len());
    let mut goes_on = false;
    for op in &mut graph.ops {
        let end = match op.hazard {
            Hazard::None => End::Quiet,
            Hazard::Leaves if op.instruction.falls_through() => End::Call,
            _ => End::Throw,
        };
        match steps.last_mut() {
            Some(step) if goes_on && (step.line, step.role) == (op.line, op.role) && !op.is_target() => {
                (step.instructions, step.end) = (step.instructions + 1, end)
            }
            _ => steps.push(Step { line: op.line, instructions: 1, next: OUTSIDE, role: op.role, end }),
        }
        op.step = (steps.len() - 1) as u16;
        goes_on = op.goes_straight_on();
    }
    steps
}

/// For each instruction, how many backward branches span it.
fn loop_depths(graph: &Graph<'_>) -> Vec<i32> {
    let branches = graph.ops.iter().enumerate().filter(|(_, op)| op.instruction.kind == Kind::Branch);
    let spans = branches.map(|(index, op)| graph.index(op.instruction.branch_target())..index + 1);
    graph.coverage(spans.filter(|span| !span.is_empty()))
}

/// For each instruction, whether it comes to an `athrow` before any branch.
fn leads_to_throw(graph: &Graph<'_>) -> Vec<bool> {
    let mut throws = vec![false; graph.ops.len() + 1];
    for (index, op) in graph.ops.iter().enumerate().rev() {
        throws[index] = match op.instruction.kind {
            Kind::Throw => true,
            Kind::Return | Kind::Branch | Kind::Switch => false,
            _ => throws[index + 1],
        };
    }
    throws
}
