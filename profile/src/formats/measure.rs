//! The columns of the formats that hold several figures for each line: pprof's and Callgrind's.

use crate::model::{Method, Profile, SiteKind, Unit};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Measure {
    Calls,
    Bytecodes,
    Executions,
    Allocations,
    Throws,
    Waiting,
    Running,
}

/// An exact count, and where it belongs.
pub(crate) struct Count<'a> {
    pub measure: Measure,
    pub file: &'a Option<String>,
    /// 0 for a figure of the whole method.
    pub line: u32,
    pub count: u64,
}

impl Measure {
    /// Those that the profile has, which are one at least. The main one is last.
    pub fn all_of(profile: &Profile) -> Vec<Self> {
        let has = |measure: &Self| match measure {
            Self::Calls => profile.has_calls() || !profile.has_times(),
            Self::Bytecodes => profile.run.mode.records_lines(),
            Self::Executions | Self::Allocations | Self::Throws => profile.has_line_counts(),
            Self::Waiting => profile.has_times() && profile.run.imported_from.is_none(),
            Self::Running => profile.has_times(),
        };
        let all = [
            Self::Calls,
            Self::Bytecodes,
            Self::Executions,
            Self::Allocations,
            Self::Throws,
            Self::Waiting,
            Self::Running,
        ];
        all.into_iter().filter(has).collect()
    }

    pub fn name_and_unit(self, unit: Unit) -> (&'static str, &'static str) {
        match (self, unit) {
            (Self::Calls, _) => ("calls", "count"),
            (Self::Bytecodes, _) => ("bytecodes", "count"),
            (Self::Executions, _) => ("executions", "count"),
            (Self::Allocations, _) => ("allocations", "count"),
            (Self::Throws, _) => ("throws", "count"),
            (Self::Waiting, _) => ("waiting", "nanoseconds"),
            (Self::Running, Unit::Nanoseconds) => ("running", "nanoseconds"),
            (Self::Running, Unit::Ticks) => ("ticks", "count"),
            (Self::Running, Unit::Samples) => ("samples", "count"),
        }
    }
}

/// Those that are not 0.
pub(crate) fn counts(method: &Method) -> impl Iterator<Item = Count<'_>> {
    let whole = [(Measure::Calls, method.calls), (Measure::Bytecodes, method.bytecodes.unwrap_or(0))];
    let whole = whole.map(|(measure, count)| Count { measure, file: &None, line: 0, count });
    let lines = method.lines.iter().filter_map(|it| {
        Some(Count { measure: Measure::Executions, file: &it.file, line: it.line, count: it.count? })
    });
    let sites = method.sites.iter().filter_map(|it| {
        let measure = match it.kind {
            SiteKind::New => Measure::Allocations,
            SiteKind::Throw => Measure::Throws,
            SiteKind::Call | SiteKind::Catch => return None,
        };
        Some(Count { measure, file: &it.file, line: it.line, count: it.count })
    });
    whole.into_iter().chain(lines).chain(sites).filter(|it| it.count > 0)
}
