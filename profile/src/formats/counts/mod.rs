//! `.counts`: a baseline to commit.

mod read;
mod spelling;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;

/// How the first line starts.
pub(crate) const TITLE: &str = "pprof-jvm counts";
