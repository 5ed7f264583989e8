//! The search for the deepest method whose knock-out removes the load.
//!
//! Every caller of the hotspot removes it too, so the search starts at the suspect and works outwards.

use anyhow::Result;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Effect {
    /// This share of the load went.
    Removes(f64),
    Stays,
    /// The experiment says nothing of the method, for this reason.
    Unclear(&'static str),
}

#[derive(Debug, PartialEq)]
pub(super) enum Outcome {
    Proven {
        method: usize,
        removed: f64,
        /// The next deeper method that was tested; it left the load in place.
        callee: Option<usize>,
    },
    /// Two experiments on this method contradict each other.
    Inconsistent(usize),
    Nothing,
}

/// `candidates` lists the innermost first. `test` is told whether an experiment is a confirmation.
pub(super) fn outwards(
    candidates: &[usize],
    mut test: impl FnMut(usize, bool) -> Result<Effect>,
) -> Result<Outcome> {
    let mut callee = None;
    for &method in candidates {
        match test(method, false)? {
            Effect::Stays => callee = Some(method),
            Effect::Unclear(_) => {}
            // A load that comes and goes could have fooled one experiment.
            Effect::Removes(first) => {
                return Ok(match test(method, true)? {
                    Effect::Removes(second) => Outcome::Proven { method, removed: first.min(second), callee },
                    _ => Outcome::Inconsistent(method),
                });
            }
        }
    }
    Ok(Outcome::Nothing)
}

#[cfg(test)]
mod tests {
    use super::Effect::{Removes, Stays, Unclear};
    use super::*;

    /// The verdict after experiments with these effects, and the methods that were tested.
    fn after(effects: &[Effect]) -> (Outcome, Vec<usize>) {
        let mut order = Vec::new();
        let outcome = outwards(&[5, 4, 3], |method, _| {
            order.push(method);
            Ok(effects[order.len() - 1])
        });
        (outcome.unwrap(), order)
    }

    #[test]
    fn a_guilty_suspect_is_the_only_method_knocked_out() {
        let outcome = Outcome::Proven { method: 5, removed: 0.8, callee: None };
        assert_eq!(after(&[Removes(0.9), Removes(0.8)]), (outcome, vec![5, 5]));
    }

    #[test]
    fn an_innocent_suspect_is_cleared_and_an_unclear_method_passed_over() {
        let outcome = Outcome::Proven { method: 3, removed: 1.0, callee: Some(5) };
        assert_eq!(after(&[Stays, Unclear(""), Removes(1.0), Removes(1.0)]), (outcome, vec![5, 4, 3, 3]));
    }

    #[test]
    fn one_lucky_experiment_proves_nothing() {
        assert_eq!(after(&[Removes(1.0), Stays]).0, Outcome::Inconsistent(5));
        assert_eq!(after(&[Stays; 3]).0, Outcome::Nothing);
    }
}
