//! The virtual threads that every round looks at.
//!
//! A random draw tells well where a crowd waits, but seldom finds the few threads that do something else. So the
//! threads with the rarest stacks are watched, and the draw stands only for the others. Whichever are watched, the
//! totals are right on average.

use super::sink::Frame;
use crate::jvm::{Env, Global, Local, Object, Weak};
use rustc_hash::FxHashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

const WATCHED: usize = 48;
const NEWCOMERS: i32 = 32;

#[derive(Default)]
pub struct WatchList(Vec<Weak>);

impl WatchList {
    pub fn threads<'e>(&self, env: &'e Env) -> impl Iterator<Item = Local<'e>> {
        self.0.iter().filter_map(|thread| thread.get(env))
    }

    /// Chooses among the threads of a round, each with its stack if it is parked. Of equals, the earlier stays.
    pub fn choose(&mut self, env: &Env, seen: Vec<(Local, Option<Arc<[Frame]>>)>) {
        let mut alike = FxHashMap::default();
        let rank =
            |(thread, stack)| (*alike.entry(stack).and_modify(|count| *count += 1).or_insert(0), thread);
        let mut ranked: Vec<_> = seen.into_iter().map(rank).collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        self.0 = ranked.iter().take(WATCHED).filter_map(|(_, thread)| Weak::new(env, thread)).collect();
    }
}

/// The threads that started last, until the next round takes them.
pub struct Newcomers {
    ring: Global,
    added: AtomicI32,
}

impl Newcomers {
    pub fn new(env: &Env, class: &Object) -> Option<Self> {
        Some(Self { ring: env.kept(env.new_array(class, NEWCOMERS)).ok()?, added: 0.into() })
    }

    pub fn add(&self, env: &Env, thread: &Object) {
        env.set_element(&self.ring, self.added.fetch_add(1, Relaxed).rem_euclid(NEWCOMERS), Some(thread));
    }

    /// How many have started since the last call.
    pub fn take_count(&self) -> u32 {
        self.added.swap(0, Relaxed) as u32
    }

    pub fn take<'e>(&self, env: &'e Env) -> impl Iterator<Item = Local<'e>> {
        (0..NEWCOMERS)
            .filter_map(|at| env.element(&self.ring, at).inspect(|_| env.set_element(&self.ring, at, None)))
    }
}
