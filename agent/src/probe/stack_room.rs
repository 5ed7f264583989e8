//! Whatever a native opens, a later native must be able to close. If that later call overflowed the stack, a scope
//! would stay open for good. So the opening call overflows instead, before it has changed anything.

use super::shim::Shim;
use super::thread_counters::ThreadCounters;
use crate::jvm::Env;
use std::hint::black_box;
use std::sync::atomic::Ordering::Relaxed;

/// A closing call can lie deeper by a few frames of the Java API, and by those that a deoptimisation unfolds.
pub const TO_CLOSE: usize = 8 << 10;
/// For the JDK's code that a request of the Java API runs: an initialiser that overflows spoils its class for ever.
/// It is well within the 80 KB that HotSpot leaves to a native method.
pub const FOR_REQUEST: usize = 24 << 10;

/// Whether Java code could be called `bytes` further down the stack. If not, a `StackOverflowError` is pending.
#[inline]
pub fn require(env: &Env, shim: &Shim, counters: &ThreadCounters, bytes: usize) -> bool {
    let address = (&raw const bytes).addr().saturating_sub(bytes);
    address >= counters.usable_stack.load(Relaxed)
        || call_below(env, shim, address) && {
            counters.usable_stack.store(address, Relaxed);
            true
        }
}

#[cold]
#[inline(never)]
fn call_below(env: &Env, shim: &Shim, address: usize) -> bool {
    let padding = [0u8; 1 << 10];
    let has_room = if black_box(&padding).as_ptr().addr() > address {
        call_below(env, shim, address)
    } else {
        shim.class().is_none_or(|class| env.call_for_caller(class, c"touchStack"))
    };
    black_box(&padding);
    has_room
}
