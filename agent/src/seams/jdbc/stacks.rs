//! The stacks above statements. Each frame and each stack is named once.

use crate::jvm::{Env, Frame};
use crate::methods::{is_hidden, is_ours, loader_kind};
use crate::probe::scopes::SqlStack;
use crate::support::lock;
use pprof_bytecode::SourceMap;
use pprof_frameworks::generated::is_proxy;
use pprof_options::Loader;
use pprof_profile::SqlFrame;
use rustc_hash::{FxHashMap, FxHashSet};
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex};

/// Room for Spring Data's and Hibernate's, which lie between the user's line and the driver.
const TRACED_FRAMES: usize = 256;
/// About 30 MB of them. A statement with a further one has no line.
const MAX_STACKS: usize = 50_000;

#[derive(Default)]
pub(super) struct Stacks {
    hasher: RandomState,
    by_hash: Mutex<FxHashMap<u64, SqlStack>>,
    frames: Mutex<FxHashMap<Frame, Option<Arc<SqlFrame>>>>,
}

impl Stacks {
    /// The calling thread's.
    pub(super) fn take(&self, env: &Env) -> Option<SqlStack> {
        let mut frames = env.own_stack_trace(TRACED_FRAMES).ok()?;
        let hash = self.hasher.hash_one(&frames);
        match &*lock(&self.by_hash) {
            known if known.len() >= MAX_STACKS || known.contains_key(&hash) => {
                return known.get(&hash).cloned();
            }
            _ => {}
        }
        let mut seen = FxHashSet::default();
        frames.retain(|it| seen.insert(*it));
        let stack = frames.into_iter().filter_map(|frame| {
            let known = lock(&self.frames).get(&frame).cloned();
            known.unwrap_or_else(|| {
                let named = named(env, frame).map(Arc::new);
                lock(&self.frames).entry(frame).or_insert(named).clone()
            })
        });
        let stack: SqlStack = stack.collect();
        Some(lock(&self.by_hash).entry(hash).or_insert(stack).clone())
    }

    pub(super) fn clear(&self) {
        (*lock(&self.by_hash), *lock(&self.frames)) = Default::default();
    }
}

/// `None` for a frame that cannot be the user's.
fn named(env: &Env, Frame { method, location }: Frame) -> Option<SqlFrame> {
    let (class, name) = (env.declaring_class(method).ok()?, env.method_name(method).ok()?);
    if is_hidden(&name.class)
        || is_ours(&name.class)
        || loader_kind(env, env.loader_of(&class).ok()?.as_deref()) == Loader::Jdk
    {
        return None;
    }
    if is_proxy(&name.class) {
        // A repository or a mapper is only an interface, and that is its proxy's first.
        let mut supertypes =
            env.supertypes(&class).ok()?.into_iter().filter_map(|it| env.class_name(&it).ok());
        let interface =
            supertypes.next().filter(|it| it == "java.lang.reflect.Proxy").and(supertypes.next())?;
        return Some(SqlFrame { class: interface, name: name.name, ..SqlFrame::default() });
    }
    let (source_file, line) = (env.source_file(&class).ok(), env.line_at(method, location).unwrap_or(0));
    let map =
        env.source_debug_extension(&class).ok().and_then(|it| SourceMap::parse(&it, source_file.as_ref()?));
    Some(SqlFrame {
        class: name.class,
        name: name.name,
        source_file,
        line: map.map_or(line, |it| it.own_line(line)),
    })
}
