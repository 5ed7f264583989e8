//! Sets a scope's slowest entries beside its typical one.

mod sentence;

use crate::analysis::Analysis;
use crate::model::{Entry, Figure, Query, Wait};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// An entry stands out if it took this many times as long as the typical one, and so much longer. Less than that is
/// what a busy machine does to any.
const STANDS_OUT: (u64, u64) = (3, 20_000_000);

pub(crate) struct SlowEntry<'a> {
    profile: &'a Analysis<'a>,
    pub entry: &'a Entry,
    pub typical: &'a Entry,
    /// These lists have the largest excess first.
    pub times: Vec<Pair<Spent>>,
    pub statements: Vec<Pair<&'a str>>,
    pub statement_times: Vec<Pair<&'a str>>,
    /// By method, if they were recorded for both.
    pub calls: Option<Vec<Pair<u32>>>,
}

/// A figure of the slow entry, and that of the typical one.
pub(crate) struct Pair<K> {
    pub of: K,
    pub slow: Figure,
    pub typical: Figure,
}

/// What time went on, and at which method and line: the user's nearest, if the stack has one.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Spent {
    pub on: Activity,
    pub at: Option<(u32, u32)>,
}

/// The first four hold up whatever else a thread was doing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Activity {
    Paused,
    Unattended,
    Nested,
    OneTime,
    Running,
    Waiting(Wait),
}

impl<K> Pair<K> {
    pub fn excess(&self) -> u64 {
        self.slow.weight().saturating_sub(self.typical.weight())
    }
}

impl Activity {
    pub fn label(self) -> &'static str {
        match self {
            Self::Paused => "GC pause",
            Self::Unattended => "no thread worked for it",
            Self::Nested => "scopes inside it",
            Self::OneTime => "one-time work",
            Self::Running => "running",
            Self::Waiting(kind) => kind.label(),
        }
    }
}

/// For each scope that has any, its slowest entry, and the others that took half as long again as the typical one.
/// The scopes come by the excess of their slowest.
pub(crate) fn slow_entries<'a>(profile: &'a Analysis<'a>) -> Vec<Vec<SlowEntry<'a>>> {
    if profile.entries.is_empty() {
        return Vec::new();
    }
    let is_own: Vec<bool> = profile.methods.iter().map(|it| profile.own_code().contains(it)).collect();
    let own = profile.nearest(|frame| is_own[profile.frame(frame).method as usize]);
    let kept = (0..profile.scopes.len() as u32).filter_map(|scope| profile.entries_of(scope));
    let mut scopes: Vec<Vec<_>> = kept
        .filter(|(_, slowest)| !slowest.is_empty())
        .map(|(typical, slowest)| {
            let others = slowest[1..].iter().filter(|it| it.duration_ns / 3 > typical.duration_ns / 2);
            slowest[..1].iter().chain(others).map(|it| SlowEntry::new(profile, &own, [it, typical])).collect()
        })
        .collect();
    scopes.sort_by_key(|it| Reverse(it[0].excess_ns()));
    scopes
}

impl<'a> SlowEntry<'a> {
    fn new(profile: &'a Analysis<'a>, own: &[Option<u32>], both: [&'a Entry; 2]) -> Self {
        let [entry, typical] = both;
        let both = if entry.is_partial { [entry; 2] } else { both };
        let of_queries = |figure: fn(&Query) -> u64| {
            paired(both.map(|it| it.queries.iter().map(|it| (&*it.text, Figure::exact(figure(it))))))
        };
        let counted = |&(method, calls): &(u32, u64)| {
            (method, Figure::counted(calls, profile.methods[method as usize].calls_at_least))
        };
        let calls = entry.calls.as_ref().zip(typical.calls.as_ref());
        let mut times = paired(both.map(|it| times(profile, own, it)));
        // Every entry is unattended for the moment between its exit and its end.
        times.retain(|it| {
            it.of.on != Activity::Unattended || it.slow.max(it.typical).weight() > entry.duration_ns / 100
        });
        Self {
            profile,
            entry,
            typical,
            times,
            statements: of_queries(|it| it.count),
            statement_times: of_queries(|it| it.ns),
            calls: calls.map(|(slow, typical)| paired([slow, typical].map(|it| it.iter().map(counted)))),
        }
    }

    pub fn excess_ns(&self) -> u64 {
        self.entry.duration_ns - self.typical.duration_ns
    }

    pub fn stands_out(&self) -> bool {
        self.entry.duration_ns / STANDS_OUT.0 >= self.typical.duration_ns && self.excess_ns() >= STANDS_OUT.1
    }
}

fn times(profile: &Analysis, own: &[Option<u32>], entry: &Entry) -> Vec<(Spent, Figure)> {
    let measured = [
        (Activity::Paused, entry.paused_ns),
        (Activity::Unattended, entry.unattended_ns),
        (Activity::Nested, entry.nested_ns),
    ];
    let measured = measured
        .into_iter()
        .filter(|it| it.1 > 0)
        .map(|(on, ns)| (Spent { on, at: None }, Figure::exact(ns)));
    let sampled = entry.times.iter().map(|it| {
        let state = &profile.states[it.state as usize];
        let on = if it.is_one_time {
            Activity::OneTime
        } else {
            state.waiting.map_or(Activity::Running, Activity::Waiting)
        };
        let frame = profile.frame(own[it.frame as usize].unwrap_or(it.frame));
        let at = (!it.is_one_time && !state.is_chance()).then_some((frame.method, frame.line));
        // A wait is sent in long pieces, so their number says nothing of its precision.
        let samples = it.samples.max(it.ns / profile.run.interval_ns.max(1));
        (Spent { on, at }, Figure::sampled(it.ns, samples))
    });
    measured.chain(sampled).collect()
}

fn paired<K: Ord>(both: [impl IntoIterator<Item = (K, Figure)>; 2]) -> Vec<Pair<K>> {
    let mut sums: BTreeMap<K, [Figure; 2]> = BTreeMap::new();
    for (side, figures) in both.into_iter().enumerate() {
        for (key, figure) in figures {
            let none =
                figure.samples.map_or(Figure::counted(0, figure.is_lower_bound()), |_| Figure::sampled(0, 0));
            let sum = &mut sums.entry(key).or_insert([none; 2])[side];
            *sum = *sum + figure;
        }
    }
    let mut pairs: Vec<_> =
        sums.into_iter().map(|(of, [slow, typical])| Pair { of, slow, typical }).collect();
    pairs.sort_by_key(|it| Reverse((it.excess(), it.slow.weight())));
    pairs
}
