//! Reads class files and inserts probes into their methods. Knows nothing of JVMTI.

mod plan;

pub use plan::{FrameHooks, Plan, Probes, ReturnValue};
