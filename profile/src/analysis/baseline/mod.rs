//! The counts of a profile that a deterministic program repeats.

mod summary;

pub(crate) use summary::{DRIFT, Role, row};

use crate::analysis::callers::is_jdk;
use crate::model::names::readable_name;
use crate::model::{Count, Label, Measure, Measures, Method, Mode, Profile, Query, Run, Scope, What};
use pprof_frameworks::generated::{stable_name, unnumbered};
use pprof_frameworks::intrinsics::is_replaceable;
use pprof_options::MethodName;
use std::collections::BTreeMap;
use std::rc::Rc;

/// The only part of a profile without scopes.
pub(crate) const WHOLE_RUN: &str = "(whole run)";
/// The name of the row that stands for all methods of a JDK class.
const ALL_METHODS: &str = "*";

pub(crate) type Methods = BTreeMap<Rc<MethodName>, Tally>;

#[derive(Default)]
pub(crate) struct Counts {
    pub has_bytecodes: bool,
    pub is_scoped: bool,
    /// By the scope's name.
    pub parts: BTreeMap<String, Part>,
    /// The methods of all scopes together, where each scope has only its totals.
    pub summed: Option<Methods>,
    /// What the counts depend on: the filters, Java's feature version as `jvm`, and whether scopes are whole.
    pub run: Run,
}

#[derive(Clone, Default)]
pub(crate) struct Part {
    pub is_test: bool,
    pub entries: u64,
    pub statements: u64,
    /// The statements' executions by their text.
    pub queries: BTreeMap<String, u64>,
    /// They depend on the JIT, and are no part of a baseline.
    pub bytes: Option<u64>,
    pub methods: Methods,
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

    /// Bytecodes that are not known weigh nothing.
    pub fn work(self) -> u64 {
        self.bytecodes.unwrap_or(0)
    }

    pub fn of(self, measure: Measure) -> u64 {
        if measure == Measure::Calls { self.calls } else { self.work() }
    }

    fn add(&mut self, other: Self) {
        self.calls = self.calls.saturating_add(other.calls);
        self.calls_at_least |= other.calls_at_least;
        self.bytecodes = self.bytecodes.zip(other.bytecodes).map(|(one, other)| one.saturating_add(other));
    }
}

impl Counts {
    /// With scopes, what ran outside them and one-time work are left out: both change with the order of the tests.
    pub fn of(profile: &Profile) -> Self {
        let bytecodes_of = |method| profile.count(Label::Run, What::Method(method), Measure::Bytecodes);
        let has_bytecodes = (0..profile.methods.len() as u32).any(|it| bytecodes_of(it).is_some());
        let Run { include, exclude, has_whole_scopes, jvm, .. } = profile.run.clone();
        let run =
            Run { include, exclude, has_whole_scopes, jvm: feature_version(&jvm).into(), ..Run::default() };
        let mut counts =
            Self { has_bytecodes, is_scoped: !profile.scopes.is_empty(), run, ..Self::default() };
        let rows = (0..).zip(&profile.methods).map(|(index, method)| {
            let key = counts.key(method)?;
            // What makes a whole run's count unsure is a call that runs across its end, as none in a closed scope does.
            let is_exact = bytecodes_of(index).is_some() && (!method.counts_at_least || counts.is_scoped);
            Some((Rc::new(key), is_exact))
        });
        let rows: Vec<Option<(Rc<MethodName>, bool)>> = rows.collect();
        let add = |part: &mut Part, &Count { what, measure, value, .. }: &Count| match (what, measure) {
            (What::All, Measure::Entries) => part.entries = part.entries.saturating_add(value),
            (What::All, Measure::Statements) => part.statements = part.statements.saturating_add(value),
            (What::All, Measure::ScopeBytes) => {
                part.bytes = Some(part.bytes.unwrap_or(0).saturating_add(value))
            }
            (What::Method(index), Measure::Calls | Measure::Bytecodes) => {
                let Some((key, is_exact)) = &rows[index as usize] else { return };
                let [calls, bytecodes] = if measure == Measure::Calls { [value, 0] } else { [0, value] };
                // One method without counters must not cost its whole class the figure.
                let bytecodes =
                    if *is_exact { Some(bytecodes) } else { (key.name == ALL_METHODS).then_some(0) };
                let tally = Tally {
                    calls,
                    calls_at_least: profile.methods[index as usize].calls_at_least,
                    bytecodes,
                };
                part.methods.entry(key.clone()).or_insert(Tally::NONE).add(tally);
            }
            _ => {}
        };
        if profile.scopes.is_empty() {
            let part = counts.parts.entry(WHOLE_RUN.into()).or_insert(Part { entries: 1, ..Part::default() });
            profile.counts_of(Label::Run).iter().filter(|it| it.value > 0).for_each(|it| add(part, it));
            let cut_short = (0..).zip(&profile.methods).filter(|(_, it)| it.calls_at_least);
            cut_short
                .for_each(|(index, _)| add(part, &Count::of_run(What::Method(index), Measure::Calls, 0)));
        }
        for (index, scope) in (0..).zip(&profile.scopes).filter(|(_, it)| it.is_named()) {
            let part = counts.parts.entry(stable_name(&scope.name).into()).or_default();
            part.is_test |= scope.is_test;
            scope.queries.iter().for_each(|it| *part.queries.entry(it.text.clone()).or_default() += it.count);
            profile.counts_of(Label::Scope(index)).iter().for_each(|it| add(part, it));
        }
        if rows.iter().flatten().any(|it| Role::of_row(&it.0).is_some()) {
            let mut all = Part::default();
            profile.counts_of(Label::Run).iter().for_each(|it| add(&mut all, it));
            all.methods.retain(|key, _| Role::of_row(key).is_none());
            counts.summed = Some(all.methods);
        }
        counts
    }

