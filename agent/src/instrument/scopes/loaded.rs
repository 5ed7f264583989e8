//! The outlines of classes that the JVM has loaded, asked of the JVM itself.

use super::ancestry::Ancestry;
use crate::jvm::{Env, Object};
use crate::support::lock;
use pprof_bytecode::Outline;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex};

/// It keeps those of supertypes, by name.
#[derive(Default)]
pub struct Loaded(Mutex<FxHashMap<String, Arc<Outline>>>);

impl Loaded {
    /// `None` for a class that has not been linked, and so has never run.
    pub fn read(&self, env: &Env, class: &Object) -> Option<(Outline, Ancestry)> {
        let outline = env.outline(class).ok()?;
        let ancestry = self.ancestry(env, class, &outline);
        Some((outline, ancestry))
    }

    pub fn ancestry(&self, env: &Env, class: &Object, outline: &Outline) -> Ancestry {
        let supertypes = |class: &Object| -> Vec<_> {
            env.supertypes(class).iter().flatten().filter_map(|it| env.keep(it)).collect()
        };
        let (mut pending, mut found) = (supertypes(class), FxHashMap::default());
        while let Some(next) = pending.pop() {
            let Some(name) = env.class_name(&next).ok().filter(|it| !found.contains_key(it)) else {
                continue;
            };
            let known = lock(&self.0).get(&name).cloned();
            if let Some(outline) = known.or_else(|| env.outline(&next).ok().map(Arc::new)) {
                lock(&self.0).insert(name.clone(), outline.clone());
                found.insert(name, outline);
                pending.extend(supertypes(&next));
            }
        }
        Ancestry::of(outline, |name| found.get(name).cloned())
    }
}
