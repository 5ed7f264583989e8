//! The parts that the sentences share.

use super::work::Work;
use super::{Finding, FindingKind};
use crate::analysis::Analysis;
use crate::analysis::excludes::shell_quoted;
use crate::analysis::lookup::shortest_name;
use crate::analysis::own::Charged;
use crate::model::units::{format_count, format_duration, format_percent, plural};
use crate::model::{Figure, Frame, Kind, Method};
use pprof_frameworks::generated::is_proxy;
use std::collections::BTreeMap;

/// A line of a method. The line is 0 if it is not known.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Spot {
    pub method: u32,
    pub line: u32,
}

impl Spot {
    pub(super) fn of(frame: Frame) -> Self {
        Self { method: frame.method, line: frame.line }
    }

    pub(super) fn method<'a>(self, profile: &'a Analysis) -> &'a Method {
        &profile.methods[self.method as usize]
    }

    /// `Cart.total (Cart.java:12)`
    pub(super) fn name(self, profile: &Analysis) -> String {
        let method = self.method(profile);
        match (self.line, &method.source_file) {
            (0, _) => short_name(method),
            (line, Some(file)) => format!("{} ({file}:{line})", short_name(method)),
            (line, None) => format!("{} (line {line})", short_name(method)),
        }
    }

    /// `predicate` continues the sentence that the spot's name opens. `question` is a flag of `report`.
    pub(super) fn finding(
        self,
        profile: &Analysis,
        kind: FindingKind,
        cost_ns: u64,
        predicate: &str,
        question: &str,
    ) -> Finding {
        Finding {
            method: Some(self.method),
            line: Some(self.line).filter(|&line| line > 0),
            lines: vec![self.line],
            more: Some(format!("{question} {}", shell_quoted(&shortest_name(profile, self.method)))),
            ..Finding::new(kind, cost_ns, format!("{} {predicate}.", self.name(profile)))
        }
    }
}

/// The other end of a finding: the user's line that leads to the method in most of these samples.
pub(crate) fn leads_there(work: &Work, method: u32) -> Option<(String, Vec<Spot>)> {
    let profile = work.profile;
    let (is_own, way) = (|it: &Method| profile.own_code().contains(it), work.callers(method));
    let subject = &profile.methods[method as usize];
    // Another overload of the same name tells nothing new.
    let is_other = |it: &&Spot| short_name(it.method(profile)) != short_name(subject);
    let caller = *way.iter().find(is_other)?;
    let own = way.iter().position(|it| is_own(it.method(profile)));
    let Some(own) = own.filter(|_| !is_own(subject)) else {
        let is_news = !is_own(subject) || is_own(caller.method(profile));
        return is_news.then(|| (format!("It is called from {}.", caller.name(profile)), vec![caller]));
    };
    let (mut spots, mut through) = (vec![way[own]], Vec::new());
    if caller != way[own] {
        let (entry, last) = (short_name(way[own - 1].method(profile)), short_name(caller.method(profile)));
        through.extend((entry != last).then_some(entry));
        through.push(caller.name(profile));
        spots.push(caller);
    }
    let through =
        if through.is_empty() { String::new() } else { format!(", through {}", through.join(" and then ")) };
    Some((format!("Your code leads there at {}{through}.", way[own].name(profile)), spots))
}

impl Finding {
    /// Adds the way to its method.
    pub(super) fn reached_in(mut self, work: &Work) -> Self {
        if let Some((sentence, spots)) = self.method.and_then(|method| leads_there(work, method)) {
            self.sentence = format!("{} {sentence}", self.sentence);
            self.related.extend(spots.iter().map(|it| (it.method, it.line)));
        }
        self
    }
}

/// `1.20 s, 18.0% of all running time`
pub(super) fn share_of_all(profile: &Analysis, running_ns: u64) -> String {
    let percent = format_percent(running_ns, profile.running_ns());
    format!("{}, {percent} of all running time", format_duration(running_ns))
}

/// `Cart.total`
pub(super) fn short_name(method: &Method) -> String {
    match method.kind {
        Kind::Package | Kind::Jvm => format!("[{}]", method.class),
        Kind::Gc => "[GC pause]".into(),
        _ => without_package(&format!("{}.{}", method.class, method.name)).into(),
    }
}

/// `ArrayList.contains` for `java.util.ArrayList.contains`
pub(super) fn without_package(method: &str) -> &str {
    method.rmatch_indices('.').nth(1).map_or(method, |(at, _)| &method[at + 1..])
}

/// What the own frame had called, as a programmer would say it.
pub(crate) fn callee_name(profile: &Analysis, charged: &Charged) -> Option<String> {
    let Some(frame) = charged.callee else {
        let inside = profile.state(&charged.sample).inside.as_deref()?;
        let joins = ["java.lang.StringConcatHelper.", "java.lang.invoke.StringConcatFactory"];
        let is_concatenation = joins.iter().any(|it| inside.starts_with(it));
        return Some(if is_concatenation { "string concatenation" } else { without_package(inside) }.into());
    };
    let method = profile.method_at(frame);
    Some(if is_proxy(&method.class) { format!("a proxy's {}", method.name) } else { short_name(method) })
}

/// The method's calls, if they are known exactly.
pub(super) fn exact_calls(profile: &Analysis, method: u32) -> Option<u64> {
    profile.calls(method).known().filter(|&calls| calls > 0)
}

/// ` in 200 calls`, or nothing.
pub(super) fn in_calls(profile: &Analysis, method: u32) -> String {
    exact_calls(profile, method).map(|calls| format!(" in {}", plural(calls, "call"))).unwrap_or_default()
}

/// `1,200` or `at least 1,200`
pub(super) fn in_words(count: Figure) -> String {
    format!("{}{}", if count.is_lower_bound() { "at least " } else { "" }, format_count(count.weight()))
}

pub(super) fn grouped<K: Ord, T>(items: impl IntoIterator<Item = (K, T)>) -> BTreeMap<K, Vec<T>> {
    let mut groups: BTreeMap<K, Vec<T>> = BTreeMap::new();
    items.into_iter().for_each(|(key, item)| groups.entry(key).or_default().push(item));
    groups
}
