//! How often each line of source ran, from the counts of its steps.
//!
//! Steps that can follow one another, as those of a statement over several lines do, are one run of the line. Those
//! that cannot, such as the copies of a `finally` block, add up. So a line's count is the fewest runs that explain the
//! counts of all its steps.

use super::flow::{End, Flow, OUTSIDE, Role};

/// Only so many of a line's steps, the most executed, are looked at. It bounds the work on generated code.
const MOST_STEPS: usize = 256;

impl Flow {
    /// In order of line. `ran` has each step's count.
    pub(super) fn line_counts(&self, ran: &[u64]) -> Vec<(u16, u64)> {
        let mut steps: Vec<usize> =
            (0..self.steps.len()).filter(|&it| self.steps[it].role <= Role::Glue).collect();
        steps.sort_by_key(|&it| (self.steps[it].line, self.steps[it].role, u64::MAX - ran[it]));
        let mut paths = None;
        let count = |of_line: &[usize]| {
            let first = self.steps[of_line[0]];
            let counted = of_line.iter().take_while(|&&it| self.steps[it].role == first.role && ran[it] > 0);
            let mut counted: Vec<usize> = counted.copied().take(MOST_STEPS).collect();
            if counted.len() < 2 || first.line == 0 {
                return (first.line, ran[of_line[0]]);
            }
            counted.sort_unstable();
            let earlier = paths.get_or_insert_with(|| Paths::new(self)).earlier(&counted);
            (first.line, fewest_runs(counted.iter().map(|&it| ran[it]).collect(), &earlier))
        };
        steps.chunk_by(|&a, &b| self.steps[a].line == self.steps[b].line).map(count).collect()
    }

    fn are_copies(&self, one: usize, other: usize) -> bool {
        let innermost =
            |step| self.inlined.iter().rfind(|it| (it.first_step..=it.last_step).contains(&(step as u16)));
        innermost(one)
            .zip(innermost(other))
            .is_some_and(|(a, b)| a.original == b.original && a.copy != b.copy)
    }
}

/// Every way from step to step.
struct Paths<'f> {
    flow: &'f Flow,
    /// For each step, those that can follow it, and whether that starts a loop's next round.
    next: Vec<Vec<(usize, bool)>>,
}

impl<'f> Paths<'f> {
    fn new(flow: &'f Flow) -> Self {
        let mut next = vec![Vec::new(); flow.steps.len()];
        let mut add = |from: u16, to: u16| {
            if from != OUTSIDE && usize::from(to) < flow.steps.len() {
                next[usize::from(from)].push((usize::from(to), false));
            }
        };
        flow.all_edges().for_each(|edge| add(edge.from, edge.to));
        (0..)
            .zip(&flow.steps)
            .filter(|it| it.1.end == End::Call)
            .for_each(|(index, _)| add(index, index + 1));
        for entry in &flow.entries {
            let can_leave = |&step: &u16| flow.steps[usize::from(step)].end != End::Quiet;
            (entry.first_step..entry.end_step).filter(can_leave).for_each(|step| add(step, entry.target));
        }
        // Lowest first, so that a coroutine's loops are entered by their heads and not where they resume.
        next.iter_mut().for_each(|it| it.sort_unstable());
        let (mut is_seen, mut is_on_path) = (vec![false; next.len()], vec![false; next.len()]);
        let mut path = vec![(0, 0)];
        while let Some((step, nth)) = path.pop() {
            (is_seen[step], is_on_path[step]) = (true, nth < next[step].len());
            if let Some((to, goes_back)) = next[step].get_mut(nth) {
                *goes_back = is_on_path[*to];
                path.push((step, nth + 1));
                path.extend((!is_seen[*to]).then_some((*to, 0)));
            }
        }
        Self { flow, next }
    }

