//! What drives the rest: requests, the lifecycle and timers.

mod agent;
pub mod api_counts;
mod budget;
mod build_sum;
mod callers;
mod delivery;
mod detach;
pub mod ending;
mod in_flight;
mod inspect;
mod install;
pub mod leaks;
pub mod lifecycle;
mod long_calls;
mod mailbox;
mod overriding;
mod periods;
mod profiles;
pub mod recording;
pub mod requests;
mod rewriting;
mod samplings;
mod service;
mod timers;

pub use agent::Agent;
