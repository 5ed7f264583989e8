//! Passes classes that are already loaded through the class-load hook again.

use super::history::Names;
use super::instrumenter::Instrumenter;
use super::loaders::{self, Refusals};
use super::selection::{concerns, note_package};
use crate::jvm::tool::{self, Events};
use crate::jvm::{ClassState, Env, Global, Local, Object};
use crate::methods::loader_kind;
use crate::session::Session;
use crate::support::{lock, say};
use pprof_native::thread::OsThread;
use pprof_options::Loader;
use pprof_profile::terminal_safe;
use std::sync::atomic::Ordering::Relaxed;

/// One batch stops the program once and discards compiled code once; its size bounds the memory that it takes.
const BATCH: usize = 2000;

/// The classes that kept their code, each with the reason.
pub type Failed = Vec<(String, String)>;

impl Instrumenter {
    /// Keeps the JVM's events on while anything needs them.
    pub fn follow_class_loads(&self) -> Result<(), String> {
        // The lock keeps two threads from deciding in one order and acting in the other.
        let retransforming = lock(&self.retransforming);
        let is_in_use = self.session.get().is_some_and(|it| it.needs_class_hook())
            || !self.overrides.current().is_empty();
        tool::listen(Events::ClassLoads, is_in_use || !retransforming.is_empty())?;
        Ok(tool::listen(Events::ClassLinks, is_in_use || self.history.has_unlinked())?)
    }

    /// Gives probes to the loaded classes that the session selects.
    pub fn retransform_selected(
        &'static self,
        env: &Env,
        session: &Session,
        wanted: impl Fn(Loader) -> bool,
    ) {
        if session.attached {
            self.history.still_changed(self.history.revise(None));
        }
        let at_seams = self.loaded_at_seams(env, session);
        self.sweep(env, |class, loader| {
            wanted(loader) && {
                note_package(session, class, loader);
                (at_seams.contains(class) || self.is_named_or_selected(session, class, loader))
                    && !is_spared(session, class)
            }
        });
    }

    /// Whether a class that loaded unseen needs probes. To look into every one would stop the program for seconds.
    fn is_named_or_selected(&self, session: &Session, class: &str, loader: Loader) -> bool {
        self.scopes.concerns(session, class, loader, false) || concerns(session, class, loader)
    }

    /// Retransforms every class that has the agent's changes, which takes out those that are no longer wanted.
    pub fn retransform_changed(&'static self, env: &Env) {
        let changed = self.history.revise(None);
        self.redo_named(env, &changed, changed.clone()).iter().for_each(say_it_is_kept);
    }

    /// For when something else is wanted of these classes.
    pub fn retransform(&'static self, env: &Env, names: &Names) -> Failed {
        self.redo_named(env, names, self.history.revise(Some(names)))
    }

    fn redo_named(&'static self, env: &Env, names: &Names, mut changed: Names) -> Failed {
        // Until the revision, the hook may have changed a class that is still to be linked.
        let _ = self.follow_class_loads();
        let failed =
            if names.is_empty() { Vec::new() } else { self.sweep(env, |class, _| names.contains(class)) };
        self.history.still_changed(failed.iter().filter_map(|(class, _)| changed.take(class)));
        failed
    }

    /// The JVM has linked a class, none of whose code has run yet.
    pub fn class_linked(&'static self, env: &Env, class: &Object) {
        let Ok(Some(loader)) = env.loader_of(class) else { return };
        let (Some(name), kind) = (changeable_name(env, class), loader_kind(env, Some(&loader))) else {
            return;
        };
        let is_wanted = || self.wanted_by_name(name.clone(), kind, false).is_some();
        let is_due = || match self.session.get() {
            Some(session)
                if session.has_seams()
                    && !self.overrides.current().iter().any(|it| it.method.class == name) =>
            {
                self.is_named_or_selected(&session, &name, kind) || self.declares_a_seam(env, &session, class)
            }
            _ => is_wanted(),
        };
        if kind == Loader::Jdk || !self.history.take(env, &name, &loader).unwrap_or_else(is_due) {
            return;
        }
        let is_wanted = is_wanted();
        let introduced = if is_wanted { loaders::introduce(env, self.probes, &loader) } else { Ok(()) };
        let failed = introduced.and_then(|()| {
            // This thread may be inside another agent's retransformation, which ours would wait for.
            let kept = env.keep(class).ok_or("the JVM is out of memory")?;
            let failed = self.blocking_calls.run(env, move |env| self.redo_all(env, &[kept]));
            failed.ok_or_else(|| "it was in use before the JVM let it be changed".into())
        });
        let failed = failed.unwrap_or_else(|reason| vec![(name, reason)]);
        if is_wanted { self.note_failures(&failed) } else { failed.iter().for_each(say_it_is_kept) }
    }

