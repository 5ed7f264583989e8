//! Zeroed memory that costs nothing until a page of it is written.
#![allow(unsafe_code)]

use std::io;
use std::sync::atomic::AtomicU64;

const READ_WRITE: libc::c_int = libc::PROT_READ | libc::PROT_WRITE;
/// The flag that asks for an address in the first 2 GB.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
const LOW: Option<libc::c_int> = Some(libc::MAP_32BIT);
#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
const LOW: Option<libc::c_int> = None;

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
        let start = map(padded, 0)?;
        let address = start.next_multiple_of(alignment);
        for (from, to) in [(start, address), (address + bytes, start + padded)] {
            if from < to {
                // SAFETY: the padding is part of the mapping just made, and nothing refers to it.
                unsafe { libc::munmap(from as *mut _, to - from) };
            }
        }
        Ok(Self { address, bytes })
    }

    /// Reserves `bytes` in the first 2 GB where the system can do that, and anywhere otherwise.
    pub fn reserve_low(bytes: usize) -> io::Result<Self> {
        map(bytes, LOW.unwrap_or(0)).or_else(|_| map(bytes, 0)).map(|address| Self { address, bytes })
    }

    /// Maps `bytes` exactly at `address`, if nothing is there.
    pub(crate) fn at(address: usize, bytes: usize) -> io::Result<Self> {
        let start = map_near(address, bytes, READ_WRITE, 0)?;
        if start != address {
            // SAFETY: the mapping was just made, and nothing refers to it.
            unsafe { libc::munmap(start as *mut _, bytes) };
            return Err(io::ErrorKind::AddrInUse.into());
        }
        Ok(Self { address, bytes })
    }

    /// The region with more mapped at its end, so that it has `bytes`.
    pub(crate) fn grown(self, bytes: usize) -> io::Result<Self> {
        if bytes > self.bytes {
            Self::at(self.address + self.bytes, bytes - self.bytes)?;
        }
        Ok(Self { bytes: bytes.max(self.bytes), ..self })
    }

    /// # Safety
    /// The `bytes` at `address` are those of an earlier region.
    #[inline]
    pub(crate) unsafe fn from_parts(address: usize, bytes: usize) -> Self {
        Self { address, bytes }
    }

    pub fn bytes(self) -> usize {
        self.bytes
    }

    /// The region without its first `bytes`, a multiple of 8.
    pub fn after(self, bytes: usize) -> Self {
        assert!(bytes.is_multiple_of(8) && bytes <= self.bytes);
        Self { address: self.address + bytes, bytes: self.bytes - bytes }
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
}

/// The start of `bytes` in the first 2 GB that are vacant now.
pub(crate) fn low_vacancy(bytes: usize) -> Option<usize> {
    let start = map_near(0, bytes, libc::PROT_NONE, LOW?).ok()?;
    // SAFETY: the mapping was just made, and nothing refers to it.
    unsafe { libc::munmap(start as *mut _, bytes) };
    Some(start)
}

/// The address space that `ulimit -v` still allows, if there is such a limit and the system tells what is in use.
pub(crate) fn allowance() -> Option<usize> {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: `getrlimit` writes only `limit`, and `sysconf` nothing.
    let page = unsafe {
        libc::getrlimit(libc::RLIMIT_AS, &mut limit);
        libc::sysconf(libc::_SC_PAGESIZE) as usize
    };
    let limit = (limit.rlim_cur != libc::RLIM_INFINITY).then_some(limit.rlim_cur as usize)?;
    let pages: usize = std::fs::read_to_string("/proc/self/statm").ok()?.split(' ').next()?.parse().ok()?;
    Some(limit.saturating_sub(pages * page))
}

fn map(bytes: usize, placement: libc::c_int) -> io::Result<usize> {
    map_near(0, bytes, READ_WRITE, placement)
}

fn map_near(hint: usize, bytes: usize, access: libc::c_int, placement: libc::c_int) -> io::Result<usize> {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_NORESERVE | placement;
    // SAFETY: without `MAP_FIXED`, a new anonymous mapping overlaps nothing.
    let start = unsafe { libc::mmap(hint as *mut _, bytes, access, flags, -1, 0) };
    if start == libc::MAP_FAILED {
        return Err(io::Error::last_os_error());
    }
    // A huge page would make one touched counter cost 2 MB.
    #[cfg(target_os = "linux")]
    // SAFETY: advice about our own mapping, which leaves its contents alone.
    unsafe {
        libc::madvise(start, bytes, libc::MADV_NOHUGEPAGE)
    };
    Ok(start as usize)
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
