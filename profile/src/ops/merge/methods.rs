//! Which methods of several profiles are one.

use crate::analysis::{GroupBy, Row, Selection, rollup};
use crate::model::{Kind, Measure, Method, Profile, What};
use pprof_frameworks::generated::{stable_frame, stable_name};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Methods {
    /// By class, name and descriptor, with NUL between them.
    indexes: FxHashMap<String, u32>,
    methods: Vec<(Method, Coverage)>,
    pub(super) lines_differ: bool,
}

/// What the profiles so far have counted inside a method.
#[derive(Default)]
struct Coverage {
    was_counted: bool,
    ran_uncounted: bool,
    /// A checksum of their numbers. 0 is none.
    lines: u64,
}

impl Methods {
    /// Returns where each of the profile's methods went.
    pub(super) fn add(&mut self, profile: &Profile) -> Vec<Option<u32>> {
        let mut lines = vec![0_u64; profile.methods.len()];
        for count in profile.counts.iter().filter(|it| it.measure == Measure::Executions) {
            if let What::Code(code) = count.what {
                let (method, _, line) = profile.code[code as usize].place();
                let mixed = (u64::from(line) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                lines[method as usize] = lines[method as usize].wrapping_add(mixed ^ mixed >> 29);
            }
        }
        let all = profile.methods.iter().zip(rollup(profile, Selection::All, GroupBy::Method)).zip(lines);
        all.map(|((method, row), lines)| Some(self.add_method(method, &row, lines))).collect()
    }

    fn add_method(&mut self, method: &Method, row: &Row, lines: u64) -> u32 {
        let name =
            if method.class.is_empty() { stable_frame(&method.name) } else { stable_name(&method.name) };
        let names = [stable_name(&method.class), name, stable_name(&method.descriptor)];
        let at = *self.indexes.entry(names.join("\0")).or_insert_with(|| {
            let [class, name, descriptor] = names.map(String::from);
            let method = Method { class, name, descriptor, kind: method.kind, ..Method::default() };
            self.methods.push((method, Coverage::default()));
            self.methods.len() as u32 - 1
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
        coverage.ran_uncounted |=
            !is_counted && (row.own(Measure::Calls).weight() > 0 || row.samples()[1] > 0);
        sum.counts_at_least |= method.counts_at_least || coverage.was_counted && coverage.ran_uncounted;
        if is_counted && lines != 0 {
            self.lines_differ |= ![0, lines].contains(&std::mem::replace(&mut coverage.lines, lines));
        }
        at
    }

    pub(super) fn list(&self) -> Vec<Method> {
        self.methods.iter().map(|(method, _)| method.clone()).collect()
    }

    pub(super) fn take_list(&mut self) -> Vec<Method> {
        self.methods.drain(..).map(|(method, _)| method).collect()
    }
}
