//! What every module needs.

use std::io::Write;
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::{Duration, Instant, SystemTime};

/// Tells the user something on stderr, which may be closed.
pub fn say(message: &str) {
    let _ = std::io::stderr().write_all(said(message).as_bytes());
}

pub fn said(message: &str) -> String {
    format!("pprof-jvm: {message}\n")
}

/// Locks without regard to an earlier panic: losing one update is better than losing the profile.
#[inline]
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a lock whose holder may never go on.
pub fn lock_within<T>(mutex: &Mutex<T>, patience: Duration) -> Option<MutexGuard<'_, T>> {
    let start = Instant::now();
    loop {
        match mutex.try_lock() {
            Ok(guard) => return Some(guard),
            Err(TryLockError::Poisoned(guard)) => return Some(guard.into_inner()),
            Err(TryLockError::WouldBlock) if start.elapsed() >= patience => return None,
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(1)),
        }
    }
}

/// Runs agent code for the JVM, which a panic must never reach.
#[inline]
pub fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).ok()
}

pub fn unix_ms() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64)
}

/// Makes a part of the agent, which lasts as long as the process.
pub fn forever<T>(part: T) -> &'static T {
    Box::leak(Box::new(part))
}
