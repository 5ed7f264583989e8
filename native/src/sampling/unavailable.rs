//! Other systems offer no reader and no signal, so nothing else here is reached.

use super::Cause;
use crate::thread::OsThread;
use libc::{c_int, c_void};
use pprof_walker::{Memory, Registers};
use std::ops::Range;
use std::time::Duration;

pub const SIGNALS: [c_int; 0] = [];

pub type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

pub struct Reader;

impl Reader {
    pub fn candidates() -> impl Iterator<Item = Self> {
        None.into_iter()
    }

    pub fn read(&self, _address: u64, _into: &mut [u8]) -> bool {
        false
    }
}

pub fn library_segments(_inside: u64) -> Vec<Range<u64>> {
    Vec::new()
}

pub fn handler_of(_signal: c_int) -> usize {
    libc::SIG_IGN
}

pub fn is_blocked(_signal: c_int) -> bool {
    true
}

pub fn set_handler(_signal: c_int, _handler: Option<Handler>) -> bool {
    false
}

/// # Safety
/// As on Linux.
pub(super) unsafe fn with_context(
    _info: *mut libc::siginfo_t,
    _context: *mut c_void,
    _memory: &dyn Memory,
    _work: fn(Cause, u64, Registers),
) {
}

pub fn kernel_tick() -> Duration {
    Duration::from_millis(10)
}

pub fn pending_signal_limit() -> u64 {
    0
}

pub fn descriptor_limit() -> u64 {
    0
}

pub fn queued_ns_and_runs(_thread: OsThread) -> Option<(u64, u64)> {
    None
}

pub struct TickTimer;

impl TickTimer {
    pub fn new(_thread: OsThread, _signal: c_int) -> Option<Self> {
        None
    }

    pub fn start(&self, _first: Duration, _period: Duration) {}
}

pub struct FineTimer;

impl FineTimer {
    pub fn new(_thread: OsThread, _signal: c_int, _period: Duration) -> std::io::Result<Self> {
        Err(std::io::ErrorKind::Unsupported.into())
    }

    pub fn descriptor(&self) -> c_int {
        -1
    }
}

pub fn set_fine_period(_descriptor: c_int, _period: Duration) {}
