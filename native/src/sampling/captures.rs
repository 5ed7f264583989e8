//! The buffers that signal handlers fill and the sampler empties. Neither ever waits for the other.

use crate::memory::Region;
use pprof_walker::{Epoch, Registers, Snapshot, ThreadView};
use std::cell::UnsafeCell;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::{Duration, Instant};

pub const LARGEST_COPY: usize = 1 << 20;
/// How many buffers there are of each size. Only pages that a copy has reached take memory.
const SIZES: [(usize, usize); 3] = [(256, 24 << 10), (48, 128 << 10), (8, LARGEST_COPY)];

const FREE: u8 = 0;
const OWNED: u8 = 1;
const READY: u8 = 2;

/// All of a sample but its bytes.
#[derive(Clone, Copy)]
pub struct Taken {
    /// As given when the thread was armed.
    pub key: u64,
    pub label: [u32; 2],
    /// The CPU time that it stands for.
    pub period: Duration,
    pub at: Instant,
    pub(super) view: ThreadView,
    pub(super) registers: Registers,
    pub(super) start: u64,
    pub(super) base: u64,
    pub(super) stack_bytes: usize,
    pub(super) chunk_bytes: usize,
}

struct Buffer {
    address: usize,
    bytes: usize,
    taken: UnsafeCell<Option<Taken>>,
}

// SAFETY: a buffer is touched only by whoever moved its state to `OWNED`.
unsafe impl Sync for Buffer {}

pub struct Captures {
    states: Box<[AtomicU8]>,
    buffers: Box<[Buffer]>,
}

/// A filled buffer, which is free again when this is dropped.
pub struct Capture<'a> {
    pub taken: Taken,
    bytes: &'a [u8],
    state: &'a AtomicU8,
}

impl Captures {
    pub fn new() -> Option<Self> {
        let sizes = SIZES.iter().flat_map(|&(count, bytes)| std::iter::repeat_n(bytes, count));
        let mut end = Region::reserve(sizes.clone().sum(), 1 << 16).ok()?.address();
        let buffer = |bytes| {
            end += bytes;
            Buffer { address: end - bytes, bytes, taken: None.into() }
        };
        Some(Self {
            states: sizes.clone().map(|_| FREE.into()).collect(),
            buffers: sizes.map(buffer).collect(),
        })
    }

    fn claim(&self, index: usize, from: u8) -> bool {
        let state = &self.states[index];
        state.load(Relaxed) == from && state.compare_exchange(from, OWNED, Acquire, Relaxed).is_ok()
    }

    /// Has `copy` fill a buffer of at least this size, or else of the largest. Does nothing if none is free.
    pub(super) fn fill(&self, bytes: usize, copy: impl FnOnce(&mut [u8]) -> Taken) {
        let first = self.buffers.partition_point(|buffer| buffer.bytes < bytes.min(LARGEST_COPY));
        let Some(index) = (first..self.buffers.len()).find(|&index| self.claim(index, FREE)) else { return };
        let buffer = &self.buffers[index];
        // SAFETY: the buffer is ours, and lies in a mapping that lives for ever.
        unsafe {
            *buffer.taken.get() =
                Some(copy(std::slice::from_raw_parts_mut(buffer.address as *mut u8, buffer.bytes)));
        }
        self.states[index].store(READY, Release);
    }

    /// The filled buffers, oldest first.
    pub fn take(&self) -> Vec<Capture<'_>> {
        let ready = (0..self.buffers.len()).filter(|&index| self.claim(index, READY));
        let capture = |index: usize| {
            let buffer = &self.buffers[index];
            // SAFETY: the buffer is ours until the capture is dropped.
            let (taken, bytes) = unsafe {
                (*buffer.taken.get(), std::slice::from_raw_parts(buffer.address as *const u8, buffer.bytes))
            };
            Some(Capture { taken: taken?, bytes, state: &self.states[index] })
        };
        let mut captures: Vec<_> = ready.filter_map(capture).collect();
        captures.sort_unstable_by_key(|capture| capture.taken.at);
        captures
    }
}

impl Capture<'_> {
    pub fn snapshot(&self, epoch: Epoch) -> Snapshot<'_> {
        let Taken { view: ThreadView { state, anchor }, registers, start, base, .. } = self.taken;
        let (stack, rest) = self.bytes.split_at(self.taken.stack_bytes);
        let chunks = &rest[..self.taken.chunk_bytes];
        Snapshot { state, anchor, registers: Some(registers), stack, start, base, chunks, epoch }
    }
}

impl Drop for Capture<'_> {
    fn drop(&mut self) {
        self.state.store(FREE, Release);
    }
}
