//! The counts before and after, once they are known to be comparable.

use super::rule::gain;
use crate::analysis::baseline::{Counts, DRIFT, Methods, Part, Role, Tally, shown};
use crate::model::names::terminal_safe;
use crate::model::{Measure, Profile};
use crate::ops::unseen::Unseen;
use pprof_options::MethodName;
use std::cell::OnceCell;
use std::collections::BTreeMap;

pub(super) struct Sides {
    pub counts: [Counts; 2],
    /// Each method's sum over the scopes that the earlier side has.
    pub sums: [Methods; 2],
    /// Each scope's totals by role. The earlier ones are for as many entries as the later.
    totals: [BTreeMap<String, [Tally; 3]>; 2],
    /// They ran on different versions of Java, so the JDK's counts are left out.
    pub jdks_differ: bool,
    /// Each method's calls and bytecodes in the later scopes, weighted by how much each scope grew.
    weights: OnceCell<BTreeMap<MethodName, [f64; 2]>>,
}

impl Sides {
    /// The error says why they cannot be judged.
    pub fn new(mut counts: [Counts; 2], [before, after]: [(&str, &Profile); 2]) -> Result<Self, String> {
        let ([old, new], labels) = (&mut counts, [before.0, after.0].map(terminal_safe));
        if old.is_scoped != new.is_scoped {
            let (with, without) = (&labels[usize::from(new.is_scoped)], &labels[usize::from(old.is_scoped)]);
            return Err(format!(
                "{with} has scopes and {without} has none; record both with the same scope="
            ));
        }
        if [before.1, after.1].map(Profile::has_outdated_scopes) == [true, false] {
            return Err(format!("{} {}", labels[0], super::OUTDATED));
        }
        let common = new.parts.keys().filter(|name| old.parts.contains_key(*name)).count();
        let (expected, absent) = (old.parts.len(), old.parts.len() - common);
        if common == 0 {
            return Err(format!(
                "{} and {} have no scope in common; record the baseline again",
                labels[0], labels[1]
            ));
        } else if absent > common {
            return Err(format!(
                "{} lacks {absent} of the {expected} scopes of {}. If the tests ran in several JVMs that wrote one file, \
                 give the agent build=; if those tests are gone, record the baseline again",
                labels[1], labels[0]
            ));
        }
        let entries = |of: &Counts| {
            of.parts
                .iter()
                .filter(|it| !it.1.is_test && old.parts.contains_key(it.0) && new.parts.contains_key(it.0))
                .map(|it| it.1.entries)
                .fold(0, u64::saturating_add)
        };
        let mut all = Part {
            entries: entries(old),
            methods: old.summed.clone().unwrap_or_else(|| old.sum(|_| true)),
            ..Part::default()
        };
        scale(&mut all, entries(new));
        let sums =
            [all.methods, new.summed.clone().unwrap_or_else(|| new.sum(|it| old.parts.contains_key(it)))];
        let unseen = Unseen::new([&before.1.run, &after.1.run]);
        for (side, other) in [(0, 1), (1, 0)] {
            if let Some(key) = sums[other]
                .keys()
                .find(|it| !sums[side].contains_key(*it) && unseen.by(side, &it.class, &it.name))
            {
                return Err(format!(
                    "the filters of {} leave out code that {} counts, such as {}; record both with the same include= and exclude=",
                    labels[side],
                    labels[other],
                    terminal_safe(&shown(key))
                ));
            }
        }
        for (name, part) in &mut old.parts {
            // A test's cases differ, so no mean of them is compared.
            new.parts.get(name).filter(|it| !it.is_test).inspect(|new| scale(part, new.entries));
        }
        let versions = [&old.run.jvm, &new.run.jvm];
        let jdks_differ =
            old.is_scoped && versions[0] != versions[1] && versions.iter().all(|it| !it.is_empty());
        let totals = |(name, part): (&String, &Part)| {
            let [test, program, jdk] = part.totals(name);
            (name.clone(), [test, program, if jdks_differ { Tally::NONE } else { jdk }])
        };
        let totals = counts.each_ref().map(|it| it.parts.iter().map(totals).collect());
        Ok(Self { counts, sums, totals, jdks_differ, weights: OnceCell::new() })
    }

