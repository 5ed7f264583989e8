//! Normalises each distinct statement once. Of the statement as the program gave it, only a hash is kept.

use crate::jvm::{Env, Object, ObjectMap};
use crate::support::lock;
use pprof_frameworks::sql::{Dialect, normalised};
use pprof_profile::Query;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex};

/// Statements with their values pasted in never repeat, so the hashes are dropped whenever there are so many.
const MAX_HASHES: usize = 4 * Query::LIMIT;

#[derive(Default)]
pub(super) struct Texts {
    /// For each dialect. Most programs pass the same `String` again, which then need not be read.
    by_identity: [ObjectMap<Arc<str>>; 2],
    hasher: RandomState,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    by_hash: FxHashMap<u64, Arc<str>>,
    texts: FxHashSet<Arc<str>>,
}

impl Texts {
    pub(super) fn of(&self, env: &Env, string: &Object, dialect: Dialect) -> Arc<str> {
        let by_identity = &self.by_identity[dialect as usize];
        by_identity.get(env, string).unwrap_or_else(|| {
            let (text, was_known) = self.find(&env.text(string), dialect);
            if was_known {
                by_identity.put(env, string, text.clone());
            }
            text
        })
    }

    pub(super) fn of_batch(&self, texts: BTreeSet<Arc<str>>) -> Arc<str> {
        self.find(&Vec::from_iter(texts).join("; "), Dialect::Standard).0
    }

    fn find(&self, sql: &str, dialect: Dialect) -> (Arc<str>, bool) {
        let hash = self.hasher.hash_one((sql, dialect));
        if let Some(text) = lock(&self.known).by_hash.get(&hash) {
            return (text.clone(), true);
        }
        let text = normalised(sql, dialect);
        let Known { by_hash, texts } = &mut *lock(&self.known);
        if by_hash.len() >= MAX_HASHES {
            by_hash.clear();
            texts.retain(|it| Arc::strong_count(it) > 1);
        }
        let text = if texts.len() < Query::LIMIT || texts.contains(&*text) { &text } else { Query::OTHERS };
        let text = texts.get(text).cloned().unwrap_or_else(|| text.into());
        texts.insert(text.clone());
        by_hash.insert(hash, text.clone());
        (text, false)
    }

    pub(super) fn clear(&self) {
        self.by_identity.iter().for_each(ObjectMap::clear);
        *lock(&self.known) = Known::default();
    }
}
