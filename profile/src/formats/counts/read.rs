//! Reads a `.counts` file, which may have been through an editor or a merge.

use super::TITLE;
use super::spelling::{parse, unescaped};
use crate::analysis::baseline::{Counts, Part, Tally, WHOLE_RUN};
use crate::model::Profile;
use crate::model::names::terminal_safe;
use pprof_options::MethodName;
use rustc_hash::FxHashMap;
use std::rc::Rc;

pub(crate) fn read(text: &str) -> Result<Profile, String> {
    let mut lines = text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty());
    let columns = lines.next().and_then(|(title, _)| title.get(TITLE.len()..)).unwrap_or_default();
    let has_bytecodes = match columns.split_whitespace().collect::<String>().as_str() {
        ":calls,method" => false,
        ":calls,bytecodes,method" => true,
        _ => return Err("its first line names columns that this version does not know; write it anew".into()),
    };
    let mut reader = Reader {
        counts: Counts { has_bytecodes, ..Counts::default() },
        part: WHOLE_RUN.into(),
        names: FxHashMap::default(),
    };
    for (line, number) in lines.filter(|(line, _)| !line.starts_with('#')) {
        reader.take(line).map_err(|fault| {
            let shown: String = line.chars().take(100).collect();
            format!("line {number} {fault}: {}", terminal_safe(&shown))
        })?;
    }
    Ok(reader.counts.into_profile())
}

struct Reader<'a> {
    counts: Counts,
    /// The part that the next line belongs to.
    part: String,
    /// Most methods stand in many scopes.
    names: FxHashMap<&'a str, Rc<MethodName>>,
}

impl<'a> Reader<'a> {
    fn take(&mut self, line: &'a str) -> Result<(), &'static str> {
        if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|mark| line.starts_with(mark)) {
            return Err("is left from a merge conflict; record the baseline again");
        }
        match split(line) {
            (word @ ("scope" | "test"), name) => self.begin_scope(name)?.is_test = word == "test",
            ("entries", count) if self.counts.is_scoped => self.part().entries = number(count)?,
            ("statements", count) if self.counts.is_scoped => self.part().statements = number(count)?,
            (calls, rest) => self.add_method(calls, rest)?,
        }
        Ok(())
    }

    fn part(&mut self) -> &mut Part {
        self.counts.parts.entry(self.part.clone()).or_insert_with(|| Part { entries: 1, ..Part::default() })
    }

    fn begin_scope(&mut self, name: &str) -> Result<&mut Part, &'static str> {
        if !self.counts.is_scoped && !self.counts.parts.is_empty() {
            return Err("starts a scope after methods that are in none");
        }
        self.counts.is_scoped = true;
        self.part = unescaped(name).ok_or("has a backslash that starts no \\u{..}")?;
        if self.counts.parts.contains_key(&self.part) {
            return Err("repeats a scope");
        }
        Ok(self.part())
    }

    fn add_method(&mut self, calls: &str, rest: &'a str) -> Result<(), &'static str> {
        let (calls_at_least, calls) =
            (calls.ends_with('+'), number(calls.strip_suffix('+').unwrap_or(calls))?);
        let (bytecodes, name) = match split(rest) {
            _ if !self.counts.has_bytecodes => (None, rest),
            ("?", name) => (None, name),
            (bytecodes, name) => (Some(number(bytecodes)?), name),
        };
        let method = match self.names.get(name) {
            Some(method) => method.clone(),
            None => {
                let method = parse(name).ok_or("names no method, such as a.Cart.add(int): void")?;
                self.names.entry(name).or_insert(method.into()).clone()
            }
        };
        match self.part().methods.insert(method, Tally { calls, calls_at_least, bytecodes }) {
            Some(_) => Err("repeats a method"),
            None => Ok(()),
        }
    }
}

/// The first word, and the rest.
fn split(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

fn number(text: &str) -> Result<u64, &'static str> {
    text.parse().map_err(|_| "lacks a count, written in digits alone")
}
