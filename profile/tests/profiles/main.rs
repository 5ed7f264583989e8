//! Deriving, storing, printing, merging and comparing profiles, through the crate's public interface.

mod build;
mod derive;
mod diff;
mod files;
mod merge;
mod suggest;
mod text;
