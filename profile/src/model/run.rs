//! What was run, and where its classes came from.

use super::compact::is_default;
use pprof_options::Mode;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    pub command: String,
    pub jvm: String,
    pub pid: u32,
    /// Only to be shown: [`super::Measures`] says what was recorded.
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
    /// The edges' times were shared out by their calls, not observed.
    pub edge_times_estimated: bool,
    /// How many recordings were added up to make this profile; 0 if it is a single one.
    pub merged: u64,
    /// It was read from a `.counts` file, and has only what that holds.
    #[serde(skip_serializing_if = "is_default")]
    pub is_baseline: bool,
    /// A scope has its work on other threads, and a request its filters. In earlier profiles it is one method on one thread.
    #[serde(skip_serializing_if = "is_default")]
    pub has_whole_scopes: bool,
    /// The live bytes are those of the moment of an `OutOfMemoryError`.
    #[serde(skip_serializing_if = "is_default")]
    pub heap_ran_out: bool,
    /// Another tool's recording missed some running threads, some waits, or the callers in deep stacks.
    #[serde(skip_serializing_if = "is_default")]
    pub running_at_least: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub waiting_at_least: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub totals_at_least: bool,
    /// It is one period of `loop=`, or a sum of nothing but periods.
    #[serde(skip_serializing_if = "is_default")]
    pub periods: Option<Periods>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Periods {
    /// A random number that the periods of one JVM share, as pids repeat. 0 for those of several.
    pub recording: u64,
    /// The numbers of the first and of the last. A recording counts from 1.
    pub first: u64,
    pub last: u64,
    pub count: u64,
    pub ended_unix_ms: u64,
}

impl Run {
    pub(crate) fn filters(&self) -> String {
        let lists = [("include", &self.include), ("exclude", &self.exclude)];
        let given: Vec<String> = lists
            .iter()
            .filter(|(_, it)| !it.is_empty())
            .map(|(key, it)| format!("{key}={}", it.join(":")))
            .collect();
        if given.is_empty() { "none given".into() } else { given.join(",") }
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

/// One of the JVMs that a command started.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Jvm {
    pub command: String,
    pub pid: u32,
    /// A build tool, a compiler or an attacher, rather than the program. Its work is not in the profile's figures.
    pub helper: bool,
    /// Which tool it is, such as `Maven`; empty if it is none.
    pub tool: String,
    pub calls: u64,
    pub running_ns: u64,
}

/// A directory or a jar that classes came from, which tells the user's code from libraries.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    /// The URL of the classes' `CodeSource`, as in `file:/app/classes/`.
    pub location: String,
    /// Those that have a method in the profile; in a period, all that have been loaded.
    pub packages: BTreeSet<String>,
    /// The class that the JVM was started with, if it came from here.
    #[serde(skip_serializing_if = "is_default")]
    pub main_class: Option<String>,
}

impl Origin {
    /// Joins it with the origin that has the same location, or else inserts it in order.
    pub fn add_to(self, origins: &mut Vec<Origin>) {
        match origins.binary_search_by(|it| it.location.cmp(&self.location)) {
            Ok(at) => {
                origins[at].packages.extend(self.packages);
                origins[at].main_class = origins[at].main_class.take().or(self.main_class);
            }
            Err(at) => origins.insert(at, self),
        }
    }
}
