//! What the command carries inside it: the agent's libraries and the jars.

pub(crate) mod cache;
pub(crate) mod jar;
pub(crate) mod libraries;
