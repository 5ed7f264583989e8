//! Gives each scope's name an id, and each recording room for so many scopes.

use pprof_profile::Scope;
use rustc_hash::FxHashMap;
use std::sync::Arc;

pub type ScopeId = u32;

/// Outside any scope.
pub const NONE: ScopeId = 0;
pub const ONE_TIME: ScopeId = 1;
const OTHERS: ScopeId = 2;
/// Beside the scope of a sample: the agent was running Java code for its own ends, which probes do not count.
pub const UNOBSERVED: ScopeId = 1 << 31;
/// Set in the id of an entry that has no name yet. No other id is as large.
pub const UNNAMED: ScopeId = 1 << 30;
/// What fits beside a role, and beside `RESUMED`.
const IDS: ScopeId = 1 << 29;
const FIXED: [&str; 3] = ["", Scope::ONE_TIME, Scope::OTHERS];
/// A longer name is cut.
const MAX_CHARS: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Named,
    Test,
    Endpoint,
    /// A Kotlin `suspend` function. It returns at its first suspension, so its entries are not timed.
    Suspending,
}

/// A scope and its role, as the one number that a probe passes.
pub fn packed(scope: ScopeId, role: Role) -> u32 {
    scope << 2 | role as u32
}

pub fn unpacked(number: u32) -> (ScopeId, Role) {
    (number >> 2, [Role::Named, Role::Test, Role::Endpoint, Role::Suspending][number as usize & 3])
}

pub struct Names {
    ids: FxHashMap<Arc<str>, ScopeId>,
    names: FxHashMap<ScopeId, Name>,
    next: ScopeId,
    /// How many scopes have a row in this recording.
    rows: usize,
}

struct Name {
    /// An entry that was named at run time holds it too.
    text: Arc<str>,
    is_test: bool,
    /// Probes pass its id, which therefore lasts.
    is_in_probes: bool,
    has_row: bool,
    /// It has been used in this recording, so figures may still be on their way when that ends.
    is_recent: bool,
}

impl Default for Names {
    fn default() -> Self {
        let mut names = Self { ids: FxHashMap::default(), names: FxHashMap::default(), next: NONE, rows: 0 };
        FIXED.into_iter().for_each(|name| names.find_or_add(name).1.is_in_probes = true);
        names
    }
}

impl Names {
    /// The id that a method's probes pass.
    pub fn for_probes(&mut self, name: &str, role: Role) -> ScopeId {
        let (id, name) = self.find_or_add(&tidied(name));
        name.is_in_probes = true;
        name.is_test |= role == Role::Test;
        id
    }

    /// The id of a scope that is named as the program runs, and what keeps that valid.
    pub fn for_entry(&mut self, name: &str, role: Role) -> (ScopeId, Arc<str>) {
        let name = tidied(name);
        let has_room = self.rows < Scope::LIMIT || self.ids.contains_key(&*name);
        let (id, name) = self.find_or_add(if has_room { &name } else { Scope::OTHERS });
        name.is_recent = true;
        name.is_test |= role == Role::Test && has_room;
        (id, name.text.clone())
    }

    /// The scope whose row takes this one's work, and whether this is its first entry in the recording.
    pub fn row(&mut self, scope: ScopeId) -> (ScopeId, bool) {
        match self.names.get_mut(&scope).filter(|it| scope > OTHERS && !it.has_row) {
            None => (scope, false),
            Some(_) if self.rows >= Scope::LIMIT => (OTHERS, false),
            Some(name) => {
                (name.has_row, self.rows) = (true, self.rows + 1);
                (scope, true)
            }
        }
    }

    /// A new recording begins.
    pub fn reset(&mut self) {
        self.rows = 0;
        self.names.retain(|_, name| {
            // Beside `ids` and this.
            let is_open = Arc::strong_count(&name.text) > 2;
            name.has_row = is_open;
            self.rows += usize::from(is_open);
            let stays = std::mem::replace(&mut name.is_recent, is_open) || is_open || name.is_in_probes;
            stays || self.ids.remove(&name.text).is_none()
        });
    }

    pub fn name(&self, scope: ScopeId) -> &str {
        self.names.get(&scope).map_or(Scope::OTHERS, |it| &it.text)
    }

    pub fn is_test(&self, scope: ScopeId) -> bool {
        self.names.get(&scope).is_some_and(|it| it.is_test)
    }

    fn find_or_add(&mut self, text: &str) -> (ScopeId, &mut Name) {
        let id = self.ids.get(text).copied().unwrap_or_else(|| {
            // A thread's block may still bear the id of a forgotten scope, so ids are not soon used again.
            while self.names.contains_key(&self.next) {
                self.next = (self.next + 1) % IDS;
            }
            let (id, text) = (self.next, Arc::<str>::from(text));
            self.next = (id + 1) % IDS;
            self.ids.insert(text.clone(), id);
            self.names.insert(
                id,
                Name { text, is_test: false, is_in_probes: false, has_row: false, is_recent: false },
            );
            id
        });
        (id, self.names.get_mut(&id).expect("each id has a name"))
    }
}

fn tidied(name: &str) -> String {
    if name.trim().is_empty() { "(unnamed)".into() } else { name.chars().take(MAX_CHARS).collect() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resets_forget_the_names_that_are_neither_open_nor_in_probes() {
        let mut names = Names::default();
        let (probed, (open, _held)) =
            (names.for_probes("a.B.c", Role::Test), names.for_entry("open", Role::Named));
        for round in 0..5 {
            (0..100)
                .for_each(|number| drop(names.for_entry(&format!("order {round} {number}"), Role::Named)));
            names.reset();
        }
        assert_eq!([names.name(probed), names.name(open)], ["a.B.c", "open"]);
        assert_eq!([names.ids.len(), names.names.len()], [FIXED.len() + 102; 2]);
    }
}
