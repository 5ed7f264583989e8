//! Has a class loader find the probe class before any probe needs it. A sandbox may refuse, and the first probe would
//! then throw; a loader may hang, and the probe would too. Once it has answered, the JVM does not ask it again.

use super::instrumenter::Instrumenter;
use crate::jvm::{self, Env, Global, Object, Weak};
use crate::probe::Probes;
use crate::support::lock;
use std::cell::Cell;
use std::sync::{Arc, Mutex};

const PROBE_CLASS: &str = "java.lang.PprofProbe";

/// For a loader that this thread is loading a class through, or is about to.
pub fn introduce(env: &Env, probes: &Probes, loader: &Object) -> Result<(), String> {
    thread_local!(static ASKING: Cell<bool> = const { Cell::new(false) });
    /// The last that has answered. Nearly all of a program's classes come from one.
    static LATEST: Mutex<Option<Arc<Weak>>> = Mutex::new(None);
    // A thread can be suspended in any call of the JVM, so none is made under the lock.
    let latest = lock(&LATEST).clone();
    if latest.is_some_and(|it| it.is(env, loader)) || ASKING.replace(true) {
        return Ok(());
    }
    let answer = probes.unobserved(env, || env.class_for_name(PROBE_CLASS, loader));
    ASKING.set(false);
    match answer {
        Ok(_) => {
            let newer = Weak::new(env, loader).map(Arc::new);
            let _older = std::mem::replace(&mut *lock(&LATEST), newer);
        }
        Err(jvm::Error::Thrown(thrown))
            if !matches!(&*thrown, "java.lang.StackOverflowError" | "java.lang.OutOfMemoryError") =>
        {
            return Err(format!("its loader refuses the probe class, {PROBE_CLASS}, with {thrown}"));
        }
        Err(_) => {}
    }
    Ok(())
}

/// The loaders that have refused or not answered, each with the reason, so that a sweep asks each only once.
pub type Refusals = Vec<(Global, String)>;

impl Instrumenter {
    /// For a loader that another thread may be stuck in.
    pub(super) fn introduce_from_afar(
        &'static self,
        env: &Env,
        loader: &Object,
        refusals: &mut Refusals,
    ) -> Result<(), String> {
        if let Some((_, reason)) = refusals.iter().find(|(other, _)| env.is_same(other, loader)) {
            return Err(reason.clone());
        }
        if env.has_loaded(loader, PROBE_CLASS) {
            return Ok(());
        }
        let kept = env.keep(loader).ok_or("the JVM is out of memory")?;
        let answer = self
            .blocking_calls
            .run(env, move |env| introduce(env, self.probes, &kept))
            .unwrap_or_else(|| {
                self.blocking_calls.ensure_free_thread(env);
                Err("its loader did not answer, as another thread seems to be stuck in it".into())
            });
        answer.inspect_err(|reason| refusals.extend(env.keep(loader).map(|loader| (loader, reason.clone()))))
    }
}
