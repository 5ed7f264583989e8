//! `scope=`: while a thread is in a scope, its probes are pointed at a block that it keeps for that scope. So the
//! probes need no test, and an entry or an exit only moves a pointer.

mod context;
mod names;
pub(super) mod shelf;
mod switch;
mod tally;
mod watch;

pub use context::Context;
pub use names::{NONE, ONE_TIME, Role, ScopeId, packed, unpacked};
pub use switch::Scopes;
pub use tally::{Tally, sum_by_key};
pub use watch::{Match, Watch};
