//! What is done with profiles. Each returns data, and prints nothing.

pub(crate) mod diff;
pub(crate) mod gate;
pub(crate) mod growth;
pub(crate) mod merge;
pub(crate) mod one_scope;
pub(crate) mod query;
mod unseen;
