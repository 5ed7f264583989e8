//! The class that is being looked at.

use super::ancestry::Ancestry;
use super::annotations::Annotations;
use crate::instrument::history::Names;
use pprof_bytecode::{Annotation, Outline};
use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

pub struct Subject<'a> {
    pub class: &'a Outline,
    annotations: &'a Annotations,
    read_ancestry: &'a dyn Fn() -> Ancestry,
    ancestry: OnceCell<Ancestry>,
    /// The classes whose annotations were wanted and not known.
    pub missing: RefCell<Names>,
}

impl<'a> Subject<'a> {
    pub fn new(
        class: &'a Outline,
        annotations: &'a Annotations,
        read_ancestry: &'a dyn Fn() -> Ancestry,
    ) -> Self {
        Self { class, annotations, read_ancestry, ancestry: OnceCell::new(), missing: RefCell::default() }
    }

    /// A new class that needs it must be looked at twice, so callers first rule out what they can.
    pub fn ancestry(&self) -> &Ancestry {
        self.ancestry.get_or_init(self.read_ancestry)
    }

    pub fn needed_ancestry(&self) -> bool {
        self.ancestry.get().is_some() && self.class.supertypes != ["java.lang.Object"]
    }

    /// The supertypes that have annotations, nearest first.
    pub fn annotated_supertypes(&self) -> Vec<Arc<Outline>> {
        let missing = &mut self.missing.borrow_mut();
        self.ancestry().types().filter_map(|it| self.annotations.of(&it.name, missing)).collect()
    }

    /// The first annotation that is `wanted` or carries one that is, with the way to that one.
    pub fn find<'b>(
        &self,
        annotations: impl IntoIterator<Item = &'b Annotation>,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Option<Vec<Annotation>> {
        annotations
            .into_iter()
            .find_map(|it| self.annotations.chain_to(it, wanted, &mut self.missing.borrow_mut()))
    }
}
