//! Turns a method's counters into the counts of its lines, sites and loops.

use super::flow::{Flow, OUTSIDE, Role, SiteKind};
use super::target_names::Target;

/// The values of a flow's counters.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reading {
    /// The edge counters, then the loss counters.
    pub counters: Vec<u64>,
    /// The calls that may have been between two counters. With any, counts are lower bounds.
    pub in_transit: u64,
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
}

/// How often a step ran, and how often it went on by its free edge. Sums and differences of counters.
#[derive(Clone, Copy, Default)]
struct Passes {
    ran: i64,
    went_on: i64,
}

impl Flow {
    /// The instructions executed.
    pub fn bytecodes(&self, reading: &Reading) -> u64 {
        self.total(&self.passes(reading))
    }

    pub fn solve(&self, reading: &Reading) -> Counts {
        let passes = self.passes(reading);
        let line_of = |step: u16| self.steps[usize::from(step)].line;

        let lines = self.line_counts(&passes.iter().map(|it| it.ran as u64).collect::<Vec<_>>());

        let sites = self.sites.iter().map(|site| {
            let at = usize::from(site.at);
            let (step, count) = match site.kind {
                SiteKind::Catch => (self.edges[at].to, reading.counters[at]),
                _ => (site.at, passes[at].ran as u64),
            };
            SiteCount { line: line_of(step), kind: site.kind, target: site.target, count }
        });

        let free = (0..)
            .zip(&self.steps)
            .zip(&passes)
            .map(|((from, step), it)| (from, step.next, it.went_on as u64));
        let counted =
            self.edges.iter().zip(&reading.counters).map(|(edge, &count)| (edge.from, edge.to, count));
        let is_round = |&(from, to, _): &(u16, u16, u64)| {
            from != OUTSIDE && to <= from && self.steps[usize::from(to)].role != Role::Machinery
        };
        let mut heads = std::collections::BTreeMap::<u16, u64>::new();
        for (_, to, count) in free.chain(counted).filter(is_round) {
            *heads.entry(to).or_default() += count;
        }
        let loops = heads.into_iter().map(|(head, count)| (line_of(head), count)).collect();

        Counts { bytecodes: self.total(&passes), lines, sites: sites.collect(), loops }
    }

    fn total(&self, passes: &[Passes]) -> u64 {
        let own = self.steps.iter().zip(passes).filter(|(step, _)| step.role != Role::Foreign);
        own.map(|(step, it)| u64::from(step.instructions) * it.ran as u64).sum()
    }

    /// The least that agrees with `reading`, and never less than 0.
    fn passes(&self, reading: &Reading) -> Vec<Passes> {
        let order = self.order();
        let mut passes = self.follow(&order, &reading.counters);
        if reading.in_transit > 0 {
            // The sums assume that such a call goes on by free edges, but at a fork it may not.
            let mut is_after_fork = vec![false; self.steps.len()];
            let mut is_fork = is_after_fork.clone();
            self.edges
                .iter()
                .filter(|it| it.from != OUTSIDE)
                .for_each(|it| is_fork[usize::from(it.from)] = true);
            for &step in &order {
                let may_not_go_on = is_fork[step] || is_after_fork[step];
                passes[step].ran -= i64::from(is_after_fork[step]) * reading.in_transit as i64;
                passes[step].went_on -= i64::from(may_not_go_on) * reading.in_transit as i64;
                if let Some(next) = is_after_fork.get_mut(usize::from(self.steps[step].next)) {
                    *next |= may_not_go_on;
                }
            }
        }
        passes.iter_mut().for_each(|it| *it = Passes { ran: it.ran.max(0), went_on: it.went_on.max(0) });
        passes
    }

    /// What comes into a step and does not leave by a counter goes on by its free edge.
    fn follow(&self, order: &[usize], counters: &[u64]) -> Vec<Passes> {
        let mut passes = vec![Passes::default(); self.steps.len()];
        let losses = self.losses.iter().map(|loss| (loss.step, OUTSIDE));
        for ((from, to), &count) in
            self.edges.iter().map(|edge| (edge.from, edge.to)).chain(losses).zip(counters)
        {
            passes.get_mut(usize::from(from)).into_iter().for_each(|it| it.went_on -= count as i64);
            passes.get_mut(usize::from(to)).into_iter().for_each(|it| it.ran += count as i64);
        }
        for &step in order {
            passes[step].went_on += passes[step].ran;
            let went_on = passes[step].went_on;
            passes.get_mut(usize::from(self.steps[step].next)).into_iter().for_each(|it| it.ran += went_on);
        }
        passes
    }

    /// The steps, each before the one that its free edge leads to.
    fn order(&self) -> Vec<usize> {
        let mut awaited = vec![0u16; self.steps.len()];
        for step in self.steps.iter().filter(|step| step.next != OUTSIDE) {
            awaited[usize::from(step.next)] += 1;
        }
        let mut order: Vec<usize> = (0..self.steps.len()).filter(|&step| awaited[step] == 0).collect();
        for index in 0..self.steps.len() {
            let next = usize::from(self.steps[order[index]].next);
            if let Some(awaited) = awaited.get_mut(next) {
                *awaited -= 1;
                order.extend((*awaited == 0).then_some(next));
            }
        }
        order
    }
}
