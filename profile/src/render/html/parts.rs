//! The threads and the scopes, in the shapes of `page/core/part.js`.

use super::table::table;
use crate::analysis::{Analysis, GroupBy, Key, Row, outside_scopes};
use crate::model::Measure::{Bytecodes, Calls, Entries, Running, ScopeBytes, Statements, Waiting};
use crate::model::names::shown;
use crate::model::{Kind, Label, What};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// URLs name threads, so namesakes are numbered.
#[derive(Default)]
pub(super) struct ThreadNames(FxHashMap<String, u32>);

impl ThreadNames {
    pub(super) fn distinct(&mut self, name: &str) -> String {
        let name = if name.is_empty() { "(unnamed)".into() } else { shown(name) };
        match *self.0.entry(name.clone()).and_modify(|uses| *uses += 1).or_insert(1) {
            1 => name,
            uses => self.distinct(&format!("{name} ({uses})")),
        }
    }
}

pub(super) struct Parts<'a> {
    profile: &'a Analysis<'a>,
    /// What is outside them comes last.
    scopes: Vec<Row>,
}

impl<'a> Parts<'a> {
    pub(super) fn of(profile: &'a Analysis) -> Self {
        let mut scopes = profile.by(GroupBy::Scope);
        scopes.pop_if(|outside| profile.scopes.is_empty() || !outside.ran());
        Self { profile, scopes }
    }

    pub(super) fn threads(&self) -> Value {
        let (profile, mut names, rows) =
            (self.profile, ThreadNames::default(), self.profile.by(GroupBy::Thread));
        let mut runs_java: Vec<bool> = rows.iter().map(|it| it.own(Calls).is_recorded()).collect();
        for it in &profile.samples {
            runs_java[it.thread as usize] |=
                profile.method_at(it.frame).kind != Kind::Jvm || it.measure == Waiting;
        }
        table(profile.threads.iter().zip(rows).zip(runs_java).map(|((thread, row), runs_java)| {
            [
                ("name", names.distinct(&thread.name).into()),
                ("count", thread.count.into()),
                ("calls", (runs_java && profile.has(Calls)).then_some(row.own(Calls).weight()).into()),
                ("atLeast", row.own(Calls).is_lower_bound().into()),
                ("running", row.own(Running).weight().into()),
                ("waiting", runs_java.then_some(row.own(Waiting).weight()).into()),
            ]
        }))
    }

    pub(super) fn scopes(&self) -> Value {
        table(self.scopes.iter().enumerate().map(|(index, row)| {
            let scope = self.profile.scopes.get(index);
            let is_one_time = scope.is_some_and(|it| it.is_one_time());
            let spread = scope.and_then(|it| it.latencies());
            let [p50, p99, max] = [0, 1, 2].map(|at| spread.map(|it| it[at]).into());
            let kept = scope.and_then(|_| self.profile.entries_of(index as u32));
            [
                ("name", shown(&self.profile.title(row.key)).into()),
                ("outside", (row.key == Key::Scope(None)).into()),
                ("entries", row.own(Entries).value().filter(|_| !is_one_time).into()),
                ("p50", p50),
                ("p99", p99),
                ("max", max),
                ("hasSlowest", kept.is_some_and(|it| !it.1.is_empty()).into()),
                ("bytes", row.own(ScopeBytes).value().into()),
                ("statements", row.own(Statements).value().into()),
                ("calls", row.own(Calls).weight().into()),
                ("atLeast", row.own(Calls).is_lower_bound().into()),
                ("bytecodes", row.own(Bytecodes).weight().into()),
                ("bytecodesAtLeast", row.own(Bytecodes).is_lower_bound().into()),
                ("running", row.own(Running).weight().into()),
                ("waiting", row.own(Waiting).weight().into()),
            ]
        }))
    }

    /// Each method's counts in each thread and in each scope.
    pub(super) fn counts(&self) -> Value {
        let outside = if self.scopes.is_empty() { Vec::new() } else { outside_scopes(self.profile) };
        let [mut threads, mut scopes] = [(); 2].map(|()| BTreeMap::<(u32, u32), [u64; 2]>::new());
        for count in self.profile.counts.iter().chain(&outside) {
            let (sums, part) = match count.label {
                Label::Thread(thread) => (&mut threads, thread),
                Label::Scope(scope) => (&mut scopes, scope),
                Label::Run => continue,
            };
            if let (What::Method(method), Calls | Bytecodes) = (count.what, count.measure) {
                sums.entry((part, method)).or_default()[usize::from(count.measure == Bytecodes)] =
                    count.value;
            }
        }
        let rows = |sums: BTreeMap<(u32, u32), [u64; 2]>| {
            table(sums.into_iter().map(|((part, method), [calls, bytecodes])| {
                [
                    ("part", part.into()),
                    ("method", method.into()),
                    ("calls", calls.into()),
                    ("bytecodes", bytecodes.into()),
                ]
            }))
        };
        json!({"threads": rows(threads), "scopes": rows(scopes)})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_threads_have_one_name() {
        let mut names = ThreadNames::default();
        assert_eq!(
            ["a (2)", "a", "a", ""].map(|it| names.distinct(it)),
            ["a (2)", "a", "a (2) (2)", "(unnamed)"]
        );
    }
}
