//! The threads and the scopes, in the shapes of `page/core/part.js`.

use super::table::table;
use crate::model::names::shown;
use crate::model::{Kind, Method, Profile, Scope};
use crate::render::text::outside;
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
    profile: &'a Profile,
    /// It comes after the scopes.
    pub(super) outside: Option<Scope>,
}

impl<'a> Parts<'a> {
    pub(super) fn of(profile: &'a Profile) -> Self {
        Self { profile, outside: (!profile.scopes.is_empty()).then(|| outside(profile)).flatten() }
    }

    fn all_scopes(&self) -> impl Iterator<Item = &Scope> {
        self.profile.scopes.iter().chain(&self.outside)
    }

    fn any(&self, calls: &[(u32, u64)], holds: fn(&Method) -> bool) -> bool {
        calls.iter().any(|&(method, _)| holds(&self.profile.methods[method as usize]))
    }

    pub(super) fn threads(&self) -> Value {
        let (profile, mut names) = (self.profile, ThreadNames::default());
        let mut runs_java: Vec<bool> = profile.threads.iter().map(|it| !it.calls.is_empty()).collect();
        for path in &profile.paths {
            let kind = profile.methods[profile.nodes[path.node as usize].method as usize].kind;
            runs_java[path.thread as usize] |= kind != Kind::Jvm || path.waiting_ns > 0;
        }
        let threads = profile.threads.iter().zip(profile.thread_times()).zip(runs_java);
        table(threads.map(|((thread, time), runs_java)| {
            let calls = thread.calls.iter().map(|it| it.1).fold(0, u64::saturating_add);
            [
                ("name", names.distinct(&thread.name).into()),
                ("count", thread.count.into()),
                ("calls", (runs_java && profile.has_calls()).then_some(calls).into()),
                ("atLeast", self.any(&thread.calls, |it| it.calls_at_least).into()),
                ("running", time.running_ns.into()),
                ("waiting", runs_java.then_some(time.waiting_ns).into()),
            ]
        }))
    }

    pub(super) fn scopes(&self) -> Value {
        table(self.all_scopes().enumerate().map(|(index, it)| {
            let is_outside = index == self.profile.scopes.len();
            let lacks_work = |it: &Method| it.calls_at_least || it.counts_at_least || it.bytecodes.is_none();
            [
                ("name", shown(&it.name).into()),
                ("outside", is_outside.into()),
                ("entries", (!is_outside && !it.is_one_time()).then_some(it.entries).into()),
                ("statements", (!is_outside).then_some(it.statements).into()),
                ("calls", it.total_calls().into()),
                ("atLeast", self.any(&it.calls, |it| it.calls_at_least).into()),
                ("bytecodes", it.total_bytecodes().into()),
                ("bytecodesAtLeast", self.any(&it.calls, lacks_work).into()),
                ("running", it.running_ns.into()),
                ("waiting", it.waiting_ns.into()),
            ]
        }))
    }

    /// Each method's counts in each thread and in each scope.
    pub(super) fn counts(&self) -> Value {
        let rows = |part: usize, calls: &[(u32, u64)], bytecodes: &[(u32, u64)]| {
            let mut sums: BTreeMap<u32, [u64; 2]> = BTreeMap::new();
            for (at, counts) in [calls, bytecodes].into_iter().enumerate() {
                counts.iter().for_each(|&(method, count)| sums.entry(method).or_default()[at] += count);
            }
            sums.into_iter().map(move |(method, [calls, bytecodes])| {
                [
                    ("part", part.into()),
                    ("method", method.into()),
                    ("calls", calls.into()),
                    ("bytecodes", bytecodes.into()),
                ]
            })
        };
        json!({
            "threads": table(self.profile.threads.iter().enumerate().flat_map(|(at, it)| rows(at, &it.calls, &[]))),
            "scopes": table(self.all_scopes().enumerate().flat_map(|(at, it)| rows(at, &it.calls, &it.bytecodes))),
        })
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
