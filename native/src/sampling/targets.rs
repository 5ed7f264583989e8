//! What the signal handler knows of each thread.
//!
//! It cannot use thread-local storage, which a library that was loaded later gets from `malloc`. So it looks up the
//! kernel's id in lists that only grow, and whose entries are used again.

use crate::thread::OsThread;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicI32, AtomicU64, fence};

const VACANT: u64 = 0;
const CLAIMED: u64 = u64::MAX;

/// What stays the same while a thread is sampled.
#[derive(Debug, PartialEq, Eq)]
pub struct Identity {
    pub key: u64,
    pub java_thread: u64,
    pub stack: Range<u64>,
}

#[derive(Default)]
pub struct Target {
    thread: AtomicU64,
    /// Grows before the entry is filled for another thread.
    claims: AtomicU64,
    identity: [AtomicU64; 4],
    /// Of each timer, in nanoseconds; 0 if the thread has none.
    pub tick_period: AtomicU64,
    pub fine_period: AtomicU64,
    /// The CPU time that the tick's signals have stood for, whether or not they were used.
    pub ticked_ns: AtomicU64,
    /// The descriptor of the fine timer while that is in its first period, which is shorter; otherwise -1.
    pub starting_fine_timer: AtomicI32,
    /// How much room to leave for the frames of a virtual thread.
    pub chunk_bytes: AtomicU64,
    /// The address of two numbers that are copied with the stack.
    pub label: AtomicU64,
    next: OnceLock<Box<Target>>,
}

static LISTS: [OnceLock<Box<Target>>; 256] = [const { OnceLock::new() }; 256];

fn list(thread: OsThread) -> &'static OnceLock<Box<Target>> {
    &LISTS[thread.0 as usize % LISTS.len()]
}

impl Target {
    pub fn find(thread: OsThread) -> Option<(&'static Self, Identity)> {
        let mut all = std::iter::successors(list(thread).get(), |target| target.next.get());
        all.find_map(|target| Some((&**target, target.identity_if_of(thread)?)))
    }

    /// The entry can pass to another thread meanwhile, and a mix of two stacks' bounds would span unmapped memory.
    fn identity_if_of(&self, thread: OsThread) -> Option<Identity> {
        let claims = self.claims.load(Acquire);
        (self.thread.load(Acquire) == thread.0).then_some(())?;
        let [key, java_thread, low, base] = self.identity.each_ref().map(|word| word.load(Relaxed));
        fence(Acquire);
        (self.claims.load(Relaxed) == claims).then_some(Identity { key, java_thread, stack: low..base })
    }

    pub fn claim(thread: OsThread, Identity { key, java_thread, stack }: Identity) -> &'static Self {
        let mut target = list(thread).get_or_init(Box::default);
        while target.thread.compare_exchange(VACANT, CLAIMED, AcqRel, Relaxed).is_err() {
            target = target.next.get_or_init(Box::default);
        }
        target.claims.fetch_add(1, Release);
        fence(Release);
        for (word, value) in target.identity.iter().zip([key, java_thread, stack.start, stack.end]) {
            word.store(value, Relaxed);
        }
        target.fine_period.store(0, Relaxed);
        target.ticked_ns.store(0, Relaxed);
        target.chunk_bytes.store(0, Relaxed);
        target.label.store(0, Relaxed);
        target.thread.store(thread.0, Release);
        target
    }

    pub fn vacate(&self) {
        self.thread.store(VACANT, Release);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::atomic::AtomicBool;

    #[test]
    fn an_entry_that_changes_hands_never_gives_another_threads_stack() {
        let identity = |id: u64| Identity { key: id, java_thread: id + 1, stack: id + 2..id + 3 };
        // They share a list, and so an entry.
        let ids = [1 << 40, 2 << 40];
        let is_done = AtomicBool::new(false);
        let found: Vec<_> = std::thread::scope(|scope| {
            scope.spawn(|| {
                for &id in ids.iter().cycle().take_while(|_| !is_done.load(Relaxed)) {
                    let target = Target::claim(OsThread(id), identity(id));
                    (0..4).for_each(|_| std::hint::spin_loop());
                    target.vacate();
                }
            });
            let finds = std::iter::repeat_with(|| Target::find(OsThread(ids[0]))).flatten();
            let found = finds.take(20_000).map(|(_, identity)| identity).collect();
            is_done.store(true, Relaxed);
            found
        });
        assert_eq!(found.iter().find(|&found| *found != identity(ids[0])), None);
    }
}
