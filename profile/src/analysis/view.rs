//! How a profile is shown, apart from what it holds.

use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub struct View {
    /// Directories and source jars. They come before the usual places under the working directory.
    pub sources: Vec<PathBuf>,
    /// A page holds no source code.
    pub no_source: bool,
    /// Count as waiting the time that threads waited for work.
    pub idle: bool,
}
