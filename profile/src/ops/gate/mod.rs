//! A regression gate on exact counts, which a noisy machine does not disturb.

pub(crate) mod cause;
pub(crate) mod judgement;
mod limit;
mod moved;
pub(crate) mod rule;
mod sides;

pub use judgement::Judgement;
pub use limit::CallLimit;
pub use rule::Rule;

use crate::analysis::baseline::{Counts, Part, Tally, WHOLE_RUN};
use crate::analysis::{GroupBy, Selection, rollup};
use crate::model::names::terminal_safe;
use crate::model::units::plural;
use crate::model::{Figure, Measure, Profile, Scope};
use crate::ops::diff::is_beyond_chance;
use judgement::Failure;
use rule::{Breach, gain};
use sides::Sides;

/// What is said of a baseline for which [`Profile::has_outdated_scopes`] holds.
pub const OUTDATED: &str = "is from before a scope's counts included its work on other threads and a request's filters, \
    so it must be written anew, on a commit that you accept: use pprof-jvm gate --update, or report -o";

#[derive(Clone, Copy, Debug, Default)]
pub struct Gate {
    pub calls: Option<Rule>,
    pub bytecodes: Option<Rule>,
    pub statements: Option<CallLimit>,
    pub bytes: Option<CallLimit>,
}

impl Profile {
    /// Whether it has tests or requests, such as `GET /books`, that are each one method on one thread.
    pub fn has_outdated_scopes(&self) -> bool {
        !self.run.has_whole_scopes && self.scopes.iter().any(|it| it.is_test || it.name.contains(" /"))
    }
}

impl Gate {
    /// Compares each scope that is in both profiles, or else the whole runs. Each profile comes with what to call
    /// it. The error says why they cannot be judged.
    pub fn judge(&self, before: (&str, &Profile), after: (&str, &Profile)) -> Result<Judgement, String> {
        let profiles = [before.1, after.1];
        let sides = Sides::new([self.counts_of(before)?, self.counts_of(after)?], [before, after])?;
        let is_scoped = sides.counts[1].is_scoped;
        let (mut failures, mut extended, mut moved) = (Vec::new(), 0, 0);
        for (name, parts) in sides.common() {
            let breaches = self.breaches(name, parts, is_scoped.then(|| sides.totals(name)));
            if breaches.is_empty() {
                continue;
            }
            if sides.was_extended(name, parts) {
                extended += 1;
            } else if is_scoped && breaches[0].0 != Measure::Statements && moved::has_moved(&sides, name) {
                moved += 1;
            } else {
                let own = sides.totals(name).map(|[test, program, _]| [test, program, Tally::NONE]);
                let work = sides.work(name, sides.measure());
                let is_slight_in_jdk =
                    is_scoped && gain(work) < work[0] && self.breaches(name, parts, Some(own)).is_empty();
                failures.push(Failure {
                    is_slight_in_jdk,
                    scope: is_scoped.then(|| name.into()),
                    breaches,
                    queries: grown_queries(parts),
                });
            }
        }
        let mut remarks = Vec::new();
        if let Some(limit) =
            self.bytes.filter(|_| !is_scoped || !profiles.iter().all(|it| it.has(Measure::ScopeBytes)))
        {
            let bytes = [sampled_bytes(before)?, sampled_bytes(after)?];
            let breach = (Measure::Bytes, (WHOLE_RUN.into(), bytes.map(Figure::weight)));
            match (limit.is_broken_by(breach.1.1), is_beyond_chance(bytes, 0.0)) {
                (true, true) => failures.push(Failure {
                    is_slight_in_jdk: false,
                    scope: None,
                    breaches: vec![breach],
                    queries: Vec::new(),
                }),
                (true, false) => remarks.push(
                    "The run's bytes rest on too few samples to tell; a smaller alloc= takes more.".into(),
                ),
                _ => {}
            }
        }

        let failed = failures.len();
        let causes = judgement::by_cause(failures, &sides, profiles);
        let foreign = failed - causes.iter().map(|it| it.failures.len()).sum::<usize>();
        remarks.extend(self.remarks(&sides, profiles, [extended, moved, foreign]));
        let limits = self.rules().map(|(measure, rule)| (measure, rule.limit));
        let statements = self.statements.filter(|_| sides.common().any(|it| it.1[1].statements > 0));
        let limits = limits
            .chain(statements.map(|it| (Measure::Statements, it)))
            .chain(self.bytes.map(|it| (Measure::Bytes, it)))
            .collect();
        Ok(Judgement { limits, is_scoped, judged: sides.common().count(), remarks, causes })
    }

