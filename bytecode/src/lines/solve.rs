//! Turns a method's counters into the counts of its lines, sites and loops.

use super::flow::{Edge, End, Flow, Free, OUTSIDE, Role, SiteKind};
use super::target::Target;

/// The values of a flow's counters.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reading {
    /// The edge counters, then the loss counters.
    pub counters: Vec<u64>,
    /// The calls that may have been between two counters at the end. With any, counts are lower bounds.
    pub in_transit: u64,
    /// The same for the start.
    pub begun: u64,
}

/// Lines are those of the class file, and 0 where it has none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub bytecodes: u64,
    /// In order, each line with how often it ran.
    pub lines: Vec<(u16, u64)>,
    /// One for each instruction or handler.
    pub sites: Vec<SiteCount>,
    /// The line of each loop's head, and the jumps back to it.
    pub loops: Vec<(u16, u64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SiteCount {
    pub line: u16,
    pub kind: SiteKind,
    /// As [`Counters::target`](crate::Counters::target) numbered it.
    pub target: Target,
    pub count: u64,
    /// At least so many of a site's calls came back.
    pub returned: u64,
}

/// How often a step ran, and how often its free edge was taken. Sums and differences of counters.
#[derive(Clone, Copy, Default)]
struct Passes {
    ran: i64,
    free: i64,
}

/// The edges into a step, or those out of it, apart from its free one.
#[derive(Clone, Copy, Default)]
struct Side {
    sum: i64,
    /// Whether it has any but losses.
    has_edges: bool,
    /// Whether a difference went into the sum.
    is_mixed: bool,
}

impl Flow {
    /// The instructions executed. Only the sum is kept from falling below 0, so that those of several readings add up.
    pub fn bytecodes(&self, reading: &Reading) -> u64 {
        self.total(&self.passes(reading))
    }

    pub fn solve(&self, reading: &Reading) -> Counts {
        let mut passes = self.passes(reading);
        passes.iter_mut().for_each(|it| *it = Passes { ran: it.ran.max(0), free: it.free.max(0) });
        let line_of = |step: u16| self.steps[usize::from(step)].line;

        let lines = self.line_counts(&passes.iter().map(|it| it.ran as u64).collect::<Vec<_>>());

        let counts = reading.counters[..self.edges.len()]
            .iter()
            .copied()
            .chain(passes.iter().map(|it| it.free as u64));
        let mut returned: Vec<u64> = passes.iter().map(|it| it.ran as u64).collect();
        let mut heads = std::collections::BTreeMap::<u16, u64>::new();
        for (Edge { from, to }, count) in self.all_edges().zip(counts).filter(|it| it.0.to != OUTSIDE) {
            if from != OUTSIDE && to <= from && self.steps[usize::from(to)].role != Role::Machinery {
                *heads.entry(to).or_default() += count;
            }
            if let Some(before) = usize::from(to).checked_sub(1)
                && from == if self.steps[before].end == End::Call { OUTSIDE } else { to - 1 }
            {
                returned[before] = returned[before].min(count);
            }
        }

        let sites = self.sites.iter().map(|site| {
            let at = usize::from(site.at);
            let (step, count, returned) = match site.kind {
                SiteKind::Catch => (self.edges[at].to, reading.counters[at], 0),
                _ => (site.at, passes[at].ran as u64, returned[at]),
            };
            SiteCount { line: line_of(step), kind: site.kind, target: site.target, count, returned }
        });
        let loops = heads.into_iter().map(|(head, count)| (line_of(head), count)).collect();

        Counts { bytecodes: self.total(&passes), lines, sites: sites.collect(), loops }
    }

    fn total(&self, passes: &[Passes]) -> u64 {
        let own = self.steps.iter().zip(passes).filter(|(step, _)| step.role != Role::Foreign);
        own.map(|(step, it)| i64::from(step.instructions) * it.ran).sum::<i64>().max(0) as u64
    }

    /// The least that agrees with `reading`. What comes into a step also leaves it, so its
    /// other edges give the count of its free one.
    fn passes(&self, reading: &Reading) -> Vec<Passes> {
        let (mut ins, mut outs) =
            (vec![Side::default(); self.steps.len()], vec![Side::default(); self.steps.len()]);
        let add = |sides: &mut [Side], step: usize, count: i64, is_mixed: bool| {
            if let Some(side) = sides.get_mut(step) {
                *side = Side { sum: side.sum + count, has_edges: true, is_mixed: side.is_mixed || is_mixed };
            }
        };
        let (edges, losses) = reading.counters.split_at(self.edges.len());
        for (edge, &count) in self.edges.iter().zip(edges) {
            add(&mut outs, edge.from.into(), count as i64, false);
            add(&mut ins, edge.to.into(), count as i64, false);
        }
        for (loss, &count) in self.losses.iter().zip(losses) {
            outs.get_mut(usize::from(loss.step)).into_iter().for_each(|it| it.sum += count as i64);
        }
        let mut passes = vec![Passes::default(); self.steps.len()];
        for step in self.order() {
            let free = self.steps[step].free;
            // A difference puts each call that is between two counters on the free edge, which it may never take.
            let (whole, rest, doubt) = match free {
                Free::To(_) => (&mut ins, outs[step], reading.in_transit as i64),
                Free::From(_) => (&mut outs, ins[step], reading.begun as i64),
            };
            let Side { sum: ran, is_mixed, .. } = whole[step];
            let (count, is_difference) = (ran - rest.sum, is_mixed || rest.has_edges);
            add(whole, free.parent(), count, is_difference);
            let least = |count: i64, is_in_doubt: bool| count - i64::from(is_in_doubt) * doubt;
            passes[step] = Passes { ran: least(ran, is_mixed), free: least(count, is_difference) };
        }
        passes
    }

    /// The steps, each before its parent.
    fn order(&self) -> Vec<usize> {
        let mut awaited = vec![0u16; self.steps.len()];
        for step in &self.steps {
            awaited.get_mut(step.free.parent()).into_iter().for_each(|it| *it += 1);
        }
        let mut order: Vec<usize> = (0..self.steps.len()).filter(|&step| awaited[step] == 0).collect();
        for index in 0..self.steps.len() {
            let parent = self.steps[order[index]].free.parent();
            if let Some(awaited) = awaited.get_mut(parent) {
                *awaited -= 1;
                order.extend((*awaited == 0).then_some(parent));
            }
        }
        order
    }
}

#[cfg(test)]
mod tests {
    use super::super::flow::Step;
    use super::*;
    use proptest::prelude::*;

    const STEPS: u16 = 6;

    /// A flow with just the edges that these calls take. The `order` decides which are free.
    fn flow_of(calls: &[Vec<Edge>], order: u16) -> Flow {
        let mut edges: Vec<Edge> = calls.concat();
        edges.sort_by_key(|it| ((it.from.wrapping_mul(31) ^ it.to).wrapping_mul(order), it.from, it.to));
        edges.dedup();
        let step =
            Step { line: 1, instructions: 1, free: Free::To(OUTSIDE), role: Role::Source, end: End::Quiet };
        let (mut steps, mut tree) = ([step; STEPS as usize], vec![OUTSIDE]);
        while let Some(at) = edges.iter().position(|it| tree.contains(&it.from) != tree.contains(&it.to)) {
            let Edge { from, to } = edges.remove(at);
            let (step, free) = if tree.contains(&to) { (from, Free::To(to)) } else { (to, Free::From(from)) };
            steps[usize::from(step)].free = free;
            tree.push(step);
        }
        Flow { steps: steps.into(), edges: edges.into(), ..Flow::default() }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn a_call_that_is_cut_adds_nothing_that_it_does_not_run(
            paths in prop::collection::vec(prop::collection::vec(0..STEPS, 1..6), 2..6),
            (order, begun, unfinished) in (any::<u16>(), 0..3usize, 0..3usize),
        ) {
            let edges = |path: &Vec<u16>| {
                let ends = [&[OUTSIDE], &path[..], &[OUTSIDE]].concat();
                ends.windows(2).map(|it| Edge { from: it[0], to: it[1] }).collect()
            };
            let mut calls: Vec<Vec<Edge>> = paths.iter().map(edges).collect();
            let flow = flow_of(&calls, order);
            let times = |calls: &[Vec<Edge>], is: &dyn Fn(&Edge) -> bool| calls.concat().iter().filter(|it| is(it)).count();
            let whole: Vec<_> = (0..STEPS).map(|step| times(&calls, &|it| it.to == step) as i64).collect();
            let (begun, unfinished) = (begun.min(paths[0].len()), unfinished.min(paths[1].len()));
            calls[0].drain(..begun);
            calls[1].truncate(paths[1].len() + 1 - unfinished);
            let counters = flow.edges.iter().map(|edge| times(&calls, &|it| it == edge) as u64).collect();
            let reading = Reading { counters, begun: (begun > 0).into(), in_transit: (unfinished > 0).into() };
            for (passes, whole) in flow.passes(&reading).iter().zip(whole) {
                let most_missed = (begun + unfinished) as i64 + 2 * (reading.begun + reading.in_transit) as i64;
                prop_assert!((whole - most_missed..=whole).contains(&passes.ran), "{} of {whole}", passes.ran);
            }
        }
    }
}
