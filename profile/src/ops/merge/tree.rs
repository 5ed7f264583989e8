//! The sums of threads and call paths. Each list has a cap, past which it coarsens and loses no time.

use crate::model::{Interner, Node, PathTime, Profile, Thread};
use pprof_frameworks::generated::without_numbers;
use rustc_hash::FxHashMap;

/// Past this many, threads whose names differ only in their numbers share a row; past twice as many, all do.
const MAX_NAMED_THREADS: usize = 100;
const OTHER_THREADS: &str = "(other threads)";
/// Past this many, a new path is cut at its last known frame.
const MAX_NODES: usize = 2_000_000;
/// Past this many, a new pair of a thread and a path goes to the other threads.
const MAX_PATHS: usize = 2_000_000;

#[derive(Default)]
pub(super) struct Tree {
    threads: Vec<(Thread, FxHashMap<u32, u64>)>,
    thread_indexes: FxHashMap<String, u32>,
    nodes: Interner<Node>,
    paths: FxHashMap<(u32, u32), PathTime>,
    pub(super) was_coarsened: bool,
    /// Some went to the other threads.
    pub(super) moved_paths: bool,
}

impl Tree {
    /// Returns where each of the profile's threads and nodes went.
    pub(super) fn add(&mut self, profile: &Profile, methods: &[u32]) -> (Vec<u32>, Vec<u32>) {
        let threads: Vec<u32> =
            profile.threads.iter().map(|thread| self.add_thread(thread, methods)).collect();
        let nodes = self.add_nodes(&profile.nodes, methods);
        for path in &profile.paths {
            let (mut thread, node) = (threads[path.thread as usize], nodes[path.node as usize].0);
            if self.paths.len() >= MAX_PATHS && !self.paths.contains_key(&(thread, node)) {
                thread = self.thread_named(OTHER_THREADS);
                self.moved_paths = true;
            }
            let sum =
                self.paths.entry((thread, node)).or_insert(PathTime { thread, node, ..PathTime::default() });
            sum.running_ns += path.running_ns;
            sum.waiting_ns += path.waiting_ns;
            sum.samples += path.samples;
        }
        (threads, nodes.into_iter().map(|(index, _)| index).collect())
    }

    /// Returns where each node went, and whether its path was cut.
    fn add_nodes(&mut self, nodes: &[Node], methods: &[u32]) -> Vec<(u32, bool)> {
        let mut places: Vec<(u32, bool)> = Vec::with_capacity(nodes.len());
        for node in nodes {
            let parent = node.parent.map(|it| places[it as usize]);
            let node = Node { parent: parent.map(|(index, _)| index), method: methods[node.method as usize] };
            places.push(match parent {
                None => (self.nodes.intern(node), false),
                Some((parent, true)) => (parent, true),
                Some((parent, false)) => {
                    let index = self.nodes.intern_within(node, MAX_NODES);
                    self.was_coarsened |= index.is_none();
                    (index.unwrap_or(parent), index.is_none())
                }
            });
        }
        places
    }

    fn add_thread(&mut self, thread: &Thread, methods: &[u32]) -> u32 {
        let has_room = |name: &str, cap| self.thread_indexes.contains_key(name) || self.threads.len() < cap;
        let family = without_numbers(&thread.name);
        let index = if has_room(&thread.name, MAX_NAMED_THREADS) {
            self.thread_named(&thread.name)
        } else {
            self.thread_named(if has_room(&family, 2 * MAX_NAMED_THREADS) { &family } else { OTHER_THREADS })
        };
        let (sum, calls) = &mut self.threads[index as usize];
        sum.count += thread.count.max(1);
        for &(method, count) in &thread.calls {
            *calls.entry(methods[method as usize]).or_default() += count;
        }
        index
    }

    fn thread_named(&mut self, name: &str) -> u32 {
        *self.thread_indexes.entry(name.into()).or_insert_with(|| {
            self.threads.push((Thread { name: name.into(), ..Thread::default() }, FxHashMap::default()));
            self.threads.len() as u32 - 1
        })
    }

    pub(super) fn finish(self) -> (Vec<Thread>, Vec<Node>, Vec<PathTime>) {
        let threads = self.threads.into_iter().map(|(mut thread, calls)| {
            thread.calls = calls.into_iter().collect();
            thread.calls.sort_unstable();
            thread
        });
        let mut paths: Vec<PathTime> = self.paths.into_values().collect();
        paths.sort_unstable_by_key(|path| (path.thread, path.node));
        (threads.collect(), self.nodes.into_values(), paths)
    }
}
