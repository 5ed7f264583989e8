//! Chooses the edges that get counters.
//!
//! The edges without one form a tree that spans the steps and the outside, so their counts follow from the others'
//! (Knuth and Stevenson, 1973). The likeliest edges go into that tree first.

use super::flow::{End, Free, OUTSIDE, Step};
use super::graph::{Graph, Hazard};
use super::likelihood;
use super::way::Way;
use crate::coroutine::StateMachine;
use crate::instruction::{Instruction, Kind};
use crate::opcode::*;

type Test<'t> = &'t dyn Fn(&Instruction<'_>) -> bool;

pub(super) struct Placement {
    pub steps: Vec<Step>,
    pub counted: Vec<Way>,
    /// So many of those, from the first, count the method's calls.
    pub call_edges: usize,
    /// The steps that come before those edges. Their losses are calls too.
    pub opening: Vec<u16>,
    /// A union-find of the steps that free edges join. The last is the outside.
    joined: Vec<u16>,
}

impl Placement {
    pub fn new(graph: &mut Graph<'_>, may_initialise: Test<'_>, machine: Option<StateMachine>) -> Self {
        let steps = split_into_steps(graph);
        let (joined, counted) = ((0..=steps.len() as u16).collect(), Vec::with_capacity(steps.len() + 1));
        let mut placement = Self { steps, counted, call_edges: 0, opening: Vec::new(), joined };
        let mut forks = Vec::new();
        match machine {
            Some(it) => placement.counted.extend([Way::Start(graph.index(it.start_pc)), Way::Return(0)]),
            None => placement.count_calls(graph, may_initialise, &mut forks),
        }
        placement.call_edges = placement.counted.len() - usize::from(machine.is_some());
        let returns = placement.free_sole_ways(graph);
        forks.sort_unstable();
        let is_open_fork = |index: usize| graph.ops[index].is_fork() && forks.binary_search(&index).is_err();
        if (0..graph.ops.len()).any(is_open_fork) {
            let mut ways = likelihood::of_ways(graph);
            ways.retain(|(way, _)| match *way {
                Way::Return(to) => returns.binary_search(&to).is_ok(),
                _ => way.ends().0.is_some_and(is_open_fork),
            });
            ways.sort_by(|a, b| b.1.total_cmp(&a.1));
            ways.into_iter().for_each(|(way, _)| placement.free_if_possible(graph, way));
        } else {
            placement.counted.extend(returns.into_iter().map(Way::Return));
        }
        placement
    }

    /// A method that begins with tests has its calls counted on the ways out of them, which need counters anyway.
    /// `forks` gets those tests.
    fn count_calls(&mut self, graph: &Graph<'_>, may_initialise: Test<'_>, forks: &mut Vec<usize>) {
        let (mut pending, mut targets) = (vec![Way::Return(0)], Vec::new());
        while let Some(way) = pending.pop() {
            let to = way.ends().1;
            match test_at(graph, may_initialise, to) {
                Some(fork) => {
                    self.free_if_possible(graph, way);
                    self.opening.extend(graph.ops[to].step..=graph.ops[fork].step);
                    pending.extend(Way::out_of(graph, fork, &mut targets));
                    forks.push(fork);
                }
                None => self.counted.push(way),
            }
        }
    }

    /// A step's only way out is taken at least as often as any way in. Returns the instructions after calls.
    fn free_sole_ways(&mut self, graph: &Graph<'_>) -> Vec<usize> {
        let mut returns = Vec::new();
        for (index, op) in graph.ops.iter().enumerate() {
            self.counted.extend(op.is_entry.then_some(Way::Entry(index)));
            let next = graph.ops.get(index + 1).filter(|_| op.instruction.falls_through());
            match next {
                _ if op.is_fork() => {}
                None if op.instruction.kind == Kind::Branch && !op.is_jsr() => {
                    let to = graph.index(op.instruction.branch_target());
                    self.free_if_possible(graph, Way::Jump { from: index, to });
                }
                Some(next) if op.hazard != Hazard::Leaves => {
                    if next.step != op.step {
                        self.free_if_possible(graph, Way::Fall(index + 1));
                    }
                }
                _ => {
                    self.link(op.step, OUTSIDE);
                    // A frame that waits for a monitor shows the next instruction, which must be its counter's.
                    if op.instruction.kind == Kind::Monitor {
                        self.counted.extend(next.map(|_| Way::Return(index + 1)));
                    } else {
                        returns.extend(next.map(|_| index + 1));
                    }
                }
            }
        }
        returns
    }

    fn free_if_possible(&mut self, graph: &Graph<'_>, way: Way) {
        let (from, to) = way.ends();
        if !self.link(from.map_or(OUTSIDE, |from| graph.ops[from].step), graph.ops[to].step) {
            self.counted.push(way);
        }
    }

    /// Adds an edge to the tree, unless it closes a cycle.
    fn link(&mut self, from: u16, to: u16) -> bool {
        let (from_set, to_set, outside) = (self.set(from), self.set(to), self.set(OUTSIDE));
        if from_set == to_set {
            return false;
        }
        self.joined[usize::from(from_set)] = to_set;
        // Each step keeps its edge towards the outside, so those on the way to the former root turn around.
        let (mut step, mut free) =
            if from_set == outside { (to, Free::From(from)) } else { (from, Free::To(to)) };
        while step != OUTSIDE {
            (step, free) = match std::mem::replace(&mut self.steps[usize::from(step)].free, free) {
                Free::To(parent) => (parent, Free::From(step)),
                Free::From(parent) => (parent, Free::To(step)),
            };
        }
        true
    }

    fn set(&mut self, step: u16) -> u16 {
        let mut step = step.min(self.steps.len() as u16);
        while self.joined[usize::from(step)] != step {
            let grandparent = self.joined[usize::from(self.joined[usize::from(step)])];
            self.joined[usize::from(step)] = grandparent;
            step = grandparent;
        }
        step
    }
}

/// The fork that ends the code from `start`, if there is one way in, and nothing could tell that it has run: it
/// stores to no object, calls nothing and starts no initialiser. A call that stands in it has as good as not begun.
fn test_at(graph: &Graph<'_>, may_initialise: Test<'_>, start: usize) -> Option<usize> {
    for (index, op) in graph.ops.iter().enumerate().skip(start) {
        let it = &op.instruction;
        let is_unseen = match it.kind {
            Kind::Quiet | Kind::LoadConstant => op.hazard == Hazard::None && it.falls_through(),
            Kind::Fallible => {
                !matches!(it.opcode(), IASTORE..=SASTORE | PUTSTATIC | PUTFIELD | NEW..=ANEWARRAY | MULTIANEWARRAY)
                    && !may_initialise(it)
                    && op.hazard != Hazard::Leaves
            }
            _ => op.is_fork(),
        };
        if !is_unseen || op.in_try || !graph.has_one_way_in(index) {
            break;
        }
        if op.is_fork() {
            return Some(index);
        }
    }
    None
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
            _ => steps.push(Step {
                line: op.line,
                instructions: 1,
                free: Free::To(OUTSIDE),
                role: op.role,
                end,
            }),
        }
        op.step = (steps.len() - 1) as u16;
        goes_on = op.goes_straight_on();
    }
    steps
}
