//! The collector or the JIT compilers as the main consumer.

use super::finding::is_at_least;
use super::{Finding, FindingKind};
use crate::analysis::Analysis;
use crate::analysis::own::MyCode;
use crate::model::units::{format_duration, format_percent};
use crate::model::{Kind, Measure};

/// Of the running time of all threads.
const PERCENT_GC: u64 = 30;
const PERCENT_JIT: u64 = 50;
const LEAST_GC_NS: u64 = 300_000_000;
/// Every short run is mostly compilation.
const LEAST_JIT_NS: u64 = 5_000_000_000;

pub(super) fn find(mine: &MyCode) -> Vec<Finding> {
    let profile = mine.profile;
    let (all, gc, jit) = (profile.running_ns(), gc_ns(profile), jvm_ns(profile, "JIT compiler"));
    let share = |ns: u64| format!("{}, {} of all running time", format_duration(ns), format_percent(ns, all));
    let mut found = Vec::new();
    if gc >= LEAST_GC_NS && is_at_least(gc, PERCENT_GC, all) {
        let sentence = format!(
            "Collecting garbage takes {}: the heap is too small, or too much is allocated.",
            share(gc)
        );
        let counts = profile.has(Measure::Bytecodes);
        let to_prove = (!counts).then_some("--mode lines counts the allocations of each line");
        found.push(Finding { to_prove, ..Finding::new(FindingKind::Gc, gc, sentence) });
    }
    if jit >= LEAST_JIT_NS && is_at_least(jit, PERCENT_JIT, all) {
        let sentence =
            format!("The JIT compilers take {}: this is mostly a profile of warming up.", share(jit));
        let to_prove = Some("a longer run, with --delay, shows the program once it is warm");
        found.push(Finding { to_prove, ..Finding::new(FindingKind::Jit, jit, sentence) });
    }
    found
}

pub(super) fn gc_ns(profile: &Analysis) -> u64 {
    jvm_ns(profile, "Garbage collector")
}

fn jvm_ns(profile: &Analysis, row: &str) -> u64 {
    let rows =
        profile.methods.iter().zip(&profile.rows).filter(|(it, _)| it.kind == Kind::Jvm && it.class == row);
    rows.map(|(_, row)| row.own(Measure::Running).weight()).sum()
}
