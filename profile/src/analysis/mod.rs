//! What is worked out from one profile.

pub(crate) mod callers;
pub(crate) mod derive;
pub(crate) mod excludes;
pub(crate) mod findings;
pub(crate) mod line_stacks;
pub(crate) mod lookup;
pub(crate) mod own;
pub(crate) mod source;
pub(crate) mod thread_times;
pub(crate) mod view;
pub(crate) mod waits;
pub(crate) mod weighted_stacks;
