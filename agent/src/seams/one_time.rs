//! Sets one-time work apart from the scope that meets it.

use super::hook::{Call, Family, Gate};
use crate::probe::scopes::{ONE_TIME, Role};
use crate::session::Session;
use pprof_frameworks::seams::{Place, one_time};

#[derive(Default)]
pub struct OneTime<const OF_CACHES: bool>;

impl<const OF_CACHES: bool> Family for OneTime<OF_CACHES> {
    type Event = ();
    const SEAMS: &[(Place, ())] = if OF_CACHES { one_time::CACHES } else { one_time::SEAMS };

    fn is_wanted(session: &Session) -> bool {
        session.options.scopes.any() && (!OF_CACHES || session.options.filter.names_jdk())
    }

    fn gate((): ()) -> Gate {
        Gate::InScope
    }

    fn enter(&self, (): (), call: &Call) -> Option<u64> {
        Some(call.probes.scopes.enter(call.env, call.counters, (ONE_TIME, Role::Named), None, true))
    }

    fn exit(&self, (): (), call: &Call, token: u64) -> Option<()> {
        call.probes.scopes.exit(call.env, call.counters, token);
        Some(())
    }

    fn forget(&self) {}
}
