//! Decides which classes change, and rewrites them: as they load, or by retransforming them.

mod blackholes;
mod blocking_calls;
mod by_loader;
mod history;
pub mod hook;
pub mod inlining;
mod instrumenter;
mod line_counters;
mod linking;
mod loaders;
mod mending;
pub mod overrides;
mod planner;
mod probe_choice;
mod retransform;
pub mod scopes;
mod seams;
mod selection;

pub use instrumenter::Instrumenter;
pub use line_counters::Originals;
