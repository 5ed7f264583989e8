//! Draws virtual threads at random from the sets in which the JDK keeps them for its thread dumps.
//!
//! JVMTI does not list them, and its events would make each dearer. Reading these sets costs the program nothing.

use crate::jvm::{Env, FieldId, Global, Local, Object, Result};
use std::ffi::CStr;

/// A draw from one set ends after this many of its table's bins that are in use, or that many of any kind. A table
/// never shrinks, so it may be all but empty.
const USED_BINS: usize = 64;
const BINS: i32 = 4096;
/// The sets share this many threads.
const THREADS: usize = 96;
const SET: &CStr = c"Ljava/util/Set;";

/// With the number that it stands for.
pub type Drawn<'e> = (Local<'e>, f64);

pub struct Containers {
    /// The threads that belong to no executor. `-Djdk.trackAllThreads=false` leaves it empty.
    loose: Global,
    /// Of weak references to the executors' containers.
    registry: Global,
    /// Each class of container, with the fields that lead to its set.
    kinds: Vec<(Global, Vec<FieldId>)>,
    referent: FieldId,
    /// A `StructuredTaskScope` is only in a list that its owner has.
    innermost_scope: FieldId,
    outer_scope: FieldId,
    map: FieldId,
    table: FieldId,
    key: FieldId,
    next: FieldId,
}

impl Containers {
    pub fn find(env: &Env) -> Result<Self> {
        let field = |class, name, descriptor| env.field(&*env.find_class(class)?, name, descriptor);
        let set = |class, name| env.kept(env.static_object(&*env.find_class(class)?, name, SET));
        let kind = |class, name, descriptor, rest: Option<FieldId>| -> Result<_> {
            let path = [field(class, name, descriptor)?].into_iter().chain(rest).collect();
            Ok((env.kept(env.find_class(class))?, path))
        };
        let (node, scope) =
            (c"java/util/concurrent/ConcurrentHashMap$Node", c"Ljdk/internal/vm/StackableScope;");
        Ok(Self {
            loose: set(c"jdk/internal/vm/ThreadContainers$RootContainer$TrackingRootContainer", c"VTHREADS")?,
            registry: set(c"jdk/internal/vm/ThreadContainers", c"CONTAINER_REGISTRY")?,
            kinds: vec![
                kind(c"jdk/internal/vm/SharedThreadContainer", c"virtualThreads", SET, None)?,
                kind(c"java/util/concurrent/ThreadPerTaskExecutor", c"threads", SET, None)?,
                kind(
                    c"jdk/internal/misc/ThreadFlock$ThreadContainerImpl",
                    c"flock",
                    c"Ljdk/internal/misc/ThreadFlock;",
                    Some(field(c"jdk/internal/misc/ThreadFlock", c"threads", SET)?),
                )?,
            ],
            referent: field(c"java/lang/ref/Reference", c"referent", c"Ljava/lang/Object;")?,
            innermost_scope: field(c"java/lang/Thread", c"headStackableScopes", scope)?,
            outer_scope: field(c"jdk/internal/vm/StackableScope", c"previous", scope)?,
            map: field(
                c"java/util/concurrent/ConcurrentHashMap$KeySetView",
                c"map",
                c"Ljava/util/concurrent/ConcurrentHashMap;",
            )?,
            table: field(
                c"java/util/concurrent/ConcurrentHashMap",
                c"table",
                c"[Ljava/util/concurrent/ConcurrentHashMap$Node;",
            )?,
            key: field(node, c"key", c"Ljava/lang/Object;")?,
            next: field(node, c"next", c"Ljava/util/concurrent/ConcurrentHashMap$Node;")?,
        })
    }

    /// A sample of the threads that are `wanted`. `owners` are the threads that are known anyway, and not wanted.
    pub fn draw<'e, 'o>(
        &self,
        env: &'e Env,
        owners: impl Iterator<Item = &'o Object>,
        wanted: impl Fn(&Object) -> bool,
    ) -> Vec<Drawn<'e>> {
        let mut sets = vec![self.members(env, &self.loose, 1.0)];
        for (reference, weight) in self.members(env, &self.registry, 1.0) {
            sets.extend(
                env.object_field(&reference, self.referent).and_then(|it| self.inside(env, &it, weight)),
            );
        }
        sets.extend(owners.flat_map(|owner| self.owned_by(env, owner, 1.0)));
        let mut drawn = Vec::new();
        while !sets.is_empty() {
            sets.iter_mut().for_each(|set| set.retain(|(thread, _)| wanted(thread)));
            let share = THREADS.div_ceil(sets.iter().filter(|set| !set.is_empty()).count().max(1));
            for mut set in std::mem::take(&mut sets) {
                let thinning = (set.len() as f64 / share as f64).max(1.0);
                fastrand::shuffle(&mut set);
                for (thread, weight) in set.into_iter().take(share) {
                    sets.extend(self.owned_by(env, &thread, weight * thinning));
                    drawn.push((thread, weight * thinning));
                }
            }
        }
        drawn
    }

    fn owned_by<'e>(&self, env: &'e Env, thread: &Object, weight: f64) -> Vec<Vec<Drawn<'e>>> {
        let scopes = chain(env, env.object_field(thread, self.innermost_scope), self.outer_scope);
        scopes.filter_map(|scope| self.inside(env, &scope, weight)).collect()
    }

    fn inside<'e>(&self, env: &'e Env, container: &Object, weight: f64) -> Option<Vec<Drawn<'e>>> {
        let (_, path) = self.kinds.iter().find(|(class, _)| env.is_instance(container, class))?;
        let first = env.object_field(container, path[0])?;
        let set = path[1..].iter().try_fold(first, |holder, &field| env.object_field(&holder, field))?;
        Some(self.members(env, &set, weight))
    }

    /// The members in a stretch of the set's table. A bin that is just moving to a larger table has no key, and is missed.
    fn members<'e>(&self, env: &'e Env, set: &Object, weight: f64) -> Vec<Drawn<'e>> {
        let table = env.object_field(set, self.map).and_then(|map| env.object_field(&map, self.table));
        let Some(table) = table else { return Vec::new() };
        let length = env.array_length(&table);
        let start = fastrand::i32(0..length);
        let bin = |step| Some((step, env.element(&table, (start + step) % length)?));
        let mut used: Vec<_> = (0..length.min(BINS)).filter_map(bin).take(USED_BINS + 1).collect();
        // To count the bin that ended the draw would overstate how full the table is.
        let bins = used.drain(USED_BINS.min(used.len())..).next().map_or(length.min(BINS), |(step, _)| step);
        let nodes = used.into_iter().flat_map(|(_, first)| chain(env, Some(first), self.next));
        let weight = weight * length as f64 / bins as f64;
        nodes.filter_map(|node| Some((env.object_field(&node, self.key)?, weight))).collect()
    }
}

/// The objects of a linked list.
pub fn chain<'e>(env: &'e Env, first: Option<Local<'e>>, next: FieldId) -> impl Iterator<Item = Local<'e>> {
    std::iter::successors(first, move |object| env.object_field(object, next))
}
