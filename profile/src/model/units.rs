//! Numbers as people read them.

use crate::model::Unit;

/// `1,234,567`
pub fn format_count(count: u64) -> String {
    let digits = count.to_string();
    let mut text = String::with_capacity(digits.len() * 4 / 3);
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// Three significant digits: `42 ns`, `1.23 ms`, `12.3 s`, `1,234 s`.
pub fn format_duration(ns: u64) -> String {
    if ns < 1000 { format!("{ns} ns") } else { format_nanoseconds(ns as f64) }
}

/// A profile's time. Ticks and samples are bare counts: the column's heading names the unit.
pub fn format_time(time: u64, unit: Unit) -> String {
    match unit {
        Unit::Nanoseconds => format_duration(time),
        Unit::Ticks | Unit::Samples => format_count(time),
    }
}

/// `12.3%`. Only none is `0.0%`, and only all is `100.0%`.
pub fn format_percent(part: u64, whole: u64) -> String {
    let percent = if whole == 0 { 0.0 } else { part as f64 * 100.0 / whole as f64 };
    match percent {
        ..0.05 if part > 0 => "<0.1%".into(),
        99.95.. if part < whole => ">99.9%".into(),
        _ => format!("{percent:.1}%"),
    }
}

pub(crate) fn format_nanoseconds(ns: f64) -> String {
    let (value, unit) = [(1.0, "ns"), (1e3, "µs"), (1e6, "ms")]
        .into_iter()
        .map(|(size, unit)| (ns / size, unit))
        .find(|&(value, _)| value < 999.5)
        .unwrap_or((ns / 1e9, "s"));
    format!("{} {unit}", three_digits(value))
}

pub(crate) fn three_digits(value: f64) -> String {
    match value {
        ..9.995 => format!("{value:.2}"),
        9.995..99.95 => format!("{value:.1}"),
        _ => format_count(value.round() as u64),
    }
}

/// `1 thread`, `1,200 threads`
pub(crate) fn plural(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", format_count(count), if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_grouped() {
        assert_eq!([0, 999, 1000, 12_345_678].map(format_count), ["0", "999", "1,000", "12,345,678"]);
    }

    #[test]
    fn durations_round_into_the_next_unit() {
        assert_eq!(
            [0, 999, 1000, 9_996, 999_499, 999_500, 1_234_567_000_000].map(format_duration),
            ["0 ns", "999 ns", "1.00 µs", "10.0 µs", "999 µs", "1.00 ms", "1,235 s"]
        );
    }

    #[test]
    fn nearly_all_is_not_all() {
        let shares = [0, 1, 1234, 9_999, 10_000].map(|part| format_percent(part, 10_000));
        assert_eq!(shares, ["0.0%", "<0.1%", "12.3%", ">99.9%", "100.0%"]);
        assert_eq!(format_percent(0, 0), "0.0%");
    }
}
