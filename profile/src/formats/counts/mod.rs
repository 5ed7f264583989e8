//! `.counts`: a baseline to commit.

mod read;
mod spelling;
mod table;
mod write;

pub(crate) use read::read;
pub(crate) use table::*;
pub(crate) use write::write;
