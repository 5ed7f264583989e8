//! Which threads and scopes of several profiles are one. Both lists have a cap, past which rows are shared.

use crate::model::{Histogram, Interner, Profile, Query, Scope, SqlFrame, Thread};
use pprof_frameworks::generated::{stable_name, without_numbers};

/// Past this many, threads whose names differ only in their numbers share a row; past twice as many, all do.
const MAX_NAMED_THREADS: usize = 100;
const OTHER_THREADS: &str = "(other threads)";

#[derive(Default)]
pub(crate) struct Labels {
    thread_names: Interner<String>,
    scope_names: Interner<String>,
    named_scopes: usize,
    pub(super) sql_frames: Interner<SqlFrame>,
    pub threads: Vec<Thread>,
    pub scopes: Vec<Scope>,
}

impl Labels {
    pub fn thread(&mut self, thread: &Thread, is_full: bool) -> u32 {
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

    pub fn scope(&mut self, scope: &Scope) -> u32 {
        let names = &mut self.scope_names;
        let most =
            if scope.is_named() { Scope::LIMIT + self.scopes.len() - self.named_scopes } else { usize::MAX };
        let index = names.intern_within(stable_name(&scope.name).into(), most);
        let index = index.unwrap_or_else(|| names.intern(Scope::OTHERS.into())) as usize;
        if index == self.scopes.len() {
            self.scopes.push(Scope {
                name: names.values()[index].clone(),
                durations: Some(Histogram::default()),
                ..Scope::default()
            });
            self.named_scopes += usize::from(self.scopes[index].is_named());
        }
        self.scopes[index].is_test |= scope.is_test && self.scopes[index].is_named();
        // Percentiles of only some of its entries would mislead.
        let durations = &mut self.scopes[index].durations;
        *durations = durations.take().zip(scope.durations.as_ref()).map(|(mut sum, more)| {
            sum.add(more);
            sum
        });
        index as u32
    }

    /// `scopes` says where each of the profile's scopes went.
    pub(super) fn add_queries(&mut self, profile: &Profile, scopes: &[u32]) {
        let stable = |it: &SqlFrame| SqlFrame { class: stable_name(&it.class).into(), ..it.clone() };
        let frames: Vec<u32> =
            profile.sql_frames.iter().map(|it| self.sql_frames.intern(stable(it))).collect();
        let moved = |mut query: Query| {
            query.stacks.iter_mut().flat_map(|it| &mut it.frames).for_each(|it| *it = frames[*it as usize]);
            query
        };
        for (from, &to) in profile.scopes.iter().zip(scopes) {
            let to = &mut self.scopes[to as usize];
            for (sum, more) in [(&mut to.queries, &from.queries), (&mut to.pings, &from.pings)] {
                *sum = Query::joined(std::mem::take(sum).into_iter().chain(more.iter().cloned().map(moved)));
            }
        }
    }
}
