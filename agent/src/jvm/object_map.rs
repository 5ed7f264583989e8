//! A table keyed by the identity of Java objects, which keeps none of them alive.
//!
//! JVMTI's tags would do the same, but behind one lock.

use super::{Env, Object, Weak};
use crate::support::lock;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;
use std::sync::Mutex;

const SHARDS: usize = 64;
/// A shard drops its collected objects whenever it has doubled, but not below this size.
const LEAST_SWEPT: usize = 32;

pub struct ObjectMap<T>(Box<[Mutex<Shard<T>>]>);

#[repr(align(64))]
struct Shard<T> {
    /// With its object's hash. A value is absent only while it is edited.
    entries: HashTable<(u64, Weak, Option<T>)>,
    swept_at: usize,
}

impl<T> Default for ObjectMap<T> {
    fn default() -> Self {
        Self((0..SHARDS).map(|_| Shard { entries: HashTable::new(), swept_at: LEAST_SWEPT }.into()).collect())
    }
}

impl<T> ObjectMap<T> {
    /// Lets `edit` read, set or take the object's value. It runs under a lock, so it must run no Java code.
    pub fn with<R>(&self, env: &Env, object: &Object, edit: impl FnOnce(&mut Option<T>) -> R) -> R {
        let code = env.hash_code(object).unwrap_or(0) as usize;
        // The table needs the high bits too.
        let (shard, hash) = (&mut *lock(&self.0[code % SHARDS]), FxBuildHasher.hash_one(code / SHARDS));
        if let Ok(mut found) = shard.entries.find_entry(hash, |it| it.0 == hash && it.1.is(env, object)) {
            let result = edit(&mut found.get_mut().2);
            if found.get().2.is_none() {
                found.remove();
            }
            return result;
        }
        let mut value = None;
        let result = edit(&mut value);
        if let Some(key) = value.as_ref().and_then(|_| Weak::new(env, object)) {
            shard.entries.insert_unique(hash, (hash, key, value), |it| it.0);
        }
        if shard.entries.len() >= shard.swept_at {
            shard.entries.retain(|it| !it.1.is_gone(env));
            shard.swept_at = LEAST_SWEPT.max(2 * shard.entries.len());
            shard.entries.shrink_to(shard.swept_at, |it| it.0);
        }
        result
    }

    pub fn put(&self, env: &Env, object: &Object, value: T) {
        self.with(env, object, |slot| *slot = Some(value));
    }

    pub fn take(&self, env: &Env, object: &Object) -> Option<T> {
        self.with(env, object, Option::take)
    }

    pub fn get(&self, env: &Env, object: &Object) -> Option<T>
    where
        T: Clone,
    {
        self.with(env, object, |slot| slot.clone())
    }

    pub fn clear(&self) {
        self.0.iter().for_each(|shard| lock(shard).entries = HashTable::new());
    }
}