    /// The row that a method counts in. A JDK method that the JIT may replace has none, since its count depends on
    /// when that happened.
    pub fn key(&self, method: &Method) -> Option<MethodName> {
        let class = stable_name(&method.class).into_owned();
        let in_jdk = is_jdk(&class);
        if in_jdk && (method.calls_at_least || is_replaceable(&class, &method.name)) {
            return None;
        }
        if in_jdk && self.is_scoped {
            return Some(MethodName { class, name: ALL_METHODS.into(), descriptor: String::new() });
        }
        let name = stable_name(&method.name);
        let name = unnumbered(&name).map_or_else(|| name.to_string(), |stem| format!("{stem}*"));
        Some(MethodName { class, name, descriptor: stable_name(&method.descriptor).into() })
    }

    pub fn into_profile(self) -> Profile {
        let mode = if self.has_bytecodes { Mode::Lines } else { Mode::Count };
        let mut profile =
            Profile { run: Run { mode, is_baseline: true, ..self.run.clone() }, ..Profile::default() };
        profile.measures = Measures::of_baseline(mode);
        let mut methods: BTreeMap<&MethodName, (u32, Tally)> = BTreeMap::new();
        for (key, tally) in self.parts.values().flat_map(|it| &it.methods).chain(self.summed.iter().flatten())
        {
            // The run has the methods, so a scope's totals would count them again.
            let none = Tally { calls_at_least: tally.calls_at_least, ..Tally::NONE };
            methods.entry(key).or_insert((0, Tally::NONE)).1.add(if Role::of_row(key).is_some() {
                none
            } else {
                *tally
            });
        }
        let rows = |label, method, tally: &Tally| {
            let values = [
                (Measure::Calls, Some(tally.calls)),
                (Measure::Bytecodes, tally.bytecodes.filter(|_| self.has_bytecodes)),
            ];
            values.into_iter().filter_map(move |(measure, value)| {
                Some(Count { label, what: What::Method(method), measure, value: value? })
            })
        };
        for ((MethodName { class, name, descriptor }, (index, tally)), next) in methods.iter_mut().zip(0..) {
            *index = next;
            let (class, name, descriptor) = (class.clone(), name.clone(), descriptor.clone());
            profile.methods.push(Method {
                class,
                name,
                descriptor,
                calls_at_least: tally.calls_at_least,
                ..Method::default()
            });
            profile.counts.extend(rows(Label::Run, next, tally));
        }
        for (name, part) in self.parts.iter().filter(|_| self.is_scoped) {
            let queries = part.queries.iter().map(|(text, &count)| Query {
                text: text.clone(),
                count,
                ..Query::default()
            });
            let label = profile.add_scope(
                Scope {
                    name: name.clone(),
                    is_test: part.is_test,
                    queries: Query::joined(queries),
                    ..Scope::default()
                },
                part.entries,
                part.statements,
            );
            profile
                .counts
                .extend(part.methods.iter().flat_map(|(key, tally)| rows(label, methods[&**key].0, tally)));
        }
        profile.join_rows();
        profile
    }
}

/// `17` of `OpenJDK 64-Bit Server VM 17.0.15+6`. JDK 8's VM calls itself 25.x, with a build such as `-b09`.
fn feature_version(jvm: &str) -> &str {
    let mut words =
        jvm.split(' ').filter(|it| it.starts_with(|c: char| c.is_ascii_digit()) && !it.ends_with("-Bit"));
    let version = words.next().unwrap_or_default();
    if version.starts_with("25.") && version.contains("-b") && !version.contains('+') {
        "8"
    } else {
        version.split(['.', '+', '-']).next().unwrap_or_default()
    }
}

pub(crate) fn shown(key: &MethodName) -> String {
    readable_name(&key.class, &key.name, &key.descriptor)
}
