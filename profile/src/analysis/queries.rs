//! Which lines of the user's cause a statement.

use super::Analysis;
use crate::model::units::{format_count, three_digits};
use crate::model::{Method, Query, SqlFrame, ranked};

pub(crate) struct Causes<'a> {
    frames: &'a [SqlFrame],
    is_own: Vec<bool>,
}

/// The innermost line of the user's, and the repository's method that it called. Each may be missing.
pub(crate) struct Cause<'a> {
    pub line: Option<&'a SqlFrame>,
    pub through: Option<&'a SqlFrame>,
    /// An estimate, if the query's stacks were sampled.
    pub count: u64,
    /// The user's lines on the most frequent stack, innermost first.
    pub lines: Vec<&'a SqlFrame>,
}

impl<'a> Causes<'a> {
    pub fn of(profile: &'a Analysis) -> Self {
        let is_own = |it: &SqlFrame| {
            let method = Method { class: it.class.clone(), name: it.name.clone(), ..Method::default() };
            profile.own_code().contains(&method)
        };
        Self { frames: &profile.sql_frames, is_own: profile.sql_frames.iter().map(is_own).collect() }
    }

    /// The most frequent first.
    pub fn behind(&self, query: &Query) -> Vec<Cause<'a>> {
        let frame = |index: u32| &self.frames[index as usize];
        let is_line = |it: &u32| frame(*it).source_file.is_some() || frame(*it).line > 0;
        let own =
            |stack: usize| query.stacks[stack].frames.iter().copied().filter(|&it| self.is_own[it as usize]);
        let key = |stack| (own(stack).find(is_line), own(stack).next().filter(|it| !is_line(it)));
        let keys: Vec<_> = (0..query.stacks.len()).map(key).collect();
        let counts = ranked(keys.iter().zip(&query.stacks).map(|(key, it)| (*key, it.count)));
        let cause = |(key, count): ((Option<u32>, Option<u32>), u64)| Cause {
            line: key.0.map(frame),
            through: key.1.map(frame),
            count,
            lines: keys
                .iter()
                .position(|it| *it == key)
                .into_iter()
                .flat_map(own)
                .filter(is_line)
                .map(frame)
                .collect(),
        };
        counts.into_iter().map(cause).collect()
    }
}

impl Cause<'_> {
    /// `Cart.java:12, through Prices.findById`. `None` if the user's code is not on the stack.
    pub fn name(&self) -> Option<String> {
        let names: Vec<_> = self.line.into_iter().chain(self.through).map(place).collect();
        (!names.is_empty()).then(|| names.join(", through "))
    }
}

/// `Cart.java:12`, or else `Cart.total`
pub(crate) fn place(frame: &SqlFrame) -> String {
    match &frame.source_file {
        Some(file) if frame.line > 0 => format!("{file}:{}", frame.line),
        _ => format!("{}.{}", frame.class.rsplit('.').next().unwrap_or_default(), frame.name),
    }
}

/// `6` or `6.25`
pub(crate) fn mean(sum: u64, count: u64) -> String {
    match sum.checked_rem(count) {
        Some(0) => format_count(sum / count),
        Some(_) => three_digits(sum as f64 / count as f64),
        None => String::new(),
    }
}
