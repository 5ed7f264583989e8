//! Loading and saving: the choice of format.

pub(crate) mod format;
pub(crate) mod load;
pub(crate) mod periods;
pub(crate) mod save;
