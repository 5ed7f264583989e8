//! One row for each method, for spreadsheets. A figure that the profile lacks is an empty cell, not 0.

use crate::model::names::{readable_names, terminal_safe};
use crate::model::{Method, Profile, SiteKind, Unit};
use crate::render::text;
use std::io::{self, Write};

pub(crate) const FIRST_COLUMNS: &str = "method,class,name,descriptor,kind";

pub(crate) fn write(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    let unit = match profile.run.unit {
        Unit::Nanoseconds => "ns",
        Unit::Ticks => "ticks",
        Unit::Samples => "weight",
    };
    let heading = format!(
        "{FIRST_COLUMNS},calls,calls_at_least,self_{unit},total_{unit},self_waiting_{unit},total_waiting_{unit},\
         self_samples,total_samples,min_ns,p50_ns,p99_ns,max_ns,\
         source_file,bytecodes,counts_at_least,allocations,throws,catches"
    );
    let mut table = csv::Writer::from_writer(out);
    table.write_record(heading.split(','))?;
    let names = readable_names(&profile.methods);
    let has_sites = profile.has_line_counts();
    for index in text::hottest_first(profile, &names) {
        let method = &profile.methods[index];
        let texts = [&names[index], &method.class, &method.name, &method.descriptor].map(|it| as_text(it));
        let kind = serde_json::to_value(method.kind)?.as_str().unwrap_or_default().to_owned();
        let cells = texts.into_iter().chain([kind]).chain(figures(profile, method));
        let source_file = as_text(method.source_file.as_deref().unwrap_or_default());
        table.write_record(cells.chain([source_file]).chain(work(method, has_sites)))?;
    }
    table.flush()
}

fn figures(profile: &Profile, method: &Method) -> impl Iterator<Item = String> {
    let counted = profile.has_calls_of(method);
    let timed = profile.has_times_of(method);
    let sampled = timed && profile.is_sampled();
    let calls = [method.calls.to_string(), method.calls_at_least.to_string()].map(|it| counted.then_some(it));
    let times = [method.self_ns, method.total_ns, method.self_waiting_ns, method.total_waiting_ns];
    let times = times.map(|it| timed.then_some(it));
    let samples = [method.self_samples, method.total_samples].map(|it| sampled.then_some(it));
    let durations = method.spread().map_or([None; 4], |spread| spread.map(Some));
    let numbers = times.into_iter().chain(samples).chain(durations).map(|it| it.map(|it| it.to_string()));
    calls.into_iter().chain(numbers).map(Option::unwrap_or_default)
}

fn work(method: &Method, has_sites: bool) -> [String; 5] {
    let Some(bytecodes) = method.bytecodes else { return Default::default() };
    let [allocations, throws, catches] = [SiteKind::New, SiteKind::Throw, SiteKind::Catch]
        .map(|kind| method.sites.iter().filter(|it| it.kind == kind).map(|it| it.count).sum::<u64>())
        .map(|sum| if has_sites { sum.to_string() } else { String::new() });
    [bytecodes.to_string(), method.counts_at_least.to_string(), allocations, throws, catches]
}

/// A leading apostrophe keeps a spreadsheet from taking a name for a formula.
pub(crate) fn as_text(name: &str) -> String {
    let name = terminal_safe(name);
    let is_formula = name.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{name}") } else { name.into_owned() }
}
