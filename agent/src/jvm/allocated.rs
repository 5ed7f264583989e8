//! The bytes that a thread has allocated, as HotSpot counts them: in its retired TLABs and outside any, plus the used
//! part of its current one.

use super::Env;
use super::flags::Flags;
use super::structures::Structure;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::sync::atomic::{AtomicUsize, fence};

/// The places of the counter, and of the TLAB's start and top, in a thread's record.
static FIELDS: LazyLock<Option<[usize; 3]>> = LazyLock::new(|| {
    let (thread, buffer) = (Structure::find(&["Thread"])?, Structure::find(&["ThreadLocalAllocBuffer"])?);
    let tlab = thread.offset("_tlab")?;
    Some([thread.offset("_allocated_bytes")?, tlab + buffer.offset("_start")?, tlab + buffer.offset("_top")?])
});
/// The place of its JNI interface, or 0 until that is known.
static JNI: AtomicUsize = AtomicUsize::new(0);
/// No version's record is as large.
const MAX_RECORD: usize = 1 << 14;

/// A platform thread's record. It must not be read once the thread has ended.
#[derive(Clone, Copy)]
pub struct Allocator(usize);

pub fn counts_allocated_bytes() -> bool {
    FIELDS.is_some()
}

/// Where JDK 8's C1 refills a TLAB itself, the one that fills the heap is counted twice, which adds up to 2%. Call this
/// before the JIT starts.
pub fn count_each_tlab_once() {
    Flags::find().inspect(|flags| flags.set("FastTLABRefill", false));
}

impl Env {
    /// The calling thread, or its carrier, and its bytes.
    pub fn allocated_bytes(&self) -> Option<(Allocator, u64)> {
        if JNI.load(Relaxed) == 0 {
            let place =
                (self.raw as usize).checked_sub(self.record_of(&*self.current_platform_thread()?) as usize);
            JNI.store(place.filter(|&it| it < MAX_RECORD)?, Relaxed);
        }
        let allocator = Allocator(self.raw as usize - JNI.load(Relaxed));
        // The collector may be halfway through retiring the TLAB. A call into the JVM waits until it is done.
        let mut bytes = allocator.bytes()?;
        loop {
            // SAFETY: takes no pointers.
            unsafe { jni!(self, ExceptionCheck) };
            if std::mem::replace(&mut bytes, allocator.bytes()?) == bytes {
                return Some((allocator, bytes));
            }
        }
    }
}

impl Allocator {
    /// Reads again if the thread has changed its TLAB meanwhile.
    pub fn bytes(self) -> Option<u64> {
        loop {
            let (first, second) = (self.words()?, self.words()?);
            if first[..2] == second[..2] {
                return Some(total(first));
            }
        }
    }

    fn words(self) -> Option<[u64; 3]> {
        Some((*FIELDS)?.map(|offset| {
            fence(Acquire);
            // SAFETY: the JVM describes these fields of a living thread's record, each an aligned word.
            unsafe { ((self.0 + offset) as *const u64).read_volatile() }
        }))
    }
}

fn total([counted, start, top]: [u64; 3]) -> u64 {
    counted + if start == 0 { 0 } else { top.saturating_sub(start) }
}
