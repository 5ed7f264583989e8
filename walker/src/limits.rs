//! Bounds on work and memory, which hold whatever the JVM's memory says.

/// Feature releases whose frames are known.
pub const VERSIONS: std::ops::RangeInclusive<u32> = 8..=27;

/// No address is this high, so adding offsets and sizes to one cannot overflow.
pub const ADDRESS: u64 = 1 << 56;
pub const TABLE_ENTRIES: u64 = 10_000;
pub const C_STRING: usize = 256;
pub const DEBUG_EXTENSION: usize = 1 << 20;
pub const CODE_HEAPS: u32 = 8;
pub const SEGMENT_HOPS: usize = 4096;
pub const BLOB_HEADER: usize = 512;
pub const CODE_BYTES: u64 = 1 << 20;
pub const PC_DESCRIPTIONS: u64 = 1 << 18;
pub const INLINING_DEPTH: usize = 256;
pub const FRAMES: usize = 1 << 16;
pub const SUPERCLASSES: usize = 64;
pub const CHUNKS: usize = 64;

/// The caches are emptied when one of them passes its limit.
pub const CACHED_METHODS: usize = 40_000;
pub const CACHED_CODE_BYTES: usize = 12 << 20;
