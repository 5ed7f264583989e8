//! How often the collectors that stop the program have run, from the counters that `jstat` shows.

use super::structures::{Structure, read};

#[derive(Clone, Copy)]
pub struct CollectionCounters([Option<usize>; 3]);

impl CollectionCounters {
    /// `None` under `-XX:-UsePerfData`.
    pub fn find() -> Option<Self> {
        let memory = Structure::find(&["PerfMemory"])?;
        // SAFETY: the two static fields enclose the counters that are in use, which stay mapped.
        let bytes = unsafe {
            let (start, top): (usize, usize) =
                (read(memory.address("_start")?), read(memory.address("_top")?));
            (start != 0).then(|| std::slice::from_raw_parts(start as *const u8, top - start))?
        };
        // A counter's value follows its name, aligned.
        let counter = |collector| {
            let name = format!("sun.gc.collector.{collector}.invocations\0");
            let at = bytes.windows(name.len()).position(|it| it == name.as_bytes())?;
            Some((bytes.as_ptr() as usize + at + name.len()).next_multiple_of(8))
        };
        Some(Self([0, 1, 2].map(counter)))
    }

    /// The young collections, the full ones, and the pauses of G1's marking. Each counts as it begins.
    pub fn read(&self) -> [u64; 3] {
        // SAFETY: each is the address of a 64-bit counter.
        self.0.map(|address| address.map_or(0, |address| unsafe { (address as *const u64).read_volatile() }))
    }
}
