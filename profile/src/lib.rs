//! The one profile model, its readers and its writers. Knows nothing of the JVM.

mod histogram;
mod model;

pub use histogram::Histogram;
pub use model::*;
