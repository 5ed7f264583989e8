//! Unwinds copies of HotSpot's thread stacks. Knows nothing of JVMTI or of signals.
//!
//! A [`Walker`] sees the JVM only through a [`Snapshot`] and a [`Memory`], and trusts neither: whatever they
//! hold, it returns frames or a [`Failure`]. docs/internals/sampler.md describes the method.

#![forbid(unsafe_code)]

mod chunks;
mod classes;
mod code_cache;
mod compiled;
mod cpu;
mod error;
mod layout;
mod limits;
mod memory;
mod methods;
mod objects;
pub mod recording;
mod snapshot;
mod stream;
mod tables;
mod thread;
mod top;
mod undescribed;
mod unwind;
mod walker;

pub use chunks::ChunkReader;
pub use cpu::Cpu;
pub use error::{Failure, Unsupported};
pub use memory::Memory;
pub use methods::{Frame, Method, MethodRef};
pub use snapshot::{Anchor, Epoch, Registers, Snapshot, ThreadState};
pub use thread::{ThreadLayout, ThreadView};
pub use walker::Walker;
