//! Counts each execution of a JDBC statement once, however many wrappers it passes through.

mod stacks;
mod texts;

use super::hook::{Call, Family, Gate};
use crate::jvm::{Env, Field, Object, ObjectMap};
use crate::probe::scopes::{Execution, InJdbc, NONE};
use crate::session::Session;
use pprof_frameworks::seams::Place;
use pprof_frameworks::seams::jdbc::{self, Event};
use pprof_frameworks::sql::Dialect;
use stacks::Stacks;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;
use texts::Texts;

/// A batch's text is made of at most so many.
const MAX_BATCH_TEXTS: usize = 20;
/// The tokens: whether an execution began at this layer.
const OUTERMOST: u64 = 1;
const INNER: u64 = 2;

#[derive(Default)]
pub struct Jdbc {
    texts: Texts,
    stacks: Stacks,
    /// By class. `None` for a stranger that only has a method of the same name.
    layers: ObjectMap<Option<Layer>>,
    prepared: ObjectMap<Arc<str>>,
    /// What was added to a plain statement's batch.
    batches: ObjectMap<BTreeSet<Arc<str>>>,
}

/// A class of statements or of connections.
#[derive(Clone, Copy)]
struct Layer {
    /// `None` for a wrapper, or a driver that we do not know.
    driver: Option<Dialect>,
}

impl Family for Jdbc {
    type Event = Event;
    const SEAMS: &[(Place, Event)] = jdbc::SEAMS;

    fn is_wanted(session: &Session) -> bool {
        session.options.scopes.any()
    }

    fn gate(event: Event) -> Gate {
        match event {
            Event::ExecuteText | Event::ExecutePrepared | Event::Ping => Gate::InScope,
            Event::Prepare | Event::AddText | Event::ClearBatch | Event::ExecuteBatch => Gate::Always,
        }
    }

    fn enter(&self, event: Event, call: &Call) -> Option<u64> {
        match event {
            Event::Ping => in_jdbc(call, |it| it.pings += 1),
            // SQLite clears a batch as it executes it.
            Event::ClearBatch => in_jdbc(call, |it| it.execution.is_none()).then_some(())?,
            Event::Prepare => in_jdbc(call, |it| it.prepared_by_driver = None),
            Event::AddText => {}
            Event::ExecuteText | Event::ExecutePrepared => return begin(call, self.layer(call)?),
            Event::ExecuteBatch => return begin(call, self.layer(call)?).or(Some(INNER)),
        }
        Some(INNER)
    }

    fn exit(&self, event: Event, call: &Call, token: u64) -> Option<()> {
        let (env, this) = (call.env, call.this.as_ref());
        let outcome = call.outcome.as_ref().filter(|_| !call.threw);
        match event {
            Event::Ping => in_jdbc(call, |it| it.pings = it.pings.saturating_sub(1)),
            Event::Prepare => self.note_prepared(call, outcome?)?,
            Event::AddText => {
                let text = self.argument(call).filter(|_| !call.threw)?;
                self.batches.with(env, this?, |batch| {
                    let batch = batch.get_or_insert_default();
                    batch.extend((batch.len() < MAX_BATCH_TEXTS).then_some(text));
                });
            }
            Event::ClearBatch => _ = self.batches.take(env, this?),
            Event::ExecuteText => self.end(call, token, None, || self.argument(call))?,
            Event::ExecutePrepared => self.end(call, token, None, || self.prepared_text(call))?,
            Event::ExecuteBatch => {
                let (batch, size) =
                    (self.batches.take(env, this?), outcome.map(|it| env.array_length(it) as u64));
                // Nothing goes to the database.
                if size == Some(0) && token == OUTERMOST {
                    in_jdbc(call, |it| it.execution = None);
                }
                self.end(call, token, size, || {
                    batch.map(|it| self.texts.of_batch(it)).or_else(|| self.prepared_text(call))
                })?;
            }
        }
        Some(())
    }

    fn forget(&self) {
        self.texts.clear();
        self.stacks.clear();
        self.layers.clear();
        self.prepared.clear();
        self.batches.clear();
    }
}

