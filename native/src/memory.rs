//! Zeroed memory that costs nothing until a page of it is written.
#![allow(unsafe_code)]

use std::io;
use std::sync::atomic::{AtomicU32, AtomicU64};

/// A mapping that is never unmapped, because compiled Java code may hold its address for ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    address: usize,
    bytes: usize,
}

impl Region {
    /// Reserves `bytes` at a multiple of `alignment`. Both are multiples of the page size.
    pub fn reserve(bytes: usize, alignment: usize) -> io::Result<Self> {
        let padded = bytes + alignment;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_NORESERVE;
        // SAFETY: a new anonymous mapping overlaps nothing.
        let start = unsafe {
            libc::mmap(std::ptr::null_mut(), padded, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0)
        };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let start = start as usize;
        let address = start.next_multiple_of(alignment);
        for (from, to) in [(start, address), (address + bytes, start + padded)] {
            if from < to {
                // SAFETY: the padding is part of the mapping just made, and nothing refers to it.
                unsafe { libc::munmap(from as *mut _, to - from) };
            }
        }
        // A huge page would make one touched counter cost 2 MB.
        #[cfg(target_os = "linux")]
        // SAFETY: advice about our own mapping, which leaves its contents alone.
        unsafe {
            libc::madvise(address as *mut _, bytes, libc::MADV_NOHUGEPAGE)
        };
        Ok(Self { address, bytes })
    }

    pub fn address(self) -> usize {
        self.address
    }

    #[inline]
    pub fn longs(self, offset: usize, count: usize) -> &'static [AtomicU64] {
        assert!(offset.is_multiple_of(8) && offset + count * 8 <= self.bytes);
        // SAFETY: aligned, within a mapping that lives for ever, and valid for any bits.
        unsafe { std::slice::from_raw_parts((self.address + offset) as *const AtomicU64, count) }
    }

    #[inline]
    pub fn ints(self, offset: usize, count: usize) -> &'static [AtomicU32] {
        assert!(offset.is_multiple_of(4) && offset + count * 4 <= self.bytes);
        // SAFETY: as in `longs`.
        unsafe { std::slice::from_raw_parts((self.address + offset) as *const AtomicU32, count) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::atomic::Ordering::Relaxed;

    #[test]
    fn a_region_is_aligned_zeroed_and_writable_to_its_end() {
        let region = Region::reserve(1 << 20, 1 << 26).unwrap();
        assert_eq!(region.address() % (1 << 26), 0);
        let last = &region.longs((1 << 20) - 8, 1)[0];
        assert_eq!(last.swap(7, Relaxed), 0);
        assert_eq!(last.load(Relaxed), 7);
    }
}
