//! What the collections since the last look have shown about the objects that are left.

use crate::jvm::CollectionCounters;
use crate::jvm::flags::Flags;
use crate::sample::Pauses;
use std::time::Instant;

#[derive(Default)]
pub struct Evidence {
    /// The young garbage that was made before this is gone.
    pub young_until: Option<Instant>,
    /// Old garbage went along with it.
    pub is_whole: bool,
}

pub enum Collector {
    /// Serial, Parallel or G1, with the counts at the last look.
    Counted(CollectionCounters, [u64; 3]),
    /// ZGC or Shenandoah, which clear weak references only when they mark the whole heap.
    Concurrent,
    Unknown,
}

impl Collector {
    pub fn find() -> Self {
        let Some(flags) = Flags::find() else { return Self::Unknown };
        if flags.text("ShenandoahGCMode").is_some_and(|mode| mode == "generational") {
            Self::Unknown
        } else if flags.has_concurrent_collector() {
            Self::Concurrent
        } else {
            CollectionCounters::find().map_or(Self::Unknown, |it| Self::Counted(it, it.read()))
        }
    }

    /// `None` while a collection is under way.
    pub fn evidence(&mut self, pauses: &Pauses) -> Option<Evidence> {
        let Self::Counted(counters, last) = self else {
            return Some(Evidence { young_until: None, is_whole: matches!(self, Self::Concurrent) });
        };
        let counts = counters.read();
        let pause_ended = pauses.last_end();
        pauses.current().is_none().then_some(())?;
        let before = std::mem::replace(last, counts);
        Some(Evidence {
            young_until: pause_ended.filter(|_| counts[..2] != before[..2]),
            is_whole: counts[1..] != before[1..],
        })
    }
}
