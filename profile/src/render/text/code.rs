//! The tables that look inside methods: lines, loops, allocations and exceptions.

use crate::analysis::{Analysis, Site};
use crate::model::Measure::Running;
use crate::model::units::{format_count, three_digits};
use crate::model::{Figure, SiteKind, ranked};
use crate::render::marks;
use crate::render::table::Table;
use std::cmp::Reverse;
use std::io::{self, Write};

const LINE_ROWS: usize = 20;
const ROWS: usize = 10;

pub(super) fn write(profile: &Analysis, out: &mut dyn Write) -> io::Result<()> {
    lines(profile, out)?;
    loops(profile, out)?;
    by_type(profile, out)?;
    by_site(profile, SiteKind::New, "Allocations, by site", "objects", out)?;
    by_site(profile, SiteKind::Throw, "Exceptions thrown", "throws", out)?;
    by_site(profile, SiteKind::Catch, "Exceptions caught", "catches", out)
}

fn lines(profile: &Analysis, out: &mut dyn Write) -> io::Result<()> {
    let mut lines: Vec<_> = profile.lines(None).collect();
    lines.retain(|it| it.row.own(Running).weight() > 0 || it.count().weight() > 0);
    lines.sort_by_cached_key(|it| {
        (Reverse((it.row.own(Running).weight(), it.count().value())), profile.name(it.method))
    });
    let whole = profile.samples.iter().map(|it| it.of(Running)).sum();
    let mut table = Table::new(&["self", "self%", "total", "count"], "line");
    for it in lines.iter().take(LINE_ROWS) {
        let [own, total] = [it.row.own(Running), it.row.total(Running)]
            .map(|it| marks::time(it.unless_zero(), profile.measures.unit));
        let figures = [own, marks::share(it.row.own(Running), whole), total, marks::count(it.count())];
        table.push(figures, &profile.name_at(it.method, it.file, it.line));
    }
    let by = if profile.measures.has_durations { ", by samples, which include the probes' cost" } else { "" };
    table.write_titled(&format!("Hottest lines{by}: report --lines METHOD shows the source"), 0, out)
}

fn loops(profile: &Analysis, out: &mut dyn Write) -> io::Result<()> {
    let mut loops: Vec<_> = profile.loops(None).filter(|(_, iterations)| iterations.weight() > 0).collect();
    loops.sort_by_key(|(it, iterations)| (Reverse(iterations.weight()), profile.name(it.method)));
    let mut table = Table::new(&["iterations", "calls", "per call"], "loop");
    for &(it, iterations) in loops.iter().take(ROWS) {
        let calls = profile.calls(it.method);
        let figures = [marks::count(iterations), marks::count(calls), per_call(iterations, calls)];
        table.push(figures, &profile.name_at(it.method, &it.file, it.line));
    }
    table.write_titled("Loops", loops.len().saturating_sub(ROWS), out)
}

/// A ratio to a lower bound would be no figure at all.
pub(super) fn per_call(iterations: Figure, calls: Figure) -> String {
    let each = if calls.is_lower_bound() { Figure::default() } else { iterations.per(calls) };
    let is_tiny = each.known().is_some_and(|it| it > 0.0 && it < 0.005);
    if is_tiny { "<0.01".into() } else { marks::marked(each, three_digits) }
}

fn sites<'a>(profile: &'a Analysis, kind: SiteKind) -> (Vec<Site<'a>>, u64) {
    let sites: Vec<_> = profile.sites(None).filter(|it| it.kind == kind && it.count.weight() > 0).collect();
    let whole = sites.iter().map(|it| it.count.weight()).sum();
    (sites, whole)
}

fn by_site(
    profile: &Analysis,
    kind: SiteKind,
    title: &str,
    heading: &str,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (mut sites, whole) = sites(profile, kind);
    sites.sort_by_key(|it| (Reverse(it.count.weight()), profile.name(it.code.method)));
    let mut table = Table::new(&[heading, "share"], "type and site");
    for it in sites.iter().take(ROWS) {
        let place = profile.name_at(it.code.method, &it.code.file, it.code.line);
        table.push(
            [marks::count(it.count), marks::share(it.count, whole)],
            &format!("{} in {place}", it.readable_target()),
        );
    }
    table.write_titled(title, sites.len().saturating_sub(ROWS), out)
}

fn by_type(profile: &Analysis, out: &mut dyn Write) -> io::Result<()> {
    let (sites, whole) = sites(profile, SiteKind::New);
    let names: Vec<String> = sites.iter().map(Site::readable_target).collect();
    let types = ranked(names.iter().zip(sites.iter().map(|it| it.count)));
    let mut table = Table::new(&["objects", "share", "sites"], "type");
    for &(name, count) in types.iter().take(ROWS) {
        let sites = names.iter().filter(|it| *it == name).count() as u64;
        table.push([marks::count(count), marks::share(count, whole), format_count(sites)], name);
    }
    table.write_titled("Allocations, by type", types.len().saturating_sub(ROWS), out)
}
