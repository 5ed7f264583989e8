//! What can be recorded, and what a profile has of it.

use super::{Part, SiteKind};
use pprof_options::Mode;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Measure {
    /// Time on a CPU.
    Running,
    Waiting,
    /// Waiting for work, as a pool's thread does.
    Idle,
    /// Allocated on the heap, as estimated from sampled objects.
    Bytes,
    /// How many objects those bytes are.
    Objects,
    /// The allocated bytes that no collection has freed yet.
    Live,
    Calls,
    Bytecodes,
    /// Of a line.
    Executions,
    /// A loop's returns to its head.
    Iterations,
    /// The calls that a site makes.
    Invocations,
    Allocations,
    Throws,
    Catches,
    /// Of a scope.
    Entries,
    /// All that a scope allocated, by its threads' own counters.
    ScopeBytes,
    /// Executions of JDBC statements, each counted once however many wrappers it passed through.
    Statements,
}

use Measure::*;

impl Measure {
    pub(crate) const COUNT: usize = Statements as usize + 1;
    /// Those of the table of samples. They are the first variants.
    pub const SAMPLED: [Self; 6] = [Running, Waiting, Idle, Bytes, Objects, Live];
    pub const TIMES: [Self; 3] = [Running, Waiting, Idle];
    /// Those of sampled objects. No mode implies them: they depend on the JVM and on options.
    pub const MEMORY: [Self; 3] = [Bytes, Objects, Live];
    /// Those of a method's lines, loops and sites.
    pub const OF_CODE: [Self; 6] = [Executions, Iterations, Invocations, Allocations, Throws, Catches];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn is_time(self) -> bool {
        matches!(self, Running | Waiting | Idle)
    }
}

impl Part {
    pub fn measure(&self) -> Measure {
        match self {
            Self::Line => Executions,
            Self::Loop(_) => Iterations,
            Self::Site(SiteKind::Call, _) => Invocations,
            Self::Site(SiteKind::New, _) => Allocations,
            Self::Site(SiteKind::Throw, _) => Throws,
            Self::Site(SiteKind::Catch, _) => Catches,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MeasureSet(u32);

impl MeasureSet {
    pub fn has(self, measure: Measure) -> bool {
        self.0 >> measure as u32 & 1 == 1
    }

    pub fn set(&mut self, measures: &[Measure], is_in: bool) {
        for &measure in measures {
            self.0 = self.0 & !(1 << measure as u32) | u32::from(is_in) << measure as u32;
        }
    }
}

/// What a profile recorded. Readers ask this, and not its mode or its source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Measures {
    pub recorded: MeasureSet,
    /// What its times really count.
    pub unit: Unit,
    /// Running time rests on samples that were counted, and not on a clock or on another tool's weights.
    pub is_sampled: bool,
    /// Samples have their lines, states and scopes. Those of text formats and of the first release have not.
    pub has_states: bool,
    /// Calls are counted for each caller too.
    pub has_callers: bool,
    /// Each call was timed.
    pub has_durations: bool,
}

impl Measures {
    pub fn of(mode: Mode) -> Self {
        let mut recorded = MeasureSet::default();
        recorded.set(&[Entries, Statements], true);
        recorded.set(&Measure::TIMES, mode.records_samples());
        recorded.set(&[Calls], mode.records_calls());
        recorded.set(&[Bytecodes], mode.records_lines());
        recorded.set(&Measure::OF_CODE, mode.records_lines());
        Self {
            recorded,
            unit: Unit::Nanoseconds,
            is_sampled: mode.records_samples() && !mode.records_durations(),
            has_states: mode.records_samples(),
            has_callers: mode.records_edges(),
            has_durations: mode.records_durations(),
        }
    }

    /// Of a `.counts` file.
    pub fn of_baseline(mode: Mode) -> Self {
        let mut counts = Self::only(&[Calls, Entries, Statements], Unit::Nanoseconds);
        counts.recorded.set(&[Bytecodes], mode.records_lines());
        counts
    }

    /// For a format that has only these.
    pub fn only(measures: &[Measure], unit: Unit) -> Self {
        let mut only = Self { unit, ..Self::default() };
        only.recorded.set(measures, true);
        only
    }

    /// What both have. Where only one read a clock, the other's samples are all that they share.
    pub fn in_common_with(self, other: Self) -> Self {
        let recorded = MeasureSet(self.recorded.0 & other.recorded.0);
        Self {
            recorded,
            unit: self.unit,
            is_sampled: recorded.has(Running) && (self.is_sampled || other.is_sampled),
            has_states: self.has_states && other.has_states,
            has_callers: self.has_callers && other.has_callers,
            has_durations: self.has_durations && other.has_durations,
        }
    }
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
