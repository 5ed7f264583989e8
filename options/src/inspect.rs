//! What `hunt` and `knockout` ask of the agent, and what it answers.

use crate::pattern::MethodName;
use serde::{Deserialize, Serialize};

/// The longest time for which the agent changes a method on request.
pub const LONGEST_CHANGE_MS: u64 = 3_600_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "what", rename_all = "kebab-case")]
pub enum Inspection {
    /// The reply lists the methods of the loaded classes of this name, as [`Described`].
    Methods {
        class: String,
    },
    /// Counts the methods' calls for a time. The reply is a number for `Restore`.
    Count {
        methods: Vec<MethodName>,
        millis: u64,
    },
    /// Makes the methods return at once, and counts their calls, for a time. The reply is a number for `Restore`.
    KnockOut {
        methods: Vec<MethodName>,
        returns: Option<String>,
        millis: u64,
    },
    /// Ends a change before its time is up. The reply says whether it was still in force.
    Restore {
        change: u64,
    },
    /// The reply is a [`Reading`]. Threads are named by their ids in the JVM's pid namespace.
    Read {
        threads: Vec<u32>,
        methods: Vec<MethodName>,
    },
    /// Samples every thread's stack, for this long at most. The reply is a number for the next two.
    StartSampling {
        millis: u64,
    },
    /// The reply is [`Sampled`], with all the samples since the start.
    ReadSamples {
        sampling: u64,
    },
    StopSampling {
        sampling: u64,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Described {
    pub method: MethodName,
    /// Why it cannot be knocked out.
    pub refusal: Option<Refusal>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, thiserror::Error,
)]
#[serde(rename_all = "kebab-case")]
pub enum Refusal {
    #[error("it belongs to the JDK")]
    Jdk,
    #[error("it is a constructor or a static initialiser")]
    Initialiser,
    #[error("it is native or abstract")]
    NoCode,
    #[error("its class is one that the JVM generated and cannot change")]
    Hidden,
}

/// Counters that were read together. Only the differences between two readings have a meaning.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// For each method asked about, on all threads.
    pub calls: Vec<u64>,
    /// For each thread asked about; `None` if it has ended.
    pub cpu_ns: Vec<Option<u64>>,
    pub at_ns: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sampled<P> {
    /// A profile of mode `sample` with every frame, in which no threads share a row.
    pub profile: P,
    /// The native id of each of its threads.
    pub threads: Vec<u32>,
    /// Code that was compiled before the agent came knows its inlined methods only at safepoints.
    pub is_coarse: bool,
}
