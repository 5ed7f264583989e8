//! Notes a scope against each task that is handed over in it, and enters it where the task runs.

use super::hook::{Call, Family, Gate};
use crate::jvm::{Env, Field, FieldId, Object, ObjectMap};
use crate::probe::scopes::{Carried, Note, Until};
use crate::session::Session;
use pprof_frameworks::seams::Place;
use pprof_frameworks::seams::tasks::{self, Event, Task};
use std::collections::VecDeque;
use std::sync::OnceLock;

static TIMER_TASKS: Field = Field::new(c"queue", c"[Ljava/util/TimerTask;");
static POOL_QUEUE: Field = Field::new(c"workQueue", c"Ljava/util/concurrent/BlockingQueue;");
static COROUTINE_CONTEXT: Field = Field::new(c"_context", c"Lkotlin/coroutines/CoroutineContext;");
static LAST_ELEMENT: Field = Field::new(c"element", c"Lkotlin/coroutines/CoroutineContext$Element;");
static OTHER_ELEMENTS: Field = Field::new(c"left", c"Lkotlin/coroutines/CoroutineContext;");

#[derive(Default)]
pub struct Tasks {
    /// A lambda that captures nothing is one object, so a task may be queued many times, in several pools. Each note
    /// has its pool's hash code.
    queued: ObjectMap<VecDeque<(i32, Note)>>,
    forked: ObjectMap<Note>,
    bound: Bound,
    stage_target: OnceLock<Option<FieldId>>,
}

/// Objects that belong to whoever made them, however often they run and whoever sets them off.
#[derive(Default)]
pub struct Bound(pub ObjectMap<Note>);

impl Bound {
    pub fn bind(&self, call: &Call, object: &Object) -> Option<()> {
        self.0.put(call.env, object, call.probes.scopes.note(call.counters)?.unawaited());
        Some(())
    }

    pub fn carried(&self, env: &Env, object: &Object) -> Option<Carried> {
        self.0.with(env, object, |note| note.as_ref().map(|it| it.0.clone()))
    }
}

impl Family for Tasks {
    type Event = Event;
    const SEAMS: &[(Place, Event)] = tasks::SEAMS;

    fn is_wanted(_: &Session) -> bool {
        true
    }

    fn gate(event: Event) -> Gate {
        use Event::*;
        match event {
            Run(_) | BeginPooled | BeginTimed | Withdraw | DiscardOldest | RunForked | Resume(_)
            | Feed(_) | ResumeCoroutine | Cancel | Fire => Gate::IfNoted,
            Submit(_) | SubmitToPool | Refuse | Refused | RunRefused | NextTask | Fork | Invoke | Bind(_)
            | Start | ChooseDaemon | Stop | Serve | AwaitWork | Delay => Gate::InScope,
        }
    }

