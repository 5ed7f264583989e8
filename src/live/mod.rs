//! The commands that work on a JVM that is already running.

mod agent;
pub(crate) mod attach;
pub(crate) mod detach;
pub(crate) mod dump;
mod hotspot;
pub(crate) mod hunt;
mod install;
pub(crate) mod knockout;
mod platform;
pub(crate) mod ps;
mod scratch;
mod terminal;
