//! The sums of methods and edges.

use super::code;
use crate::model::{Edge, Kind, Method, Profile};
use pprof_frameworks::generated::{stable_frame, stable_name};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub(super) struct Methods {
    methods: Vec<Method>,
    indexes: FxHashMap<[String; 3], u32>,
    edges: Vec<Edge>,
    edge_indexes: FxHashMap<(Option<u32>, u32), usize>,
    /// Two rows of one profile got one name. If one called the other, the sum of their totals is too large.
    pub(super) joined_rows: bool,
    pub(super) lines_differ: bool,
}

impl Methods {
    /// Returns where each of the profile's methods went.
    pub(super) fn add(&mut self, profile: &Profile) -> Vec<u32> {
        let indexes: Vec<u32> = profile.methods.iter().map(|method| self.add_method(method)).collect();
        self.joined_rows |= indexes.iter().collect::<FxHashSet<_>>().len() < indexes.len();
        for edge in &profile.edges {
            let (caller, callee) =
                (edge.caller.map(|it| indexes[it as usize]), indexes[edge.callee as usize]);
            let index = *self.edge_indexes.entry((caller, callee)).or_insert_with(|| {
                self.edges.push(Edge { caller, callee, ..Edge::default() });
                self.edges.len() - 1
            });
            let sum = &mut self.edges[index];
            sum.calls = edge.calls.map(|calls| calls + sum.calls.unwrap_or(0)).or(sum.calls);
            sum.callee_ns = sum.callee_ns.saturating_add(edge.callee_ns);
            sum.caller_ns = sum.caller_ns.saturating_add(edge.caller_ns);
        }
        indexes
    }

    fn add_method(&mut self, method: &Method) -> u32 {
        let name =
            if method.class.is_empty() { stable_frame(&method.name) } else { stable_name(&method.name) };
        let key = [stable_name(&method.class), name, stable_name(&method.descriptor)].map(String::from);
        let index = *self.indexes.entry(key).or_insert_with_key(|key| {
            let [class, name, descriptor] = key.clone();
            self.methods.push(Method { class, name, descriptor, kind: method.kind, ..Method::default() });
            self.methods.len() as u32 - 1
        });
        let sum = &mut self.methods[index as usize];
        // A method that ran without probes in one JVM has calls that nobody counted.
        sum.calls_at_least |= method.calls_at_least || sum.kind.has_probes() != method.kind.has_probes();
        if method.kind == Kind::Probed || method.kind == Kind::Counted && !sum.kind.has_probes() {
            sum.kind = method.kind;
        }
        self.lines_differ |= code::add(sum, method);
        if sum.implements.is_empty() {
            sum.implements.clone_from(&method.implements);
        }
        sum.calls += method.calls;
        sum.self_ns += method.self_ns;
        sum.self_waiting_ns += method.self_waiting_ns;
        sum.self_samples += method.self_samples;
        sum.total_ns = sum.total_ns.saturating_add(method.total_ns);
        sum.total_waiting_ns = sum.total_waiting_ns.saturating_add(method.total_waiting_ns);
        sum.total_samples = sum.total_samples.saturating_add(method.total_samples);
        if let Some(durations) = &method.durations {
            sum.durations.get_or_insert_default().add(durations);
        }
        index
    }

    pub(super) fn finish(self) -> (Vec<Method>, Vec<Edge>) {
        (self.methods, self.edges)
    }
}
