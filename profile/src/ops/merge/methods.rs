//! Which methods of several profiles are one.

use crate::analysis::Analysis;
use crate::model::{Interner, Kind, Measure, Method};
use pprof_frameworks::generated::{stable_frame, stable_name};

#[derive(Default)]
pub(super) struct Methods {
    names: Interner<[String; 3]>,
    methods: Vec<(Method, Coverage)>,
    pub(super) lines_differ: bool,
}

/// What the profiles so far have counted inside a method.
#[derive(Default)]
struct Coverage {
    was_counted: bool,
    ran_uncounted: bool,
    lines: Vec<u32>,
}

impl Methods {
    /// Returns where each of the profile's methods went.
    pub(super) fn add(&mut self, profile: &Analysis) -> Vec<Option<u32>> {
        (0..profile.methods.len() as u32).map(|index| Some(self.add_method(profile, index))).collect()
    }

    fn add_method(&mut self, profile: &Analysis, index: u32) -> u32 {
        let (method, row) = (&profile.methods[index as usize], &profile.rows[index as usize]);
        let name =
            if method.class.is_empty() { stable_frame(&method.name) } else { stable_name(&method.name) };
        let key = [stable_name(&method.class), name, stable_name(&method.descriptor)].map(String::from);
        let at = self.names.intern(key);
        self.methods.resize_with(self.names.values().len(), || {
            let [class, name, descriptor] = self.names.values()[at as usize].clone();
            (Method { class, name, descriptor, kind: method.kind, ..Method::default() }, Coverage::default())
        });
        let (sum, coverage) = &mut self.methods[at as usize];
        // A method that ran without probes in one JVM has calls that nobody counted.
        sum.calls_at_least |= method.calls_at_least || sum.kind.has_probes() != method.kind.has_probes();
        if method.kind == Kind::Probed || method.kind == Kind::Counted && !sum.kind.has_probes() {
            sum.kind = method.kind;
        }
        sum.is_bridge |= method.is_bridge;
        sum.inlined_lines.extend(&method.inlined_lines);
        sum.source_file = sum.source_file.take().or_else(|| method.source_file.clone());
        if sum.implements.is_empty() {
            sum.implements.clone_from(&method.implements);
        }
        if let Some(durations) = &method.durations {
            sum.durations.get_or_insert_default().add(durations);
        }

        let is_counted = row.own(Measure::Bytecodes).is_recorded();
        coverage.was_counted |= is_counted;
        coverage.ran_uncounted |= !is_counted && (profile.calls(index).weight() > 0 || row.samples()[1] > 0);
        sum.counts_at_least |= method.counts_at_least || coverage.was_counted && coverage.ran_uncounted;
        if is_counted {
            let lines = profile.lines(Some(index)).filter(|it| it.count().is_recorded());
            let lines: Vec<u32> = lines.map(|it| it.line).collect();
            if !lines.is_empty() {
                self.lines_differ |= !coverage.lines.is_empty() && coverage.lines != lines;
                coverage.lines = lines;
            }
        }
        at
    }

    pub(super) fn list(&self) -> Vec<Method> {
        self.methods.iter().map(|(method, _)| method.clone()).collect()
    }
}
