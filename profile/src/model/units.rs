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

/// Three significant digits, in powers of 1,000: `48 B`, `1.23 MB`.
pub fn format_bytes(bytes: u64) -> String {
    if bytes < 1000 {
        return format!("{bytes} B");
    }
    scaled(bytes as f64, &[(1e3, "kB"), (1e6, "MB"), (1e9, "GB"), (1e12, "TB")])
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
    scaled(ns, &[(1.0, "ns"), (1e3, "µs"), (1e6, "ms"), (1e9, "s")])
}

/// In the first unit that leaves at most three digits, or else in the last.
fn scaled(value: f64, units: &[(f64, &str)]) -> String {
    let (size, unit) = units.iter().find(|(size, _)| value / size < 999.5).unwrap_or(&units[units.len() - 1]);
    format!("{} {unit}", three_digits(value / size))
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
    fn bytes_round_into_the_next_unit() {
        let bytes = [0, 999, 1000, 999_500, 12_345_678_901].map(format_bytes);
        assert_eq!(bytes, ["0 B", "999 B", "1.00 kB", "1.00 MB", "12.3 GB"]);
    }

    #[test]
    fn nearly_all_is_not_all() {
        let shares = [0, 1, 1234, 9_999, 10_000].map(|part| format_percent(part, 10_000));
        assert_eq!(shares, ["0.0%", "<0.1%", "12.3%", ">99.9%", "100.0%"]);
        assert_eq!(format_percent(0, 0), "0.0%");
    }
}
