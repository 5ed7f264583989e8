//! Writes a file whole or not at all.

use crate::analysis::{Analysis, View};
use crate::files::format::{Format, write_as};
use crate::model::{Error, Profile};
use crate::render::html;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use tempfile::NamedTempFile;

/// Writes the profile in the format that the path's extension picks.
pub fn save(profile: &Profile, path: &Path) -> Result<(), Error> {
    save_as(profile, path, &View::default()).map(drop)
}

/// What its reader must be told of a file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Saved {
    pub has_source: bool,
}

pub fn save_as(profile: &Profile, path: &Path, view: &View) -> Result<Saved, Error> {
    let (format, mut saved) = (Format::from_path(path)?, Saved::default());
    save_with(path, |out| match format {
        Format::Html => {
            html::write(&Analysis::shown(profile, view), view, out).map(|it| saved.has_source = it)
        }
        _ => write_as(profile, format, view, out),
    })?;
    Ok(saved)
}

/// Puts what `content` writes at `path` by a rename, so an existing file survives any failure. A symbolic
/// link at `path` is replaced, not followed.
pub fn save_with(path: &Path, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    let saved = draft(path, content).and_then(|it| Ok(it.persist(path)?));
    saved.map(drop).map_err(|error| Error::write(path, error))
}

/// A hidden file beside `path`, which is deleted unless it is given a name.
pub(super) fn draft(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<NamedTempFile> {
    let temporary = temporary_beside(path)?;
    let mut out = BufWriter::with_capacity(1 << 16, temporary.as_file());
    content(&mut out)?;
    out.into_inner().map_err(io::IntoInnerError::into_error)?;
    Ok(temporary)
}

/// Finds out now what would make [`save`] fail later. Leaves nothing behind.
pub fn check_writable(path: &Path) -> Result<(), Error> {
    Format::from_path(path)?;
    check_creatable(path)
}

/// [`check_writable`], for [`save_with`]: the extension need not name a format.
pub fn check_creatable(path: &Path) -> Result<(), Error> {
    temporary_beside(path).map(drop).map_err(|error| Error::write(path, error))
}

/// The name is random and the file is created exclusively, so nothing planted is ever followed.
fn temporary_beside(path: &Path) -> io::Result<NamedTempFile> {
    let directory = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let existing = match fs::symlink_metadata(path) {
        Ok(metadata) => Some(metadata),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    if existing.as_ref().is_some_and(fs::Metadata::is_dir) || path.to_string_lossy().ends_with('/') {
        return Err(io::Error::other("it names a directory; add a file name"));
    }
    let create = |name: &Path| fs::File::create_new(name);
    let temporary =
        tempfile::Builder::new().prefix(".pprof-").make_in(directory, create).map_err(|error| match error
            .kind()
        {
            io::ErrorKind::NotFound if !directory.exists() => {
                io::Error::other(format!("the directory {} does not exist", directory.display()))
            }
            _ => error,
        })?;
    if let Some(existing) = existing.filter(fs::Metadata::is_file) {
        keep_private(temporary.as_file(), &existing);
    }
    Ok(temporary)
}

/// A file that its owner closed to others stays closed. Permissions are never widened, as the old file may
/// have been planted.
#[cfg(unix)]
fn keep_private(file: &fs::File, existing: &fs::Metadata) {
    use std::os::unix::fs::PermissionsExt;
    if let Ok(fresh) = file.metadata() {
        let mode = fresh.permissions().mode() & (existing.permissions().mode() | 0o600);
        // Some file systems have no permissions to set.
        let _ = file.set_permissions(fs::Permissions::from_mode(mode));
    }
}

#[cfg(not(unix))]
fn keep_private(_: &fs::File, _: &fs::Metadata) {}
