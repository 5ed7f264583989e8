//! Loading and saving: the choice of format.

pub(crate) mod format;
mod input;
pub(crate) mod load;
pub(crate) mod periods;
pub(crate) mod save;
