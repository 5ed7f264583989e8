//! Deriving, storing, printing, merging and comparing profiles, through the crate's public interface.

mod agreement;
mod baseline;
mod build;
mod changes;
mod conclusion;
mod derive;
mod detailed;
mod diff;
mod files;
mod findings;
mod gate;
mod growth;
mod layers;
mod lines;
mod memory;
mod merge;
mod own;
mod queries;
mod questions;
mod scopes;
mod slowest;
mod source;
mod story;
mod suggest;
mod text;
