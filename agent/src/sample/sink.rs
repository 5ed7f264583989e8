//! What a source of samples emits, and where to.

use crate::jvm::Tracked;
use crate::threads::LiveThread;
use pprof_profile::Wait;
use std::sync::Arc;
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    /// An id of the registry.
    pub method: u32,
    /// 0 if it is not known.
    pub line: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum Stack<'a> {
    /// Every frame, outermost first.
    Frames(&'a [Frame]),
    /// It could not be walked to its bottom.
    Unwalked,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Activity {
    Running,
    /// Running the JVM's own code, on behalf of the top frame.
    InJvm,
    Waiting {
        kind: Wait,
        /// The class of the monitor or the synchroniser.
        lock: Option<Arc<str>>,
        /// It waits for work, as a pool's thread does.
        idle: bool,
    },
    /// The sample takes no time. It is of one object of this size, and stands for `bytes`.
    Allocating {
        class: Arc<str>,
        size: u64,
        bytes: u64,
        /// With `live`.
        object: Option<Arc<Tracked>>,
    },
}

/// How well a stack tells where its thread was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precision {
    Exact,
    /// It is in code that was compiled before sampling began, whose tables name only the nearest safepoint.
    Coarse,
    /// JVMTI gave it at the next safepoint, in place of a signal's. This says why.
    Traced(&'static str),
}

/// A stretch of one thread's time. A platform thread's samples come in order, and do not overlap.
pub struct Sample<'a> {
    pub thread: &'a LiveThread,
    pub stack: Stack<'a>,
    /// When the thread had this stack.
    pub seen_at: Instant,
    pub start: Instant,
    pub weight_ns: u64,
    /// It is of an unmounted virtual thread, and stands for this many. They all share `thread`.
    pub unmounted: Option<f64>,
    pub activity: Activity,
    /// The scope that the thread was in; 0 for none.
    pub scope: u32,
    /// Likewise the entry.
    pub entry: u32,
    pub precision: Precision,
}

pub trait Sink: Sync {
    /// A round of sampling begins. `interval` is what is achieved at present.
    fn tick(&self, interval: Duration);

    fn take(&self, sample: &Sample);
}
