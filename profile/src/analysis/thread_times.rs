//! Each thread's part of the profile's time.

use crate::analysis::weighted_stacks::weighted_stacks;
use crate::model::Profile;
use crate::model::apportion::apportion;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ThreadTime {
    pub running_ns: u64,
    pub waiting_ns: u64,
    pub idle_ns: u64,
    /// The samples that found the thread running.
    pub samples: u64,
}

impl Profile {
    /// By the threads' indexes. They add up to the methods' times. Where those were measured, a method's time
    /// is shared among the threads by their samples in it or, if it has none, by their calls of it.
    pub fn thread_times(&self) -> Vec<ThreadTime> {
        let mut times = vec![ThreadTime::default(); self.threads.len()];
        let mut unsampled: FxHashMap<u32, (u64, Vec<usize>, Vec<u64>)> = FxHashMap::default();
        for stack in weighted_stacks(self) {
            match stack.thread {
                Some(thread) => {
                    times[thread as usize].running_ns += stack.running_ns;
                    times[thread as usize].waiting_ns += stack.waiting_ns;
                }
                None => unsampled.entry(stack.method).or_default().0 = stack.running_ns,
            }
        }
        for (index, thread) in self.threads.iter().enumerate() {
            for (method, calls) in &thread.calls {
                if let Some((_, threads, weights)) = unsampled.get_mut(method) {
                    threads.push(index);
                    weights.push(*calls);
                }
            }
        }
        for (ns, threads, calls) in unsampled.into_values() {
            for (thread, share) in threads.into_iter().zip(apportion(ns, &calls)) {
                times[thread].running_ns += share;
            }
        }
        self.paths.iter().for_each(|path| times[path.thread as usize].samples += path.samples);
        self.idle_paths().for_each(|path| times[path.thread as usize].idle_ns += path.waiting_ns);
        times
    }
}