    fn sweep(&'static self, env: &Env, mut wanted: impl FnMut(&str, Loader) -> bool) -> Failed {
        let select = |class: Local| {
            let name = changeable_name(env, &class)?;
            let loader = loader_kind(env, env.loader_of(&class).ok()?.as_deref());
            let is_due = wanted(&name, loader)
                && match env.class_state(&class) {
                    ClassState::Linked => true,
                    // Linking one of the JDK's loads none of the program's classes. The others wait for their turn.
                    ClassState::Loaded => loader == Loader::Jdk,
                    ClassState::Failed => false,
                };
            is_due.then(|| Some((name, loader, env.keep(&class)?)))?
        };
        // `-Xcheck:jni` counts this thread's local references against the hook, and complains on stdout.
        let selected: Vec<_> =
            env.loaded_classes().unwrap_or_default().into_iter().filter_map(select).collect();
        let probes_later =
            self.session.get().is_some_and(|it| it.attached && it.options.mode.records_calls());
        if probes_later || selected.iter().any(|(_, loader, _)| *loader != Loader::Jdk) {
            self.blocking_calls.ensure_free_thread(env);
        }

        let (mut ready, mut failed, mut refusals) = (Vec::new(), Failed::new(), Refusals::default());
        for (name, kind, class) in selected {
            let needs_probes =
                kind != Loader::Jdk && self.wanted_by_name(name.clone(), kind, false).is_some();
            let loader = env.loader_of(&class).ok().flatten().filter(|_| needs_probes);
            match loader.map_or(Ok(()), |loader| self.introduce_from_afar(env, &loader, &mut refusals)) {
                Ok(()) => ready.push(class),
                Err(reason) => failed.push((name, reason)),
            }
        }
        failed.extend(self.redo_all(env, &ready));
        self.note_failures(&failed);
        failed
    }

    fn redo_all(&self, env: &Env, classes: &[Global]) -> Failed {
        let (classes, mut failed): (Vec<&Object>, _) =
            (classes.iter().map(|class| &**class).collect(), Vec::new());
        // Verifying a class runs its loader, which may link another that is due.
        let is_outermost = lock(&self.retransforming).insert(OsThread::current());
        let _ = self.follow_class_loads();
        classes.chunks(BATCH).for_each(|batch| redo(env, batch, &mut failed));
        if is_outermost {
            lock(&self.retransforming).remove(&OsThread::current());
        }
        let _ = self.follow_class_loads();
        self.epoch.fetch_add(1, Relaxed);
        failed
    }

    fn note_failures(&self, failed: &Failed) {
        if let Some(session) = self.session.get() {
            let mut findings = lock(&session.findings);
            failed.iter().for_each(|(class, reason)| findings.skip_class(class, reason.clone()));
        }
    }
}

/// Whether a call has long been computing in the class. The profile then says so.
fn is_spared(session: &Session, class: &str) -> bool {
    let mut findings = lock(&session.findings);
    let Some(method) = findings.long_calls.get(class).cloned() else { return false };
    findings.skip_class(class, "a call has long been computing in it".into());
    findings.notes.insert(format!(
        "{class} has no probes, so no counts: one call of its {method} has long been computing, and HotSpot would \
         interpret that call from then on. --include '{class}' probes it all the same."
    ));
    true
}

/// Arrays, primitives and hidden classes cannot be changed. JDK 8 claims that its lambdas' classes can, and then
/// ruins them (JDK-8145964).
fn changeable_name(env: &Env, class: &Object) -> Option<String> {
    env.is_modifiable(class).then(|| env.class_name(class).ok())?.filter(|name| !name.contains('/'))
}

fn say_it_is_kept((class, reason): &(String, String)) {
    say(&terminal_safe(&format!(
        "{class} keeps the agent's changes: {reason}; `pprof-jvm detach` tries again"
    )));
}

/// One bad class fails a whole batch, so a failed batch is halved until that class is found.
fn redo(env: &Env, batch: &[&Object], failed: &mut Failed) {
    let Err(error) = env.retransform(batch) else { return };
    if let [class] = batch {
        return failed.push((
            env.class_name(class).unwrap_or_default(),
            format!("it was already loaded, and {error}"),
        ));
    }
    batch.chunks(batch.len().div_ceil(2)).for_each(|half| redo(env, half, failed));
}
