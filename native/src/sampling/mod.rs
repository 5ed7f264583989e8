//! Copies the stacks of running threads, from a signal that never interrupts a system call.
//!
//! The kernel raises the signal by the thread's own CPU time, and only on its way back to user code.
//! docs/internals/sampler.md says why no other way will do.
#![allow(unsafe_code)]

mod allowance;
mod captures;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod context;
mod handler;
mod own_memory;
#[cfg_attr(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")), path = "linux.rs")]
#[cfg_attr(
    not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))),
    path = "unavailable.rs"
)]
mod system;
mod targets;

pub use captures::{Capture, LARGEST_COPY, Taken};
pub use handler::{Armed, Signal};
pub use own_memory::OwnMemory;
pub use system::{kernel_tick, queued_ns_and_runs};

/// What raised the signal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cause {
    /// The timer that the kernel looks at on each of its ticks.
    Tick,
    /// The same, and the tick came during a system call or a page fault.
    TickInKernel,
    /// The precise timer, which passes over time in the kernel.
    Fine,
}
