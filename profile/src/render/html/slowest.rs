//! The slow entries, in the shapes of `page/views/slowest.js`.

use super::table::table;
use crate::analysis::Analysis;
use crate::analysis::slowest::{Pair, SlowEntry, slow_entries};
use crate::model::names::shown;
use serde_json::{Value, json};

/// Those that differ most.
const ROWS: usize = 50;

pub(super) fn entries(profile: &Analysis) -> Value {
    slow_entries(profile).iter().flatten().map(entry).collect()
}

fn entry(slow: &SlowEntry) -> Value {
    let stacks = slow.entry.times.iter().map(|it| [("place", it.frame.into()), ("time", it.ns.into())]);
    json!({
        "scope": slow.entry.scope,
        "start": slow.entry.start_ns,
        "duration": slow.entry.duration_ns,
        "sentence": shown(&slow.sentence()),
        "remarks": shown(&slow.remarks()),
        "times": pairs(&slow.times, |it| (it.on.label(), it.at)),
        "statements": pairs(&slow.statements, |it| (it, None)),
        "calls": pairs(slow.calls.as_deref().unwrap_or_default(), |&it| ("", Some((it, 0)))),
        "stacks": table(stacks),
    })
}

fn pairs<'a, K>(pairs: &'a [Pair<K>], subject: impl Fn(&'a K) -> (&'a str, Option<(u32, u32)>)) -> Value {
    table(pairs.iter().take(ROWS).map(|it| {
        let (what, at) = subject(&it.of);
        [
            ("what", shown(what).into()),
            ("method", at.map(|it| it.0).into()),
            ("line", at.map_or(0, |it| it.1).into()),
            ("atLeast", it.slow.is_lower_bound().into()),
            ("slow", it.slow.weight().into()),
            ("slowSamples", it.slow.samples.into()),
            ("typical", it.typical.weight().into()),
            ("typicalSamples", it.typical.samples.into()),
        ]
    }))
}
