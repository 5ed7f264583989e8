//! Finds the methods that open a scope or are counted by the Java API, and gives them probes.

mod ancestry;
mod inherited;
mod loaded;
mod matching;
mod plan;
mod planner;

pub use loaded::Loaded;
pub use matching::how_matched;
pub use plan::ScopePlan;
pub use planner::ScopePlanner;
