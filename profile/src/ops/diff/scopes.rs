//! What changed in each scope.

use super::Diff;
use super::sections::{CHANGE_HEADINGS, Line, Section, change_line};
use crate::model::Scope;
use crate::model::units::format_count;
use std::cmp::Reverse;
use std::collections::BTreeMap;

impl Diff {
    pub(crate) fn scope_sections(&self) -> Vec<Section> {
        let mut pairs: BTreeMap<&str, [Option<&Scope>; 2]> = BTreeMap::new();
        for (side, profile) in self.profiles.iter().enumerate() {
            profile.scopes.iter().for_each(|scope| pairs.entry(&scope.name).or_default()[side] = Some(scope));
        }
        let section = |title, remark, headings, line: &dyn Fn([Option<&Scope>; 2]) -> Option<Line>| {
            let mut lines: Vec<_> =
                pairs.values().copied().filter_map(line).filter(|it| it.change != 0).collect();
            lines.sort_by_key(|line| Reverse(line.change.abs()));
            Section { title, remark, headings, lines }
        };
        let changes = |title, applies: bool, figure: fn(&Scope) -> u64| {
            section(title, "Exact counts, over all entries.", CHANGE_HEADINGS, &|[before, after]| {
                let (before, after) = before.zip(after).filter(|_| applies)?;
                let mut line = change_line(&after.name, [before, after].map(figure), format_count);
                if before.entries != after.entries {
                    let [before, after] = [before, after].map(|it| format_count(it.entries));
                    line.name += &format!(" (entries: {before} before, {after} after)");
                }
                Some(line)
            })
        };
        let both_have_scopes = self.profiles.iter().all(|it| !it.scopes.is_empty());
        let one_sided = |title, remark, side: usize| {
            section(title, remark, &["entries", "calls"], &|pair| {
                let scope = pair[side].filter(|_| both_have_scopes && pair[1 - side].is_none())?;
                let calls =
                    if self.compares_calls() { format_count(scope.total_calls()) } else { String::new() };
                let size = i128::from(scope.total_calls().max(1));
                let (figures, name) = (vec![format_count(scope.entries), calls], scope.name.clone());
                Some(Line { figures, name, change: if side == 0 { -size } else { size } })
            })
        };
        let has_bytecodes =
            self.profiles.iter().all(|it| it.scopes.iter().any(|it| !it.bytecodes.is_empty()));
        vec![
            changes("SQL statements by scope", true, |scope| scope.statements),
            changes("Calls by scope", self.compares_calls(), Scope::total_calls),
            changes("Bytecodes by scope", has_bytecodes, Scope::total_bytecodes),
            one_sided("New scopes", "Entered only after.", 1),
            one_sided("Vanished scopes", "Entered only before.", 0),
        ]
    }
}
