//! A regression gate on exact counts, which a noisy machine does not disturb.

mod cause;
pub(crate) mod judgement;
mod limit;
mod moved;
mod rule;

pub use judgement::Judgement;
pub use limit::CallLimit;
pub use rule::Rule;

use crate::analysis::Analysis;
use crate::analysis::baseline::{Counts, Part};
use crate::analysis::callers::Callers;
use crate::model::names::terminal_safe;
use crate::model::{Measure, Profile, Scope};
use judgement::Failure;

#[derive(Clone, Copy, Debug, Default)]
pub struct Gate {
    pub calls: Option<Rule>,
    pub bytecodes: Option<Rule>,
}

impl Gate {
    /// Compares each scope that is in both profiles, or else the whole runs. Each profile comes with what to call
    /// it. The error says why they cannot be judged.
    pub fn judge(&self, before: (&str, &Profile), after: (&str, &Profile)) -> Result<Judgement, String> {
        let mut counts = [self.counts_of(before)?, self.counts_of(after)?];
        // A placeholder that has been filled in is a new test.
        let [old, new] = &mut counts;
        old.parts
            .retain(|name, it| !it.is_placeholder() || new.parts.get(name).is_none_or(Part::is_placeholder));
        let [old, new] = &counts;
        let labels = [before.0, after.0].map(terminal_safe);
        if old.is_scoped != new.is_scoped {
            let (with, without) = (&labels[usize::from(new.is_scoped)], &labels[usize::from(old.is_scoped)]);
            return Err(format!(
                "{with} has scopes and {without} has none; record both with the same scope="
            ));
        }
        let common: Vec<&String> = new.parts.keys().filter(|name| old.parts.contains_key(*name)).collect();
        if common.is_empty() {
            return Err(format!(
                "{} and {} have no scope in common; record the baseline again",
                labels[0], labels[1]
            ));
        }
        let (expected, absent) = (old.parts.len(), old.parts.len() - common.len());
        if absent > common.len() {
            return Err(format!(
                "{} lacks {absent} of the {expected} scopes of {}. If the tests ran in several JVMs that wrote one file, \
                 give the agent build=; if those tests are gone, record the baseline again",
                labels[1], labels[0]
            ));
        }

        let mut judgement = Judgement::new(self.rules().collect(), &counts, common.len());
        if [before.1, after.1].iter().flat_map(|it| &it.scopes).any(|it| it.name == Scope::OTHERS) {
            judgement.remarks.push(
                "There were more scopes than a profile has rows for, and the rest are not judged.".into(),
            );
        }
        let later = Analysis::of(after.1);
        let (moves, callers) = (moved::find(&counts), Callers::new(&later));
        for name in common {
            let sources = moves.get(name.as_str());
            let moved = sources.map(|sources| moved::taken_out(&counts, name, sources));
            let parts = [
                &scaled(&old.parts[name], new.parts[name].entries),
                moved.as_ref().unwrap_or(&new.parts[name]),
            ];
            let tables =
                self.rules().map(|(measure, rule)| (measure, rule.breaches(measure, parts, new.is_scoped)));
            let tables: Vec<_> = tables.filter(|(_, lines)| !lines.is_empty()).collect();
            judgement.moved += usize::from(moved.is_some());
            let Some(&(measure, _)) = tables.first() else { continue };
            let is_explained = judgement.failures.len() < judgement::EXPLAINED;
            let cause =
                is_explained.then(|| cause::find(after.1, &callers, new, name, parts, measure)).flatten();
            let entries = [old, new].map(|it| it.parts[name].entries);
            judgement.failures.push(Failure { scope: name.clone(), entries, tables, cause });
        }
        Ok(judgement)
    }

    fn rules(&self) -> impl Iterator<Item = (Measure, Rule)> {
        let rules = [(Measure::Calls, self.calls), (Measure::Bytecodes, self.bytecodes)];
        rules.into_iter().filter_map(|(measure, rule)| Some((measure, rule?)))
    }

    fn counts_of(&self, (label, profile): (&str, &Profile)) -> Result<Counts, String> {
        let (label, counts) = (terminal_safe(label), Counts::of(profile));
        let tallies = || counts.parts.values().flat_map(|it| it.methods.values());
        if tallies().all(|it| it.calls == 0) && counts.parts.values().all(|it| it.statements == 0) {
            Err(format!("{label} has no calls to judge"))
        } else if tallies().any(|it| it.calls_at_least) {
            Err(format!("{label} has \"at least\" counts; record it without budget=, and heed its notes"))
        } else if self.bytecodes.is_some() && !counts.has_bytecodes {
            Err(format!("{label} has no counts of bytecodes; record it with mode=lines"))
        } else {
            Ok(counts)
        }
    }
}

/// The part as it would be with this many entries: another case of a test, or more requests, are no regression.
fn scaled(part: &Part, entries: u64) -> Part {
    let mut scaled = part.clone();
    if part.entries != entries && part.entries.min(entries) > 0 {
        let scale = |count: &mut u64| {
            let exact = (u128::from(*count) * u128::from(entries)).div_ceil(part.entries.into());
            *count = exact.try_into().unwrap_or(u64::MAX);
        };
        scale(&mut scaled.statements);
        for tally in scaled.methods.values_mut() {
            scale(&mut tally.calls);
            tally.bytecodes.iter_mut().for_each(scale);
        }
    }
    scaled
}
