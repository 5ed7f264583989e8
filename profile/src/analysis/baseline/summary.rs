//! What a baseline keeps of a scope: three totals. Each method has one line, for all scopes together.

use super::{Counts, Methods, Part, Tally};
use crate::analysis::callers::is_jdk;
use crate::model::Profile;
use pprof_options::MethodName;
use std::rc::Rc;

/// In a hundredth. Ordinary commits of a parser moved nine tenths of its tests by less.
pub(crate) const DRIFT: u64 = 2;

/// Whose code a method is, in one scope.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// The test method itself.
    Test,
    Program,
    Jdk,
}

const ROWS: [(Role, &str); 3] = [(Role::Test, "(test)"), (Role::Program, "(program)"), (Role::Jdk, "(JDK)")];

impl Role {
    /// Of the row that stands for all its methods.
    pub fn of_row(key: &MethodName) -> Option<Self> {
        ROWS.iter().find(|it| key.class.is_empty() && key.name == it.1).map(|it| it.0)
    }
}

pub(crate) fn row(name: &str) -> MethodName {
    MethodName { class: String::new(), name: name.into(), descriptor: String::new() }
}

impl Part {
    /// `scope` is the part's name.
    pub fn role(&self, scope: &str, key: &MethodName) -> Role {
        // An inherited test is named by another class than its method's.
        let is_its_class = |class: &str| class == key.class || key.class.contains("Test");
        // A test that is named in words, as a dynamic one is, has no method of its name.
        let outer = key.class.split('$').next().unwrap_or_default();
        let words = scope.strip_prefix(outer).and_then(|it| it.strip_prefix('.'));
        match scope.strip_suffix(&key.name).and_then(|it| it.strip_suffix('.')) {
            Some(class) if self.is_test && is_its_class(class) => Role::Test,
            _ if self.is_test && words.is_some_and(|it| it.contains(' ')) => Role::Test,
            _ if is_jdk(&key.class) => Role::Jdk,
            _ => Role::of_row(key).unwrap_or(Role::Program),
        }
    }

    /// By role. A method without an exact count of bytecodes adds none.
    pub fn totals(&self, scope: &str) -> [Tally; 3] {
        let mut totals = [Tally::NONE; 3];
        for (key, tally) in &self.methods {
            totals[self.role(scope, key) as usize]
                .add(Tally { bytecodes: tally.bytecodes.or(Some(0)), ..*tally });
        }
        totals
    }
}

impl Counts {
    /// Each method's sum over these scopes, without the tests' own methods.
    pub fn sum(&self, is_wanted: impl Fn(&str) -> bool) -> Methods {
        let mut sum = Methods::new();
        for (scope, part) in self.parts.iter().filter(|it| is_wanted(it.0)) {
            for (key, tally) in part.methods.iter().filter(|it| part.role(scope, it.0) != Role::Test) {
                sum.entry(key.clone()).or_insert(Tally::NONE).add(*tally);
            }
        }
        sum
    }

    pub fn summarised(mut self) -> Self {
        if self.is_scoped && self.summed.is_none() {
            self.summed = Some(self.sum(|_| true));
            let rows = ROWS.map(|it| Rc::new(row(it.1)));
            for (scope, part) in &mut self.parts {
                let totals = rows.iter().cloned().zip(part.totals(scope));
                part.methods = totals.filter(|it| it.1 != Tally::NONE).collect();
            }
        }
        self
    }
}

impl Tally {
    fn is_near(self, other: Self) -> bool {
        let is_near =
            |[old, new]: [u64; 2]| u128::from(old.abs_diff(new)) * 100 <= u128::from(old) * u128::from(DRIFT);
        let flags = |it: Self| (it.calls_at_least, it.bytecodes.is_some());
        flags(self) == flags(other)
            && is_near([self.calls, other.calls])
            && is_near([self, other].map(Self::work))
    }
}

impl Profile {
    /// What a `.counts` file would hold of it.
    pub fn as_baseline(&self) -> Profile {
        Counts::of(self).summarised().into_profile()
    }

    /// The same, but a line of the `old` baseline stays while its counts are within 2%.
    pub fn as_baseline_after(&self, old: &Profile) -> Profile {
        let [old, mut new] = [old, self].map(|it| Counts::of(it).summarised());
        let keep = |old: &Methods, new: &mut Methods| {
            // Any change of a test's own method tells that it was edited.
            for (key, tally) in new.iter_mut().filter(|it| Role::of_row(it.0) != Some(Role::Test)) {
                *tally = old.get(key).copied().filter(|old| old.is_near(*tally)).unwrap_or(*tally);
            }
        };
        for (scope, part) in &mut new.parts {
            old.parts
                .get(scope)
                .filter(|it| it.entries == part.entries)
                .inspect(|old| keep(&old.methods, &mut part.methods));
        }
        if let (Some(old), Some(new)) = (&old.summed, &mut new.summed) {
            keep(old, new);
        }
        new.into_profile()
    }
}
