//! `scope=`: while a thread is in a scope, its probes are pointed at a block that it keeps for that scope. So the
//! probes need no test, and an entry or an exit only moves a pointer.

mod api_counts;
pub(super) mod blocks;
mod bytes;
mod context;
mod entry;
mod entry_calls;
mod entry_log;
mod handover;
mod late_names;
mod latency;
mod names;
mod statements;
mod switch;
mod tally;

pub use api_counts::{Match, Sum};
pub use context::{Carried, Context, Until};
pub use entry::Entry;
pub use entry_log::{EntryLog, PAUSED_NS};
pub use handover::{NOTES, Note};
pub use late_names::LateNames;
pub use latency::{Latencies, Latency};
pub use names::{NONE, ONE_TIME, Role, ScopeId, UNNAMED, UNOBSERVED, packed, unpacked};
pub use statements::{Execution, InJdbc, SqlStack, Statements};
pub use switch::Scopes;
pub use tally::{Tally, sum_by_key};
