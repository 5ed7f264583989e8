//! Counters from which the exact count of every instruction follows. `docs/internals/rewriter.md` gives the scheme.

mod brief_calls;
mod flow;
mod graph;
mod hazards;
mod inlined;
mod jacoco_probes;
mod likelihood;
mod marks;
mod monitors;
mod placement;
mod probes;
mod progress;
mod roles;
mod runs;
mod sites;
mod solve;
mod tabulate;
mod target;
mod way;

pub use flow::{Flow, SiteKind};
pub use probes::{Counters, Slots};
pub use progress::{Position, Progress, progress_at};
pub use solve::{Counts, Reading, SiteCount};
pub use target::Target;

pub(crate) use probes::Weaver;
