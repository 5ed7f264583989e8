//! Notes which methods of supertypes each method implements, so that a stored profile can be asked by interface.

use crate::instrument::scopes::Loaded;
use crate::jvm::Env;
use crate::methods::{MethodName, Methods};
use pprof_profile::{Format, Profile};
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::PathBuf;

pub struct Supertypes(FxHashMap<MethodName, Vec<String>>);

impl Supertypes {
    /// Asks the JVM, if one of the `files` can be asked later. The recorder must not be locked meanwhile.
    pub fn read(env: &Env, known: &Methods, files: &[PathBuf]) -> Self {
        let (loaded, mut methods) = (Loaded::default(), FxHashMap::default());
        if !files.iter().any(|it| matches!(Format::from_path(it), Ok(Format::Json | Format::JsonGz))) {
            return Self(methods);
        }
        let classes: FxHashSet<_> = known.lock().classes().cloned().collect();
        let all = env.loaded_classes().unwrap_or_default().into_iter();
        let wanted: Vec<_> = all
            .filter(|it| env.class_name(it).is_ok_and(|it| classes.contains(&*it)))
            .filter_map(|it| env.keep(&it))
            .collect();
        for (class, ancestry) in wanted.iter().filter_map(|it| loaded.read(env, it)) {
            for method in class.methods.iter().filter(|it| it.is_virtual() && !it.is_abstract()) {
                let mut supertypes: Vec<String> =
                    ancestry.implemented_by(method).into_iter().map(Into::into).collect();
                if !supertypes.is_empty() {
                    supertypes.sort_unstable();
                    let (class, name, descriptor) =
                        (class.name.clone(), method.name.clone(), method.descriptor.clone());
                    methods.insert(MethodName { class, name, descriptor }, supertypes);
                }
            }
        }
        Self(methods)
    }

    pub fn add_to(mut self, profile: &mut Profile) {
        for method in &mut profile.methods {
            let (class, name, descriptor) =
                (method.class.clone(), method.name.clone(), method.descriptor.clone());
            method.implements = self.0.remove(&MethodName { class, name, descriptor }).unwrap_or_default();
        }
    }
}
