//! Figures with the marks that say how far they can be trusted.

use crate::model::units::{format_count, format_time};
use crate::model::{FEW_SAMPLES, Line, Profile};

pub(super) const ROUGH: &str = "~";
pub(super) const AT_LEAST: &str = ">=";
pub(super) const AT_MOST: &str = "<=";
pub(super) const TOO_SHORT: &str = "too short";

/// An imported profile may have weights whose samples are not known.
pub(crate) fn rough_mark(profile: &Profile, samples: u64) -> &'static str {
    let samples_are_known = profile.run.imported_from.is_none() || profile.run.samples > 0;
    if samples < FEW_SAMPLES && samples_are_known { ROUGH } else { "" }
}

/// Time without samples, such as the JIT's, was read from a CPU clock.
pub(super) fn running_mark(profile: &Profile, time: u64, samples: u64) -> &'static str {
    if time > 0 && samples == 0 { "" } else { rough_mark(profile, samples) }
}

/// Empty for no time. Without `samples`, their number is worked out from the interval.
pub(super) fn sampled_time(profile: &Profile, ns: u64, samples: Option<u64>) -> String {
    let samples = samples.or(ns.checked_div(profile.run.interval_ns)).unwrap_or(u64::MAX);
    match ns {
        0 => String::new(),
        _ => format!("{}{}", rough_mark(profile, samples), format_time(ns, profile.run.unit)),
    }
}

/// A line's total rests on its own samples, and on those of what it calls.
pub(super) fn line_total(profile: &Profile, line: &Line) -> String {
    let in_callees = line.total_ns.saturating_sub(line.self_ns).checked_div(profile.run.interval_ns);
    sampled_time(profile, line.total_ns, in_callees.map(|samples| samples.saturating_add(line.self_samples)))
}

/// Any exact count.
pub(crate) fn calls(calls: u64, at_least: bool) -> String {
    format!("{}{}", if at_least { AT_LEAST } else { "" }, format_count(calls))
}
