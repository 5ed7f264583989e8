//! The lines that allocate, each with what it mostly makes.

use crate::model::{Figure, Measure, Profile, Sample, ranked};
use std::collections::BTreeMap;

pub(crate) struct AllocatingLine {
    pub method: u32,
    /// 0 if it is not known.
    pub line: u32,
    pub bytes: Figure,
    /// `byte[] in StringBuilder.append`, or `mostly` that, or `partly`.
    pub what: String,
}

/// By allocated or by live bytes, the largest first.
pub(crate) fn allocating_lines(profile: &Profile, measure: Measure) -> Vec<AllocatingLine> {
    let mut by_line: BTreeMap<(u32, u32), Vec<&Sample>> = BTreeMap::new();
    for sample in profile.samples_of(measure).filter(|it| it.value > 0) {
        let top = profile.frame(sample.frame);
        by_line.entry((top.method, top.line)).or_default().push(sample);
    }
    let line = |((method, line), samples): ((u32, u32), Vec<&Sample>)| {
        let (bytes, count) = samples.iter().fold((0, 0), |sum, it| (sum.0 + it.value, sum.1 + it.samples));
        let (inside, in_it) = ranked(samples.iter().map(|it| (&profile.state(it).inside, it.value)))[0];
        let there = samples.iter().filter(|it| profile.state(it).inside == *inside);
        let class = ranked(there.map(|it| (profile.state(it).allocated.as_deref(), it.value)))[0];
        // A method of the JDK's that makes many kinds of object says more than any of them.
        let (class, most) =
            if inside.is_some() && class.1 < in_it / 2 { (Some("objects"), in_it) } else { class };
        let extent = match most as f64 / bytes as f64 {
            0.95.. => "",
            0.5.. => "mostly ",
            _ => "partly ",
        };
        let class = last_parts(class.unwrap_or_default(), 1);
        let inside = inside.as_deref().map(|it| format!(" in {}", last_parts(it, 2))).unwrap_or_default();
        AllocatingLine {
            method,
            line,
            bytes: Figure::sampled(bytes, count),
            what: format!("{extent}{class}{inside}"),
        }
    };
    let mut lines: Vec<_> = by_line.into_iter().map(line).collect();
    lines.sort_by_key(|it| std::cmp::Reverse(it.bytes.weight()));
    lines
}

fn last_parts(name: &str, count: usize) -> &str {
    name.rmatch_indices('.').nth(count - 1).map_or(name, |(at, _)| &name[at + 1..])
}
