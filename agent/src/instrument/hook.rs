//! The class-load hook: whether a class is wanted, and its rewriting.

use super::instrumenter::Instrumenter;
use super::loaders;
use super::overrides::Override;
use super::planner::Planner;
use super::selection::{concerns, note_package};
use crate::jvm::{ClassState, Env, Object};
use crate::methods::loader_kind;
use crate::probe::shim;
use crate::session::Session;
use crate::support::lock;
use pprof_bytecode::{Class, decode_name};
use pprof_options::Loader;
use std::sync::Arc;

/// A class that the JVM is about to define or redefine.
#[derive(Clone, Copy)]
pub struct Offered<'a> {
    /// `None` is the boot loader.
    pub loader: Option<&'a Object>,
    pub domain: Option<&'a Object>,
    pub name: Option<&'a [u8]>,
    pub bytes: &'a [u8],
    /// `None` if the class is new.
    pub redefined: Option<&'a Object>,
}

/// Who wants a class changed.
pub(super) struct Wanted {
    name: String,
    loader: Loader,
    session: Option<Arc<Session>>,
    overrides: Vec<Override>,
}

impl Instrumenter {
    /// The bytes to define in place of the class's, if they are to change. `install` readies the probe class.
    pub fn offered(&self, env: &Env, class: &Offered, install: impl Fn() -> bool) -> Option<Vec<u8>> {
        let restored = class.redefined.and_then(|old| self.mended(env, old, class.bytes));
        let class = Offered { bytes: restored.as_deref().unwrap_or(class.bytes), ..*class };
        // What is wanted can change during the rewriting, after a sweep has passed this class by.
        loop {
            let revision = self.history.revision();
            let Some(wanted) = self.wanted(env, &class).filter(|_| install()) else { return restored };
            let is_unlinked = wanted.loader != Loader::Jdk
                && class.redefined.is_none_or(|old| env.class_state(old) == ClassState::Loaded);
            let name = wanted.name.clone();
            let rewritten = self.rewrite(env, &class, wanted);
            if self.history.note(env, revision, (class.loader, &name), is_unlinked, rewritten.is_some()) {
                return rewritten.or(restored);
            }
        }
    }

    fn wanted(&self, env: &Env, class: &Offered) -> Option<Wanted> {
        let session = self.session.get();
        let wants_jdk = session.as_ref().is_some_and(|it| it.options.filter.names_jdk() || it.has_seams());
        if class.loader.is_none() && !(wants_jdk && self.probes.is_installed()) {
            return None;
        }
        let loader = loader_kind(env, class.loader);
        let name = class.name.or_else(|| Class::parse(class.bytes).ok().map(|class| class.name()))?;
        let name = decode_name(name).replace('/', ".");
        let is_new = class.redefined.is_none();
        session.iter().filter(|_| is_new).for_each(|session| note_package(session, &name, loader));
        self.wanted_by_name(name, loader, is_new)
    }

    pub(super) fn wanted_by_name(&self, name: String, loader: Loader, is_new: bool) -> Option<Wanted> {
        let session = self.session.get().filter(|session| {
            self.scopes.concerns(session, &name, loader, is_new)
                || concerns(session, &name, loader)
                || self.may_have_seams(session, &name, loader)
        });
        let overrides: Vec<_> =
            self.overrides.current().iter().filter(|one| one.method.class == name).cloned().collect();
        (session.is_some() || !overrides.is_empty()).then_some(Wanted { name, loader, session, overrides })
    }

    fn rewrite(&self, env: &Env, offered: &Offered, wanted: Wanted) -> Option<Vec<u8>> {
        let Wanted { name, loader, session, overrides } = wanted;
        let rewritten = Class::parse(offered.bytes).map_err(|error| error.to_string()).and_then(|class| {
            // Another agent may have kept our output, and now be redefining the class with it.
            if class.mentions(shim::CLASS.as_bytes()) {
                return Ok(None);
            }
            offered.loader.map_or(Ok(()), |loader| loaders::introduce(env, self.probes, loader))?;
            let with_probes = || {
                let scopes = self.scopes.plan(
                    env,
                    // The JDK's classes get the hooks of seams in any case, and other ones only beside probes.
                    session.as_deref().filter(|it| loader != Loader::Jdk || it.options.filter.names_jdk()),
                    (&class, offered.redefined),
                    (offered.loader, loader),
                )?;
                let planner = Planner::new(self, &name, loader, session.as_deref(), &overrides, &scopes);
                let probed = planner
                    .rewrite(&class, &|| self.originals.read(&env.location(offered.domain?)?, &name))?;
                let changed = scopes.apply(offered.bytes, probed)?;
                match &session {
                    Some(session) => self.with_seams(session, (&class, &name, loader), changed),
                    None => Ok(changed),
                }
            };
            with_probes().map_err(|error| error.to_string())
        });
        match rewritten {
            Ok(bytes) => bytes,
            Err(reason) => {
                if !overrides.is_empty() {
                    self.overrides.report_fault(format!("{name}: {reason}"));
                }
                lock(&session?.findings).skip_class(&name, reason);
                None
            }
        }
    }
}
