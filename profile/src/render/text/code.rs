//! The tables that look inside methods: lines, loops, allocations and exceptions.

use super::marks::{calls, line_total, sampled_time};
use super::table::{Table, cell};
use crate::model::units::{format_percent, three_digits};
use crate::model::{Loop, Method, Profile, Site, SiteKind};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

const LINE_ROWS: usize = 20;
const ROWS: usize = 10;

pub(super) fn write(profile: &Profile, names: &[String], out: &mut dyn Write) -> io::Result<()> {
    lines(profile, names, out)?;
    loops(profile, names, out)?;
    let allocations = sites(profile, names, SiteKind::New);
    by_type("Allocations, by type", &allocations, out)?;
    by_site("Allocations, by site", "objects", &allocations, out)?;
    by_site("Exceptions thrown", "throws", &sites(profile, names, SiteKind::Throw), out)?;
    by_site("Exceptions caught", "catches", &sites(profile, names, SiteKind::Catch), out)
}

/// An entry of one of a method's lists, with the method and its name.
type Row<'a, T> = (&'a T, &'a Method, &'a str);

fn rows<'a, T>(profile: &'a Profile, names: &'a [String], list: fn(&Method) -> &[T]) -> Vec<Row<'a, T>> {
    let methods = profile.methods.iter().zip(names);
    methods.flat_map(|(method, name)| list(method).iter().map(move |it| (it, method, &**name))).collect()
}

fn lines(profile: &Profile, names: &[String], out: &mut dyn Write) -> io::Result<()> {
    let mut rows = rows(profile, names, |method| &method.lines);
    rows.retain(|(line, ..)| line.self_ns > 0 || line.count > Some(0));
    rows.sort_by_key(|&(line, _, name)| (Reverse((line.self_ns, line.count)), name));
    let is_measured = profile.run.mode.records_durations();
    let whole =
        if is_measured { profile.paths.iter().map(|it| it.running_ns).sum() } else { profile.running_ns() };
    let mut table = Table::new(&["self", "self%", "total", "count"], "line");
    for &(line, method, name) in rows.iter().take(LINE_ROWS) {
        let figures = [
            sampled_time(profile, line.self_ns, Some(line.self_samples)),
            cell(line.self_ns > 0, || format_percent(line.self_ns, whole)),
            line_total(profile, line),
            line.count.map(|count| calls(count, method.counts_at_least)).unwrap_or_default(),
        ];
        table.push(figures, &method.name_at(name, &line.file, line.line));
    }
    let by = if is_measured { ", by samples, which include the probes' cost" } else { "" };
    table.write_titled(&format!("Hottest lines{by}: report --lines METHOD shows the source"), 0, out)
}

fn loops(profile: &Profile, names: &[String], out: &mut dyn Write) -> io::Result<()> {
    let mut rows = rows(profile, names, |method| &method.loops);
    rows.retain(|(it, ..)| it.iterations > 0);
    rows.sort_by_key(|&(it, _, name)| (Reverse(it.iterations), name));
    let mut table = Table::new(&["iterations", "calls", "per call"], "loop");
    for &(it, method, name) in rows.iter().take(ROWS) {
        let figures = [
            calls(it.iterations, method.counts_at_least),
            calls(method.calls, method.calls_at_least),
            per_call(it, method).unwrap_or_default(),
        ];
        table.push(figures, &method.name_at(name, &it.file, it.line));
    }
    table.write_titled("Loops", rows.len().saturating_sub(ROWS), out)
}

/// A ratio to a lower bound would be no figure at all.
pub(super) fn per_call(it: &Loop, method: &Method) -> Option<String> {
    let mark = if method.counts_at_least { super::marks::AT_LEAST } else { "" };
    (method.calls > 0 && !method.calls_at_least).then(|| match it.iterations as f64 / method.calls as f64 {
        ..0.005 if it.iterations > 0 && mark.is_empty() => "<0.01".into(),
        ratio => format!("{mark}{}", three_digits(ratio)),
    })
}

/// The busiest first.
fn sites<'a>(profile: &'a Profile, names: &'a [String], kind: SiteKind) -> Vec<Row<'a, Site>> {
    let mut rows = rows(profile, names, |method| &method.sites);
    rows.retain(|(site, ..)| site.kind == kind && site.count > 0);
    rows.sort_by_key(|&(site, _, name)| (Reverse(site.count), name));
    rows
}

fn by_site(title: &str, heading: &str, rows: &[Row<'_, Site>], out: &mut dyn Write) -> io::Result<()> {
    let whole = rows.iter().map(|(site, ..)| site.count).sum();
    let mut table = Table::new(&[heading, "share"], "type and site");
    for &(site, method, name) in rows.iter().take(ROWS) {
        let figures = [calls(site.count, method.counts_at_least), format_percent(site.count, whole)];
        let place = method.name_at(name, &site.file, site.line);
        table.push(figures, &format!("{} in {place}", site.readable_target()));
    }
    table.write_titled(title, rows.len().saturating_sub(ROWS), out)
}

fn by_type(title: &str, rows: &[Row<'_, Site>], out: &mut dyn Write) -> io::Result<()> {
    let mut types: BTreeMap<String, (u64, bool, u64)> = BTreeMap::new();
    for (site, method, _) in rows {
        let (count, at_least, sites) = types.entry(site.readable_target()).or_default();
        (*count, *at_least, *sites) = (*count + site.count, *at_least || method.counts_at_least, *sites + 1);
    }
    let mut types: Vec<_> = types.into_iter().collect();
    types.sort_by_key(|&(_, (count, ..))| Reverse(count));
    let whole = rows.iter().map(|(site, ..)| site.count).sum();
    let mut table = Table::new(&["objects", "share", "sites"], "type");
    for &(ref name, (count, at_least, sites)) in types.iter().take(ROWS) {
        table.push([calls(count, at_least), format_percent(count, whole), calls(sites, false)], name);
    }
    table.write_titled(title, types.len().saturating_sub(ROWS), out)
}
