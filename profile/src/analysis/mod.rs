//! What is worked out from one profile.

pub(crate) mod baseline;
mod bridges;
pub(crate) mod callers;
pub(crate) mod coverage;
pub(crate) mod edges;
pub(crate) mod excludes;
pub(crate) mod findings;
pub(crate) mod lookup;
pub(crate) mod memory;
pub(crate) mod own;
mod proved;
pub(crate) mod queries;
mod rollup;
mod row;
pub(crate) mod slowest;
pub(crate) mod source;
pub(crate) mod stacks;
pub(crate) mod waits;
mod walk;
mod whole;

pub use rollup::{GroupBy, Selection, rollup};
pub(crate) use rollup::{outside_scopes, times_as_counts};
pub use row::{Figures, Key, Row};
pub use whole::{Analysis, Line, Site, View};
