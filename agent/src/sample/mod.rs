//! The sources of samples. Each emits [`Sample`]s into one [`Sink`], and knows nothing of what becomes of them.
//!
//! docs/internals/sampler.md describes the method.

mod accounts;
mod allocations;
mod collector;
mod containers;
mod described;
mod engine;
mod health;
mod names;
mod outlet;
mod pace;
mod pauses;
mod sampled_thread;
mod sampled_threads;
mod sampler;
mod shared;
mod sink;
mod stacks;
mod thinning;
mod tick_trial;
mod ticker;
mod traced;
mod unmounted;
mod waits;
mod walked;
mod watch_list;

pub use pauses::{MAX_PAUSES, Pauses};
pub use pprof_frameworks::jvm_threads::Family;
pub use sampled_threads::own_cpu;
pub use sampler::{Listening, Sampler};
pub use sink::{Activity, Frame, Precision, Sample, Sink, Stack};
