//! The figures by thread, in a bounded number of rows.

use pprof_profile::PathTime;
use rustc_hash::FxHashMap;

/// Past this many rows, names that differ only in their numbers share one. Past twice as many, all do.
const NAMED_ROWS: usize = 256;

#[derive(Default)]
pub struct Row {
    pub name: String,
    pub threads: u64,
    pub calls: FxHashMap<u32, u64>,
    /// By node of the tree.
    pub paths: FxHashMap<u32, PathTime>,
}

#[derive(Default)]
pub struct Rows {
    pub all: Vec<Row>,
    by_name: FxHashMap<String, usize>,
}

impl Rows {
    pub fn add_thread(&mut self, name: &str) -> usize {
        let name = if name.is_empty() { "(unnamed)" } else { name };
        let mut candidates =
            [(name.to_string(), NAMED_ROWS), (without_numbers(name), 2 * NAMED_ROWS)].into_iter();
        let fitting =
            candidates.find(|(name, limit)| self.by_name.contains_key(name) || self.all.len() < *limit);
        let name = fitting.map_or_else(|| "(other threads)".into(), |(name, _)| name);
        let row = *self.by_name.entry(name).or_insert_with_key(|name| {
            self.all.push(Row { name: name.clone(), ..Row::default() });
            self.all.len() - 1
        });
        self.all[row].threads += 1;
        row
    }

    pub fn add(&mut self, row: usize, calls: &[(u32, u64)], paths: FxHashMap<u32, PathTime>) {
        let row = &mut self.all[row];
        calls.iter().for_each(|&(id, calls)| *row.calls.entry(id).or_default() += calls);
        for (node, time) in paths {
            let total = row.paths.entry(node).or_default();
            total.running_ns += time.running_ns;
            total.waiting_ns += time.waiting_ns;
            total.samples += time.samples;
        }
    }
}

fn without_numbers(name: &str) -> String {
    let mut characters: Vec<char> = name.chars().map(|c| if c.is_ascii_digit() { '*' } else { c }).collect();
    characters.dedup_by(|next, last| (*next, *last) == ('*', '*'));
    characters.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_threads_share_rows_and_all_are_counted() {
        let mut rows = Rows::default();
        (0..1000).for_each(|n| _ = rows.add_thread(&format!("pool-1-thread-{n}")));
        assert_eq!((rows.all[256].name.as_str(), rows.all[256].threads), ("pool-*-thread-*", 744));
        (1..1000).for_each(|n| _ = rows.add_thread(&"x".repeat(n)));
        assert_eq!((rows.all.len(), rows.all.iter().map(|row| row.threads).sum::<u64>()), (513, 1999));
    }
}