    /// What was not judged, or not as it stands.
    fn remarks(
        &self,
        sides: &Sides,
        profiles: [&Profile; 2],
        [extended, moved, foreign]: [usize; 3],
    ) -> Vec<String> {
        let [gone, new] = sides.counts.each_ref().map(|it| it.parts.len() - sides.common().count());
        let counted = [
            (new, "new"),
            (gone, "only in the baseline"),
            (extended, "over the limit, but the test itself does more"),
            (moved, "over the limit by one-time work that moved from another"),
            (foreign, "over the limit by the JDK's work for code that is not counted"),
        ];
        let counted = counted.into_iter().filter(|it| it.0 > 0).map(|(count, why)| {
            let verb = if count == 1 { "is" } else { "are" };
            format!("Not judged: {} that {verb} {why}.", plural(count as u64, "scope"))
        });
        let others = [
            (
                sides.common().any(|(_, [old, new])| !new.is_test && old.entries != new.entries),
                "Where the entries differ, the earlier counts are scaled to the later entries.",
            ),
            (
                sides.counts[0].is_scoped && profiles.map(|it| it.run.has_whole_scopes) == [false, true],
                "The earlier scopes lack their work on other threads. If that is what grew, write the baseline anew.",
            ),
            (sides.jdks_differ, "The versions of Java differ, so the JDK's own work is not judged."),
            (
                self.bytecodes.is_some() && sides.sums[1].values().any(|it| it.bytecodes.is_none()),
                "Some methods have no exact count of bytecodes, and are judged by calls alone.",
            ),
            (
                profiles.iter().flat_map(|it| &it.scopes).any(|it| it.name == Scope::OTHERS),
                "There were more scopes than a profile has rows for, and the rest are not judged.",
            ),
        ];
        counted.chain(others.iter().filter(|it| it.0).map(|it| it.1.into())).collect()
    }

    /// The most telling first. A scope is judged by its `totals`, and a whole run by its methods.
    fn breaches(
        &self,
        name: &str,
        parts: [&Part; 2],
        totals: Option<[[Tally; 3]; 2]>,
    ) -> Vec<(Measure, Breach)> {
        let plain = [
            (Measure::Statements, self.statements, Some(parts.map(|it| it.statements))),
            (Measure::Bytes, self.bytes, parts[0].bytes.zip(parts[1].bytes).map(<[u64; 2]>::from)),
        ];
        let plain = plain.into_iter().filter_map(|(measure, limit, counts)| {
            limit?.is_broken_by(counts?).then_some((measure, (name.into(), counts?)))
        });
        let work = self.rules().rev().flat_map(|(measure, rule)| {
            let breaches = match totals {
                Some(totals) => Vec::from_iter(rule.of_scope(measure, name, totals, parts[1].is_test)),
                None => rule.of_run(measure, parts.map(|it| &it.methods)),
            };
            breaches.into_iter().map(move |it| (measure, it))
        });
        plain.chain(work).collect()
    }

    fn rules(&self) -> impl DoubleEndedIterator<Item = (Measure, Rule)> {
        let rules = [(Measure::Calls, self.calls), (Measure::Bytecodes, self.bytecodes)];
        rules.into_iter().filter_map(|(measure, rule)| Some((measure, rule?)))
    }

    fn counts_of(&self, (label, profile): (&str, &Profile)) -> Result<Counts, String> {
        let (label, counts) = (terminal_safe(label), Counts::of(profile));
        let tallies = || counts.parts.values().flat_map(|it| it.methods.values());
        if self.rules().next().is_none() {
            Ok(counts)
        } else if tallies().all(|it| it.calls == 0) && counts.parts.values().all(|it| it.statements == 0) {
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

fn sampled_bytes((label, profile): (&str, &Profile)) -> Result<Figure, String> {
    let bytes = rollup(profile, Selection::All, GroupBy::Nothing)[0].own(Measure::Bytes);
    bytes.is_recorded().then_some(bytes).ok_or_else(|| {
        format!(
            "{} has no bytes to compare. A .counts file never has: use two .json profiles, both with scope= or with times on JDK 11 or later",
            terminal_safe(label)
        )
    })
}

fn grown_queries([old, new]: [&Part; 2]) -> Vec<Breach> {
    // An earlier profile may have the statements without their texts.
    let queries = new.queries.iter().filter(|_| old.statements == 0 || !old.queries.is_empty());
    let queries =
        queries.map(|(text, &count)| (text.clone(), [old.queries.get(text).copied().unwrap_or(0), count]));
    queries.filter(|it| gain(it.1) > 0).collect()
}