    fn enter(&self, event: Event, call: &Call) -> Option<u64> {
        let Call { env, counters, this, first, second, .. } = call;
        let scopes = call.probes.scopes;
        let run = |carried, until| scopes.run_task(env, counters, carried, until);
        match event {
            Event::Submit(task) => self.queue(call, object(call, task)?, None)?,
            Event::Run(task) => return Some(run(self.dequeue(env, object(call, task)?, None), Until::Exit)),
            Event::SubmitToPool => self.queue(call, first.as_ref()?, this.as_ref())?,
            Event::BeginPooled => {
                // An override calls the method that it overrides.
                scopes.with_context(counters, |it| it.task_until(Until::NextTask)).is_none().then_some(())?;
                run(Some(self.dequeue(env, second.as_ref()?, this.as_ref())?), Until::NextTask);
            }
            Event::BeginTimed => {
                let task = env.element(&*TIMER_TASKS.of(env, this.as_ref()?)?, 1)?;
                run(Some(self.dequeue(env, &task, None)?), Until::NextTask);
            }
            Event::NextTask => scopes.end_pooled_task(env, counters),
            Event::Withdraw => _ = self.dequeue(env, first.as_ref()?, this.as_ref()),
            Event::Refused => _ = self.unqueue(call, second.as_ref()),
            Event::RunRefused => {
                // If an earlier run of the same object has taken its note, this one stands in for that.
                scopes.with_context(counters, |it| it.carried())?;
                let other = || self.dequeue(env, first.as_ref()?, second.as_ref());
                return self.unqueue(call, second.as_ref()).is_none().then(|| run(other(), Until::Exit));
            }
            Event::DiscardOldest => {
                self.unqueue(call, second.as_ref());
                let queue = POOL_QUEUE.of(env, second.as_ref()?)?;
                let oldest =
                    call.probes.unobserved(env, || env.invoke(&queue, c"peek", c"()Ljava/lang/Object;", &[]));
                self.dequeue(env, &*oldest?, second.as_ref());
            }
            Event::Fork => self.forked.put(env, first.as_ref()?, scopes.note(counters)?),
            Event::Invoke => {
                scopes.with_context(counters, |it| it.task.is_invoking = true);
                return Some(1);
            }
            Event::RunForked => {
                let carried = self.forked.take(env, this.as_ref()?).map(Note::into_carried);
                let is_invoked = scopes.with_context(counters, |it| std::mem::take(&mut it.task.is_invoking));
                return (carried.is_some() || !is_invoked).then(|| run(carried, Until::Exit));
            }
            Event::Bind(task) => self.bound.bind(call, object(call, task)?)?,
            Event::Resume(task) => {
                return Some(run(self.bound.carried(env, object(call, task)?), Until::Exit));
            }
            Event::Feed(task) => {
                let carried = self.bound.carried(env, object(call, task)?).filter(|it| !it.has_ended())?;
                return Some(run(Some(carried), Until::Exit));
            }
            Event::ResumeCoroutine => return Some(run(self.of_coroutine(env, this.as_ref()?)?, Until::Exit)),
            Event::Fire => return Some(run(self.bound.carried(env, this.as_ref()?), Until::Exit)),
            Event::Start => scopes.thread_starting(env, counters, this.as_ref()?),
            Event::Stop => {
                scopes.with_context(counters, |it| it.task.stops += 1);
                return Some(1);
            }
            Event::Serve => {
                scopes.with_context(counters, |it| it.task.api_counts.set_awaited(false));
                scopes.disown_task(env, counters, false);
            }
            Event::AwaitWork => {
                scopes.with_context(counters, |it| it.task.api_counts.set_awaited(false));
                return Some(1);
            }
            Event::Cancel => self.unawait(env, this.as_ref()?),
            Event::Delay => {
                return scopes.with_context(counters, |it| (!it.task.api_counts.is_empty()).then_some(1));
            }
            Event::Refuse | Event::ChooseDaemon => return Some(1),
        }
        None
    }

    fn exit(&self, event: Event, call: &Call, token: u64) -> Option<()> {
        let (Call { env, counters, this, .. }, scopes) = (call, call.probes.scopes);
        match event {
            Event::Refuse if call.threw => _ = self.unqueue(call, this.as_ref()),
            Event::Delay if is_distant(env, call.first.as_ref()?) => self.unawait(env, call.first.as_ref()?),
            Event::Refuse | Event::Delay => {}
            Event::ChooseDaemon => scopes.daemon_chosen(env, this.as_ref()?),
            Event::AwaitWork => {
                scopes.with_context(counters, |it| it.task.api_counts.set_awaited(true));
                scopes.disown_task(env, counters, true);
            }
            Event::Invoke => scopes.with_context(counters, |it| it.task.is_invoking = false),
            Event::Stop => {
                scopes.with_context(counters, |it| it.task.stops = it.task.stops.saturating_sub(1))
            }
            Event::Fire => {
                scopes.exit(env, counters, token);
                self.forget_if_fired(env, this.as_ref()?);
            }
            _ => scopes.exit(env, counters, token),
        }
        Some(())
    }

    fn forget(&self) {
        self.queued.clear();
        self.forked.clear();
        self.bound.0.clear();
    }
}

impl Tasks {
    fn queue(&self, call: &Call, task: &Object, pool: Option<&Object>) -> Option<()> {
        let note = call.probes.scopes.note(call.counters)?;
        let pool = hash_of(call.env, pool);
        self.queued.with(call.env, task, |notes| {
            notes.get_or_insert_with(|| VecDeque::with_capacity(1)).push_back((pool, note));
        });
        Some(())
    }

