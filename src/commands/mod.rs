//! The subcommands. Each is a module with an `Args` and a `run`.

pub(crate) mod agent_path;
pub(crate) mod api_jar;
pub(crate) mod attach;
pub(crate) mod completions;
pub(crate) mod demo;
pub(crate) mod detach;
pub(crate) mod diff;
pub(crate) mod dump;
pub(crate) mod gate;
pub(crate) mod growth;
pub(crate) mod jar;
pub(crate) mod knockout;
pub(crate) mod manual;
pub(crate) mod merge;
pub(crate) mod ps;
pub(crate) mod report;
pub(crate) mod run;
pub(crate) mod timeline;

/// Apart from 1, an error, and 2, a wrong command line.
const GATE_FAILED: u8 = 3;
