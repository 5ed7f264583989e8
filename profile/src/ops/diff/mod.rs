//! What changed from one profile to another.

mod changes;
mod code;
pub(crate) mod rows;

pub use changes::{Change, Trend};
pub use code::CodeChange;

use crate::analysis::{Analysis, View};
use crate::model::{Measure, Profile};
use crate::ops::merge::{MergeError, with_stable_names};
use changes::Basis;
use rows::{Row, rows};
use std::borrow::Cow;
use std::cmp::Reverse;

pub struct Diff {
    /// Before and after, as in every pair here.
    pub(crate) labels: [String; 2],
    pub(crate) profiles: [Analysis<'static>; 2],
    pub(crate) rows: Vec<Row>,
}

impl Diff {
    /// Each profile comes with what to call it.
    pub fn new(before: (&str, &Profile), after: (&str, &Profile)) -> Result<Self, MergeError> {
        // A baseline lacks some methods by design, and they must not seem to appear.
        let has_baseline = before.1.run.is_baseline || after.1.run.is_baseline;
        let comparable = |it: &Profile| {
            let profile = match has_baseline && it.has(Measure::Calls) {
                true => it.as_baseline(),
                false => with_stable_names(&Analysis::shown(it, &View::default()))?,
            };
            Ok(Analysis::new(Cow::Owned(profile)))
        };
        let profiles = [comparable(before.1)?, comparable(after.1)?];
        Ok(Self { labels: [before.0.into(), after.0.into()], rows: rows(&profiles), profiles })
    }

    /// The methods that changed by more than chance: regressions first, and of each trend the largest first.
    pub fn changes(&self) -> Vec<Change> {
        let basis = Basis {
            calls: self.compares_calls(),
            times: self.compares_times(),
            is_sampled: self.profiles.iter().any(|it| it.measures.is_sampled),
            running_ns: self.profiles.iter().map(Analysis::running_ns).max().unwrap_or(0),
            interval_ns: self.profiles.iter().map(|it| it.run.interval_ns).max().unwrap_or(0),
        };
        let mut changes: Vec<Change> = self.rows.iter().filter_map(|row| Change::of(row, &basis)).collect();
        changes.sort_by_key(|it| (it.trend, Reverse(it.size)));
        changes
    }

    /// The lines and sites whose exact counts differ, in `lines` mode: those that grew first, by how much.
    pub fn code_changes(&self) -> Vec<CodeChange> {
        let mut changes = Vec::new();
        for row in self
            .rows
            .iter()
            .filter(|row| row.sides.iter().all(|it| it.is_some_and(|it| it.bytecodes.known().is_some())))
        {
            changes.extend(code::lines(row, &self.profiles));
            changes.extend(code::sites(row, &self.profiles));
        }
        changes.sort_by_key(|&CodeChange { counts: [before, after], .. }| {
            (after < before, Reverse(before.abs_diff(after)))
        });
        changes
    }

    pub(crate) fn compares_calls(&self) -> bool {
        self.profiles.iter().all(|it| it.has(Measure::Calls))
    }

    pub(crate) fn compares_times(&self) -> bool {
        let [before, after] = &self.profiles;
        before.has(Measure::Running)
            && after.has(Measure::Running)
            && before.measures.unit == after.measures.unit
    }

    /// What makes the two less than comparable.
    pub(crate) fn notes(&self) -> Vec<String> {
        let [before, after] = self.profiles.each_ref().map(|it| &it.run);
        let [filters_before, filters_after] = [before, after].map(|it| it.filters());
        let mut notes = Vec::new();
        if filters_before != filters_after {
            notes.push(format!(
                "The filters differ ({filters_before}; {filters_after}), which by itself makes methods appear or vanish."
            ));
        }
        if self.profiles.iter().all(|it| it.has(Measure::Running)) && !self.compares_times() {
            notes.push("The times are in different units, and are not compared.".into());
        }
        if self.compares_times() && before.mode != after.mode {
            let (before, after) = (before.mode.name(), after.mode.name());
            notes.push(format!("The modes differ ({before}; {after}), which by itself changes the times."));
        }
        for (label, profile) in self.labels.iter().zip(&self.profiles) {
            let only_other_has =
                |measure| !profile.has(measure) && self.profiles.iter().any(|it| it.has(measure));
            let lacks = [
                (profile.methods.is_empty(), "is empty"),
                (only_other_has(Measure::Calls), "has no call counts"),
                (only_other_has(Measure::Bytecodes), "has no counts of lines"),
                (only_other_has(Measure::Running), "has no times"),
                (
                    profile.methods.iter().any(|it| it.calls_at_least || it.counts_at_least),
                    "has \"at least\" counts, which are not compared",
                ),
            ];
            notes.extend(lacks.iter().filter(|it| it.0).map(|(_, lack)| format!("{label} {lack}.")));
        }
        notes
    }
}
