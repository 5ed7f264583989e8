//! What went wrong with a file.

use crate::model::names::terminal_safe;
use std::path::{Path, PathBuf};

/// Each message names the file and the cause.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}: {}", shown(path), terminal_safe(cause))]
    Read { path: PathBuf, cause: String },
    #[error("cannot write {}: {}", shown(path), terminal_safe(cause))]
    Write { path: PathBuf, cause: String },
}

impl Error {
    pub(crate) fn read(path: &Path, cause: impl ToString) -> Self {
        Self::Read { path: path.into(), cause: cause.to_string() }
    }

    pub(crate) fn write(path: &Path, cause: impl ToString) -> Self {
        Self::Write { path: path.into(), cause: cause.to_string() }
    }
}

fn shown(path: &Path) -> String {
    terminal_safe(&path.to_string_lossy()).into_owned()
}
