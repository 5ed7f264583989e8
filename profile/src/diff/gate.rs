//! A regression gate on exact counts, which a noisy machine does not disturb.

use super::sections::{CHANGE_HEADINGS, change_line};
use super::{Diff, text};
use crate::{Profile, format_count, terminal_safe};
use std::cmp::Reverse;
use std::fmt;
use std::str::FromStr;

/// How much a count may grow, as in `+10%`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallLimit {
    /// In millionths, so that a growth of exactly the limit is judged without rounding.
    growth: u64,
}

const WHOLE: u64 = 1_000_000;

pub struct Verdict {
    pub passed: bool,
    /// For a terminal. Every line ends with a newline.
    pub explanation: String,
}

impl FromStr for CallLimit {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().strip_suffix('%').and_then(|it| it.trim().parse::<f64>().ok()) {
            Some(percent @ 0.0..1e9) => Ok(Self { growth: (percent * (WHOLE / 100) as f64).round() as u64 }),
            _ => Err("give the growth that is allowed as a per cent, such as +10% or +0%"),
        }
    }
}

impl fmt::Display for CallLimit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "+{}%", self.growth as f64 / (WHOLE / 100) as f64)
    }
}

impl CallLimit {
    fn is_broken_by(self, [before, after]: [u64; 2]) -> bool {
        u128::from(after) * u128::from(WHOLE) > u128::from(before) * u128::from(WHOLE + self.growth)
    }
}

impl Diff {
    /// Fails if the calls of the whole run grew by more than `limit`, or those of a method that is in both
    /// profiles and now has at least `min_calls`. The error says why the profiles cannot be judged.
    pub fn judge_calls(&self, limit: CallLimit, min_calls: u64) -> Result<Verdict, String> {
        for (label, profile) in self.labels.iter().zip(&self.profiles) {
            let label = terminal_safe(label);
            if profile.total_calls() == 0 {
                return Err(format!("{label} has no calls to judge"));
            }
            if profile.methods.iter().any(|it| it.calls_at_least) {
                return Err(format!(
                    "{label} has \"at least\" counts; record it without budget= and without the JDK's classes, and heed its notes"
                ));
            }
        }
        let totals = self.profiles.each_ref().map(Profile::total_calls);
        let methods = self.rows.iter().filter(|row| row.is_counted_in_both() && row.calls()[1] >= min_calls);
        let mut lines: Vec<_> = std::iter::once(("(whole run)", totals))
            .chain(methods.map(|row| (row.name.as_str(), row.calls())))
            .filter(|&(_, calls)| limit.is_broken_by(calls))
            .map(|(name, calls)| change_line(name, calls, format_count))
            .collect();
        if lines.is_empty() {
            return Ok(Verdict { passed: true, explanation: format!("Passed: no count is over {limit}.\n") });
        }
        lines.sort_by_key(|line| Reverse(line.change));
        let mut table = Vec::new();
        text::write_lines(CHANGE_HEADINGS, "method", &lines, 20, &mut table).map_err(|it| it.to_string())?;
        let explanation =
            format!("Failed: these calls are over {limit}.\n{}", String::from_utf8_lossy(&table));
        Ok(Verdict { passed: false, explanation })
    }
}
