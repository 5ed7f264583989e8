//! Figures as text, with the marks that say how far they can be trusted. One that was not recorded is empty.

use super::table::cell;
use crate::analysis::Figures;
use crate::model::units::{
    format_bytes, format_count, format_duration, format_nanoseconds, format_percent, format_time,
    three_digits,
};
use crate::model::{Certainty, Figure, Unit};

pub(super) const ROUGH: &str = "~";
pub(super) const AT_LEAST: &str = ">=";
pub(super) const AT_MOST: &str = "<=";
pub(super) const TOO_SHORT: &str = "too short";

pub(super) fn marked<T: Copy + Default>(figure: Figure<T>, spell: impl Fn(T) -> String) -> String {
    let bound = match figure.certainty {
        Certainty::NotRecorded => return String::new(),
        Certainty::TooShort => return TOO_SHORT.into(),
        Certainty::AtLeast => AT_LEAST,
        Certainty::AtMost => AT_MOST,
        Certainty::Recorded => "",
    };
    format!("{bound}{}{}", if figure.is_rough() { ROUGH } else { "" }, spell(figure.weight()))
}

pub(super) fn count(figure: Figure) -> String {
    marked(figure, format_count)
}

pub(super) fn time(figure: Figure, unit: Unit) -> String {
    marked(figure, |time| if time == 0 { "0".into() } else { format_time(time, unit) })
}

/// Empty if no sample found any.
pub(super) fn bytes(figure: Figure) -> String {
    marked(figure.unless_zero(), format_bytes)
}

/// A count that rests on samples, to three digits.
pub(super) fn estimate(count: u64) -> String {
    let unit = 10u64.pow(count.checked_ilog10().unwrap_or(0).saturating_sub(2));
    format_count((count + unit / 2) / unit * unit)
}

/// Empty for none.
pub(super) fn share(figure: Figure, whole: u64) -> String {
    cell(figure.weight() > 0, || format_percent(figure.weight(), whole))
}

pub(super) fn time_each(figure: Figure, calls: Figure, unit: Unit) -> String {
    marked(
        figure.unless_zero().per(calls),
        if unit == Unit::Nanoseconds { format_nanoseconds } else { three_digits },
    )
}

/// The cell under each heading that a table of methods can have. `whole` is the running time of all threads.
pub(super) fn method_cell(
    heading: &str,
    it: &Figures,
    spread: Option<[u64; 4]>,
    whole: u64,
    unit: Unit,
) -> String {
    let duration = |index: usize| spread.map(|it| format_duration(it[index])).unwrap_or_default();
    match heading {
        "self" => time(it.own, unit),
        "self%" => share(it.own, whole),
        "total" => time(it.total, unit),
        "total%" => share(it.total, whole),
        "waiting" => {
            let waiting = if it.own_waiting.is_recorded() { it.own_waiting } else { it.total_waiting };
            time(waiting.plain().unless_zero(), unit)
        }
        "calls" => count(it.calls),
        "bytecodes" => count(it.bytecodes),
        "bytes" => bytes(if it.own_bytes.is_recorded() { it.own_bytes } else { it.total_bytes }),
        "total-bytes" => cell(it.own_bytes.is_recorded(), || bytes(it.total_bytes)),
        "bytes/call" => {
            marked(it.own_bytes.unless_zero().per(it.calls), |it| format_bytes(it.round() as u64))
        }
        "live" => bytes(it.live_bytes),
        "self/call" => time_each(it.own, it.calls, unit),
        "total/call" => time_each(it.total, it.calls, unit),
        "min" => duration(0),
        "p50" => duration(1),
        "p99" => duration(2),
        "max" => duration(3),
        _ => unreachable!("no column is called {heading}"),
    }
}
