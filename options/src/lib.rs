//! The agent's options, filters and control requests, shared by the agent and the command.

pub mod control;
mod model;

#[derive(Clone, Debug, PartialEq)]
pub struct Filter;
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern;

pub use model::*;
