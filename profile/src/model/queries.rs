//! A scope's SQL, statement by statement.

use super::compact::{is_default, stored_as_array};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// All the executions of one text in one scope.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Query {
    /// With `?` for every literal.
    pub text: String,
    /// A batch is one.
    pub count: u64,
    /// Wall time, until the driver returned.
    pub ns: u64,
    /// How many of the executions were batches.
    #[serde(skip_serializing_if = "is_default")]
    pub batches: u64,
    /// The sizes of those, added up.
    #[serde(skip_serializing_if = "is_default")]
    pub batched: u64,
    #[serde(skip_serializing_if = "is_default")]
    pub largest_batch: u64,
    /// They add up to at most `count`.
    #[serde(skip_serializing_if = "is_default")]
    pub stacks: Vec<SqlStack>,
    /// Only some executions' stacks were taken, so their counts are estimates.
    #[serde(skip_serializing_if = "is_default")]
    pub stacks_sampled: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "StoredStack", into = "StoredStack")]
pub struct SqlStack {
    pub count: u64,
    /// Indexes into the profile's `sql_frames`, innermost first, without the JDK's.
    pub frames: Vec<u32>,
}

/// A frame above a statement. A Spring Data repository's is named after its interface, and has line 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "StoredFrame", into = "StoredFrame")]
pub struct SqlFrame {
    pub class: String,
    pub name: String,
    pub source_file: Option<String>,
    pub line: u32,
}

stored_as_array!(SqlStack as StoredStack { count: u64, frames: Vec<u32> });
stored_as_array!(SqlFrame as StoredFrame { class: String, name: String, source_file: Option<String>, line: u32 });

impl Query {
    /// The most texts that a scope has rows for.
    pub const LIMIT: usize = 10_000;
    /// The row for those past the limit.
    pub const OTHERS: &str = "(other statements)";
    /// The row for statements whose text the agent could not see.
    pub const UNKNOWN: &str = "(text unknown)";

    /// Joins the rows that have one text, and the stacks that are equal. The most frequent come first.
    pub fn joined(queries: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut by_text: FxHashMap<String, Self> = FxHashMap::default();
        for mut query in queries {
            if by_text.len() >= Self::LIMIT && !by_text.contains_key(&query.text) {
                query.text = Self::OTHERS.into();
            }
            by_text.entry(std::mem::take(&mut query.text)).or_default().add(query);
        }
        let mut joined: Vec<Self> = by_text.into_iter().map(|(text, it)| Self { text, ..it }).collect();
        for query in &mut joined {
            let mut counts: FxHashMap<Vec<u32>, u64> = FxHashMap::default();
            query.stacks.drain(..).for_each(|it| *counts.entry(it.frames).or_default() += it.count);
            query.stacks.extend(counts.into_iter().map(|(frames, count)| SqlStack { count, frames }));
            query.stacks.sort_unstable_by(|a, b| (b.count, &a.frames).cmp(&(a.count, &b.frames)));
        }
        joined.sort_unstable_by(|a, b| (b.count, &a.text).cmp(&(a.count, &b.text)));
        joined
    }

    /// All but its text.
    pub fn add(&mut self, other: Self) {
        self.count += other.count;
        self.ns += other.ns;
        self.batches += other.batches;
        self.batched += other.batched;
        self.largest_batch = self.largest_batch.max(other.largest_batch);
        self.stacks.extend(other.stacks);
        self.stacks_sampled |= other.stacks_sampled;
    }

    /// Its figures that add up.
    pub(super) fn sums(&self) -> impl Iterator<Item = u64> {
        [self.count, self.ns, self.batches, self.batched]
            .into_iter()
            .chain(self.stacks.iter().map(|it| it.count))
    }
}
