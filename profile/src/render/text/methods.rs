//! The table of methods, and the key to its marks.

use super::marks::{AT_LEAST, AT_MOST, ROUGH, TOO_SHORT, calls, running_mark};
use super::table::{Table, cell};
use crate::model::units::{format_duration, format_nanoseconds, format_percent, format_time, three_digits};
use crate::model::{FEW_SAMPLES, Kind, Method, Profile, Unit};
use std::cmp::Reverse;
use std::io::{self, Write};

const IN_CALLER: &str = "in caller";

/// The methods' indexes by self time, then by total time, then by calls.
pub(crate) fn hottest_first(profile: &Profile, names: &[String]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..profile.methods.len()).collect();
    order.sort_by_key(|&index| {
        let method = &profile.methods[index];
        (Reverse((method.self_ns, method.total_ns, method.calls)), &names[index])
    });
    order
}

/// The brief form fits a terminal: it has no times per call.
pub(super) fn table(profile: &Profile, names: &[String], rows: &[usize], brief: bool) -> Table {
    let headings = [
        "self",
        "self%",
        "total",
        "total%",
        "calls",
        "calls%",
        "bytecodes",
        "self/call",
        "total/call",
        "min",
        "p50",
        "p99",
        "max",
    ];
    let mut table = Table::new(&headings, "method");
    let (running_ns, total_calls) = (profile.running_ns(), profile.total_calls());
    for &index in rows {
        let method = &profile.methods[index];
        let [own, own_share, own_each] =
            time_cells(profile, method, method.self_ns, method.self_samples, running_ns);
        let [total, total_share, total_each] =
            time_cells(profile, method, method.total_ns, method.total_samples, running_ns);
        let own = if profile.has_times() && !profile.has_times_of(method) { IN_CALLER.into() } else { own };
        let count = cell(profile.has_calls_of(method), || calls(method.calls, method.calls_at_least));
        let calls_share = cell(!profile.has_times(), || format_percent(method.calls, total_calls));
        let bytecodes = method.bytecodes.filter(|_| !brief);
        let bytecodes = bytecodes.map(|it| calls(it, method.counts_at_least)).unwrap_or_default();
        let spread = method.spread().map(|it| it.map(format_duration)).unwrap_or_default();
        let each = [own_each, total_each].into_iter().chain(spread).map(|figure| cell(!brief, || figure));
        table.push(
            [own, own_share, total, total_share, count, calls_share, bytecodes].into_iter().chain(each),
            &names[index],
        );
    }
    table
}

/// The time, its share, and the time of one call.
fn time_cells(profile: &Profile, method: &Method, time: u64, samples: u64, whole: u64) -> [String; 3] {
    if !profile.has_times_of(method) {
        return Default::default();
    }
    let is_sampled = profile.is_sampled() || !method.kind.has_probes();
    let mark = if is_sampled { running_mark(profile, time, samples) } else { "" };
    if profile.is_too_short(method, time) {
        return [TOO_SHORT.into(), String::new(), String::new()];
    }
    if time == 0 {
        return [format!("{mark}0"), String::new(), String::new()];
    }
    let each = cell(method.calls > 0, || {
        let each = time as f64 / method.calls as f64;
        let each =
            if profile.run.unit == Unit::Nanoseconds { format_nanoseconds(each) } else { three_digits(each) };
        // Samples see every call, also those that were not counted.
        format!("{}{mark}{each}", if is_sampled && method.calls_at_least { AT_MOST } else { "" })
    });
    [format!("{mark}{}", format_time(time, profile.run.unit)), format_percent(time, whole), each]
}

/// Explains the marks that the table has.
pub(super) fn write_key(
    profile: &Profile,
    table: &Table,
    rows: &[usize],
    out: &mut dyn Write,
) -> io::Result<()> {
    let has_kind = |kinds: &[Kind]| rows.iter().any(|&index| kinds.contains(&profile.methods[index].kind));
    let few =
        format!("rests on fewer than {FEW_SAMPLES} samples; a longer run or a shorter interval= gives more");
    let unprobed = profile.run.imported_from.is_none()
        && profile.has_calls()
        && has_kind(&[Kind::Unprobed, Kind::Native]);
    let key = [
        (table.has(ROUGH), ROUGH, few.as_str()),
        (
            table.has(AT_LEAST),
            AT_LEAST,
            match profile.run.imported_from {
                Some(_) => "at least: the file does not count calls from code that was not traced",
                None if profile.has_line_counts() => {
                    "at least: the method was running, or some calls ran without the probe"
                }
                None => "at least: some calls ran without the probe, and their time is the caller's",
            },
        ),
        (table.has(AT_MOST), AT_MOST, "at most: the time is divided by too few calls"),
        (table.has(IN_CALLER), IN_CALLER, "counted but not timed: its time is in its callers' self time"),
        (table.has(TOO_SHORT), TOO_SHORT, "below what can be measured: less than the probes' own cost"),
        (
            has_kind(&[Kind::Jvm]),
            "[JVM]",
            "and its like: work outside the program's methods, such as the JIT's",
        ),
        (has_kind(&[Kind::Package]), "[name]", "all the excluded code of that name: sampled, not counted"),
        (unprobed, "no calls", "a method without probes: sampled, not counted"),
    ];
    for (_, mark, meaning) in key.iter().filter(|(is_used, ..)| *is_used) {
        writeln!(out, "  {mark:>9}  {meaning}")?;
    }
    Ok(())
}
