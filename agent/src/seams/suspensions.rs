//! A scope that opens inside a coroutine goes on when the functions that it called resume.

use super::hook::{Call, Family, Gate};
use super::tasks::Bound;
use crate::probe::scopes::Until;
use crate::session::Session;
use pprof_frameworks::seams::Place;
use pprof_frameworks::seams::tasks::{self, Suspension};

/// By continuation. Each call of a `suspend` function makes one, so only a pattern, which may name one, is worth the cost.
#[derive(Default)]
pub struct Suspensions(Bound);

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
            Suspension::Prepare => self.0.bind(call, continuation).and(None),
            Suspension::Resume => {
                let carried = self.0.carried(env, continuation)?;
                Some(scopes.run_task(env, counters, Some(carried), Until::Exit))
            }
        }
    }

    fn exit(&self, _: Suspension, call: &Call, token: u64) -> Option<()> {
        call.probes.scopes.exit(call.env, call.counters, token);
        Some(())
    }

    fn forget(&self) {
        self.0.0.clear();
    }
}