impl Jdbc {
    fn layer(&self, &Call { env, ref this, .. }: &Call) -> Option<Layer> {
        let class = env.class_of(this.as_ref()?)?;
        self.layers.get(env, &class).unwrap_or_else(|| {
            let driver = env.class_name(&class).ok().and_then(|it| jdbc::driver_of(&it));
            let layer = is_of_jdbc(env, &class).then_some(Layer { driver });
            self.layers.put(env, &class, layer);
            layer
        })
    }

    fn text(&self, call: &Call, string: &Object) -> Option<Arc<str>> {
        Some(self.texts.of(call.env, string, self.layer(call)?.driver.unwrap_or(Dialect::Any)))
    }

    fn argument(&self, call: &Call) -> Option<Arc<str>> {
        self.text(call, call.first.as_ref()?)
    }

    /// A driver's statement gives its own text, so those of the wrappers around it need none.
    fn note_prepared(&self, call: &Call, statement: &Object) -> Option<()> {
        let (env, driver, string) = (call.env, self.layer(call)?.driver, call.first.as_ref()?);
        let hash = env.hash_code(string);
        match driver {
            Some(_) => in_jdbc(call, |it| it.prepared_by_driver = hash),
            None => in_jdbc(call, |it| it.prepared_by_driver != hash).then_some(())?,
        }
        self.prepared.put(env, statement, self.texts.of(env, string, driver.unwrap_or(Dialect::Any)));
        Some(())
    }

    fn prepared_text(&self, call: &Call) -> Option<Arc<str>> {
        let (env, statement) = (call.env, call.this.as_ref()?);
        self.prepared.get(env, statement).or_else(|| {
            let found = jdbc::TEXT_FIELDS.iter().fold(None, |holder, &(name, descriptor)| {
                Field::new(name, descriptor).of(env, holder.as_deref().unwrap_or(statement)).or(holder)
            })?;
            let is_string = env.class_name(&*env.class_of(&found)?).is_ok_and(|it| it == "java.lang.String");
            self.text(call, is_string.then_some(&found)?)
                .inspect(|text| self.prepared.put(env, statement, text.clone()))
        })
    }

    /// The innermost layer that knows the text gives it: that is what the database gets.
    fn end(
        &self,
        call: &Call,
        token: u64,
        batch: Option<u64>,
        text: impl FnOnce() -> Option<Arc<str>>,
    ) -> Option<()> {
        if in_jdbc(call, |it| it.execution.as_ref().map(|it| it.text.is_none()))? {
            let text = text();
            in_jdbc(call, |it| it.execution.as_mut().map(|it| it.text = text));
        }
        (token == OUTERMOST)
            .then(|| call.probes.scopes.end_statement(call.counters, batch, || self.stacks.take(call.env)))?
    }
}

fn begin(call: &Call, layer: Layer) -> Option<u64> {
    let is_in_driver = layer.driver.is_some();
    call.probes.scopes.with_context(call.counters, |context| {
        (context.scope() != NONE && !call.counters.is_muted()).then_some(())?;
        let Some(execution) = &mut context.task.jdbc.execution else {
            context.task.jdbc.execution = Some(Execution { began: Instant::now(), text: None, is_in_driver });
            return Some(OUTERMOST);
        };
        let was_in_driver = execution.is_in_driver;
        execution.is_in_driver |= is_in_driver;
        (!was_in_driver).then_some(INNER)
    })
}

fn in_jdbc<T>(call: &Call, work: impl FnOnce(&mut InJdbc) -> T) -> T {
    call.probes.scopes.with_context(call.counters, |it| work(&mut it.task.jdbc))
}

fn is_of_jdbc(env: &Env, class: &Object) -> bool {
    env.class_name(class).is_ok_and(|it| [jdbc::STATEMENT, jdbc::CONNECTION].contains(&&*it))
        || env.supertypes(class).iter().flatten().any(|it| is_of_jdbc(env, it))
}
