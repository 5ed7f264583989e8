//! Collects what the probes counted and the sources sampled into one recording.

mod counts;
mod fold;
pub mod jvm_threads;
pub mod lines;
mod lookout;
mod recorder;
mod recording;
pub mod rows;
mod shared;
mod thread_log;
pub mod timeline;
pub mod tree;

pub use lookout::Lookout;
pub use recorder::Recorder;
pub use recording::Recording;
pub use shared::SharedRecorder;
