//! The sums of scopes.

use crate::model::{Profile, Run, Scope};
use pprof_frameworks::generated::stable_name;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Scopes {
    /// Each with its calls and its bytecodes by method.
    scopes: Vec<(Scope, [FxHashMap<u32, u64>; 2])>,
    indexes: FxHashMap<String, u32>,
}

impl Scopes {
    /// Returns where each of the profile's scopes went.
    pub(super) fn add(&mut self, profile: &Profile, methods: &[u32]) -> Vec<u32> {
        profile.scopes.iter().map(|scope| self.add_scope(scope, methods)).collect()
    }

    fn add_scope(&mut self, scope: &Scope, methods: &[u32]) -> u32 {
        let name = stable_name(&scope.name);
        let own_rows =
            [Scope::ONE_TIME, Scope::OTHERS].iter().filter(|it| self.indexes.contains_key(**it)).count();
        let has_room = self.scopes.len() - own_rows < Scope::LIMIT || self.indexes.contains_key(&*name);
        let name = if has_room || !scope.is_named() { &name } else { Scope::OTHERS };
        let index = *self.indexes.entry(name.into()).or_insert_with(|| {
            self.scopes.push((Scope { name: name.into(), ..Scope::default() }, Default::default()));
            self.scopes.len() as u32 - 1
        });
        let (sum, by_method) = &mut self.scopes[index as usize];
        let add = |sum: &mut u64, more: u64| *sum = sum.saturating_add(more);
        sum.is_test |= scope.is_test && sum.is_named();
        add(&mut sum.entries, scope.entries);
        add(&mut sum.statements, scope.statements);
        add(&mut sum.running_ns, scope.running_ns);
        add(&mut sum.waiting_ns, scope.waiting_ns);
        for (sums, pairs) in by_method.iter_mut().zip([&scope.calls, &scope.bytecodes]) {
            pairs
                .iter()
                .for_each(|&(method, count)| add(sums.entry(methods[method as usize]).or_default(), count));
        }
        index
    }

    /// Keeps only the figures that every profile of the `run` had.
    pub(super) fn finish(self, run: &Run) -> Vec<Scope> {
        let scopes = self.scopes.into_iter().map(|(mut scope, by_method)| {
            [scope.calls, scope.bytecodes] = by_method.map(|sums| {
                let mut pairs: Vec<_> = sums.into_iter().collect();
                pairs.sort_unstable();
                pairs
            });
            scope.calls.retain(|_| run.mode.records_calls());
            scope.bytecodes.retain(|_| run.mode.records_lines());
            if !run.mode.records_samples() {
                (scope.running_ns, scope.waiting_ns) = (0, 0);
            }
            scope
        });
        scopes.collect()
    }
}
