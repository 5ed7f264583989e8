//! A table keyed by the identity of Java objects, which keeps none of them alive.
//!
//! JVMTI's tags would do the same, but behind one lock.

use super::{Env, Object, Weak};
use crate::support::lock;
use rustc_hash::FxHashMap;
use std::sync::Mutex;

const SHARDS: usize = 64;
/// A shard drops its collected objects whenever it has doubled, but not below this size.
const LEAST_SWEPT: usize = 32;

pub struct ObjectMap<T>(Box<[Mutex<Shard<T>>]>);

#[repr(align(64))]
struct Shard<T> {
    by_hash: FxHashMap<i32, Vec<(Weak, T)>>,
    swept_at: usize,
}

impl<T> Default for ObjectMap<T> {
    fn default() -> Self {
        Self(
            (0..SHARDS)
                .map(|_| Shard { by_hash: FxHashMap::default(), swept_at: LEAST_SWEPT }.into())
                .collect(),
        )
    }
}

impl<T> ObjectMap<T> {
    /// Lets `edit` read, set or take the object's value. It runs under a lock, so it must run no Java code.
    pub fn with<R>(&self, env: &Env, object: &Object, edit: impl FnOnce(&mut Option<T>) -> R) -> R {
        let hash = env.hash_code(object).unwrap_or(0);
        let shard = &mut *lock(&self.0[hash as usize % SHARDS]);
        let mut alike = shard.by_hash.remove(&hash).unwrap_or_default();
        let found = alike.iter().position(|it| it.0.is(env, object));
        let (key, mut value) = found.map(|at| alike.swap_remove(at)).unzip();
        let result = edit(&mut value);
        alike.extend(value.and_then(|value| Some((key.or_else(|| Weak::new(env, object))?, value))));
        if !alike.is_empty() {
            shard.by_hash.insert(hash, alike);
        }
        if shard.by_hash.len() >= shard.swept_at {
            shard.by_hash.retain(|_, alike| {
                alike.retain(|it| !it.0.is_gone(env));
                !alike.is_empty()
            });
            shard.swept_at = LEAST_SWEPT.max(2 * shard.by_hash.len());
            shard.by_hash.shrink_to(shard.swept_at);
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
        self.0.iter().for_each(|shard| lock(shard).by_hash = FxHashMap::default());
    }
}
