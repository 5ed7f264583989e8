//! What holds for the profile of every program.

use crate::expectation::Expectation;
use pprof_profile::{Kind, Skipped};
use pprof_testkit::stored::Profile;
use std::collections::HashSet;

const MOST_FAULTS: usize = 10;

pub fn faults(profile: &Profile, expectations: &[Expectation]) -> Vec<String> {
    let mut on_edges = vec![0; profile.methods.len()];
    for edge in &profile.edges {
        on_edges[edge.callee as usize] += edge.calls.unwrap_or(0);
    }
    let mut on_threads = vec![0; profile.methods.len()];
    for &(method, calls) in profile.threads.iter().flat_map(|thread| &thread.calls) {
        on_threads[method as usize] += calls;
    }
    let threads: u64 = profile.threads.iter().map(|thread| thread.count).sum();
    let has_edges = profile.run.mode.records_edges();

    let mut faults = Vec::new();
    let mut names = HashSet::new();
    for (index, method) in profile.methods.iter().enumerate() {
        let name = format!("{}.{}{}", method.class, method.name, method.descriptor);
        let finished: u64 = method.durations.iter().flat_map(|durations| &durations.counts).sum();
        let is_counted = matches!(method.kind, Kind::Probed | Kind::Counted);
        let may_be_intrinsic = ["java.", "jdk.", "sun."].iter().any(|jdk| method.class.starts_with(jdk));
        let has_time = method.total_ns + method.total_waiting_ns > 0;
        let rules = [
            (!is_counted || names.insert(name.clone()), "has two rows".into()),
            (!method.calls_at_least || may_be_intrinsic, "has an inexact count".into()),
            (
                !has_edges && on_edges[index] == 0 || on_edges[index] == method.calls,
                format!("has {} on edges", on_edges[index]),
            ),
            (on_threads[index] == method.calls, format!("has {} on threads", on_threads[index])),
            (
                method.bytecodes.is_none_or(|all| method.counts_at_least || all >= method.calls),
                "has too few bytecodes".into(),
            ),
            (
                !is_counted || method.calls > 0 || !has_time || may_be_intrinsic && method.calls_at_least,
                "has samples".into(),
            ),
            (finished <= method.calls, format!("has {finished} durations")),
            (method.self_ns <= method.total_ns, "has more self than total time".into()),
            (method.total_ns / threads.max(1) <= profile.run.duration_ns, "outlasts the run".to_owned()),
        ];
        let broken = rules.into_iter().filter(|(holds, _)| !holds);
        faults.extend(broken.map(|(_, fault)| format!("{name}, with {} calls, {fault}", method.calls)));
    }
    let unexpected = profile.skipped.iter().filter(|row| !may_be_skipped(row, expectations));
    faults.extend(unexpected.map(|row| format!("unexpected {row:?}")));
    faults.truncate(MOST_FAULTS);
    faults
}

fn may_be_skipped(row: &Skipped, expectations: &[Expectation]) -> bool {
    expectations.iter().any(|expectation| {
        matches!(expectation, Expectation::Skipped(methods, _)
            if methods.matches(&row.class, &row.name, &row.descriptor))
    })
}
