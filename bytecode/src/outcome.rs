//! What was done to each method.

use crate::Error;

/// A class file after [`Class::rewrite`](crate::Class::rewrite).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rewritten {
    pub bytes: Vec<u8>,
    /// One for each method that has code, in the order in which they were planned.
    pub outcomes: Vec<Outcome>,
}

/// What became of one method's plan.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Kept,
    Probed,
    /// Has the `fallback` hook alone, or in place of the counters for its lines one for its calls.
    CountedOnly(Reason),
    /// Has the smallest probe that the plan allowed (`fallback`, if there was one), and even that
    /// took it over 8,000 bytes, so HotSpot will no longer compile it.
    TooBigToCompile,
    Replaced,
    /// Left as it was.
    Skipped(Reason),
}

/// Why a plan could not be carried out. Displays as words for a report.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Reason {
    #[error("probes would take its code past the JVM's limit of 65,535 bytes")]
    CodeTooLong,
    #[error("timing probes would take its code past 8,000 bytes, which HotSpot does not compile")]
    WouldNotCompile,
    #[error("counters would take its code past 8,000 bytes, which HotSpot does not compile")]
    LinesWouldNotCompile,
    #[error("its locks or handlers leave no place for a counter that HotSpot would still compile")]
    Monitors,
    #[error("there is no room for more counters")]
    NoCounters,
    #[error("the constant pool of its class is full")]
    PoolFull,
    #[error("probes would take it past the JVM's limit of 65,535 {0}")]
    TooMany(&'static str),
    #[error("probes would put a branch more than 32 KB from its target, with no place for a relay")]
    BranchTooFar,
    #[error("its stack map frames would grow out of all proportion to its code")]
    FramesTooLarge,
    #[error("its stack map frames do not match its code")]
    InconsistentFrames,
    #[error("its code is not understood: {0}")]
    Malformed(#[from] Error),
    #[error("its code has an attribute, {0}, that is newer than this profiler and may hold offsets")]
    UnknownAttribute(String),
    #[error("a constructor cannot be knocked out: it has to initialise its object")]
    Constructor,
    #[error("it returns {return_type}, which cannot be {literal:?}: give {expected}")]
    WrongLiteral { literal: String, return_type: String, expected: &'static str },
}
