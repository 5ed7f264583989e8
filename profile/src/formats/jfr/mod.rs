//! JDK Flight Recorder's format. A file is a series of chunks, each with its own types, constants and events.

mod bytes;
mod chunk;
mod constants;
mod events;
mod metadata;
mod pass;
mod read;
mod recording;
mod schema;
mod stacks;
mod stream;
mod timeline;
mod times;
mod weights;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;

const MAGIC: &[u8] = b"FLR\0";
const HEADER_BYTES: usize = 68;
/// The ids of the two kinds of event that no metadata describes.
const METADATA: u64 = 0;
const CHECKPOINT: u64 = 1;
const ACC_NATIVE: u64 = 0x100;
/// The type of the constant that holds our whole stored profile, gzipped and in Base64. No event refers to it, so
/// `jfr print` does not show it and `jfr scrub` drops it.
const STORED: &str = "pprof.Profile";

pub(crate) fn is_jfr(start: &[u8]) -> bool {
    start.starts_with(MAGIC)
}
