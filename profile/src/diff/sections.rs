//! The content of a comparison, which the text and the page both show.

use super::{Diff, Row};
use crate::text::table::cell;
use crate::{Profile, Unit, format_count, format_percent, format_time};
use std::cmp::Reverse;

pub(super) struct Section {
    pub(super) title: &'static str,
    pub(super) remark: &'static str,
    pub(super) headings: &'static [&'static str],
    pub(super) lines: Vec<Line>,
}

pub(super) struct Line {
    pub(super) figures: Vec<String>,
    pub(super) name: String,
    /// The signed size of the change, which orders the lines.
    pub(super) change: i128,
}

pub(super) const CHANGE_HEADINGS: &[&str] = &["before", "after", "change", "change%"];

impl Diff {
    pub(super) fn totals(&self) -> Vec<Line> {
        let both = |figure: fn(&Profile) -> u64| self.profiles.each_ref().map(figure);
        let methods =
            [0, 1].map(|side| self.rows.iter().filter(|it| it.sides[side].is_some()).count() as u64);
        let mut lines = Vec::new();
        if self.compares_calls() {
            let is_bound = self.profiles.iter().flat_map(|it| &it.methods).any(|it| it.calls_at_least);
            let name = if is_bound { "calls that were counted" } else { "calls" };
            lines.push(change_line(name, both(Profile::total_calls), format_count));
        }
        lines.push(change_line("methods", methods, format_count));
        if self.compares_times() {
            let name = match self.profiles[0].run.unit {
                Unit::Nanoseconds => "running time",
                Unit::Ticks => "ticks",
                Unit::Samples => "samples",
            };
            lines.push(change_line(name, both(Profile::running_ns), |it| self.time(it)));
            if both(Profile::waiting_ns) != [0, 0] {
                lines.push(change_line("waiting time", both(Profile::waiting_ns), |it| self.time(it)));
            }
        }
        lines
    }

    /// Those that have lines, each with its largest change first.
    pub(super) fn sections(&self) -> Vec<Section> {
        let is_sampled = self.profiles.iter().any(Profile::is_sampled);
        let mut sections = vec![
            Section {
                title: "Calls",
                remark: "Exact counts.",
                headings: CHANGE_HEADINGS,
                lines: self.lines(|row| {
                    row.is_counted_in_both().then(|| change_line(&row.name, row.calls(), format_count))
                }),
            },
            self.one_sided("Appeared", "Called only after.", 1),
            self.one_sided("Vanished", "Called only before.", 0),
            Section {
                title: "Self time",
                remark: match is_sampled {
                    true => {
                        "Sampled. Changes that sampling alone could explain are left out; a busy machine causes others."
                    }
                    false => "Measured. A busy machine changes these too.",
                },
                headings: CHANGE_HEADINGS,
                lines: self.lines(|row| {
                    let shown = self.compares_times() && !(is_sampled && self.is_noise(row));
                    shown.then(|| change_line(&row.name, row.self_ns(), |it| self.time(it)))
                }),
            },
        ];
        sections.retain(|section| !section.lines.is_empty());
        sections
    }

    /// What to say when no section lists a change of calls.
    pub(super) fn sameness(&self) -> Option<&'static str> {
        let differs = |row: &Row| row.calls()[0] != row.calls()[1];
        let is_exact = self.profiles.iter().flat_map(|it| &it.methods).all(|it| !it.calls_at_least);
        (self.compares_calls() && is_exact && !self.rows.iter().any(differs))
            .then_some("Every method has the same number of calls in both.")
    }

    fn lines(&self, line: impl Fn(&Row) -> Option<Line>) -> Vec<Line> {
        let mut lines: Vec<Line> = self.rows.iter().filter_map(line).filter(|it| it.change != 0).collect();
        lines.sort_by_key(|line| Reverse(line.change.abs()));
        lines
    }

    fn one_sided(&self, title: &'static str, remark: &'static str, side: usize) -> Section {
        let profile = &self.profiles[side];
        let lines = self.lines(|row| {
            let figures = row.sides[side].filter(|_| row.sides[1 - side].is_none())?;
            // A sampled frame that one run missed is no news, unless samples are all there is.
            if self.compares_calls() && !figures.has_probes {
                return None;
            }
            let size = i128::from(if self.compares_calls() { figures.calls } else { figures.self_ns.max(1) });
            let calls = cell(figures.has_probes, || crate::text::calls(figures.calls, !figures.is_counted));
            let time = cell(figures.self_ns > 0, || format_time(figures.self_ns, profile.run.unit));
            Some(Line {
                figures: vec![calls, time],
                name: row.name.clone(),
                change: if side == 0 { -size } else { size },
            })
        });
        Section { title, remark, headings: &["calls", "self"], lines }
    }

    /// Sample counts vary like a Poisson variable's. Three standard deviations, as there are many rows.
    fn is_noise(&self, row: &Row) -> bool {
        let (times, samples) = (row.self_ns(), row.pair(|it| it.self_samples));
        let variance = |side: usize| match samples[side] {
            0 => 0.0,
            samples => (times[side] as f64).powi(2) / samples as f64,
        };
        (times[0].abs_diff(times[1]) as f64) <= 3.0 * (variance(0) + variance(1)).sqrt()
    }

    fn time(&self, time: u64) -> String {
        if time == 0 { "0".into() } else { format_time(time, self.profiles[0].run.unit) }
    }
}

pub(super) fn change_line(name: &str, [before, after]: [u64; 2], spell: impl Fn(u64) -> String) -> Line {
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
