//! Finds the program's own method that led to another, from call sites or edges.

use super::Analysis;
use crate::model::{Method, Profile, SiteKind};
use pprof_options::{Loader, is_jdk_class};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;

pub(crate) fn is_jdk(class: &str) -> bool {
    // A proxy's methods are those of the program's own interfaces.
    is_jdk_class(class, Loader::System) && !class.contains("$Proxy")
}

/// A place that calls a method.
#[derive(Clone, Copy)]
pub(crate) struct Call {
    pub caller: u32,
    pub callee: u32,
    /// 0 if it is not known.
    pub line: u32,
    pub count: u64,
}

impl Call {
    /// `Cart.java:12`, as far as that is known.
    pub fn position(&self, profile: &Profile) -> Option<String> {
        position(&profile.methods[self.caller as usize], self.line)
    }
}

pub(crate) fn position(method: &Method, line: u32) -> Option<String> {
    (line > 0).then(|| match &method.source_file {
        Some(file) => format!("{file}:{line}"),
        None => format!("line {line}"),
    })
}

pub(crate) struct Callers<'a> {
    profile: &'a Analysis<'a>,
    /// By the name and descriptor that a site calls: the class that it names, and the call without its callee.
    sites: FxHashMap<&'a str, Vec<(&'a str, Call)>>,
}

impl<'a> Callers<'a> {
    pub fn new(profile: &'a Analysis<'a>) -> Self {
        let mut sites: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for site in profile.sites(None).filter(|it| it.kind == SiteKind::Call && it.count.weight() > 0) {
            if let Some((class, member)) = site.target.rsplit_once('.') {
                let call = Call {
                    caller: site.code.method,
                    callee: 0,
                    line: site.code.line,
                    count: site.count.weight(),
                };
                sites.entry(member).or_default().push((class, call));
            }
        }
        Self { profile, sites }
    }

    /// Climbs from `method` through the callers that are `present`, and gives each call that it meets whose
    /// caller is `wanted`. The most frequent way comes first.
    pub fn climb(
        &self,
        method: u32,
        present: impl Fn(u32) -> bool,
        wanted: impl Fn(u32) -> bool,
    ) -> Vec<Call> {
        let (mut seen, mut found) = (FxHashSet::from_iter([method]), Vec::new());
        let mut pending = self.of(method, &present);
        while let Some(call) = pending.pop() {
            if !seen.insert(call.caller) {
                continue;
            }
            if wanted(call.caller) {
                found.push(call)
            } else {
                pending.extend(self.of(call.caller, &present))
            }
        }
        found
    }

    /// The likeliest comes last.
    pub fn of(&self, callee: u32, present: &impl Fn(u32) -> bool) -> Vec<Call> {
        let method = &self.profile.methods[callee as usize];
        let sites = self.sites.get(format!("{}{}", method.name, method.descriptor).as_str());
        let sites = sites.into_iter().flatten().filter(|(_, call)| present(call.caller));
        let (related, others): (Vec<_>, Vec<_>) = sites
            .partition(|(class, _)| *class == method.class || method.implements.iter().any(|it| it == class));
        // A site names an inherited method by the subclass.
        let sites = if related.is_empty() && !method.name.starts_with('<') { others } else { related };
        let mut calls: Vec<Call> = sites.iter().map(|(_, call)| Call { callee, ..*call }).collect();
        if self.sites.is_empty() {
            let edges = self.profile.edges().iter().filter(|it| it.callee == callee);
            calls.extend(edges.filter_map(|edge| {
                let caller = edge.caller.filter(|&it| present(it))?;
                Some(Call { caller, callee, line: 0, count: edge.calls.unwrap_or(edge.callee_ns) })
            }));
        }
        if calls.is_empty() {
            calls.extend(self.enclosing(method, present).map(|caller| Call {
                caller,
                callee,
                line: 0,
                count: 0,
            }));
        }
        calls.sort_by_key(|call| (call.count, Reverse(call.caller)));
        calls
    }

    /// The method in whose source a lambda stands. No site names a lambda's body.
    fn enclosing(&self, lambda: &Method, present: &impl Fn(u32) -> bool) -> Option<u32> {
        let (name, _) = lambda.name.strip_prefix("lambda$")?.rsplit_once('$')?;
        let mut methods = self.profile.methods.iter().zip(0..);
        methods
            .find(|&(it, index)| it.name == name && it.class == lambda.class && present(index))
            .map(|it| it.1)
    }
}
