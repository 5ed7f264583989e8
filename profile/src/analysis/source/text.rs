//! What can be told from a source file without parsing it: its package, where a method lies, and whether the
//! method can have been compiled from it.

use crate::analysis::Site;
use crate::model::{Method, SiteKind};
use std::ops::RangeInclusive;

/// How far from its known lines a method's declaration and end are looked for.
const REACH: usize = 200;
const CONTEXT_LINES: usize = 2;
/// What `javac` calls although the source does not say so.
const IMPLICIT_CALLS: [&str; 15] = [
    "addSuppressed",
    "append",
    "clone",
    "close",
    "desiredAssertionStatus",
    "equals",
    "getClass",
    "hashCode",
    "hasNext",
    "iterator",
    "next",
    "ordinal",
    "requireNonNull",
    "toString",
    "valueOf",
];

pub(super) struct Text {
    pub lines: Vec<String>,
    /// With slashes.
    pub package: String,
}

impl Text {
    pub fn new(bytes: &[u8]) -> Self {
        let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n");
        let lines: Vec<String> = text.split_terminator(['\n', '\r']).map(String::from).collect();
        // Scala may spread a package over several clauses.
        let clauses = lines.iter().filter_map(|line| line.trim_start().strip_prefix("package "));
        let names: Vec<&str> = clauses.filter_map(|it| it.trim_start().split([';', ' ']).next()).collect();
        Self { package: names.join(".").replace('.', "/").replace('`', ""), lines }
    }

    /// The numbers of the method's lines, from those that have figures, which are in order.
    pub fn extent(&self, method: &Method, known: &[usize]) -> RangeInclusive<usize> {
        let (first, last) = (known[0], known[known.len() - 1]);
        let above = first.saturating_sub(REACH).max(1)..=first.min(self.lines.len());
        let body = above.rev().find(|&number| declares(self.line(number), method)).and_then(|start| {
            let depth = indent(self.line(start));
            let ends = |&number: &usize| {
                let line = self.line(number);
                has_code(line) && indent(line) <= depth && !line.trim_start().starts_with([')', '{'])
            };
            let next = (start + 1..=self.lines.len().min(last + REACH)).find(ends)?;
            let is_brace = self.line(next).trim_start().starts_with('}') && indent(self.line(next)) == depth;
            let end = if is_brace { next } else { (start..next).rfind(|&it| has_code(self.line(it)))? };
            (end >= first).then_some(start..=end.max(last))
        });
        let lines = body.unwrap_or(first.saturating_sub(CONTEXT_LINES).max(1)..=last + CONTEXT_LINES);
        *lines.start()..=self.lines.len().min(*lines.end())
    }

    /// Why the method cannot have been compiled from this text, if that shows.
    pub fn misfit<'a>(
        &self,
        method: &Method,
        known: &[usize],
        sites: impl Iterator<Item = Site<'a>>,
    ) -> Option<String> {
        if let Some(number) = known.iter().find(|&&number| number > self.lines.len()) {
            return Some(format!("the class has code at line {number}, past the file's end"));
        }
        // Only javac's habits are known well enough to say more.
        method.source_file.as_ref().filter(|name| name.ends_with(".java"))?;
        // It gives line 1 to code that it makes up.
        if let Some(number) = known.iter().find(|&&number| number > 1 && !has_code(self.line(number))) {
            return Some(format!("the class has code at line {number}, where the file has none"));
        }
        // Lombok's methods have the line of an annotation.
        let calls = sites.filter(|it| it.kind == SiteKind::Call && it.code.line > 0);
        let calls = calls.filter(|it| !self.line(it.code.line as usize).contains('@'));
        let named = calls.filter_map(|site| Some((site.code.line, explicit_name(site.target)?)));
        let (found, missing): (Vec<_>, Vec<_>) =
            named.partition(|&(number, name)| self.line(number as usize).contains(name));
        let is_written = self.line(*self.extent(method, known).start()).contains(&method.name);
        let &(number, name) = missing.first().filter(|_| is_written && missing.len() > found.len())?;
        Some(format!("the class calls {name} at line {number}, and the file does not"))
    }

    fn line(&self, number: usize) -> &str {
        self.lines.get(number.wrapping_sub(1)).map_or("", String::as_str)
    }
}

fn explicit_name(target: &str) -> Option<&str> {
    let (class, name) = target.split('(').next()?.rsplit_once('.')?;
    let is_unboxing = class.starts_with("java.lang.") && name.ends_with("Value");
    let is_made_up =
        name.contains(['<', '$']) || class.starts_with("java.lang.invoke.") || class == "invokedynamic";
    (!is_unboxing && !is_made_up && !IMPLICIT_CALLS.contains(&name)).then_some(name)
}

/// Whether the line has the method's name, before a parenthesis and after nothing but modifiers and a type.
fn declares(line: &str, method: &Method) -> bool {
    let is_constructor = method.name == "<init>";
    let name =
        if is_constructor { method.class.rsplit(['.', '$']).next().unwrap_or("") } else { &method.name };
    let Some((before, _)) = line.split_once(&format!("{name}(")).filter(|_| has_code(line)) else {
        return false;
    };
    let is_statement =
        |word| matches!(word, "return" | "new" | "throw" | "else" | "yield" | "assert" | "case");
    let last_word = before.split_whitespace().next_back();
    before.ends_with(char::is_whitespace)
        && !before.contains(['=', '{', ';'])
        && !before.split_whitespace().any(is_statement)
        && last_word.map_or(is_constructor, |it| it.ends_with(is_end_of_type) && !matches!(it, "->" | ">"))
}

fn is_end_of_type(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '>' | ']')
}

fn has_code(line: &str) -> bool {
    let line = line.trim();
    let opens_comment = line.starts_with("/*") && line.split_once("*/").is_none_or(|it| it.1.is_empty());
    !(opens_comment
        || matches!(line, "" | "*" | "*/")
        || line.starts_with("//")
        || line.starts_with("import "))
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}
