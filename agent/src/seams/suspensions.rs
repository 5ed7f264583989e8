//! A scope that opens inside a coroutine goes on when the functions that it called resume.

use super::hook::{Call, Family, Gate};
use crate::jvm::ObjectMap;
use crate::probe::scopes::{Note, Until};
use crate::session::Session;
use pprof_frameworks::seams::Place;
use pprof_frameworks::seams::tasks::{self, Suspension};

/// By continuation. Each call of a `suspend` function makes one, so only a pattern, which may name one, is worth the cost.
#[derive(Default)]
pub struct Suspensions(ObjectMap<Note>);

impl Family for Suspensions {
    type Event = Suspension;
    const SEAMS: &[(Place, Suspension)] = tasks::SUSPENSIONS;

    fn is_wanted(session: &Session) -> bool {
        !session.options.scopes.patterns.is_empty()
    }

    fn gate(event: Suspension) -> Gate {
        match event {
            Suspension::Prepare => Gate::InScope,
            Suspension::Resume => Gate::IfNoted,
        }
    }

    fn enter(&self, event: Suspension, call: &Call) -> Option<u64> {
        let (Call { env, counters, .. }, scopes, continuation) =
            (call, call.probes.scopes, call.this.as_ref()?);
        match event {
            Suspension::Prepare => {
                let carried = scopes.with_context(counters, |it| it.carried())?;
                self.0.put(env, continuation, Note::new(carried).unawaited());
                None
            }
            Suspension::Resume => {
                let carried = self.0.with(env, continuation, |note| note.as_ref().map(|it| it.0.clone()))?;
                Some(scopes.run_task(env, counters, Some(carried), Until::Exit))
            }
        }
    }

    fn exit(&self, _: Suspension, call: &Call, token: u64) -> Option<()> {
        call.probes.scopes.exit(call.env, call.counters, token);
        Some(())
    }

    fn forget(&self) {
        self.0.clear();
    }
}
