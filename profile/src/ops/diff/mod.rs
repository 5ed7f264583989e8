//! What changed from one profile to another.

mod changes;
mod code;
pub(crate) mod markdown;
pub(crate) mod rows;
mod scopes;
pub(crate) mod sections;
pub(crate) mod text;

pub use changes::{Change, Trend};
pub use code::CodeChange;

use crate::model::Profile;
use crate::ops::merge::{MergeError, with_stable_names};
use changes::Basis;
use rows::{Row, rows};
use std::cmp::Reverse;

pub struct Diff {
    /// Before and after, as in every pair here.
    pub(crate) labels: [String; 2],
    pub(crate) profiles: [Profile; 2],
    pub(crate) rows: Vec<Row>,
}

impl Diff {
    /// Each profile comes with what to call it.
    pub fn new(before: (&str, &Profile), after: (&str, &Profile)) -> Result<Self, MergeError> {
        // A baseline lacks some methods by design, and they must not seem to appear.
        let has_baseline = before.1.run.is_baseline || after.1.run.is_baseline;
        let comparable = |it: &Profile| {
            if has_baseline && !it.run.no_call_counts { Ok(it.as_baseline()) } else { with_stable_names(it) }
        };
        let profiles = [comparable(before.1)?, comparable(after.1)?];
        Ok(Self { labels: [before.0.into(), after.0.into()], rows: rows(&profiles), profiles })
    }

    /// The methods that changed by more than chance: regressions first, and of each trend the largest first.
    pub fn changes(&self) -> Vec<Change> {
        let basis = Basis {
            calls: self.compares_calls(),
            times: self.compares_times(),
            is_sampled: self.profiles.iter().any(Profile::is_sampled),
            running_ns: self.profiles.iter().map(Profile::running_ns).max().unwrap_or(0),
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
            .filter(|row| row.sides.iter().all(|it| it.is_some_and(|it| it.bytecodes.is_some())))
        {
            let methods = [0, 1].map(|side| {
                row.methods[side].iter().map(|&index| &self.profiles[side].methods[index as usize]).collect()
            });
            changes.extend(code::lines(&row.name, &methods));
            changes.extend(code::sites(&row.name, &methods));
        }
        changes.sort_by_key(|&CodeChange { counts: [before, after], .. }| {
            (after < before, Reverse(before.abs_diff(after)))
        });
        changes
    }

    pub(crate) fn compares_calls(&self) -> bool {
        self.profiles.iter().all(|it| !it.run.no_call_counts)
    }

    pub(crate) fn compares_times(&self) -> bool {
        let [before, after] = &self.profiles;
        before.has_times() && after.has_times() && before.run.unit == after.run.unit
    }

    /// What makes the two less than comparable.
    pub(crate) fn notes(&self) -> Vec<String> {
        let [before, after] = self.profiles.each_ref().map(|it| &it.run);
        let [filters_before, filters_after] = [before, after].map(crate::render::text::filters);
        let mut notes = Vec::new();
        if filters_before != filters_after {
            notes.push(format!(
                "The filters differ ({filters_before}; {filters_after}), which by itself makes methods appear or vanish."
            ));
        }
        if self.profiles.iter().all(Profile::has_times) && before.unit != after.unit {
            notes.push("The times are in different units, and are not compared.".into());
        }
        if self.compares_times() && before.mode != after.mode {
            let (before, after) = (before.mode.name(), after.mode.name());
            notes.push(format!("The modes differ ({before}; {after}), which by itself changes the times."));
        }
        for (label, profile) in self.labels.iter().zip(&self.profiles) {
            let lacks = [
                (profile.methods.is_empty(), "is empty"),
                (
                    profile.run.no_call_counts && !self.profiles.iter().all(|it| it.run.no_call_counts),
                    "has no call counts",
                ),
                (
                    !profile.run.mode.records_lines()
                        && self.profiles.iter().any(|it| it.run.mode.records_lines()),
                    "has no counts of lines",
                ),
                (!profile.has_times() && self.profiles.iter().any(Profile::has_times), "has no times"),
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
