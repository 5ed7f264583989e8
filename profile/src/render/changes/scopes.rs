//! What changed in each scope.

use super::sections::{CHANGE_HEADINGS, Line, Section, change_line};
use crate::analysis::{GroupBy, Row};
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
            Section { title, remark, headings, lines }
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
            changes("Calls by scope", Measure::Calls),
            changes("Bytecodes by scope", Measure::Bytecodes),
            changes("Bytes by scope", Measure::ScopeBytes),
            one_sided("New scopes", "Entered only after.", 1),
            one_sided("Vanished scopes", "Entered only before.", 0),
        ]
    }
}
