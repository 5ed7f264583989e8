//! Collects what the probes counted and the sources sampled into one recording.

mod counts;
mod entries;
mod fold;
pub mod jvm_threads;
pub mod lines;
mod recorder;
mod recording;
pub mod rows;
mod shared;
pub mod slices;
mod survivors;
mod thread_log;
mod thread_recorder;
pub mod timeline;
pub mod tree;

pub use recorder::Recorder;
pub use recording::{Ending, Recording};
pub use shared::SharedRecorder;
pub use survivors::Alive;
pub use thread_recorder::ThreadRecorder;
