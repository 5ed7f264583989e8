//! What the gate found.

use super::CallLimit;
use super::cause::{Evidence, Finder, Start};
use super::rule::{Breach, gain};
use super::sides::Sides;
use crate::analysis::Analysis;
use crate::analysis::baseline::WHOLE_RUN;
use crate::analysis::callers::{is_jdk, position};
use crate::analysis::queries::Causes;
use crate::model::{Measure, Profile, ranked};
use std::cmp::Reverse;
use std::collections::BTreeMap;

pub struct Judgement {
    pub(crate) limits: Vec<(Measure, CallLimit)>,
    pub(crate) is_scoped: bool,
    pub(crate) judged: usize,
    pub(crate) remarks: Vec<String>,
    /// The dearest first.
    pub(crate) causes: Vec<Cause>,
}

pub(crate) struct Cause {
    pub place: Option<Place>,
    /// The dearest first.
    pub failures: Vec<Failure>,
}

pub(crate) struct Place {
    pub method: String,
    pub position: Option<String>,
    pub evidence: Evidence<String>,
}

pub(crate) struct Failure {
    /// `None` is the whole run.
    pub scope: Option<String>,
    /// The most telling first.
    pub breaches: Vec<(Measure, Breach)>,
    /// It is over the limit only with the JDK's work, and has not doubled.
    pub is_slight_in_jdk: bool,
    /// The statements that it runs more often.
    pub queries: Vec<Breach>,
}

impl Failure {
    /// Any statement is dearer than any bytecodes.
    fn cost(&self) -> [u64; 4] {
        let measures = [Measure::Statements, Measure::Bytes, Measure::Bytecodes, Measure::Calls];
        measures.map(|measure| self.breaches.iter().find(|it| it.0 == measure).map_or(0, |it| gain(it.1.1)))
    }
}

impl Judgement {
    pub fn passed(&self) -> bool {
        self.causes.is_empty()
    }
}

/// Each failure goes to one cause. One that is slight is dropped if no counted site leads to it: how often the JDK's
/// sockets or a library's pools use `java.util` depends on timing.
pub(super) fn by_cause(failures: Vec<Failure>, sides: &Sides, [earlier, later]: [&Profile; 2]) -> Vec<Cause> {
    if failures.is_empty() {
        return Vec::new();
    }
    let later = Analysis::of(later);
    let finder = Finder::new(sides, earlier, &later);
    let starts = |it: &Failure| {
        let scope = it.scope.as_deref().unwrap_or(WHOLE_RUN);
        let is_of_bytes = it.breaches.iter().all(|it| it.0 == Measure::Bytes);
        match sides.counts[1].parts.get(scope) {
            Some(part) if !is_of_bytes => finder.starts(scope, part),
            _ => finder.allocator(it.scope.as_deref()).map(|it| (it, 1)).into_iter().collect(),
        }
    };
    let starts: Vec<Vec<(Start, u64)>> = failures.iter().map(starts).collect();
    let in_all: BTreeMap<u32, u64> =
        ranked(starts.iter().flatten().map(|it| (it.0.method, it.1))).into_iter().collect();
    let mut groups: BTreeMap<Option<u32>, (Vec<_>, Vec<Failure>)> = BTreeMap::new();
    for (failure, starts) in failures.into_iter().zip(starts) {
        let is_foreign = |it: &(Start, u64)| {
            it.0.evidence == Evidence::Calls && is_jdk(&later.methods[it.0.method as usize].class)
        };
        if failure.is_slight_in_jdk
            && later.has(Measure::Invocations)
            && starts.first().is_some_and(is_foreign)
        {
            continue;
        }
        // Of the methods that explain much of it, the one that explains most elsewhere.
        let methods = ranked(starts.iter().map(|it| (it.0.method, it.1)));
        let method =
            methods.iter().filter(|it| it.1 >= methods[0].1 / 2).map(|it| it.0).max_by_key(|it| in_all[it]);
        let group = groups.entry(method).or_default();
        group.0.extend(starts.into_iter().filter(|it| Some(it.0.method) == method));
        group.1.push(failure);
    }
    let place = |&(Start { method, line, evidence }, _): &(Start, u64)| Place {
        method: later.name(method).into(),
        position: position(&later.methods[method as usize], line),
        evidence: match evidence {
            Evidence::Callee(callee) => Evidence::Callee(later.name(callee).into()),
            Evidence::OwnCode => Evidence::OwnCode,
            Evidence::Calls => Evidence::Calls,
            Evidence::Bytes => Evidence::Bytes,
        },
    };
    let behind = Causes::of(&later);
    let cause = |(starts, mut failures): (Vec<_>, Vec<Failure>)| {
        for Failure { scope, queries, .. } in &mut failures {
            let known =
                later.scopes.iter().filter(|it| Some(&it.name) == scope.as_ref()).flat_map(|it| &it.queries);
            for (text, _) in queries {
                let line = known
                    .clone()
                    .find(|it| it.text == *text)
                    .and_then(|it| behind.behind(it).first()?.name());
                text.extend(line.map(|it| format!(" (from {it})")));
            }
        }
        failures.sort_by_key(|it| Reverse(it.cost()));
        Cause { place: ranked(starts).first().map(place), failures }
    };
    let mut causes: Vec<Cause> = groups.into_values().map(cause).collect();
    causes.sort_by_cached_key(|it| {
        Reverse([0, 1, 2, 3].map(|at| it.failures.iter().map(|it| u128::from(it.cost()[at])).sum::<u128>()))
    });
    causes
}