    pub fn common(&self) -> impl Iterator<Item = (&str, [&Part; 2])> {
        let [old, new] = &self.counts;
        new.parts.iter().filter_map(|(name, part)| Some((&**name, [old.parts.get(name)?, part])))
    }

    pub fn totals(&self, scope: &str) -> [[Tally; 3]; 2] {
        self.totals.each_ref().map(|it| it.get(scope).copied().unwrap_or([Tally::NONE; 3]))
    }

    /// Of the program and the JDK together.
    pub fn work(&self, scope: &str, measure: Measure) -> [u64; 2] {
        self.totals(scope).map(|[_, program, jdk]| program.of(measure).saturating_add(jdk.of(measure)))
    }

    /// The most telling count that both have.
    pub fn measure(&self) -> Measure {
        if self.counts.iter().all(|it| it.has_bytecodes) { Measure::Bytecodes } else { Measure::Calls }
    }

    /// Whether it is a test that has more cases, or whose own method does more.
    pub fn was_extended(&self, scope: &str, [old, new]: [&Part; 2]) -> bool {
        let own = self.totals(scope).map(|it| it[Role::Test as usize].of(self.measure()));
        new.is_test && (new.entries > old.entries || own[0] > 0 && gain(own) > 0)
    }

    /// The earlier counts of the methods that the scope calls now. A baseline has them only for all scopes together, so
    /// each method's gain is shared among the scopes that grew: good for finding a cause, but never to be shown.
    pub fn earlier(&self, scope: &str) -> Methods {
        if self.counts[0].summed.is_none() {
            return self.counts[0].parts[scope].methods.clone();
        }
        let growth = |scope: &str| {
            let share = |work: [u64; 2]| gain(work) as f64 / work[1].max(1) as f64;
            Some(share(self.work(scope, self.measure())))
                .filter(|&it| it > 0.0)
                .unwrap_or(share(self.work(scope, Measure::Calls)))
        };
        let figures = |it: &Tally| [it.calls, it.work()];
        let weights = self.weights.get_or_init(|| {
            let mut weights: BTreeMap<MethodName, [f64; 2]> = BTreeMap::new();
            for (growth, [_, part]) in self.common().map(|it| (growth(it.0), it.1)).filter(|it| it.0 > 0.0) {
                for (key, tally) in &part.methods {
                    let sums = weights.entry((**key).clone()).or_default();
                    sums.iter_mut().zip(figures(tally)).for_each(|(sum, it)| *sum += it as f64 * growth);
                }
            }
            weights
        });
        let (part, growth) = (&self.counts[1].parts[scope], growth(scope));
        let estimate = |key: &MethodName, now: &Tally| {
            // Neither is judged.
            if part.role(scope, key) == Role::Test || self.jdks_differ && part.role(scope, key) == Role::Jdk {
                return Some(*now);
            }
            let [old, new] = [self.sums[0].get(key)?, self.sums[1].get(key)?].map(figures);
            let [calls, bytecodes] = [0, 1].map(|at| {
                let gain = gain([old[at], new[at]]);
                let share = gain as f64 * growth / weights.get(key).map_or(0.0, |it| it[at]).max(1e-9);
                // What the scopes that grew cannot hold may be the drift of a line that was kept.
                let share = if share > 1.01 && gain <= old[at] / 100 * DRIFT { 0.0 } else { share };
                (figures(now)[at] as f64 * (1.0 - share)).round() as u64
            });
            let most = self.totals(scope)[0][part.role(scope, key) as usize];
            Some(Tally { calls: calls.min(most.calls), bytecodes: Some(bytecodes.min(most.work())), ..*now })
        };
        part.methods.iter().filter_map(|(key, now)| Some((key.clone(), estimate(key, now)?))).collect()
    }
}

/// Makes the part as it would be with this many entries: more requests are no regression.
fn scale(part: &mut Part, entries: u64) {
    let had = part.entries;
    if had != entries && had.min(entries) > 0 {
        let tallies = part.methods.values_mut().flat_map(|it| it.bytecodes.iter_mut().chain([&mut it.calls]));
        for count in
            tallies.chain([&mut part.statements]).chain(&mut part.bytes).chain(part.queries.values_mut())
        {
            *count = (u128::from(*count) * u128::from(entries))
                .div_ceil(had.into())
                .try_into()
                .unwrap_or(u64::MAX);
        }
    }
}
