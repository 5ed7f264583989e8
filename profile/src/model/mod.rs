//! The profile, as it is stored in JSON. Every index refers to a list of the same profile.
//!
//! Times are of a thread running on a CPU unless their name says waiting.

pub(crate) mod apportion;
mod code;
mod compact;
mod error;
mod histogram;
mod interner;
mod join;
mod jvm;
pub(crate) mod limits;
pub(crate) mod names;
mod origin;
mod scope;
mod stacks;
mod timeline;
mod tree;
pub(crate) mod units;
pub(crate) mod validate;

pub use code::{Line, Loop, Site, SiteKind};
pub use error::Error;
pub use histogram::Histogram;
pub use interner::Interner;
pub use jvm::Jvm;
pub use origin::Origin;
pub use pprof_options::Mode;
pub use scope::Scope;
pub use stacks::{Place, PlaceTime, State, Wait};
pub use timeline::{Slice, Span, Timeline, Track};
pub use tree::{Edge, Node, PathTime};

use compact::is_default;
use serde::{Deserialize, Serialize, Serializer};

/// The format version that this release writes.
pub const VERSION: u32 = 1;

/// A sampled time that rests on fewer samples than this may be off by a third or more, and is marked.
pub const FEW_SAMPLES: u64 = 10;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    /// Written as [`VERSION`], whatever it holds.
    #[serde(serialize_with = "current_version")]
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
    /// The call tree again, by line.
    #[serde(skip_serializing_if = "is_default")]
    pub places: Vec<Place>,
    #[serde(skip_serializing_if = "is_default")]
    pub states: Vec<State>,
    /// `paths` in more detail. Older and imported profiles have none.
    #[serde(skip_serializing_if = "is_default")]
    pub place_times: Vec<PlaceTime>,
    #[serde(skip_serializing_if = "is_default")]
    pub scopes: Vec<Scope>,
    /// The JVMs that the command started, unless the command was one JVM itself.
    #[serde(skip_serializing_if = "is_default")]
    pub jvms: Vec<Jvm>,
    /// The work of the helpers among `jvms`, added up.
    #[serde(skip_serializing_if = "is_default")]
    pub helpers: Option<Box<Profile>>,
    /// In order of location.
    #[serde(skip_serializing_if = "is_default")]
    pub origins: Vec<Origin>,
}

fn current_version<S: Serializer>(_: &u32, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u32(VERSION)
}

impl Profile {
    pub fn total_calls(&self) -> u64 {
        self.sum(|method| method.calls)
    }

    /// The running time of all threads: what every per cent of time is a share of.
    pub fn running_ns(&self) -> u64 {
        self.sum(|method| method.self_ns)
    }

    pub fn waiting_ns(&self) -> u64 {
        self.sum(|method| method.self_waiting_ns)
    }

    /// Whether the times rest on samples, rather than on a clock read at each call.
    pub fn is_sampled(&self) -> bool {
        match self.run.imported_from {
            Some(_) => self.run.no_call_counts,
            None => self.run.mode.records_samples() && !self.run.mode.records_durations(),
        }
    }

    pub fn has_times(&self) -> bool {
        self.run.imported_from.is_some() || self.run.mode.records_samples() && !self.run.is_baseline
    }

    pub fn has_calls(&self) -> bool {
        !self.run.no_call_counts && (self.run.imported_from.is_some() || self.run.mode.records_calls())
    }

    /// Whether it has counts of lines or sites. A baseline and one scope of a `lines` profile have none.
    pub fn has_line_counts(&self) -> bool {
        self.methods.iter().any(|it| !it.sites.is_empty() || it.lines.iter().any(|line| line.count.is_some()))
    }

    /// Whether `time`, one of the method's, is 0 only because its calls took less than the probes can measure.
    pub fn is_too_short(&self, method: &Method, time: u64) -> bool {
        let is_measured = self.run.imported_from.is_none() && self.run.mode.records_durations();
        is_measured && time == 0 && method.calls > 0 && self.has_times_of(method)
    }

