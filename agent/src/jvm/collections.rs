//! What the collectors have done, from the counters that `jstat` shows. There are none under `-XX:-UsePerfData`.

use super::structures::{Structure, read};

/// Its address.
#[derive(Clone, Copy)]
pub struct Counter(usize);

impl Counter {
    pub fn find(name: &str) -> Option<Self> {
        let memory = Structure::find(&["PerfMemory"])?;
        // SAFETY: the two static fields enclose the counters that are in use, which stay mapped.
        let bytes = unsafe {
            let (start, top): (usize, usize) =
                (read(memory.address("_start")?), read(memory.address("_top")?));
            (start != 0).then(|| std::slice::from_raw_parts(start as *const u8, top - start))?
        };
        // A counter's value follows its name, aligned.
        let name = format!("{name}\0");
        let at = bytes.windows(name.len()).position(|it| it == name.as_bytes())?;
        Some(Self((bytes.as_ptr() as usize + at + name.len()).next_multiple_of(8)))
    }

    pub fn read(self) -> u64 {
        // SAFETY: it is the address of a 64-bit counter.
        unsafe { (self.0 as *const u64).read_volatile() }
    }
}

/// How often the collectors that stop the program have run.
#[derive(Clone, Copy)]
pub struct CollectionCounters([Option<Counter>; 3]);

impl CollectionCounters {
    pub fn find() -> Option<Self> {
        let counters = [0, 1, 2].map(|it| Counter::find(&format!("sun.gc.collector.{it}.invocations")));
        counters.iter().any(Option::is_some).then_some(Self(counters))
    }

    /// The young collections, the full ones, and the pauses of G1's marking. Each counts as it begins.
    pub fn read(&self) -> [u64; 3] {
        self.0.map(|counter| counter.map_or(0, Counter::read))
    }
}
