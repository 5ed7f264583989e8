//! The table of counts.

use super::Measure;

/// A value that was counted or measured, not sampled. A time here takes the place of the samples'.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Count {
    pub label: Label,
    pub what: What,
    pub measure: Measure,
    pub value: u64,
}

/// Threads and scopes each divide the whole run's counts, and neither need have all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Label {
    Run,
    Thread(u32),
    Scope(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum What {
    /// All that has the label.
    All,
    Method(u32),
    /// A method with all that it calls.
    Total(u32),
    /// An index into the profile's `code`.
    Code(u32),
    /// An edge's calls, or its time as the callee sees it. `None` is "no probed caller".
    Edge {
        caller: Option<u32>,
        callee: u32,
    },
    /// An edge's time as the caller sees it.
    Outgoing {
        caller: Option<u32>,
        callee: u32,
    },
}

impl Count {
    pub fn of_run(what: What, measure: Measure, value: u64) -> Self {
        Self { label: Label::Run, what, measure, value }
    }

    /// Whether it is a part of the whole, so that all of its kind can be added up.
    pub(crate) fn adds_up(&self) -> bool {
        !self.measure.is_time() || matches!(self.what, What::All | What::Method(_))
    }
}
