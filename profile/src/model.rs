//! The profile, as it is stored in JSON. Every index refers to a list of the same profile.
//!
//! Times are of a thread running on a CPU unless their name says waiting.

use crate::Histogram;
use serde::{Deserialize, Serialize};

/// The format version that this release writes.
pub const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    pub version: u32,
    pub run: Run,
    /// Each method that was called or sampled, once.
    pub methods: Vec<Method>,
    pub skipped: Vec<Skipped>,
    pub threads: Vec<Thread>,
    /// The call tree. A parent comes before its children.
    pub nodes: Vec<Node>,
    /// Sampled time, by thread and call path.
    pub paths: Vec<PathTime>,
    pub edges: Vec<Edge>,
    pub timeline: Option<Timeline>,
    pub gc_pauses: Vec<Span>,
    /// Sentences for the reader: what the profile lacks, a filter that matched nothing, why it is empty.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    pub command: String,
    pub jvm: String,
    pub pid: u32,
    pub mode: Mode,
    /// The agent's options, as given.
    pub options: String,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub started_unix_ms: u64,
    /// Wall time that was recorded.
    pub duration_ns: u64,
    /// The time between samples that was achieved, on average.
    pub interval_ns: u64,
    /// Samples of running and of waiting threads.
    pub samples: u64,
    /// What `exact` mode subtracted for each call.
    pub probe_cost_ns: Option<f64>,
    /// The clock that `exact` mode read.
    pub clock: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    Count,
    #[default]
    Time,
    Graph,
    Exact,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Method {
    /// A binary name with dots, as in `app.Main$Inner`; for [`Kind::Package`], the package.
    pub class: String,
    pub name: String,
    pub descriptor: String,
    pub kind: Kind,
    pub calls: u64,
    /// The probe was taken out during the run, so `calls` is a lower bound.
    pub calls_at_least: bool,
    pub self_ns: u64,
    /// Time with the method anywhere on the stack, counted once under recursion.
    pub total_ns: u64,
    pub self_waiting_ns: u64,
    pub total_waiting_ns: u64,
    /// The running samples that `self_ns` and `total_ns` rest on.
    pub self_samples: u64,
    pub total_samples: u64,
    /// Wall time of each finished call, in `exact` mode.
    pub durations: Option<Histogram>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    #[default]
    Probed,
    /// Counted but not timed: its time stays with its caller.
    Counted,
    /// All the excluded code of one package or class, shown as `[org.apache.xerces]`. Sampled, not counted.
    Package,
    /// A method without probes, found in a sample of the real stack. Not counted.
    Unprobed,
    /// Like `Unprobed`, and native.
    Native,
    /// A garbage-collection pause, on top of the stack that it stopped.
    Gc,
}

/// A method that the filter selected but that has no probes. An empty name stands for the whole class.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Skipped {
    pub class: String,
    pub name: String,
    pub descriptor: String,
    pub reason: String,
}

/// One thread, or several that share a row because there were many.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Thread {
    pub name: String,
    /// How many threads the row stands for.
    pub count: u64,
    /// Pairs of a method index and its calls on this thread.
    pub calls: Vec<(u32, u64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Node {
    pub parent: Option<u32>,
    pub method: u32,
}

/// Time that a thread spent with exactly this path as its stack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct PathTime {
    pub thread: u32,
    pub node: u32,
    pub running_ns: u64,
    pub waiting_ns: u64,
    /// The samples behind `running_ns`.
    pub samples: u64,
}

/// A caller and a callee. Code without probes between two probed methods is passed over, so a callback's
/// caller is the nearest probed method below it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Edge {
    /// `None` is "no probed caller".
    pub caller: Option<u32>,
    pub callee: u32,
    /// Exact calls, in `graph` and `exact` mode.
    pub calls: Option<u64>,
    /// Time when this was the outermost call of the callee. A method's incoming edges add up to its total.
    pub callee_ns: u64,
    /// Time when the caller's innermost frame was in this call. With its self time, a method's outgoing
    /// edges add up to its total.
    pub caller_ns: u64,
}

/// The samples in order of time. Equal neighbours are joined into one slice.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Timeline {
    /// The time between the samples kept; longer than the run's after thinning.
    pub interval_ns: u64,
    /// The size of the sample buffer. A sample takes a slot for each frame, or one if it repeats the last.
    pub slots: u64,
    pub slots_used: u64,
    /// How many times the buffer filled and was thinned by half.
    pub thinned: u32,
    pub tracks: Vec<Track>,
}

/// The slices of one real thread, in order and without overlap.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Track {
    pub name: String,
    pub slices: Vec<Slice>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slice {
    /// From the start of the recording.
    pub start_ns: u64,
    pub duration_ns: u64,
    pub node: u32,
    pub waiting: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub start_ns: u64,
    pub duration_ns: u64,
}
