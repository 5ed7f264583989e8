//! What the hook has done to classes, so that it can be undone or done anew.
//!
//! A class that is not yet linked is beyond a sweep of the loaded classes. It may be in the middle of its definition,
//! with its bytes already rewritten, and so in no list. If it is defined, retransforming it would link it, and that
//! loads classes which the program may never need. So such a class is looked at again when the JVM links it.

use super::by_loader::ByLoader;
use crate::jvm::{Env, Object};
use crate::methods::Methods;
use crate::support::lock;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

pub type Names = FxHashSet<String>;

pub struct History {
    methods: &'static Methods,
    revision: AtomicU64,
    /// The classes that the hook wanted.
    classes: ByLoader<FxHashMap<String, Class>>,
    /// Those that kept the agent's changes when they were meant to lose them.
    still_changed: Mutex<Names>,
}

#[derive(Default)]
struct Class {
    is_changed: bool,
    is_unlinked: bool,
    is_outdated: bool,
}

impl History {
    pub fn new(methods: &'static Methods) -> Self {
        let (revision, classes, still_changed) = Default::default();
        Self { methods, revision, classes, still_changed }
    }

    /// It changes after each change to what is wanted of classes.
    pub fn revision(&self) -> u64 {
        self.revision.load(SeqCst)
    }

    /// Notes what the hook made of a class. False if `revision` is past.
    pub fn note(
        &self,
        env: &Env,
        revision: u64,
        (loader, name): (Option<&Object>, &str),
        is_unlinked: bool,
        is_changed: bool,
    ) -> bool {
        for unloaded in self.classes.take_collected(env) {
            self.methods.lock().note_unloaded(unloaded.keys().map(String::as_str));
        }
        self.classes.with(env, loader, |classes| {
            let (class, is_current) = (classes.entry(name.into()).or_default(), self.revision() == revision);
            class.is_changed |= is_current && is_changed;
            if is_unlinked {
                (class.is_unlinked, class.is_outdated) = (true, !is_current);
            }
            is_current
        })
    }

    /// Something else is now wanted of a class that is not yet linked.
    pub fn outdate(&self, env: &Env, name: &str, loader: &Object) {
        self.classes
            .with(env, Some(loader), |classes| _ = classes.get_mut(name).map(|it| it.is_outdated = true));
    }

    /// A class has been linked. Says whether its code is outdated, if the hook wanted it.
    pub fn take(&self, env: &Env, name: &str, loader: &Object) -> Option<bool> {
        self.classes.with(env, Some(loader), |classes| {
            let class = classes.get_mut(name)?;
            std::mem::take(&mut class.is_unlinked).then_some(class.is_outdated)
        })
    }

    /// Something else is now wanted of the classes with these names, or of any. Returns those of them that have
    /// changes, which are taken to lose them unless the hook notes them again.
    pub fn revise(&self, names: Option<&Names>) -> Names {
        let is_meant = |name: &String| names.is_none_or(|names| names.contains(name));
        let mut changed: Names = lock(&self.still_changed).extract_if(is_meant).collect();
        self.classes.with_all(|loaders| {
            self.revision.fetch_add(1, SeqCst);
            for (name, class) in loaders.flatten().filter(|(name, _)| is_meant(name)) {
                class.is_outdated = true;
                changed.extend(std::mem::take(&mut class.is_changed).then(|| name.clone()));
            }
        });
        changed
    }

    pub fn still_changed(&self, names: impl IntoIterator<Item = String>) {
        lock(&self.still_changed).extend(names);
    }

    pub fn has_unlinked(&self) -> bool {
        self.classes.with_all(|loaders| loaders.flatten().any(|(_, class)| class.is_unlinked))
    }
}
