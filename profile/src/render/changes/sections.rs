//! The content of a comparison, which the text and the page both show.

use crate::model::units::{format_bytes, format_count, format_percent, format_time};
use crate::model::{Figure, Measure, Unit};
use crate::ops::diff::rows::Row;
use crate::ops::diff::{Change, CodeChange, Diff, Trend};
use crate::render::marks;
use crate::render::table::cell;

pub(crate) struct Section {
    pub(crate) title: &'static str,
    pub(crate) remark: &'static str,
    pub(crate) headings: &'static [&'static str],
    pub(crate) lines: Vec<Line>,
    /// How many further ones were not spelled out.
    pub(crate) more: usize,
}

pub(crate) struct Line {
    pub(crate) figures: Vec<String>,
    pub(crate) name: String,
    /// The signed size of the change, which orders the lines.
    pub(crate) change: i128,
}

pub(crate) const CHANGE_HEADINGS: &[&str] = &["before", "after", "change", "change%"];

impl Diff {
    pub(crate) fn totals(&self) -> Vec<Line> {
        let line = |measure, name: &str| {
            let pair = self.whole(measure)?;
            let bound = if measure.is_time() { " that was recorded" } else { " that were counted" };
            let counted = if pair.iter().any(|it| it.is_lower_bound()) { bound } else { "" };
            Some(change_line(&format!("{name}{counted}"), pair.map(Figure::weight), |it| {
                self.spelled(measure, it)
            }))
        };
        let methods =
            [0, 1].map(|side| self.rows.iter().filter(|it| it.sides[side].is_some()).count() as u64);
        // Which methods a sample happens to meet is chance.
        let has_methods = self.compares_calls()
            || self.profiles.iter().all(|it| it.run.imported_from.is_some() && !it.measures.has_states);
        let lines = [
            line(Measure::Calls, "calls"),
            line(Measure::Bytecodes, "bytecodes"),
            (has_methods && self.unseen == 0).then(|| change_line("methods", methods, format_count)),
            line(Measure::Running, self.name_of_time()),
            line(Measure::Waiting, "waiting time").filter(|it| it.figures[..2] != ["0", "0"]),
            line(Measure::Bytes, "bytes"),
        ];
        lines.into_iter().flatten().collect()
    }

    pub(super) fn name_of_time(&self) -> &'static str {
        match self.profiles[0].measures.unit {
            Unit::Nanoseconds => "running time",
            Unit::Ticks => "ticks",
            Unit::Samples => "samples",
        }
    }

    /// Those that have changes, with the first `rows` of each.
    pub(crate) fn sections(&self, rows: usize) -> Vec<Section> {
        let changes = self.changes();
        let mut sections = vec![Section {
            title: "Methods",
            remark: "The largest change first.",
            headings: &["calls", "bytecodes", "self", "total", "waiting", "bytes", "why"],
            lines: changes.iter().take(rows).map(|it| self.method_line(it)).collect(),
            more: changes.len().saturating_sub(rows),
        }];
        sections.extend(self.scope_sections().into_iter().map(|mut it| {
            it.more = it.lines.drain(rows.min(it.lines.len())..).count();
            it
        }));
        let (sites, lines): (Vec<_>, Vec<_>) = self.code_changes().iter().partition(|it| it.site.is_some());
        let code = [
            ("Lines", "Exact counts. Lines that only moved are left out.", lines),
            ("Sites", "Exact counts of calls, allocations and exceptions.", sites),
        ];
        sections.extend(code.map(|(title, remark, changes)| Section {
            title,
            remark,
            headings: CHANGE_HEADINGS,
            lines:
                changes.iter().take(rows).map(|it| code_line(&self.rows[it.row as usize].name, it)).collect(),
            more: changes.len().saturating_sub(rows),
        }));
        sections.retain(|section| section.lines.len() + section.more > 0);
        sections
    }

    /// What to say when no section lists a change of calls.
    pub(crate) fn sameness(&self) -> Option<&'static str> {
        let differs = |row: &Row| row.calls()[0] != row.calls()[1];
        let is_exact = self.profiles.iter().flat_map(|it| &it.methods).all(|it| !it.calls_at_least);
        let scopes_agree = || self.scope_sections().iter().all(|it| it.lines.is_empty());
        (self.compares_calls()
            && self.unseen == 0
            && is_exact
            && !self.rows.iter().any(differs)
            && scopes_agree())
        .then_some("Every method has the same number of calls in both.")
    }

    fn method_line(&self, change: &Change) -> Line {
        let both = |spell: &dyn Fn(usize) -> String| match [spell(0), spell(1)] {
            [before, after] if before == after => after,
            [before, after] => format!("{before} → {after}"),
        };
        let counts = |pair: Option<[u64; 2]>| pair.map(|pair| both(&|side| format_count(pair[side])));
        let times = |pair: Option<[Figure; 2]>| {
            let pair = pair.filter(|pair| pair.iter().any(|it| it.weight() > 0))?;
            let shown = pair.map(|it| {
                if it.weight() > 0 && it.samples != Some(0) { it } else { Figure::exact(it.weight()) }
            });
            Some(both(&|side| marks::time(shown[side], self.profiles[side].measures.unit)))
        };
        let bytes = change.own_bytes.filter(|pair| pair.iter().any(|it| it.weight() > 0));
        let why = match change.trend {
            Trend::Appeared => "appeared",
            Trend::Vanished => "vanished",
            _ => &change.cause,
        };
        let figures = [
            counts(change.calls),
            counts(change.bytecodes),
            times(change.own),
            times(change.total),
            times(change.waiting_ns.map(|it| it.map(Figure::exact))),
            bytes.map(|pair| {
                both(&|side| {
                    if pair[side].weight() == 0 {
                        "0".into()
                    } else {
                        marks::marked(pair[side], format_bytes)
                    }
                })
            }),
            Some(format!("{}{why}", if change.is_thin { "~" } else { "" })),
        ];
        let size = i128::from(change.size.into_iter().find(|&size| size > 0).unwrap_or(0));
        Line {
            figures: figures.map(Option::unwrap_or_default).into(),
            name: change.name.clone(),
            change: if change.trend >= Trend::Improved { -size } else { size },
        }
    }

    pub(super) fn time(&self, time: u64) -> String {
        if time == 0 { "0".into() } else { format_time(time, self.profiles[0].measures.unit) }
    }
}

fn code_line(method: &str, change: &CodeChange) -> Line {
    let line = match change.lines {
        [Some(before), Some(after)] if before != after => format!(", line {after} (was {before})"),
        [_, Some(after)] => format!(", line {after}"),
        [Some(before), None] => format!(", former line {before}"),
        [None, None] => String::new(),
    };
    let site = change
        .site
        .as_ref()
        .map(|(kind, target)| format!(": {} {}", kind.name(), kind.readable_target(target)));
    change_line(&format!("{method}{line}{}", site.unwrap_or_default()), change.counts, format_count)
}

pub(crate) fn change_line(name: &str, [before, after]: [u64; 2], spell: impl Fn(u64) -> String) -> Line {
    let size = before.abs_diff(after);
    let sign = if after < before { "-" } else { "+" };
    let change = if size == 0 { "0".into() } else { format!("{sign}{}", spell(size)) };
    let percent = cell(size > 0 && before > 0, || format!("{sign}{}", format_percent(size, before)));
    Line {
        figures: vec![spell(before), spell(after), change, percent],
        name: name.into(),
        change: i128::from(after) - i128::from(before),
    }
}
