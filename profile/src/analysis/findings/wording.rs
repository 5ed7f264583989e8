//! The parts that the sentences share.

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
    pub(crate) fn name(self, profile: &Analysis) -> String {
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

/// `1.20 s, 18.0% of all running time`
pub(super) fn share_of_all(profile: &Analysis, running_ns: u64) -> String {
    let percent = format_percent(running_ns, profile.running_ns());
    format!("{}, {percent} of all running time", format_duration(running_ns))
}

/// `Cart.total`
pub(crate) fn short_name(method: &Method) -> String {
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
