//! Reads of this process's memory that cannot fault. A signal handler may make them.

use super::system::{self, Reader};
use pprof_walker::Memory;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

pub struct OwnMemory {
    reader: Reader,
    /// The start and the end of what is read without a system call. An entry is claimed by its start.
    mapped: [[AtomicU64; 2]; 24],
}

impl OwnMemory {
    /// `None` where the kernel offers no way.
    pub fn get() -> Option<&'static Self> {
        static MEMORY: OnceLock<Option<OwnMemory>> = OnceLock::new();
        MEMORY.get_or_init(|| Reader::candidates().map(Self::new).find(Self::works)).as_ref()
    }

    fn new(reader: Reader) -> Self {
        Self { reader, mapped: Default::default() }
    }

    fn works(&self) -> bool {
        let (known, mut copy) = (std::hint::black_box(*b"readable"), [0; 8]);
        self.read(known.as_ptr() as u64, &mut copy) && copy == known
    }

    /// The library that holds this address is never unloaded.
    pub fn keep_library(&self, inside: u64) {
        system::library_segments(inside).into_iter().for_each(|segment| self.stays_mapped(segment));
    }

    fn is_mapped(&self, address: u64, end: u64) -> bool {
        let ranges = self.mapped.iter().map(|[start, end]| start.load(Relaxed)..end.load(Acquire));
        ranges.take_while(|range| range.start != 0).any(|range| range.start <= address && end <= range.end)
    }
}

impl Memory for OwnMemory {
    fn read(&self, address: u64, into: &mut [u8]) -> bool {
        let Some(end) = address.checked_add(into.len() as u64) else { return false };
        if !self.is_mapped(address, end) {
            return self.reader.read(address, into);
        }
        // SAFETY: the range is mapped for good. The JVM may write to it meanwhile, but any bytes will do.
        unsafe { std::ptr::copy_nonoverlapping(address as *const u8, into.as_mut_ptr(), into.len()) };
        true
    }

    fn stays_mapped(&self, range: Range<u64>) {
        // A claim that is wrong now comes from a misread structure.
        if range.is_empty() || [range.start, range.end - 1].iter().any(|&at| !self.reader.read(at, &mut [0]))
        {
            return;
        }
        let claims = |start: &AtomicU64| {
            start
                .compare_exchange(0, range.start, Relaxed, Relaxed)
                .unwrap_or_else(|known| known ^ range.start)
                == 0
        };
        if let Some([_, end]) = self.mapped.iter().find(|[start, _]| claims(start)) {
            end.fetch_max(range.end, Release);
        }
    }
}

#[cfg(all(test, target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod tests {
    use super::*;

    #[test]
    fn every_reader_reads_what_is_mapped_and_refuses_the_rest() {
        let readers: Vec<_> = Reader::candidates().map(OwnMemory::new).collect();
        assert!(!readers.is_empty());
        for memory in readers {
            assert!(memory.works());
            memory.stays_mapped(4096..8192);
            for address in [0, 4096, 1 << 55, u64::MAX - 3] {
                assert!(!memory.read(address, &mut [0; 8]), "{address:#x}");
            }
            static TEXT: [u8; 4] = *b"text";
            let (address, mut copy) = (TEXT.as_ptr() as u64, [0; 4]);
            memory.keep_library(address);
            assert!(
                memory.is_mapped(address, address + 4) && memory.read(address, &mut copy) && copy == TEXT
            );
        }
    }
}
