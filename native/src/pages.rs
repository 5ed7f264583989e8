//! Reads and clears a large table of counters at a cost that follows the pages in use, not its size.
#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// Up to this many words, reading them all is cheaper than a system call.
const FEW_WORDS: usize = 1 << 13;
const LINE_WORDS: usize = 16;

/// Calls `visit` with the index and the value of each word that is not zero. They are part of a
/// [`Region`](crate::memory::Region). With `only_recent`, it may miss those that have not been written for long.
pub fn each_nonzero(words: &[AtomicU64], only_recent: bool, mut visit: impl FnMut(usize, u64)) {
    let ranges = if words.len() > FEW_WORDS { touched(words, only_recent) } else { None };
    for range in ranges.unwrap_or_else(|| std::iter::once(0..words.len()).collect()) {
        for (first, line) in range.clone().step_by(LINE_WORDS).zip(words[range].chunks(LINE_WORDS)) {
            // Most lines are all zeroes, and one test for each is faster than one for each word.
            if line.iter().fold(0, |any, word| any | word.load(Relaxed)) != 0 {
                let values = (first..).zip(line.iter().map(|word| word.load(Relaxed)));
                values.filter(|&(_, value)| value != 0).for_each(|(index, value)| visit(index, value));
            }
        }
    }
}

/// Gives the whole pages of a large table back to the system, which zeroes them. The caller has zeroed the words
/// that it used, and nobody writes to them meanwhile.
pub fn give_back(words: &[AtomicU64]) {
    let Range { start, end } = words.as_ptr_range();
    let (start, end) =
        ((start as usize).next_multiple_of(page_bytes()), end as usize / page_bytes() * page_bytes());
    if cfg!(target_os = "linux") && words.len() > 4 * FEW_WORDS && start < end {
        // SAFETY: the pages lie within `words`, which are valid as zeroes too.
        unsafe { libc::madvise(start as *mut _, end - start, libc::MADV_DONTNEED) };
    }
}

pub(crate) fn page_bytes() -> usize {
    // SAFETY: it only returns a number.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// The words on pages that are in use.
fn touched(words: &[AtomicU64], only_recent: bool) -> Option<Vec<Range<usize>>> {
    let (page, start) = (page_bytes(), words.as_ptr() as usize);
    let pages = start / page..(start + size_of_val(words)).div_ceil(page);
    // Reading maps the first page, so a sandbox that reports none gives itself away.
    std::hint::black_box(words[0].load(Relaxed));
    let in_use = if only_recent { in_memory(&pages) } else { in_memory_or_swap(&pages) };
    let index = |number: usize| ((number * page).saturating_sub(start) / 8).min(words.len());
    let used = pages.zip(in_use.filter(|it| it[0] & 1 != 0)?).filter(|it| it.1 & 1 != 0);
    Some(used.map(|(number, _)| index(number)..index(number + 1)).collect())
}

/// The low bit of a byte for each page. It takes a tenth of the time of the page map.
fn in_memory(pages: &Range<usize>) -> Option<Vec<u8>> {
    let (mut bytes, page) = (vec![0u8; pages.len()], page_bytes());
    // SAFETY: it writes one byte for each page, and reads none of them.
    let status = unsafe {
        libc::mincore((pages.start * page) as *mut _, pages.len() * page, bytes.as_mut_ptr().cast())
    };
    (status == 0).then_some(bytes)
}

fn in_memory_or_swap(pages: &Range<usize>) -> Option<Vec<u8>> {
    use std::os::unix::fs::FileExt;
    const PRESENT_OR_SWAPPED: u64 = 0b11 << 62;
    let mut entries = vec![[0; 8]; pages.len()];
    let map = std::fs::File::open("/proc/self/pagemap").ok()?;
    map.read_exact_at(entries.as_flattened_mut(), pages.start as u64 * 8).ok()?;
    Some(entries.into_iter().map(|it| (u64::from_ne_bytes(it) & PRESENT_OR_SWAPPED != 0).into()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::Region;

    #[test]
    fn only_pages_in_use_are_read_and_no_word_is_missed() {
        let words = Region::reserve(1 << 24, 1 << 16).unwrap().longs(24, 1 << 20);
        let written = [0, 508, 509, 70_000, words.len() - 1];
        written.iter().for_each(|&index| words[index].store(7, Relaxed));
        let mut found = Vec::new();
        [false, true]
            .into_iter()
            .for_each(|recent| each_nonzero(words, recent, |index, _| found.push(index)));
        assert_eq!(found, [written, written].concat());
        if let Some(ranges) = touched(words, false) {
            assert!(ranges.len() <= 4, "{ranges:?}");
            give_back(words);
            assert_eq!(touched(words, false).unwrap().len(), 2);
        }
    }
}
