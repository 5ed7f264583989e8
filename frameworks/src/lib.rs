//! What we know of others' code, as data and matching rules. The agent and the command share it.

pub mod generated;
pub mod intrinsics;
pub mod io;
pub mod jvm_threads;
pub mod launchers;
pub mod loading;
pub mod packages;
pub mod seams;
pub mod sql;
pub mod waiting;
