//! The table of scopes.

use super::marks::{calls, rough_mark};
use super::table::{Table, cell};
use crate::model::units::{format_count, format_duration, format_nanoseconds, three_digits};
use crate::model::{Profile, Scope};
use std::cmp::Reverse;
use std::io::{self, Write};

const HEADINGS: [&str; 11] =
    ["entries", "running", "each", "waiting", "each", "SQL", "each", "calls", "each", "bytecodes", "each"];

pub(crate) fn write(profile: &Profile, rows: usize, out: &mut dyn Write) -> io::Result<()> {
    if profile.scopes.is_empty() {
        return Ok(());
    }
    let mut scopes: Vec<&Scope> = profile.scopes.iter().collect();
    scopes.sort_by_cached_key(|it| {
        (!it.is_named(), Reverse((it.running_ns, it.total_bytecodes(), it.total_calls())), it.name.clone())
    });
    let more = scopes.len().saturating_sub(rows);
    let outside = outside(profile);
    let mut table = Table::new(&HEADINGS, "scope");
    for scope in scopes.into_iter().take(rows).chain(&outside) {
        table.push(figures(profile, scope), &scope.name);
    }
    writeln!(out, "\nScopes, in total and for each entry\n")?;
    table.write_with_more(more, out)
}

/// What the whole profile has beyond its scopes, if anything.
pub(crate) fn outside(profile: &Profile) -> Option<Scope> {
    let methods = || profile.methods.iter();
    let mut calls: Vec<u64> = methods().map(|it| it.calls).collect();
    let mut bytecodes: Vec<u64> = methods().map(|it| it.bytecodes.unwrap_or(0)).collect();
    let mut outside = Scope { name: "(outside any scope)".into(), ..Scope::default() };
    // Exact mode's methods have measured times, and its scopes sampled ones.
    outside.running_ns = profile.paths.iter().map(|it| it.running_ns).sum();
    outside.waiting_ns = profile.paths.iter().map(|it| it.waiting_ns).sum();
    for scope in &profile.scopes {
        for (left, pairs) in [(&mut calls, &scope.calls), (&mut bytecodes, &scope.bytecodes)] {
            pairs.iter().for_each(|&(method, count)| {
                left[method as usize] = left[method as usize].saturating_sub(count)
            });
        }
        outside.running_ns = outside.running_ns.saturating_sub(scope.running_ns);
        outside.waiting_ns = outside.waiting_ns.saturating_sub(scope.waiting_ns);
    }
    [outside.calls, outside.bytecodes] =
        [calls, bytecodes].map(|left| (0..).zip(left).filter(|it| it.1 > 0).collect());
    (!outside.calls.is_empty() || outside.running_ns > 0 || outside.waiting_ns > 0).then_some(outside)
}

fn figures(profile: &Profile, scope: &Scope) -> Vec<String> {
    let entries = if scope.is_one_time() { 0 } else { scope.entries };
    let shows_each = entries > 0 && profile.scopes.iter().any(|it| it.entries > 1 && !it.is_one_time());
    let time = |ns: u64| {
        let mark = rough_mark(profile, ns.checked_div(profile.run.interval_ns).unwrap_or(u64::MAX));
        [
            cell(ns > 0, || format!("{mark}{}", format_duration(ns))),
            cell(ns > 0 && shows_each, || {
                format!("{mark}{}", format_nanoseconds(ns as f64 / entries as f64))
            }),
        ]
    };
    let count = |count: u64, at_least: bool| {
        let each = || match count % entries {
            0 => calls(count / entries, at_least),
            _ => calls(0, at_least).replace('0', &three_digits(count as f64 / entries as f64)),
        };
        [cell(count > 0, || calls(count, at_least)), cell(count > 0 && shows_each, each)]
    };
    let methods = || scope.calls.iter().map(|&(method, _)| &profile.methods[method as usize]);
    let pairs = [
        time(scope.running_ns),
        time(scope.waiting_ns),
        count(scope.statements, false),
        count(scope.total_calls(), methods().any(|it| it.calls_at_least)),
        count(scope.total_bytecodes(), methods().any(|it| it.calls_at_least || it.counts_at_least)),
    ];
    [cell(entries > 0, || format_count(entries))].into_iter().chain(pairs.into_iter().flatten()).collect()
}
