//! The keys of a stored profile, which docs/reference/formats.md describes. Most can be worked out from the others.

pub use crate::analysis::edges::Edge;
use crate::model::compact::{is_default, stored_as_array};
use crate::model::{
    self, Entry, Histogram, Jvm, Kind, Measure, Node, Origin, Query, SiteKind, Skipped, Span, SqlFrame,
    State, Timeline, Unit,
};
use serde::{Deserialize, Serialize};
use std::ops::{Deref, DerefMut};

/// The format version that this release writes.
pub const VERSION: u32 = 1;

/// The methods are nine tenths of it, so a file's are read and written one at a time, by another `Methods`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, bound(deserialize = "Methods: Default + Deserialize<'de>"))]
pub struct Profile<Methods = Vec<Method>> {
    pub version: u32,
    pub run: Run,
    pub methods: Methods,
    pub skipped: Vec<Skipped>,
    pub threads: Vec<Thread>,
    pub nodes: Vec<Node>,
    pub paths: Vec<PathTime>,
    pub edges: Vec<Edge>,
    pub timeline: Option<Timeline>,
    pub gc_pauses: Vec<Span>,
    pub notes: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub places: Vec<Place>,
    #[serde(skip_serializing_if = "is_default")]
    pub states: Vec<State>,
    #[serde(skip_serializing_if = "is_default")]
    pub place_times: Vec<PlaceTime>,
    /// These three have bytes or objects in place of `ns`. One that was not recorded is absent.
    #[serde(skip_serializing_if = "is_default")]
    pub place_bytes: Option<Vec<PlaceTime>>,
    #[serde(skip_serializing_if = "is_default")]
    pub place_objects: Option<Vec<PlaceTime>>,
    #[serde(skip_serializing_if = "is_default")]
    pub place_live_bytes: Option<Vec<PlaceTime>>,
    #[serde(skip_serializing_if = "is_default")]
    pub scopes: Vec<Scope>,
    #[serde(skip_serializing_if = "is_default")]
    pub sql_frames: Vec<SqlFrame>,
    #[serde(skip_serializing_if = "is_default")]
    pub jvms: Vec<Jvm>,
    #[serde(skip_serializing_if = "is_default")]
    pub helpers: Option<Box<Profile>>,
    #[serde(skip_serializing_if = "is_default")]
    pub origins: Vec<Origin>,
}

impl<Methods> Profile<Methods> {
    pub(super) fn memory(&self) -> impl Iterator<Item = (Measure, &[PlaceTime])> + Clone {
        let lists = [&self.place_bytes, &self.place_objects, &self.place_live_bytes];
        Measure::MEMORY.into_iter().zip(lists).filter_map(|(measure, list)| Some((measure, list.as_deref()?)))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Method {
    pub class: String,
    pub name: String,
    pub descriptor: String,
    pub kind: Kind,
    pub calls: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub calls_at_least: bool,
    pub self_ns: u64,
    pub total_ns: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub self_waiting_ns: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub total_waiting_ns: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub self_samples: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub total_samples: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub self_bytes: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub total_bytes: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub live_bytes: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub durations: Option<Histogram>,
    #[serde(skip_serializing_if = "is_default")]
    pub source_file: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub bytecodes: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub counts_at_least: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub lines: Vec<Line>,
    #[serde(skip_serializing_if = "is_default")]
    pub sites: Vec<Site>,
    #[serde(skip_serializing_if = "is_default")]
    pub loops: Vec<Loop>,
    #[serde(skip_serializing_if = "is_default")]
    pub implements: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub is_bridge: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub inlined_lines: std::collections::BTreeSet<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Line {
    pub line: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub count: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub self_ns: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub total_ns: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub self_waiting_ns: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub self_samples: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub self_bytes: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub total_bytes: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub live_bytes: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Site {
    pub line: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub file: Option<String>,
    pub kind: SiteKind,
    pub target: String,
    pub count: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Loop {
    pub line: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub file: Option<String>,
    pub iterations: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Thread {
    pub name: String,
    pub count: u64,
    pub calls: Vec<(u32, u64)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scope {
    pub name: String,
    #[serde(skip_serializing_if = "is_default")]
    pub is_test: bool,
    pub entries: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub durations: Option<Histogram>,
    #[serde(skip_serializing_if = "is_default")]
    pub slowest: Vec<Entry>,
    #[serde(skip_serializing_if = "is_default")]
    pub typical: Option<Entry>,
    pub calls: Vec<(u32, u64)>,
    #[serde(skip_serializing_if = "is_default")]
    pub bytecodes: Vec<(u32, u64)>,
    pub running_ns: u64,
    pub waiting_ns: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub statements: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub queries: Vec<Query>,
    #[serde(skip_serializing_if = "is_default")]
    pub pings: Vec<Query>,
    #[serde(skip_serializing_if = "is_default")]
    pub bytes: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "StoredPathTime", into = "StoredPathTime")]
pub struct PathTime {
    pub thread: u32,
    pub node: u32,
    pub running_ns: u64,
    pub waiting_ns: u64,
    pub samples: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "StoredPlace", into = "StoredPlace")]
pub struct Place {
    pub parent: Option<u32>,
    pub node: u32,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "StoredPlaceTime", into = "StoredPlaceTime")]
pub struct PlaceTime {
    pub thread: u32,
    pub place: u32,
    pub state: u32,
    pub scope: Option<u32>,
    pub ns: u64,
    pub samples: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    #[serde(flatten)]
    pub run: model::Run,
    pub unit: Unit,
    pub no_call_counts: bool,
    /// What an imported profile has, where it is not just times and calls.
    #[serde(skip_serializing_if = "is_default")]
    pub measures: Vec<Measure>,
}

impl Deref for Run {
    type Target = model::Run;

    fn deref(&self) -> &model::Run {
        &self.run
    }
}

impl DerefMut for Run {
    fn deref_mut(&mut self) -> &mut model::Run {
        &mut self.run
    }
}

stored_as_array!(PathTime as StoredPathTime { thread: u32, node: u32, running_ns: u64, waiting_ns: u64, samples: u64 });
stored_as_array!(Place as StoredPlace { parent: Option<u32>, node: u32, line: u32 });
stored_as_array!(PlaceTime as StoredPlaceTime { thread: u32, place: u32, state: u32, scope: Option<u32>, ns: u64, samples: u64 });