    /// For each of one line's `steps`, those that can come before it in one run, by their places in that list.
    fn earlier(&self, steps: &[usize]) -> Vec<Vec<usize>> {
        // A loop's next round is another run of the line, unless the loop began in this one.
        let is_begun = self.reached(steps, |_| false);
        let line = self.flow.steps[steps[0]].line;
        let is_same_run = |head: usize| is_begun[head] || self.flow.steps[head].line == line;
        let reached: Vec<_> = steps.iter().map(|&step| self.reached(&[step], is_same_run)).collect();
        let precedes = |a: usize, b: usize| {
            reached[a][steps[b]]
                && (a < b || !reached[b][steps[a]])
                && !self.flow.are_copies(steps[a], steps[b])
        };
        (0..steps.len()).map(|b| (0..steps.len()).filter(|&a| precedes(a, b)).collect()).collect()
    }

    fn reached(&self, from: &[usize], may_go_back_to: impl Fn(usize) -> bool) -> Vec<bool> {
        let (mut is_reached, mut pending) = (vec![false; self.next.len()], from.to_vec());
        while let Some(step) = pending.pop() {
            for &(to, goes_back) in &self.next[step] {
                if (!goes_back || may_go_back_to(to)) && !std::mem::replace(&mut is_reached[to], true) {
                    pending.push(to);
                }
            }
        }
        is_reached
    }
}

/// Lets as many executions as possible continue a run from an earlier step, and counts the others. That is a maximum
/// matching, found by augmenting paths (Dilworth's theorem, with weights).
fn fewest_runs(counts: Vec<u64>, earlier: &[Vec<usize>]) -> u64 {
    let len = counts.len();
    let (mut runs, mut ending, mut passed) = (0, counts.clone(), vec![vec![0; len]; len]);
    for (step, mut starting) in counts.into_iter().enumerate() {
        while starting > 0 {
            // Each giver is asked by a taker, which can spare what it has from the giver before.
            let (mut asked_by, mut had_from) = (vec![None; len], vec![None; len]);
            let (mut takers, mut found) = (std::collections::VecDeque::from([step]), None);
            while let Some(taker) = takers.pop_front().filter(|_| found.is_none()) {
                for &giver in &earlier[taker] {
                    if asked_by[giver].is_some() {
                        continue;
                    }
                    asked_by[giver] = Some(taker);
                    found = found.or((ending[giver] > 0).then_some(giver));
                    for other in (0..len).filter(|&it| it != step && passed[giver][it] > 0) {
                        takers.extend(had_from[other].is_none().then_some(other));
                        had_from[other].get_or_insert(giver);
                    }
                }
            }
            let Some(last) = found else { break };
            let link = |giver: usize| Some((giver, asked_by[giver]?));
            let links: Vec<_> =
                std::iter::successors(link(last), |&(_, taker)| link(had_from[taker]?)).collect();
            let spare = links.iter().filter_map(|&(_, taker)| Some(passed[had_from[taker]?][taker]));
            let amount = spare.fold(starting.min(ending[last]), u64::min);
            for (giver, taker) in links {
                passed[giver][taker] += amount;
                had_from[taker].inspect(|&before| passed[before][taker] -= amount);
            }
            starting -= amount;
            ending[last] -= amount;
        }
        runs += starting;
    }
    runs
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_runs_are_the_largest_sum_of_steps_that_exclude_each_other(
            counts in prop::collection::vec(1..1u64 << 40, 7),
            ways in prop::collection::vec((0..7usize, 0..7usize), 0..12),
        ) {
            let mut before = [0u8; 7];
            for step in 0..7 {
                ways.iter().filter(|it| it.1 == step && it.0 < step).for_each(|it| before[step] |= before[it.0] | 1 << it.0);
            }
            let members = |set: u8| (0..7).filter(move |step| set >> step & 1 != 0);
            let exclusive = (0..128).filter(|&set| members(set).all(|step| before[step] & set == 0));
            let largest = exclusive.map(|set| members(set).map(|step| counts[step]).sum()).max();
            prop_assert_eq!(Some(super::fewest_runs(counts, &before.map(|set| members(set).collect()))), largest);
        }
    }
}
