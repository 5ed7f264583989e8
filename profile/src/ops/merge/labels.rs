//! Which threads and scopes of several profiles are one. Both lists have a cap, past which rows are shared.

use crate::model::{Interner, Scope, Thread};
use pprof_frameworks::generated::{stable_name, without_numbers};

/// Past this many, threads whose names differ only in their numbers share a row; past twice as many, all do.
const MAX_NAMED_THREADS: usize = 100;
const OTHER_THREADS: &str = "(other threads)";

#[derive(Default)]
pub(super) struct Labels {
    thread_names: Interner<String>,
    scope_names: Interner<String>,
    named_scopes: usize,
    pub(super) threads: Vec<Thread>,
    pub(super) scopes: Vec<Scope>,
}

impl Labels {
    pub(super) fn thread(&mut self, thread: &Thread, is_full: bool) -> u32 {
        let names = &mut self.thread_names;
        let own = |names: &mut Interner<String>| {
            let family = |names: &mut Interner<String>| {
                names.intern_within(without_numbers(&thread.name), 2 * MAX_NAMED_THREADS)
            };
            names.intern_within(thread.name.clone(), MAX_NAMED_THREADS).or_else(|| family(names))
        };
        let index =
            (!is_full).then(|| own(names)).flatten().unwrap_or_else(|| names.intern(OTHER_THREADS.into()));
        self.threads.resize_with(names.values().len(), || Thread {
            name: names.values()[index as usize].clone(),
            count: 0,
        });
        self.threads[index as usize].count += thread.count.max(1);
        index
    }

    pub(super) fn scope(&mut self, scope: &Scope) -> u32 {
        let names = &mut self.scope_names;
        let most =
            if scope.is_named() { Scope::LIMIT + self.scopes.len() - self.named_scopes } else { usize::MAX };
        let index = names.intern_within(stable_name(&scope.name).into(), most);
        let index = index.unwrap_or_else(|| names.intern(Scope::OTHERS.into())) as usize;
        if index == self.scopes.len() {
            self.scopes.push(Scope { name: names.values()[index].clone(), is_test: false });
            self.named_scopes += usize::from(self.scopes[index].is_named());
        }
        self.scopes[index].is_test |= scope.is_test && self.scopes[index].is_named();
        index as u32
    }
}
