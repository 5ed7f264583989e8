//! The annotations on other classes, as far as those have passed the class hook.
//!
//! To load a class early, or to ask a loader for its file, would run the program's code. So a class is planned with
//! what is known, and again if an annotation of the program's own later turns out to carry a framework's.

use crate::instrument::history::Names;
use crate::support::lock;
use pprof_bytecode::{Annotation, Outline};
use pprof_frameworks::scopes::handlers::{self, Mark};
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex};

/// An annotation on an annotation on an annotation is still found.
const META_DEPTH: usize = 4;

#[derive(Default)]
pub struct Annotations(Mutex<State>);

#[derive(Default)]
struct State {
    /// Without the methods that have nothing to hand down.
    seen: FxHashMap<String, Arc<Outline>>,
    /// For each class that was not seen, those that asked for it.
    awaited: FxHashMap<String, Names>,
}

impl Annotations {
    /// Only handlers inherit annotations, so for tests it is enough to know the annotations' own classes.
    pub fn note(&self, class: &Outline, with_supertypes: bool) {
        let is_annotation = class.supertypes.iter().any(|it| it == "java.lang.annotation.Annotation");
        let heritable = class.methods.iter().filter(|it| it.is_virtual() && !it.annotations.is_empty());
        if is_annotation
            || with_supertypes && !(class.annotations.is_empty() && heritable.clone().count() == 0)
        {
            let (annotations, methods) = (class.annotations.clone(), heritable.cloned().collect());
            let outline = Arc::new(Outline { annotations, methods, ..Outline::default() });
            lock(&self.0).seen.insert(class.name.clone(), outline);
        }
    }

    /// If the class has not been seen, its name is added to `missing`.
    pub fn of(&self, class: &str, missing: &mut Names) -> Option<Arc<Outline>> {
        let outline = lock(&self.0).seen.get(class).cloned();
        missing.extend((outline.is_none() && !class.starts_with("java.")).then(|| class.into()));
        outline
    }

    /// The annotation, then those on its class, and so on up to the first that is `wanted`.
    pub fn chain_to(
        &self,
        annotation: &Annotation,
        wanted: &dyn Fn(&str) -> bool,
        missing: &mut Names,
    ) -> Option<Vec<Annotation>> {
        self.chain_within(annotation, wanted, missing, META_DEPTH)
    }

    fn chain_within(
        &self,
        annotation: &Annotation,
        wanted: &dyn Fn(&str) -> bool,
        missing: &mut Names,
        depth: usize,
    ) -> Option<Vec<Annotation>> {
        let name = &*annotation.name;
        let rest = if wanted(name) {
            Vec::new()
        } else if let Some((carried, verb)) = handlers::shorthand(name) {
            let values = vec![(Mark::of(carried)?.verb_element().into(), verb)];
            wanted(carried).then(|| vec![Annotation { name: carried.into(), values }])?
        } else {
            let class = (depth > 0 && !is_mark(name)).then(|| self.of(name, missing))??;
            class.annotations.iter().find_map(|it| self.chain_within(it, wanted, missing, depth - 1))?
        };
        Some([vec![annotation.clone()], rest].concat())
    }

    /// False if another thread has seen one of them meanwhile.
    pub fn wait_for(&self, missing: Names, waiting: &Names) -> bool {
        let State { seen, awaited } = &mut *lock(&self.0);
        missing.into_iter().all(|class| {
            let is_missing = !seen.contains_key(&class);
            is_missing.then(|| awaited.entry(class).or_default().extend(waiting.iter().cloned())).is_some()
        })
    }

    pub fn awaited(&self) -> Vec<String> {
        lock(&self.0).awaited.keys().cloned().collect()
    }

    /// The classes that were planned without this one, if it has since been seen and matters.
    pub fn outdated_by(&self, class: &str) -> Option<Names> {
        let (outline, waiting) = {
            let state = &mut *lock(&self.0);
            (state.seen.get(class)?.clone(), state.awaited.remove(class)?)
        };
        let mut all = outline.annotations.iter().chain(outline.methods.iter().flat_map(|it| &it.annotations));
        let mut missing = Names::default();
        let matters = all.any(|it| self.chain_to(it, &is_mark, &mut missing).is_some());
        (matters || !self.wait_for(missing, &waiting)).then_some(waiting)
    }
}

fn is_mark(annotation: &str) -> bool {
    Mark::of(annotation).is_some()
}
