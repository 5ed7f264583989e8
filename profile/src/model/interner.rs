//! Gives each distinct value an index. Call trees are built with it, from values that name their parent's index.

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use std::hash::{BuildHasher, Hash};

#[derive(Clone, Debug)]
pub struct Interner<T> {
    values: Vec<T>,
    /// Each with half its value's hash, so that the table grows without a look at the values.
    indexes: HashTable<(u32, u32)>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { values: Vec::new(), indexes: HashTable::new() }
    }
}

impl<T: Eq + Hash> Interner<T> {
    pub fn intern(&mut self, value: T) -> u32 {
        let (hash, found) = self.find(&value);
        found.unwrap_or_else(|| {
            let index = self.values.len() as u32;
            self.values.push(value);
            self.indexes.insert_unique(widened(hash), (hash, index), |it| widened(it.0));
            index
        })
    }

    /// `None` if the value is new and there are `limit` already.
    pub fn intern_within(&mut self, value: T, limit: usize) -> Option<u32> {
        if self.values.len() < limit { Some(self.intern(value)) } else { self.find(&value).1 }
    }

    fn find(&self, value: &T) -> (u32, Option<u32>) {
        let hash = FxBuildHasher.hash_one(value) as u32;
        let is_it = |it: &(u32, u32)| it.0 == hash && self.values[it.1 as usize] == *value;
        (hash, self.indexes.find(widened(hash), is_it).map(|it| it.1))
    }

    /// In order of index.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    pub fn into_values(self) -> Vec<T> {
        self.values
    }
}

/// The table goes by both the lowest and the highest bits.
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
