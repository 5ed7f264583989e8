//! Reads class files and inserts probes into their methods. Knows nothing of JVMTI.
//!
//! Section numbers in comments are those of the Java Virtual Machine Specification (JVMS).

#![forbid(unsafe_code)]

mod annotations;
mod bytes;
mod changes;
mod class;
mod code;
mod constructor;
mod coroutine;
mod descriptor;
mod edit;
mod encode;
mod error;
mod frames;
mod instruction;
mod islands;
mod jacoco;
mod knockout;
mod layout;
mod limits;
mod line_numbers;
mod lines;
mod loops;
mod opcode;
mod outcome;
mod outline;
mod parameters;
mod plan;
mod pool;
mod pool_additions;
mod probe;
mod records;
mod rewrite;
mod scan;
mod seam;
mod snippet;
mod source_map;
mod stack_map;
mod tables;
mod this_tracker;
mod type_annotations;

pub use class::Class;
pub use coroutine::may_suspend;
pub use error::Error;
pub use line_numbers::MethodLines;
pub use lines::{
    Counters, Counts, Flow, Position, Progress, Reading, SiteCount, SiteKind, Slots, Target, progress_at,
};
pub use loops::LoopPosition;
pub use outcome::{Outcome, Reason, Rewritten};
pub use outline::{Member, Outline};
pub use parameters::Parameter;
pub use plan::{FrameHooks, MethodInfo, Plan, Probes, RESUMED, ReturnValue, THREW};
pub use pool::decode_name;
pub use source_map::SourceMap;
/// A text that is stored once, for the life of the process.
pub use symbol_table::GlobalSymbol as Symbol;
