//! The patterns whose calls the Java API has asked to count. Their probes stay until the session ends.

use crate::support::lock;
use pprof_bytecode::Member;
use pprof_options::{MethodName, Pattern};
use std::sync::Mutex;

#[derive(Default)]
pub struct ApiPatterns(Mutex<Vec<Entry>>);

#[derive(Clone)]
pub struct Entry {
    pub pattern: Pattern,
    pub has_probes: bool,
    /// Why some matching method has none.
    pub fault: Option<String>,
    /// How many classes were loaded when they were last searched for such a method.
    pub classes_searched: usize,
    /// The methods that match only as a subclass inherits them.
    inherited: Vec<MethodName>,
}

impl ApiPatterns {
    pub fn any(&self) -> bool {
        !lock(&self.0).is_empty()
    }

    /// In order of their numbers.
    pub fn patterns(&self) -> Vec<Pattern> {
        lock(&self.0).iter().map(|it| it.pattern.clone()).collect()
    }

    /// The pattern's number, and whether it is new.
    pub fn add(&self, pattern: &Pattern) -> (u32, bool) {
        let mut entries = lock(&self.0);
        let known = entries.iter().position(|it| it.pattern == *pattern);
        if known.is_none() {
            entries.push(Entry {
                pattern: pattern.clone(),
                has_probes: false,
                fault: None,
                classes_searched: 0,
                inherited: Vec::new(),
            });
        }
        (known.unwrap_or(entries.len() - 1) as u32, known.is_none())
    }

    pub fn get(&self, number: u32) -> Option<Entry> {
        lock(&self.0).get(number as usize).cloned()
    }

    /// A matching method got its probes, or could not.
    pub fn note(&self, number: u32, fault: Option<String>) {
        if let Some(entry) = lock(&self.0).get_mut(number as usize) {
            entry.has_probes |= fault.is_none();
            entry.fault = entry.fault.take().or(fault);
        }
    }

    /// True if it is new.
    pub fn add_inherited(&self, number: u32, method: MethodName) -> bool {
        let inherited = &mut lock(&self.0)[number as usize].inherited;
        let is_new = !inherited.contains(&method);
        inherited.extend(is_new.then_some(method));
        is_new
    }

    pub fn is_inherited(&self, number: u32, class: &str, method: &Member) -> bool {
        let is_it = |it: &MethodName| {
            it.class == class && it.name == method.name && it.descriptor == method.descriptor
        };
        lock(&self.0)[number as usize].inherited.iter().any(is_it)
    }

    pub fn note_search(&self, number: u32, classes: usize) {
        lock(&self.0).get_mut(number as usize).into_iter().for_each(|it| it.classes_searched = classes);
    }
}
