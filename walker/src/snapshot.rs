//! One thread at one moment.

use crate::memory::{Values, address};

/// What the JVM says that a thread is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ThreadState {
    #[default]
    Java,
    Vm,
    Native,
    Blocked,
    /// A virtual thread without a carrier, whose frames are all on the heap.
    Unmounted,
}

/// The last Java frame, which the JVM notes whenever a thread leaves Java code. `sp` is 0 if there is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Anchor {
    pub sp: u64,
    pub fp: u64,
    pub pc: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Registers {
    pub pc: u64,
    pub sp: u64,
    pub fp: u64,
    /// Those in which the interpreter keeps its place: rax, rbx and r13 on x86-64, and x13, x19 and x22 on AArch64.
    pub interpreter: [u64; 3],
    /// AArch64's x30.
    pub link: u64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Snapshot<'a> {
    pub state: ThreadState,
    pub anchor: Anchor,
    /// `None` if the thread stood still and was copied from outside.
    pub registers: Option<Registers>,
    /// The stack from the address `start` on. It ends before `base` if it did not fit.
    pub stack: &'a [u8],
    pub start: u64,
    pub base: u64,
    /// What a [`crate::ChunkReader`] copied at the same moment.
    pub chunks: &'a [u8],
    pub epoch: Epoch,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Epoch {
    /// Differs between two snapshots if a class may have been unloaded or redefined between them.
    pub methods: u64,
    /// The same for unloading alone.
    pub classes: u64,
    /// Classes have been unloaded since the snapshot, and others may have their addresses by now.
    pub is_outdated: bool,
}

impl Snapshot<'_> {
    /// The address that is stored at `at`, or 0 if something else is.
    pub(crate) fn word(&self, at: u64) -> Option<u64> {
        self.stack.u64(at.checked_sub(self.start)?).map(address)
    }

    /// The same, `index` words from `origin`.
    pub(crate) fn slot(&self, origin: u64, index: i64) -> Option<u64> {
        self.raw_slot(origin, index).map(address)
    }

    /// Whatever is stored there, such as a signed return address or a negative number.
    pub(crate) fn raw_slot(&self, origin: u64, index: i64) -> Option<u64> {
        self.stack.u64(origin.checked_add_signed(index * 8)?.checked_sub(self.start)?)
    }

    pub(crate) fn is_cut_short(&self) -> bool {
        self.start.saturating_add(self.stack.len() as u64) < self.base
    }
}
