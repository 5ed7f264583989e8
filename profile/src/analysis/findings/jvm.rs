//! The collector or the JIT compilers as the main consumer.

use super::finding::is_at_least;
use super::wording::Spot;
use super::work::Work;
use super::{Finding, FindingKind};
use crate::analysis::Analysis;
use crate::analysis::memory::allocating_lines;
use crate::analysis::own::MyCode;
use crate::model::units::{format_bytes, format_duration, format_percent};
use crate::model::{Kind, Measure};

/// Of the running time of all threads.
const PERCENT_GC: u64 = 30;
const PERCENT_JIT: u64 = 50;
const LEAST_GC_NS: u64 = 300_000_000;
/// Every short run is mostly compilation.
const LEAST_JIT_NS: u64 = 5_000_000_000;
/// One sentence has room for this many lines. After the first, each has this share of all bytes.
const FEEDERS: usize = 3;
const PERCENT_FEEDING: u64 = 10;

pub(super) fn find(mine: &MyCode) -> Vec<Finding> {
    let profile = mine.profile;
    let (all, gc, jit) =
        (profile.running_ns(), jvm_ns(profile, "Garbage collector"), jvm_ns(profile, "JIT compiler"));
    let share = |ns: u64| format!("{}, {} of all running time", format_duration(ns), format_percent(ns, all));
    let mut found = Vec::new();
    if gc >= LEAST_GC_NS && is_at_least(gc, PERCENT_GC, all) {
        let sentence = format!(
            "Collecting garbage (GC) takes {}. A larger heap, or fewer allocations, would lessen it.",
            share(gc)
        );
        found.push(with_feeders(profile, Finding::new(FindingKind::Gc, gc, sentence)));
    }
    if jit >= LEAST_JIT_NS && is_at_least(jit, PERCENT_JIT, all) {
        let sentence =
            format!("The JIT compilers take {}: this is mostly a profile of warming up.", share(jit));
        let to_prove = Some("a longer run, with --delay, shows the program once it is warm");
        found.push(Finding { to_prove, ..Finding::new(FindingKind::Jit, jit, sentence) });
    }
    found
}

/// Adds the lines that feed the collector.
fn with_feeders(profile: &Analysis, finding: Finding) -> Finding {
    let (lines, all) =
        (allocating_lines(profile, Measure::Bytes), profile.whole.own(Measure::Bytes).weight());
    let Some(first) = lines.first() else {
        return Finding {
            to_prove: Some("on JDK 11 or later, sampled bytes name the lines that allocate"),
            ..finding
        };
    };
    let others =
        lines[1..].iter().take(FEEDERS - 1).filter(|it| is_at_least(it.bytes.weight(), PERCENT_FEEDING, all));
    let named = [first].into_iter().chain(others).map(|it| {
        let place = Spot { method: it.method, line: it.line }.name(profile);
        format!("{place} makes {} ({})", format_percent(it.bytes.weight(), all), it.what)
    });
    Finding {
        sentence: format!(
            "{} Of {}, {}.",
            finding.sentence,
            format_bytes(all),
            Vec::from_iter(named).join(", and ")
        ),
        method: Some(first.method),
        line: Some(first.line).filter(|&line| line > 0),
        lines: vec![first.line],
        more: Some("--sort bytes".into()),
        ..finding
    }
    .reached_in(&Work::new(profile, profile.samples_of(Measure::Bytes)))
}

fn jvm_ns(profile: &Analysis, row: &str) -> u64 {
    let rows =
        profile.methods.iter().zip(&profile.rows).filter(|(it, _)| it.kind == Kind::Jvm && it.class == row);
    rows.map(|(_, row)| row.own(Measure::Running).weight()).sum()
}