    fn unawait(&self, env: &Env, task: &Object) {
        let unawaited = |(pool, note): (i32, Note)| (pool, note.unawaited());
        self.queued
            .with(env, task, |notes| *notes = notes.take().map(|it| it.into_iter().map(unawaited).collect()));
    }

    /// Takes the task's oldest note for this pool.
    fn dequeue(&self, env: &Env, task: &Object, pool: Option<&Object>) -> Option<Carried> {
        self.remove(env, task, pool, |notes, pool| notes.iter().position(|it| it.0 == pool))
    }

    /// Takes back the note that this thread has just made for the call's first parameter.
    fn unqueue(&self, call: &Call, pool: Option<&Object>) -> Option<Carried> {
        let own = call.probes.scopes.with_context(call.counters, |it| it.carried())?;
        self.remove(call.env, call.first.as_ref()?, pool, |notes, pool| {
            notes.iter().rposition(|it| it.0 == pool && it.1.0.is_like(&own))
        })
    }

    fn remove(
        &self,
        env: &Env,
        task: &Object,
        pool: Option<&Object>,
        choose: impl FnOnce(&VecDeque<(i32, Note)>, i32) -> Option<usize>,
    ) -> Option<Carried> {
        self.queued.with(env, task, |slot| {
            let notes = slot.as_mut()?;
            let (_, note) = notes.remove(choose(notes, hash_of(env, pool))?)?;
            slot.take_if(|notes| notes.is_empty());
            Some(note.into_carried())
        })
    }

    /// The coroutine is one of the elements of its continuations' context. `None` if there are not several, as for a
    /// `sequence`, which is a part of whatever runs it.
    fn of_coroutine(&self, env: &Env, continuation: &Object) -> Option<Option<Carried>> {
        let mut context = COROUTINE_CONTEXT.of(env, continuation)?;
        let mut others = OTHER_ELEMENTS.of(env, &context)?;
        loop {
            let found = self
                .bound
                .carried(env, &others)
                .or_else(|| self.bound.carried(env, &*LAST_ELEMENT.of(env, &context)?));
            match found.is_none().then(|| OTHER_ELEMENTS.of(env, &others)).flatten() {
                Some(further) => context = std::mem::replace(&mut others, further),
                None => return Some(found),
            }
        }
    }

    /// A stage is tried until it can run, and then lets go of the future that it completes.
    fn forget_if_fired(&self, env: &Env, stage: &Object) {
        let target = self.stage_target.get_or_init(|| {
            let class = env.find_class(c"java/util/concurrent/CompletableFuture$UniCompletion").ok()?;
            env.field(&class, c"dep", c"Ljava/util/concurrent/CompletableFuture;").ok()
        });
        // Only that class's instances have notes.
        self.bound.0.with(env, stage, |note| {
            note.take_if(|_| target.is_some_and(|it| env.object_field(stage, it).is_none()))
        });
    }
}

/// Whether a delayed task is due only after `Count.java` has stopped waiting, as a timeout or housekeeping is.
fn is_distant(env: &Env, task: &Object) -> bool {
    const PATIENCE_NS: u64 = 10_000_000_000;
    let read = |name| Some(env.long_field(task, env.field(&*env.class_of(task)?, name, c"J").ok()?));
    let of_timer = || {
        let now = std::time::UNIX_EPOCH.elapsed().ok()?.as_millis() as u64;
        Some(read(c"nextExecutionTime")?.saturating_sub(now).saturating_mul(1_000_000))
    };
    let of_pool = read(c"time").map(|due| (due.wrapping_sub(env.nano_time()) as i64).max(0) as u64);
    of_pool.or_else(of_timer).is_none_or(|ns| ns > PATIENCE_NS)
}

fn hash_of(env: &Env, pool: Option<&Object>) -> i32 {
    pool.and_then(|it| env.hash_code(it)).unwrap_or(0)
}

fn object<'c>(call: &'c Call, task: Task) -> Option<&'c Object> {
    match task {
        Task::This => call.this.as_ref(),
        Task::First => call.first.as_ref(),
    }
}
