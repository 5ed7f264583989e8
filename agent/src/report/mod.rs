//! Turns a recording, which knows methods by id, into a profile.

mod assemble;
mod builder;
mod entries;
mod lines;
mod measured;
mod notes;
mod origins;
mod queries;
mod scopes;
mod source_maps;
mod stacks;
mod supertypes;
#[cfg(test)]
mod tests;

pub use assemble::{assemble, assemble_samples};
pub use origins::{Origins, with_own_code};
pub use source_maps::read_source_maps;
pub use supertypes::Supertypes;
