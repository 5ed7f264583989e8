//! Puts the hooks of seams into classes, and finds the loaded classes that need some.

use super::history::Names;
use super::instrumenter::Instrumenter;
use crate::jvm::{Env, Object};
use crate::methods::is_ours;
use crate::probe::shim;
use crate::session::Session;
use pprof_bytecode::{Class, Error, MethodInfo, Plan, decode_name};
use pprof_frameworks::seams::{Classes, Place};
use pprof_options::Loader;
use rustc_hash::FxHashSet;

impl Instrumenter {
    pub(super) fn may_have_seams(&self, session: &Session, class: &str, loader: Loader) -> bool {
        !is_ours(class)
            && self.seams.wanted(session).any(|(place, _)| place.may_be_in(class, loader == Loader::Jdk))
    }

    /// Adds the hooks around all other probes, to what those have `changed` or else to the `class` as it came.
    pub(super) fn with_seams(
        &self,
        session: &Session,
        (class, name, loader): (&Class, &str, Loader),
        mut changed: Option<Vec<u8>>,
    ) -> Result<Option<Vec<u8>>, Error> {
        let methods = class.method_names()?;
        let is_there = |place: &Place| {
            place.may_be_in(name, loader == Loader::Jdk) && methods.iter().any(|it| place.has_name(it))
        };
        let places: Vec<_> = self.seams.wanted(session).filter(|it| is_there(it.0)).collect();
        // A method may be at several places, and gets one hook in each pass.
        let (mut pass, mut passes) = (0, usize::from(!places.is_empty()));
        while pass < passes {
            let mut has_hook = false;
            let plan = |method: &MethodInfo| {
                let (name, descriptor) = (decode_name(method.name), decode_name(method.descriptor));
                let mut own = places.iter().filter(|it| it.0.names_method(&name, &descriptor));
                passes = passes.max(own.clone().count());
                let number = own.nth(pass).map(|it| it.1);
                has_hook |= number.is_some();
                number.map_or(Plan::Keep, |number| Plan::Seam {
                    enter: "enterSeam",
                    exit: "exitSeam",
                    number,
                })
            };
            let reread = changed.as_deref().map(Class::parse).transpose()?;
            let rewritten = reread.as_ref().unwrap_or(class).rewrite(shim::CLASS, plan)?;
            changed = if has_hook { Some(rewritten.bytes) } else { changed };
            pass += 1;
        }
        Ok(changed)
    }

    /// For a session that has come to want them.
    pub fn add_seams(&'static self, env: &Env, session: &Session) {
        self.retransform(env, &self.loaded_at_seams(env, session));
    }

    pub(super) fn loaded_at_seams(&self, env: &Env, session: &Session) -> Names {
        let loaded = if session.has_seams() { env.loaded_classes().unwrap_or_default() } else { Vec::new() };
        let named: Vec<_> = loaded.iter().filter_map(|it| Some((env.class_name(it).ok()?, it))).collect();
        let places = self.seams.wanted(session).map(|it| it.0);
        let kin_of: Vec<_> = places
            .clone()
            .filter_map(|it| if let Classes::KinOf(name) = it.classes { Some(name) } else { None })
            .collect();
        let types: Vec<_> = named.iter().filter(|it| kin_of.contains(&&*it.0)).map(|it| it.1).collect();
        let subtypes =
            named.iter().map(|it| it.1).filter(|class| types.iter().any(|it| env.is_subtype(class, it)));
        let mut kin = FxHashSet::default();
        // A class that is not yet linked does not tell its supertypes.
        let unlinked: Vec<_> = subtypes.filter(|class| add_lineage(env, class, &mut kin).is_none()).collect();
        let is_due = |name: &str, class: &Object| {
            let is_kin = kin.contains(name) || unlinked.iter().any(|it| env.is_subtype(it, class));
            (is_kin || places.clone().any(|it| it.names_class(name)))
                && self.declares_a_seam(env, session, class)
        };
        named.iter().filter(|(name, class)| is_due(name, class)).map(|it| it.0.clone()).collect()
    }

    /// A class that is not yet linked cannot be asked, and may have one if it is named.
    pub(super) fn declares_a_seam(&self, env: &Env, session: &Session, class: &Object) -> bool {
        let is_jdks = env
            .loader_of(class)
            .is_ok_and(|it| crate::methods::loader_kind(env, it.as_deref()) == Loader::Jdk);
        let Ok(outline) = env.outline(class) else { return is_jdks };
        let places: Vec<_> =
            self.seams.wanted(session).filter(|it| it.0.may_be_in(&outline.name, is_jdks)).collect();
        outline
            .methods
            .iter()
            .filter(|it| !it.is_abstract())
            .any(|method| places.iter().any(|it| it.0.names_method(&method.name, &method.descriptor)))
    }
}

/// Adds the names of the class and of all its supertypes.
fn add_lineage(env: &Env, class: &Object, names: &mut FxHashSet<String>) -> Option<()> {
    names.insert(env.class_name(class).ok()?);
    env.supertypes(class).ok()?.iter().try_for_each(|it| add_lineage(env, it, names))
}
