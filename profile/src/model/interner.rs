//! Gives each distinct value an index. Call trees are built with it, from values that name their parent's index.

use rustc_hash::FxHashMap;
use std::hash::Hash;

#[derive(Clone, Debug)]
pub struct Interner<T> {
    values: Vec<T>,
    indexes: FxHashMap<T, u32>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { values: Vec::new(), indexes: FxHashMap::default() }
    }
}

impl<T: Clone + Eq + Hash> Interner<T> {
    pub fn intern(&mut self, value: T) -> u32 {
        *self.indexes.entry(value).or_insert_with_key(|value| {
            self.values.push(value.clone());
            self.values.len() as u32 - 1
        })
    }

    /// `None` if the value is new and there are `limit` already.
    pub fn intern_within(&mut self, value: T, limit: usize) -> Option<u32> {
        if self.values.len() < limit { Some(self.intern(value)) } else { self.indexes.get(&value).copied() }
    }

    /// In order of index.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    pub fn into_values(self) -> Vec<T> {
        self.values
    }
}
