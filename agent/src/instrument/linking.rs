//! What only comes to light when the JVM links a class.

use super::history::Names;
use super::instrumenter::Instrumenter;
use super::selection::concerns;
use crate::jvm::{Env, Object};
use crate::methods::loader_kind;
use crate::support::lock;
use pprof_options::Loader;

const FIRST_USED_UNOBSERVED: &str = "its first calls were made while a loader looked for the probe class";

impl Instrumenter {
    /// The JVM has linked a class, none of whose code has run yet. What must change is left to another thread, since
    /// this one may be inside another agent's retransformation, and would wait for itself.
    pub fn linked(&'static self, env: &Env, class: &Object) {
        self.session.get().inspect(|session| session.dispatch.linked(env, class));
        let outdated = self.review(env, class);
        self.class_linked(env, class);
        if let Some(names) = outdated {
            self.blocking_calls.ensure_free_thread(env);
            self.blocking_calls.run(env, move |env| self.retransform(env, &names));
        }
    }

    /// Returns the other classes that need new probes because of this one.
    fn review(&'static self, env: &Env, class: &Object) -> Option<Names> {
        let (session, is_unobserved) = (self.session.get()?, self.probes.is_unobserved());
        (is_unobserved || session.api_patterns.any()).then_some(())?;
        let (loader, name) = (env.loader_of(class).ok()??, env.class_name(class).ok()?);
        let kind = Some(loader_kind(env, Some(&loader))).filter(|&kind| kind != Loader::Jdk)?;
        if is_unobserved && concerns(&session, &name, kind) {
            lock(&session.findings).skip_class(&name, FIRST_USED_UNOBSERVED.into());
        }
        if self.scopes.is_outdated(env, &session, (class, &name), (&loader, kind)) {
            self.history.outdate(env, &name, &loader);
            self.blocking_calls.ensure_free_thread(env);
        }
        let outdated = self.scopes.supertypes.note_inherited(env, class, &session.api_patterns);
        Some(outdated).filter(|it| !it.is_empty())
    }
}
