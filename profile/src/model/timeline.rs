//! What happened when.

use super::compact::{is_default, stored_as_array};
use serde::{Deserialize, Serialize};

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
    /// Each covers some of those slices whole.
    #[serde(skip_serializing_if = "is_default")]
    pub scopes: Vec<ScopeSlice>,
}

/// Neighbouring samples in one scope. They may be of several entries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "StoredScopeSlice", into = "StoredScopeSlice")]
pub struct ScopeSlice {
    pub start_ns: u64,
    pub duration_ns: u64,
    pub scope: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "StoredSlice", into = "StoredSlice")]
pub struct Slice {
    /// From the start of the recording.
    pub start_ns: u64,
    pub duration_ns: u64,
    /// The frame on top of the stack, whose lines mean nothing here.
    pub node: u32,
    pub waiting: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub start_ns: u64,
    pub duration_ns: u64,
}

stored_as_array!(ScopeSlice as StoredScopeSlice { start_ns: u64, duration_ns: u64, scope: u32 });
stored_as_array!(Slice as StoredSlice { start_ns: u64, duration_ns: u64, node: u32, waiting: bool });
