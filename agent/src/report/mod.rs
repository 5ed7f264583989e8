//! Turns a recording, which knows methods by id, into a profile.

mod assemble;
mod builder;
mod classes;
mod entries;
mod lines;
mod measured;
mod notes;
mod period_lines;
mod proved_calls;
mod queries;
mod scopes;
mod source_maps;
mod stacks;
#[cfg(test)]
mod tests;

pub use assemble::{assemble, assemble_samples};
pub use classes::{Classes, with_own_code};
pub use period_lines::PeriodLines;
pub use source_maps::read_source_maps;
