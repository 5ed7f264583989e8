//! Reads a `.counts` file, which may have been through an editor or a merge.

use super::TITLE;
use super::spelling::{parse, unescaped};
use crate::analysis::baseline::{Counts, Methods, Part, Role, Tally, WHOLE_RUN};
use crate::model::Profile;
use crate::model::names::terminal_safe;
use pprof_options::MethodName;
use rustc_hash::FxHashMap;
use std::rc::Rc;

pub(crate) fn read(text: &str) -> Result<Profile, String> {
    let mut lines = text
        .lines()
        .flat_map(|line| line.split('\r'))
        .map(str::trim)
        .zip(1..)
        .filter(|(line, _)| !line.is_empty());
    let columns = lines.next().and_then(|(title, _)| title.get(TITLE.len()..)).unwrap_or_default();
    let has_bytecodes = match columns.split_whitespace().collect::<String>().as_str() {
        ":calls,method" => false,
        ":calls,bytecodes,method" => true,
        _ => return Err("its first line names columns that this version does not know; write it anew".into()),
    };
    let mut reader = Reader {
        counts: Counts { has_bytecodes, ..Counts::default() },
        part: Some(WHOLE_RUN.into()),
        names: FxHashMap::default(),
    };
    for (line, number) in lines.filter(|(line, _)| !line.starts_with('#')) {
        reader.take(line).map_err(|fault| {
            let shown: String = line.chars().take(100).collect();
            format!("line {number} {fault}: {}", terminal_safe(&shown))
        })?;
    }
    let has_totals = reader.names.values().any(|it| Role::of_row(it).is_some());
    if has_totals && reader.counts.summed.is_none() {
        return Err("it lacks the line \"all scopes\", so it was cut short; write it anew".into());
    }
    Ok(reader.counts.into_profile())
}

struct Reader<'a> {
    counts: Counts,
    /// The part that the next line belongs to, or none for all scopes.
    part: Option<String>,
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
            ("java", version) => self.counts.run.jvm = text(version)?,
            ("include", pattern) => self.counts.run.include.push(text(pattern)?),
            ("exclude", pattern) => self.counts.run.exclude.push(text(pattern)?),
            ("whole", "scopes") => self.counts.run.has_whole_scopes = true,
            ("all", "scopes") if self.counts.is_scoped => {
                self.counts.summed.get_or_insert_default();
                self.part = None;
            }
            ("sql", rest) if self.counts.is_scoped => {
                let (count, query) = split(rest);
                self.part()?.queries.insert(text(query)?, number(count)?);
            }
            ("entries", count) if self.counts.is_scoped => self.part()?.entries = number(count)?,
            ("statements", count) if self.counts.is_scoped => self.part()?.statements = number(count)?,
            (calls, rest) => self.add_method(calls, rest)?,
        }
        Ok(())
    }

    fn part(&mut self) -> Result<&mut Part, &'static str> {
        let name = self.part.clone().ok_or("belongs to no scope")?;
        Ok(self.counts.parts.entry(name).or_insert_with(|| Part { entries: 1, ..Part::default() }))
    }

    fn begin_scope(&mut self, name: &str) -> Result<&mut Part, &'static str> {
        if !self.counts.is_scoped && !self.counts.parts.is_empty() {
            return Err("starts a scope after methods that are in none");
        }
        self.counts.is_scoped = true;
        if self.counts.parts.contains_key(self.part.insert(text(name)?)) {
            return Err("repeats a scope");
        }
        self.part()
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
        let methods: &mut Methods = match self.part {
            Some(_) => &mut self.part()?.methods,
            None => self.counts.summed.get_or_insert_default(),
        };
        match methods.insert(method, Tally { calls, calls_at_least, bytecodes }) {
            Some(_) => Err("repeats a method"),
            None => Ok(()),
        }
    }
}

/// The first word, and the rest.
fn split(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

fn text(spelled: &str) -> Result<String, &'static str> {
    unescaped(spelled).ok_or("has a backslash that starts no \\u{..}")
}

fn number(text: &str) -> Result<u64, &'static str> {
    text.parse().map_err(|_| "lacks a count, written in digits alone")
}
