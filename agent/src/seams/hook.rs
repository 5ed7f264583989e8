//! What a family of seams is given, and what it provides.

use crate::jvm::{Env, Object};
use crate::probe::Probes;
use crate::probe::thread_counters::ThreadCounters;
use crate::session::Session;
use pprof_frameworks::seams::Place;

/// A call of a seam's method.
pub struct Call<'a> {
    pub env: &'a Env,
    pub probes: &'a Probes,
    pub counters: &'a ThreadCounters,
    pub this: Option<Object>,
    /// Its first two parameters that are references.
    pub first: Option<Object>,
    pub second: Option<Object>,
    /// At the exit, the reference that it returns or throws.
    pub outcome: Option<Object>,
    pub threw: bool,
}

/// When a hook calls the agent. `PprofProbe.java` tests these bits.
#[derive(Clone, Copy)]
pub enum Gate {
    /// While the thread is in a scope or an API count.
    InScope = 0,
    Always = 1,
    /// Also while any task has a note.
    IfNoted = 2,
}

pub trait Family: Default + Send + Sync + 'static {
    /// What happens at one of its seams.
    type Event: Copy + Send + Sync + 'static;
    const SEAMS: &[(Place, Self::Event)];

    fn is_wanted(session: &Session) -> bool;

    fn gate(event: Self::Event) -> Gate;

    /// Returns what `exit` takes. With `None` or 0, that is not called.
    fn enter(&self, event: Self::Event, call: &Call) -> Option<u64>;

    fn exit(&self, event: Self::Event, call: &Call, token: u64) -> Option<()>;

    /// The session has ended.
    fn forget(&self);
}
