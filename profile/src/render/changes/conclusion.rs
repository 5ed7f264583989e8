//! The words that open a comparison.

use super::{Quote, growth};
use crate::analysis::callers::position;
use crate::model::units::{format_bytes, format_count};
use crate::model::{Figure, Measure};
use crate::ops::diff::Diff;
use crate::ops::diff::causes::Cause;

impl Diff {
    /// A sentence on the whole run, and one on each cause with its row.
    pub(crate) fn opening(&self, quote: Quote) -> (String, Vec<(u32, String)>) {
        let conclusion = self.conclusion();
        let Some((measure, pair)) = conclusion.changed else { return (self.no_change().into(), Vec::new()) };
        let (words, what) = match measure {
            Measure::Running => (["Faster", "Slower"], self.name_of_time().into()),
            Measure::Waiting => (["Faster", "Slower"], "waiting".into()),
            Measure::Calls | Measure::Bytecodes if self.compares_times() => {
                (["About as fast"; 2], format!("only {}", measure.name()))
            }
            _ => (["Costs less", "Costs more"], measure.name()),
        };
        let [before, after] = pair.map(|it| self.spelled(measure, it));
        let word = words[usize::from(pair[1] > pair[0])];
        let headline = format!("{word}: {what} went from {before} to {after}{}.", growth(pair));
        let sentence = |cause: &Cause| {
            let allocator = conclusion.allocator.as_ref().filter(|_| self.is_collector(cause));
            let fed = allocator.map(|it| format!(" Allocated: {}", self.sentence(it, Measure::Bytes, quote)));
            (cause.method, self.sentence(cause, measure, quote) + &fed.unwrap_or_default())
        };
        (headline, conclusion.causes.iter().map(sentence).collect())
    }

    fn no_change(&self) -> &'static str {
        let is_known =
            |measure| self.whole(measure).is_some_and(|it| it.iter().all(|it| it.known().is_some()));
        match (self.compares_times(), is_known(Measure::Calls)) {
            (true, _) if self.profiles.iter().any(|it| it.run.running_at_least) => {
                "No conclusion: the running times are only lower bounds."
            }
            (true, _) => "About as fast: the time of the whole run changed no more than by chance.",
            (_, true) => "The whole run makes as many calls as before.",
            _ if self.compares_bytes() => "About as many bytes: they changed no more than by chance.",
            _ => "No conclusion: the two did not record the same things.",
        }
    }

    fn sentence(&self, cause: &Cause, measure: Measure, quote: Quote) -> String {
        let [before, after] = cause.cost.map(Figure::weight);
        let named = |row: u32, line: u32| {
            let row = &self.rows[row as usize];
            let at =
                position(self.method(row), line).map(|it| format!(" at {}", quote(&it))).unwrap_or_default();
            let is_counted = row.sides.iter().flatten().all(|it| it.calls.known().is_some());
            let calls = match row.calls().map(format_count) {
                _ if !is_counted || !self.compares_calls() => String::new(),
                [before, after] if before == after => format!(" (calls: {after} in both)"),
                [before, after] => format!(" (calls: {before} → {after})"),
            };
            format!("{}{at}{calls}", quote(&row.name))
        };
        let below = [(", through", cause.callee), (", most of it in", cause.hottest)];
        let below: String =
            below.iter().filter_map(|(words, row)| Some(format!("{words} {}", named((*row)?, 0)))).collect();
        let (sign, size) =
            (if after > before { '+' } else { '-' }, self.spelled(measure, before.abs_diff(after)));
        format!("{sign}{size} in {}{below}.", named(cause.method, cause.line))
    }

    pub(super) fn spelled(&self, measure: Measure, value: u64) -> String {
        match measure {
            _ if measure.is_time() => self.time(value),
            Measure::Bytes | Measure::ScopeBytes => format_bytes(value),
            _ => format_count(value),
        }
    }
}
