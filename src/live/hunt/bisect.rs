//! The search for the deepest method whose knock-out removes the load.
//!
//! Every caller of the hotspot removes it too, so a stack has a run of methods that do, then a run that do not.

use anyhow::Result;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Finding {
    /// This share of the load went.
    Removes(f64),
    Stays,
    /// The experiment says nothing of the method, for this reason.
    Unclear(&'static str),
}

#[derive(Debug, PartialEq)]
pub(super) enum Verdict {
    Proven {
        method: usize,
        removed: f64,
        /// The next deeper method that could be tested; it left the load in place.
        callee: Option<usize>,
    },
    /// Experiments that concern this method contradict each other.
    Inconsistent(usize),
    Nothing,
}

/// `candidates` lists the outermost first. `test` is told whether an experiment is a confirmation.
pub(super) fn search(
    mut candidates: Vec<usize>,
    mut test: impl FnMut(usize, bool) -> Result<Finding>,
) -> Result<Verdict> {
    // All before `low` remove the load, and none from `high` on.
    let (mut low, mut high) = (0, candidates.len());
    let mut tested = Vec::new();
    while low < high {
        let middle = (low + high) / 2;
        tested.push(candidates[middle]);
        match test(candidates[middle], false)? {
            Finding::Removes(_) => low = middle + 1,
            Finding::Stays => high = middle,
            Finding::Unclear(_) => {
                candidates.remove(middle);
                high -= 1;
            }
        }
    }
    let Some((&method, callers)) = candidates[..low].split_last() else { return Ok(Verdict::Nothing) };
    let callee = candidates.get(low).copied();
    // The search has tested the callee, if there is one.
    if let Some(&caller) = callers.last().filter(|caller| callee.is_none() && !tested.contains(caller))
        && test(caller, true)? == Finding::Stays
    {
        return Ok(Verdict::Inconsistent(method));
    }
    // A load that comes and goes could have fooled one experiment.
    Ok(match test(method, true)? {
        Finding::Removes(removed) => Verdict::Proven { method, removed, callee },
        _ => Verdict::Inconsistent(method),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(depth: usize, mut finding: impl FnMut(usize) -> Finding) -> (Verdict, Vec<usize>) {
        let mut order = Vec::new();
        let verdict = search((0..depth).collect(), |method, _| {
            order.push(method);
            Ok(finding(method))
        });
        (verdict.unwrap(), order)
    }

    fn hotspot_at(hotspot: usize) -> impl Fn(usize) -> Finding {
        move |method| if method <= hotspot { Finding::Removes(1.0) } else { Finding::Stays }
    }

    #[test]
    fn finds_the_hotspot_at_every_depth_and_tests_a_neighbour() {
        for depth in 2..40 {
            for hotspot in 0..depth {
                let (verdict, order) = run(depth, hotspot_at(hotspot));
                let callee = Some(hotspot + 1).filter(|callee| *callee < depth);
                assert_eq!(verdict, Verdict::Proven { method: hotspot, removed: 1.0, callee });
                assert_eq!(order[0], depth / 2);
                assert!(order.contains(&callee.unwrap_or_else(|| hotspot - 1)));
                assert!(order.len() <= depth.ilog2() as usize + 3);
            }
        }
    }

    #[test]
    fn passes_over_an_unclear_method() {
        let (verdict, _) =
            run(9, |method| if method == 4 { Finding::Unclear("") } else { hotspot_at(7)(method) });
        assert_eq!(verdict, Verdict::Proven { method: 7, removed: 1.0, callee: Some(8) });
    }

    #[test]
    fn one_lucky_experiment_proves_nothing() {
        let mut lucky = Some(Finding::Removes(1.0));
        assert_eq!(run(9, |_| lucky.take().unwrap_or(Finding::Stays)).0, Verdict::Inconsistent(4));
        assert_eq!(run(9, |_| Finding::Stays).0, Verdict::Nothing);
    }
}
