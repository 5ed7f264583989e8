//! The figures by thread, in a bounded number of rows.

use crate::threads::UNMOUNTED_ROW;
use pprof_frameworks::generated::without_numbers;
use pprof_profile::Wait;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Past this many rows, names that differ only in their numbers share one. Past twice as many, all do.
const NAMED_ROWS: usize = 256;

/// A `pprof_profile::State`, with a method id in place of a name.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct ThreadState {
    pub waiting: Option<Wait>,
    pub lock: Option<Arc<str>>,
    pub idle: bool,
    pub inside: Option<u32>,
    pub throwing: bool,
    pub allocated: Option<Arc<str>>,
    pub size_class: Option<u8>,
}

/// What samples are added up by.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Spot {
    pub place: u32,
    pub state: u32,
    pub scope: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Time {
    /// Nanoseconds, or in a state of allocating bytes.
    pub value: u64,
    pub samples: u64,
    pub objects: f64,
}

impl Time {
    /// Of one sample.
    pub fn of(value: f64) -> Self {
        Self { value: value as u64, samples: 1, objects: 0.0 }
    }

    pub fn add(&mut self, more: Self) {
        self.value += more.value;
        self.samples += more.samples;
        self.objects += more.objects;
    }
}

pub type Times = FxHashMap<Spot, Time>;

#[derive(Default)]
pub struct Row {
    pub name: String,
    pub threads: u64,
    pub calls: FxHashMap<u32, u64>,
    pub times: Times,
}

impl Row {
    pub fn add_times(&mut self, times: Times) {
        times.into_iter().for_each(|(spot, time)| self.times.entry(spot).or_default().add(time));
    }
}

#[derive(Default)]
pub struct Rows {
    pub all: Vec<Row>,
    by_name: FxHashMap<String, usize>,
}

impl Rows {
    pub fn named(&mut self, name: &str) -> usize {
        let name = if name.is_empty() { "(unnamed)" } else { name };
        let room = if name == UNMOUNTED_ROW { usize::MAX } else { NAMED_ROWS };
        let mut candidates = [(name.to_string(), room), (without_numbers(name), 2 * NAMED_ROWS)].into_iter();
        let fitting =
            candidates.find(|(name, limit)| self.by_name.contains_key(name) || self.all.len() < *limit);
        let name = fitting.map_or_else(|| "(other threads)".into(), |(name, _)| name);
        *self.by_name.entry(name).or_insert_with_key(|name| {
            self.all.push(Row { name: name.clone(), ..Row::default() });
            self.all.len() - 1
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_names_share_rows() {
        let mut rows = Rows::default();
        let numbered: Vec<_> = (0..1000).map(|n| rows.named(&format!("pool-1-thread-{n}"))).collect();
        assert_eq!(
            (rows.all[256].name.as_str(), numbered[255], numbered[999]),
            ("pool-*-thread-*", 255, 256)
        );
        let last = (1..1000).map(|n| rows.named(&"x".repeat(n))).max();
        assert_eq!((last, rows.all[512].name.as_str()), (Some(512), "(other threads)"));
    }
}
