//! The rows of an answer. A figure that the profile lacks is `None`, never 0.

use crate::model::{Method, Profile};

pub struct Answer<'a> {
    pub(super) profile: &'a Profile,
    pub(super) tables: Vec<Table<'a>>,
}

pub(super) struct Table<'a> {
    /// `None` for the table of methods.
    pub(super) relation: Option<Relation>,
    pub(super) rows: Vec<Row<'a>>,
    pub(super) left_out: usize,
}

pub(super) struct Relation {
    /// `caller` or `callee`
    pub(super) role: &'static str,
    pub(super) of: String,
}

/// Of a caller or a callee, the figures are those of the calls between the two methods.
#[derive(Clone, Default)]
pub(super) struct Row<'a> {
    pub(super) name: String,
    pub(super) method: Option<&'a Method>,
    /// The caller's lines that the call was seen on, the dearest first.
    pub(super) lines: Vec<u32>,
    pub(super) calls: Option<u64>,
    pub(super) calls_at_least: bool,
    pub(super) bytecodes: Option<u64>,
    pub(super) self_ns: Option<u64>,
    pub(super) total_ns: Option<u64>,
    pub(super) self_waiting_ns: Option<u64>,
    pub(super) total_waiting_ns: Option<u64>,
    pub(super) self_samples: Option<u64>,
    pub(super) total_samples: Option<u64>,
}

impl<'a> Row<'a> {
    pub(super) fn of(profile: &Profile, method: &'a Method, name: &str) -> Self {
        let timed = profile.has_times_of(method);
        let sampled = timed && profile.is_sampled();
        Self {
            name: name.into(),
            method: Some(method),
            lines: Vec::new(),
            calls: profile.has_calls_of(method).then_some(method.calls),
            calls_at_least: method.calls_at_least,
            bytecodes: method.bytecodes,
            self_ns: timed.then_some(method.self_ns),
            total_ns: timed.then_some(method.total_ns),
            self_waiting_ns: timed.then_some(method.self_waiting_ns),
            total_waiting_ns: timed.then_some(method.total_waiting_ns),
            self_samples: sampled.then_some(method.self_samples),
            total_samples: sampled.then_some(method.total_samples),
        }
    }
}
