//! What changed from one profile to another.

pub(crate) mod causes;
mod changes;
mod code;
mod common_ground;
mod conclusion;
pub(crate) mod rows;

pub(crate) use changes::is_beyond_chance;
pub use changes::{Change, Trend};
pub use code::CodeChange;

use crate::analysis::{Analysis, View};
use crate::model::units::plural;
use crate::model::{Kind, Measure, Method, Profile};
use crate::ops::merge::{MergeError, with_stable_names};
use crate::ops::unseen::Unseen;
use changes::Basis;
use rows::{Row, rows};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::sync::OnceLock;

pub struct Diff {
    /// Before and after, as in every pair here.
    pub(crate) labels: [String; 2],
    pub(crate) profiles: [Analysis<'static>; 2],
    pub(crate) rows: Vec<Row>,
    /// How many methods have no row, since one side's filters left them out.
    pub(crate) unseen: usize,
    changes: OnceLock<Vec<Change>>,
    code_changes: OnceLock<Vec<CodeChange>>,
}

impl Diff {
    /// Each profile comes with what to call it.
    pub fn new(before: (&str, &Profile), after: (&str, &Profile)) -> Result<Self, MergeError> {
        let common = common_ground::of([before.1, after.1]);
        let (before, after) = ((before.0, &*common[0]), (after.0, &*common[1]));
        // A baseline lacks some methods by design, and they must not seem to appear.
        let has_baseline = before.1.run.is_baseline || after.1.run.is_baseline;
        let comparable = |it: &Profile| {
            Ok(match has_baseline && it.has(Measure::Calls) {
                true => Analysis::new(it.as_baseline().into()),
                false => Analysis::shown(with_stable_names(it)?, &View::default()),
            })
        };
        let profiles = std::thread::scope(|threads| {
            let (earlier, later) = (threads.spawn(|| comparable(before.1)), comparable(after.1));
            Ok([earlier.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?, later?])
        })?;
        let (labels, (changes, code_changes)) = ([before.0.into(), after.0.into()], Default::default());
        let mut diff = Self { labels, rows: Vec::new(), profiles, unseen: 0, changes, code_changes };
        let unseen = Unseen::new([&before.1.run, &after.1.run]);
        for row in rows(&diff.profiles) {
            let Method { class, name, kind, .. } = diff.method(&row);
            let is_unseen = |side: usize| match kind {
                Kind::Package => unseen.filters_differ(),
                _ => kind.is_method() && unseen.by(side, class, name),
            };
            let is_unseen = (0..2).any(|side| row.sides[side].is_none() && is_unseen(side));
            if is_unseen { diff.unseen += 1 } else { diff.rows.push(row) }
        }
        Ok(diff)
    }

    pub(crate) fn method(&self, row: &Row) -> &Method {
        let side = usize::from(!row.methods[1].is_empty());
        &self.profiles[side].methods[row.methods[side][0] as usize]
    }

    /// For each side, the row of each of its methods.
    pub(crate) fn rows_of(&self) -> [FxHashMap<u32, u32>; 2] {
        [0, 1].map(|side| {
            let rows = (0..).zip(&self.rows);
            rows.flat_map(|(index, row)| row.methods[side].iter().map(move |&it| (it, index))).collect()
        })
    }

    /// The methods that changed by more than chance: the largest first, and time that only moved last.
    pub fn changes(&self) -> &[Change] {
        self.changes.get_or_init(|| self.find_changes())
    }

    fn find_changes(&self) -> Vec<Change> {
        let basis = Basis {
            calls: self.compares_calls(),
            times: self.compares_times(),
            totals: self.profiles.iter().all(|it| !it.run.totals_at_least),
            bytes: self.compares_bytes(),
            is_sampled: self.profiles.iter().any(|it| it.measures.is_sampled),
            running_ns: self.profiles.iter().map(Analysis::running_ns).max().unwrap_or(0),
            interval_ns: self.profiles.iter().map(|it| it.run.interval_ns).max().unwrap_or(0),
        };
        let mut changes: Vec<Change> =
            (0..).zip(&self.rows).filter_map(|(index, row)| Change::of(index, row, &basis)).collect();
        let offsets = self.offsets(&basis);
        for change in changes.iter_mut().filter(|it| it.size[0] > 0) {
            if let Some(&caller) = offsets.get(&change.row) {
                change.trend = Trend::Moved;
                change.cause = format!("work moved within {}", self.rows[caller as usize].name);
            }
        }
        changes.sort_by_key(|it| (it.trend == Trend::Moved, Reverse(it.size), it.trend));
        changes
    }

    /// The lines and sites whose exact counts differ, in `lines` mode: those that grew first, by how much.
    pub fn code_changes(&self) -> &[CodeChange] {
        self.code_changes.get_or_init(|| self.find_code_changes())
    }

    fn find_code_changes(&self) -> Vec<CodeChange> {
        let mut changes = Vec::new();
        for (index, row) in (0..)
            .zip(&self.rows)
            .filter(|(_, row)| row.sides.iter().all(|it| it.is_some_and(|it| it.bytecodes.known().is_some())))
        {
            changes.extend(code::lines(index, row, &self.profiles));
            changes.extend(code::sites(index, row, &self.profiles));
        }
        changes.sort_by_key(|&CodeChange { counts: [before, after], .. }| {
            (after < before, Reverse(before.abs_diff(after)))
        });
        changes
    }

    pub(crate) fn compares_calls(&self) -> bool {
        self.profiles.iter().all(|it| it.has(Measure::Calls))
    }

    pub(crate) fn compares_bytes(&self) -> bool {
        self.profiles.iter().all(|it| it.has(Measure::Bytes))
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
        if Unseen::new([before, after]).filters_differ() {
            notes.push(format!(
                "The filters differ ({filters_before}; {filters_after}). What one side did not record is not compared: {}.",
                plural(self.unseen as u64, "method")
            ));
        }
        if self.profiles.iter().all(|it| it.has(Measure::Running)) && !self.compares_times() {
            notes.push("The times are in different units, and are not compared.".into());
        }
        if common_ground::tools_differ(self.profiles.each_ref().map(|it| &**it)) {
            notes.push(common_ground::NOTE.into());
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
                (only_other_has(Measure::Bytes), "has no bytes"),
                (profile.run.running_at_least, "has lower bounds for running times"),
                (profile.run.totals_at_least, "has truncated stacks, so total times are not compared"),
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
