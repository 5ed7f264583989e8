//! A value for each class loader, which does not keep the loader alive.

use crate::jvm::{Env, Object, Weak};
use crate::support::lock;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex};

/// The first loaders are found without a hash code. To ask for an object's first one would shift all those that the
/// thread hands out later, and from JDK 11 only the JDK's own loaders are made without one.
const UNHASHED: usize = 8;
const LOADERS_BEFORE_SWEEPING: usize = 256;

/// Loaders are compared and released outside the lock, since that enters the JVM.
#[derive(Default)]
pub struct ByLoader<T>(Mutex<Table<T>>);

#[derive(Default)]
struct Table<T> {
    boot: T,
    /// By hash code.
    buckets: FxHashMap<Option<i32>, Vec<(Arc<Weak>, T)>>,
    added_since_sweep: usize,
    left_by_sweep: usize,
}

impl<T: Default> ByLoader<T> {
    /// Runs `work` under the lock. `None` is the boot loader.
    pub fn with<R>(&self, env: &Env, loader: Option<&Object>, work: impl FnOnce(&mut T) -> R) -> R {
        let Some(loader) = loader else { return work(&mut lock(&self.0).boot) };
        let look = |hash| {
            let known: Vec<_> =
                lock(&self.0).buckets.get(&hash).into_iter().flatten().map(|it| it.0.clone()).collect();
            (hash, known.iter().find(|it| it.is(env, loader)).cloned(), known)
        };
        loop {
            let (hash, found, known) = match look(None) {
                (_, None, first) if first.len() >= UNHASHED => look(env.hash_code(loader)),
                looked => looked,
            };
            // Where the JVM has no memory for a reference, the loader's classes stay with the boot loader's.
            let Some(weak) = found.or_else(|| Weak::new(env, loader).map(Arc::new)) else {
                return work(&mut lock(&self.0).boot);
            };
            let table = &mut *lock(&self.0);
            let bucket = table.buckets.entry(hash).or_default();
            if let Some((_, value)) = bucket.iter_mut().find(|it| Arc::ptr_eq(&it.0, &weak)) {
                return work(value);
            }
            // Otherwise another thread has added a loader meanwhile, which may be this one.
            if bucket.iter().all(|it| known.iter().any(|known| Arc::ptr_eq(known, &it.0))) {
                let mut value = T::default();
                let result = work(&mut value);
                bucket.push((weak.clone(), value));
                table.added_since_sweep += 1;
                return result;
            }
        }
    }

    /// Runs `work` under the lock.
    pub fn with_all<R>(&self, work: impl FnOnce(&mut dyn Iterator<Item = &mut T>) -> R) -> R {
        let Table { boot, buckets, .. } = &mut *lock(&self.0);
        work(&mut buckets.values_mut().flatten().map(|it| &mut it.1).chain([boot]))
    }

    /// Removes the values of loaders that are gone. It looks only when their number has doubled, to take linear time.
    pub fn take_collected(&self, env: &Env) -> Vec<T> {
        let mut table = lock(&self.0);
        if table.added_since_sweep < table.left_by_sweep.max(LOADERS_BEFORE_SWEEPING) {
            return Vec::new();
        }
        table.added_since_sweep = 0;
        // The first loaders keep their places, or a hashed one would be added there again.
        let hashed = table.buckets.iter().filter(|(hash, _)| hash.is_some());
        let mut gone: Vec<_> =
            hashed.flat_map(|(&hash, bucket)| bucket.iter().map(move |it| (hash, it.0.clone()))).collect();
        drop(table);
        let all = gone.len();
        gone.retain(|(_, loader)| loader.is_gone(env));

        let (mut table, mut values) = (lock(&self.0), Vec::new());
        table.left_by_sweep = all - gone.len();
        for (hash, loader) in &gone {
            let bucket = table.buckets.entry(*hash).or_default();
            values.extend(bucket.extract_if(.., |it| Arc::ptr_eq(&it.0, loader)).map(|it| it.1));
        }
        table.buckets.retain(|_, bucket| !bucket.is_empty());
        drop(table);
        values
    }
}
