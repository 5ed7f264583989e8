//! What changed in each scope.

use super::sections::{CHANGE_HEADINGS, Line, Section, change_line};
use crate::analysis::{Analysis, GroupBy, Row};
use crate::model::Measure;
use crate::model::units::format_count;
use crate::ops::diff::Diff;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// A scope's row before and after.
type Pair<'a> = [Option<&'a Row>; 2];

impl Diff {
    pub(crate) fn scope_sections(&self) -> Vec<Section> {
        let rows = self.profiles.each_ref().map(|it| it.by(GroupBy::Scope));
        let mut pairs: BTreeMap<&str, Pair> = BTreeMap::new();
        for (side, profile) in self.profiles.iter().enumerate() {
            profile
                .scopes
                .iter()
                .zip(&rows[side])
                .for_each(|(scope, row)| pairs.entry(&scope.name).or_default()[side] = Some(row));
        }
        let section = |title, remark, headings, line: &dyn Fn(&str, Pair) -> Option<Line>| {
            let mut lines: Vec<_> = pairs
                .iter()
                .filter_map(|(name, &pair)| line(name, pair))
                .filter(|it| it.change != 0)
                .collect();
            lines.sort_by_key(|line| Reverse(line.change.abs()));
            Section { title, remark, headings, lines, more: 0 }
        };
        let count = |row: &Row, measure| row.own(measure).value();
        let changes = |title, measure| {
            section(title, "Exact counts, over all entries.", CHANGE_HEADINGS, &|name, [before, after]| {
                (self.unseen == 0 || !matches!(measure, Measure::Calls | Measure::Bytecodes)).then_some(())?;
                let both = |measure| Some([count(before?, measure)?, count(after?, measure)?]);
                let mut line = change_line(name, both(measure)?, |it| self.spelled(measure, it));
                if let Some([before, after]) = both(Measure::Entries).filter(|it| it[0] != it[1]) {
                    let [before, after] = [before, after].map(format_count);
                    line.name += &format!(" (entries: {before} before, {after} after)");
                }
                Some(line)
            })
        };
        let both_have_scopes = self.profiles.iter().all(|it| !it.scopes.is_empty());
        let one_sided = |title, remark, side: usize| {
            section(title, remark, &["entries", "calls"], &|name, pair| {
                let row = pair[side].filter(|_| both_have_scopes && pair[1 - side].is_none())?;
                let calls = count(row, Measure::Calls).filter(|_| self.compares_calls());
                let figures =
                    [count(row, Measure::Entries), calls].map(|it| it.map(format_count).unwrap_or_default());
                let size = i128::from(calls.unwrap_or(0).max(1));
                Some(Line {
                    figures: figures.into(),
                    name: name.into(),
                    change: if side == 0 { -size } else { size },
                })
            })
        };
        vec![
            changes("SQL statements by scope", Measure::Statements),
            self.queries(),
            changes("Calls by scope", Measure::Calls),
            changes("Bytecodes by scope", Measure::Bytecodes),
            changes("Bytes by scope", Measure::ScopeBytes),
            one_sided("New scopes", "Entered only after.", 1),
            one_sided("Vanished scopes", "Entered only before.", 0),
        ]
    }

    fn queries(&self) -> Section {
        let mut counts: BTreeMap<&str, [u64; 2]> = BTreeMap::new();
        for (side, profile) in self.profiles.iter().enumerate() {
            let queries = profile.scopes.iter().flat_map(|it| &it.queries);
            queries.for_each(|it| counts.entry(&it.text).or_default()[side] += it.count);
        }
        // An earlier profile may have the statements without their texts.
        let has_texts = |it: &Analysis| {
            it.scopes.iter().any(|it| !it.queries.is_empty())
                || !it.scopes.is_empty()
                    && it.counts.iter().all(|it| it.measure != Measure::Statements || it.value == 0)
        };
        let is_known = self.profiles.iter().all(has_texts);
        let changed = counts.into_iter().filter(|it| is_known && it.1[0] != it.1[1]);
        let mut lines = Vec::from_iter(changed.map(|(text, counts)| change_line(text, counts, format_count)));
        lines.sort_by_key(|line| Reverse(line.change.abs()));
        Section {
            title: "SQL statements by text",
            remark: "Exact counts, over all scopes.",
            headings: CHANGE_HEADINGS,
            lines,
            more: 0,
        }
    }
}
