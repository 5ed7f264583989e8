//! The counts of a profile that a deterministic program repeats.

use crate::analysis::callers::is_jdk;
use crate::model::names::readable_name;
use crate::model::{Method, Mode, Profile, Run, Scope, VERSION};
use pprof_frameworks::generated::{stable_name, unnumbered};
use pprof_options::MethodName;
use std::collections::BTreeMap;

/// How the first line starts.
pub(crate) const TITLE: &str = "pprof-jvm counts";
/// The only part of a profile without scopes.
pub(crate) const WHOLE_RUN: &str = "(whole run)";
/// The name of the row that stands for all methods of a JDK class.
const ALL_METHODS: &str = "*";
/// What the JIT may replace although the JDK does not mark it: JDK 8 marks nothing, and from JDK 22 the marked
/// methods of sorting call these.
const REPLACEABLE: [(&str, &[&str]); 2] = [
    ("java.util.Arrays", &["copyOf", "copyOfRange", "equals"]),
    (
        "java.util.DualPivotQuicksort",
        &["insertionSort", "mixedInsertionSort", "partitionDualPivot", "partitionSinglePivot"],
    ),
];

#[derive(Default)]
pub(crate) struct Counts {
    pub has_bytecodes: bool,
    pub is_scoped: bool,
    /// By the scope's name.
    pub parts: BTreeMap<String, Part>,
}

#[derive(Clone, Default)]
pub(crate) struct Part {
    pub is_test: bool,
    pub entries: u64,
    pub statements: u64,
    pub methods: BTreeMap<MethodName, Tally>,
}

impl Part {
    /// A test that called nothing, as one does that is still empty or returns at once.
    pub fn is_placeholder(&self) -> bool {
        self.is_test && self.statements == 0 && self.methods.len() <= 1
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Tally {
    pub calls: u64,
    pub calls_at_least: bool,
    /// `None` where they are not known exactly.
    pub bytecodes: Option<u64>,
}

impl Tally {
    pub const NONE: Self = Self { calls: 0, calls_at_least: false, bytecodes: Some(0) };

    fn add(&mut self, other: Self) {
        self.calls = self.calls.saturating_add(other.calls);
        self.calls_at_least |= other.calls_at_least;
        self.bytecodes = self.bytecodes.zip(other.bytecodes).map(|(one, other)| one.saturating_add(other));
    }
}

impl Counts {
    /// With scopes, what ran outside them and one-time work are left out: both change with the order of the tests.
    pub fn of(profile: &Profile) -> Self {
        let has_bytecodes = profile.methods.iter().any(|it| it.bytecodes.is_some());
        let mut counts = Self { has_bytecodes, is_scoped: !profile.scopes.is_empty(), ..Self::default() };
        let keys: Vec<_> = profile.methods.iter().map(|it| counts.key(it)).collect();
        let add = |part: &mut Part, index: usize, calls: u64, bytecodes: u64| {
            let (Some(key), method) = (&keys[index], &profile.methods[index]) else { return };
            // What makes a whole run's count unsure is a call that runs across its end, as none in a closed scope does.
            let is_exact =
                method.bytecodes.is_some() && (!method.counts_at_least || !profile.scopes.is_empty());
            // One method without counters must not cost its whole class the figure.
            let unknown = (key.name == ALL_METHODS).then_some(0);
            let bytecodes = if is_exact { Some(bytecodes) } else { unknown };
            let tally = Tally { calls, calls_at_least: method.calls_at_least, bytecodes };
            part.methods.entry(key.clone()).or_insert(Tally::NONE).add(tally);
        };
        if !counts.is_scoped {
            let part = counts.parts.entry(WHOLE_RUN.into()).or_insert(Part { entries: 1, ..Part::default() });
            let ran = |it: &Method| it.calls > 0 || it.calls_at_least || it.bytecodes > Some(0);
            for (index, method) in profile.methods.iter().enumerate().filter(|it| ran(it.1)) {
                add(part, index, method.calls, method.bytecodes.unwrap_or(0));
            }
        }
        for scope in profile.scopes.iter().filter(|it| it.is_named()) {
            let part = counts.parts.entry(stable_name(&scope.name).into()).or_default();
            part.is_test |= scope.is_test;
            part.entries = part.entries.saturating_add(scope.entries);
            part.statements = part.statements.saturating_add(scope.statements);
            scope.calls.iter().for_each(|&(index, calls)| add(part, index as usize, calls, 0));
            scope.bytecodes.iter().for_each(|&(index, bytecodes)| add(part, index as usize, 0, bytecodes));
        }
        counts
    }

    /// The row that a method counts in. A JDK method that the JIT may replace has none, since its count depends on
    /// when that happened.
    pub fn key(&self, method: &Method) -> Option<MethodName> {
        let class = stable_name(&method.class).into_owned();
        let in_jdk = is_jdk(&class);
        let is_listed = || REPLACEABLE.iter().any(|it| it.0 == class && it.1.contains(&method.name.as_str()));
        if in_jdk && (method.calls_at_least || is_listed()) {
            return None;
        }
        if in_jdk && self.is_scoped {
            return Some(MethodName { class, name: ALL_METHODS.into(), descriptor: String::new() });
        }
        let name = stable_name(&method.name);
        let name = unnumbered(&name).map_or_else(|| name.to_string(), |stem| format!("{stem}*"));
        Some(MethodName { class, name, descriptor: stable_name(&method.descriptor).into() })
    }

    pub(super) fn into_profile(self) -> Profile {
        let mut methods: BTreeMap<&MethodName, (u32, Tally)> = BTreeMap::new();
        for (key, tally) in self.parts.values().flat_map(|it| &it.methods) {
            methods.entry(key).or_insert((0, Tally::NONE)).1.add(*tally);
        }
        methods.values_mut().zip(0..).for_each(|(entry, index)| entry.0 = index);
        let scope = |(name, part): (&String, &Part)| {
            let rows = || part.methods.iter().map(|(key, tally)| (methods[key].0, tally));
            let bytecodes = rows().filter(|_| self.has_bytecodes);
            Scope {
                name: name.clone(),
                is_test: part.is_test,
                entries: part.entries,
                statements: part.statements,
                calls: rows().map(|(index, it)| (index, it.calls)).collect(),
                bytecodes: bytecodes.filter_map(|(index, it)| Some((index, it.bytecodes?))).collect(),
                ..Scope::default()
            }
        };
        let method = |(key, (_, tally)): (&&MethodName, &(u32, Tally))| Method {
            class: key.class.clone(),
            name: key.name.clone(),
            descriptor: key.descriptor.clone(),
            calls: tally.calls,
            calls_at_least: tally.calls_at_least,
            bytecodes: tally.bytecodes.filter(|_| self.has_bytecodes),
            ..Method::default()
        };
        Profile {
            version: VERSION,
            run: Run {
                mode: if self.has_bytecodes { Mode::Lines } else { Mode::Count },
                is_baseline: true,
                ..Run::default()
            },
            scopes: self.parts.iter().filter(|_| self.is_scoped).map(scope).collect(),
            methods: methods.iter().map(method).collect(),
            ..Profile::default()
        }
    }
}

impl Profile {
    /// What a `.counts` file would hold of it.
    pub fn as_baseline(&self) -> Profile {
        Counts::of(self).into_profile()
    }
}

pub(crate) fn shown(key: &MethodName) -> String {
    readable_name(&key.class, &key.name, &key.descriptor)
}
