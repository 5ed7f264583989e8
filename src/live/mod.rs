//! Reaching a JVM that is already running, and the agent inside it.

pub(crate) mod agent;
pub(crate) mod hotspot;
pub(crate) mod hunt;
mod install;
mod platform;
pub(crate) mod scratch;
pub(crate) mod terminal;
