//! Carries a scope to the thread that runs a task.

use super::context::{Carried, Owner, Until};
use super::switch::Scopes;
use crate::jvm::{Env, Object, ObjectMap};
use crate::probe::thread_counters::ThreadCounters;
use crate::support::lock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// How many notes exist. While there is none, the seams where tasks begin have nothing to look up.
pub static NOTES: AtomicU64 = AtomicU64::new(0);

/// What is noted against a task until it runs.
pub struct Note(pub Carried);

impl Note {
    pub fn new(carried: Carried) -> Self {
        NOTES.fetch_add(1, Relaxed);
        Self(carried)
    }

    /// For what may never run. A count of the Java API does not wait for it.
    pub fn unawaited(mut self) -> Self {
        self.0.api_counts.iter_mut().for_each(|it| it.set_awaited(false));
        self
    }

    pub fn into_carried(mut self) -> Carried {
        std::mem::take(&mut self.0)
    }
}

impl Drop for Note {
    fn drop(&mut self) {
        NOTES.fetch_sub(1, Relaxed);
    }
}

/// The threads that a scope has started or is about to, until they run.
#[derive(Default)]
pub struct Handovers(ObjectMap<Starting>);

#[derive(Default)]
struct Starting {
    note: Option<Note>,
    /// A thread that was made a daemon on purpose serves in the background. One that only inherited that need not.
    is_background: bool,
}

impl Scopes {
    /// What to note against a task that this thread hands over.
    pub fn note(&self, counters: &ThreadCounters) -> Option<Note> {
        self.with_context(counters, |it| it.carried()).map(Note::new)
    }

    /// The thread runs a task, for whoever handed it over or else for nobody. Returns what `exit` takes, or 0.
    pub fn run_task(
        &self,
        env: &Env,
        counters: &ThreadCounters,
        carried: Option<Carried>,
        until: Until,
    ) -> u64 {
        if carried.is_none() && !counters.scope_blocks.is_in_scope.load(Relaxed) {
            return 0;
        }
        self.edit(env, counters, |context| context.push_task(carried.unwrap_or_default(), until))
    }

    pub fn end_pooled_task(&self, env: &Env, counters: &ThreadCounters) {
        self.edit(env, counters, |it| it.task_until(Until::NextTask).inspect(|&token| it.close(token)));
    }

    /// The running task turns out to serve others too. With `once_ended`, that shows only if it has outlived its entry.
    pub fn disown_task(&self, env: &Env, counters: &ThreadCounters, once_ended: bool) {
        self.edit(env, counters, |it| {
            it.disown_task(|entry| !once_ended || entry.is_some_and(|it| it.has_ended()));
        });
    }

    pub fn daemon_chosen(&self, env: &Env, thread: &Object) {
        let is_background = env.is_daemon(thread);
        self.handovers.0.with(env, thread, |it| it.get_or_insert_default().is_background = is_background);
    }

    pub fn thread_starting(&self, env: &Env, counters: &ThreadCounters, thread: &Object) {
        if let Some(note) = self.note(counters) {
            self.handovers.0.with(env, thread, |it| it.get_or_insert_default().note = Some(note));
        }
    }

    /// Whether a new thread may have a note.
    pub fn has_notes(&self) -> bool {
        NOTES.load(Relaxed) != 0
    }

    /// The calling thread is new. It works for whoever started it.
    pub fn thread_started(
        &self,
        env: &Env,
        thread: &Object,
        counters: impl FnOnce() -> Option<&'static ThreadCounters>,
    ) {
        let Some(Starting { note: Some(note), is_background }) = self.handovers.0.take(env, thread) else {
            return;
        };
        let (Some(counters), carried) = (counters(), note.into_carried()) else { return };
        let background = Owner::entry(&carried.owner).filter(|_| is_background).cloned();
        self.run_task(env, counters, Some(carried), Until::ThreadEnds);
        if let Some(entry) = background {
            lock(&entry.state).daemons.push(counters);
            self.disown_task(env, counters, true);
        }
        self.with_context(counters, |it| it.task.api_counts.set_awaited(!is_background));
    }

    pub fn forget_notes(&self) {
        self.handovers.0.clear();
    }
}
