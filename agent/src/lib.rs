//! The JVMTI agent. Data flows one way: [`transform`] puts probes into classes, the probes write to each
//! thread's block ([`probe`]), [`record`] collects the blocks, and [`assemble`] makes the profile.

mod assemble;
mod budget;
mod control;
mod inspect;
mod jvm;
mod lifecycle;
mod measured;
mod notes;
mod output;
mod overrides;
mod planner;
mod probe;
mod record;
mod registry;
mod retransform;
mod service;
mod session;
mod transform;

use std::io::Write;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Tells the user something on stderr, which may be closed.
fn say(message: &str) {
    let _ = writeln!(std::io::stderr(), "pprof-jvm: {message}");
}

/// Locks without regard to an earlier panic: losing one update is better than losing the profile.
#[inline]
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