    pub(crate) fn has_calls_of(&self, method: &Method) -> bool {
        self.has_calls() && method.kind.has_probes()
    }

    pub(crate) fn has_times_of(&self, method: &Method) -> bool {
        self.has_times() && (method.kind != Kind::Counted || method.total_ns > 0)
    }

    fn sum(&self, figure: impl Fn(&Method) -> u64) -> u64 {
        self.methods.iter().map(figure).fold(0, u64::saturating_add)
    }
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
    /// The patterns that name the user's own code, if it was named.
    #[serde(skip_serializing_if = "is_default")]
    pub mine: Vec<String>,
    pub started_unix_ms: u64,
    /// Wall time that was recorded.
    pub duration_ns: u64,
    /// The time between samples that was achieved, on average.
    pub interval_ns: u64,
    /// Samples of running and of waiting threads.
    pub samples: u64,
    /// The samples whose stacks could not be walked. Their time has a row of its own.
    #[serde(skip_serializing_if = "is_default")]
    pub unwalked_samples: u64,
    /// What `exact` mode subtracted for each call.
    pub probe_cost_ns: Option<f64>,
    /// The clock that `exact` mode read.
    pub clock: Option<String>,
    /// The foreign format that the profile was read from, such as "collapsed stacks". `mode` then means nothing.
    pub imported_from: Option<String>,
    /// What every `_ns` time of methods, paths and edges really counts.
    pub unit: Unit,
    /// The mode or the source had no call counts, so every `calls` is 0 and must not be shown.
    pub no_call_counts: bool,
    /// The edges' times were shared out by their calls, not observed.
    pub edge_times_estimated: bool,
    /// How many recordings were added up to make this profile; 0 if it is a single one.
    pub merged: u64,
    /// It was read from a `.counts` file, and has only what that holds.
    #[serde(skip_serializing_if = "is_default")]
    pub is_baseline: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unit {
    #[default]
    Nanoseconds,
    /// Ticks of a clock whose rate is not known.
    Ticks,
    Samples,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Method {
    /// A binary name with dots, as in `app.Main$Inner`; for [`Kind::Package`], the package. An imported
    /// function may have none.
    pub class: String,
    pub name: String,
    pub descriptor: String,
    pub kind: Kind,
    pub calls: u64,
    /// Some calls ran without a probe or on a thread without counters, so `calls` is a lower bound.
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
    /// The class's `SourceFile`, as in `Cart.java`.
    #[serde(skip_serializing_if = "is_default")]
    pub source_file: Option<String>,
    /// The bytecodes that it executed, in `lines` mode and if it had room for the counters.
    #[serde(skip_serializing_if = "is_default")]
    pub bytecodes: Option<u64>,
    /// `bytecodes` and the counts of lines, sites and loops could not be proved, and are lower bounds.
    #[serde(skip_serializing_if = "is_default")]
    pub counts_at_least: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub lines: Vec<Line>,
    #[serde(skip_serializing_if = "is_default")]
    pub sites: Vec<Site>,
    #[serde(skip_serializing_if = "is_default")]
    pub loops: Vec<Loop>,
    /// The supertypes whose method this is, as `java.sql.Statement` is for a driver's `executeQuery`.
    #[serde(skip_serializing_if = "is_default")]
    pub implements: Vec<String>,
}

impl Method {
    /// The minimum, median, 99th percentile and maximum of a call's wall time.
    pub(crate) fn spread(&self) -> Option<[u64; 4]> {
        let durations = self.durations.as_ref()?;
        Some([durations.min_ns, durations.percentile(0.5)?, durations.percentile(0.99)?, durations.max_ns])
    }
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
    /// Work outside any method that has a row, shown as `[JIT compiler]`. `class` says which.
    Jvm,
}

impl Kind {
    /// Whether the row has a count of calls.
    pub fn has_probes(self) -> bool {
        matches!(self, Self::Probed | Self::Counted)
    }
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
