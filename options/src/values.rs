//! Durations, sizes, counts, percentages and choices.

use crate::error::{Error, printable};
use std::ops::RangeInclusive;
use std::time::Duration;

const SECOND: u64 = 1_000_000_000;
const UNITS: [(&str, u64); 11] = [
    ("ns", 1),
    ("us", 1_000),
    ("µs", 1_000),
    ("μs", 1_000),
    ("ms", 1_000_000),
    ("s", SECOND),
    ("sec", SECOND),
    ("m", 60 * SECOND),
    ("min", 60 * SECOND),
    ("h", 3_600 * SECOND),
    ("d", 86_400 * SECOND),
];
const LONGEST_NS: u64 = 3_650 * 86_400 * SECOND;
const SLOTS: RangeInclusive<u64> = 100..=1_000_000_000;

/// Reads a number with a unit, such as `100us`, `0.5s` or `2m`. Only `0` needs no unit.
pub fn parse_duration(text: &str) -> Result<Duration, Error> {
    let refuse = |why: &str| Error::new(format!("'{}' {why}", printable(text)));
    let (number, unit) =
        number_and_unit(text).ok_or_else(|| refuse("is not a time; write one such as 10ms or 30s"))?;
    let scale = match UNITS.iter().find(|(name, _)| unit.eq_ignore_ascii_case(name)) {
        Some((_, scale)) => *scale,
        None if unit.is_empty() && number == 0.0 => 0,
        None if unit.is_empty() => {
            return Err(refuse(&format!("needs a unit, as in {number}ms or {number}s")));
        }
        None => return Err(Error::unknown("unit", unit, &["s", "ms", "us", "ns", "m", "h", "d"])),
    };
    match (number * scale as f64).round() as u64 {
        nanoseconds @ ..=LONGEST_NS => Ok(Duration::from_nanos(nanoseconds)),
        _ => Err(refuse("is more than ten years")),
    }
}

pub(crate) fn duration_from(text: &str, least: Duration) -> Result<Duration, Error> {
    let duration = parse_duration(text)?;
    if duration < least {
        return Err(Error::new(format!(
            "too short; the least is {}",
            format!("{least:?}").replace('µ', "u")
        )));
    }
    Ok(duration)
}

pub(crate) fn interval(text: &str) -> Result<Duration, Error> {
    duration_from(text, Duration::from_micros(1))
}

/// Reads the size of the sample buffer: `50000`, `50_000`, `50,000` or `50k`.
pub fn parse_slots(text: &str) -> Result<u64, Error> {
    let slots = match number_and_unit(&text.replace(['_', ','], "")) {
        Some((number, "")) => number,
        Some((number, "k" | "K")) => (number * 1e3).round(),
        Some((number, "m" | "M")) => (number * 1e6).round(),
        _ => f64::NAN,
    };
    if slots.fract() != 0.0 || !SLOTS.contains(&(slots as u64)) {
        let (least, most) = SLOTS.into_inner();
        return Err(Error::new(format!("write a whole number from {least} to {most}, such as 500000 or 2M")));
    }
    Ok(slots as u64)
}

/// Which allocations are sampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alloc {
    Off,
    /// The agent chooses the distance between them.
    Auto,
    /// One in this many bytes, on average.
    Every(u32),
}

/// `off`, or a size such as `64k`, `512KB` or `2m`, in powers of 1,024 as in the JVM's flags.
pub(crate) fn alloc(text: &str) -> Result<Alloc, Error> {
    let bytes = number_and_unit(&text.to_lowercase()).and_then(|(number, unit)| {
        let prefix = unit.strip_suffix("ib").or(unit.strip_suffix('b')).unwrap_or(unit);
        Some(number * 1024f64.powi(["", "k", "m", "g"].iter().position(|it| *it == prefix)? as i32))
    });
    match (text, bytes) {
        ("off", _) => Ok(Alloc::Off),
        (_, Some(bytes @ 1024.0..=1_073_741_824.0)) => Ok(Alloc::Every(bytes as u32)),
        _ => Err(Error::new("write off, or a size from 1k to 1g, such as 512k")),
    }
}

/// It becomes a file's name. A variable that the build tool did not fill in would be the same in every build.
pub(crate) fn build_id(text: &str) -> Result<String, Error> {
    let is_plain = text.len() <= 100 && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:".contains(c));
    let refusal =
        "write up to 100 letters, digits and -_.: that differ in each build, such as its start time";
    if is_plain { Ok(text.into()) } else { Err(Error::new(refusal)) }
}

pub(crate) fn periods(text: &str) -> Result<usize, Error> {
    let number = text.parse().ok().filter(|&it| it > 0);
    number.ok_or_else(|| Error::new("write a number of periods from 1 up, such as 60"))
}

/// `10%` is 0.1.
pub(crate) fn percentage(text: &str) -> Result<f64, Error> {
    match number_and_unit(text) {
        Some((number, "%")) if number > 0.0 && number <= 1000.0 => Ok(number / 100.0),
        _ => Err(Error::new("write a percentage above 0% and up to 1000%, such as 10%")),
    }
}

pub(crate) fn choice<T: Copy>(text: &str, choices: &[(&str, T)]) -> Result<T, Error> {
    let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
    let found = choices.iter().find(|(name, _)| *name == text);
    found.map(|(_, value)| *value).ok_or_else(|| Error::unknown("value", text, &names))
}

fn number_and_unit(text: &str) -> Option<(f64, &str)> {
    let text = text.trim();
    let (number, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    Some((number.parse().ok()?, unit.trim_start()))
}
