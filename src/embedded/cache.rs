//! Unpacks the agent where a JVM can load it.

use super::libraries::{BUILD, FILE_NAME, LIBRARY};
use anyhow::{Context, Result, bail, ensure};
use rustix::fs::Access;
use std::env;
use std::fs::{self, DirBuilder, Permissions};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

const WRITABLE_BY_OTHERS: u32 = 0o022;
const STICKY: u32 = 0o1000;

/// The absolute path of the agent, in a directory where no other user can swap it.
pub(crate) fn extract() -> Result<PathBuf> {
    let mut failures = String::new();
    for cache in caches() {
        match extract_into(&cache.join(BUILD)) {
            Ok(path) => return Ok(path),
            Err(error) => failures += &format!("\n  {}: {error:#}", cache.display()),
        }
    }
    bail!("found no place for the agent library; set XDG_CACHE_HOME to a directory of your own{failures}")
}

fn caches() -> Vec<PathBuf> {
    let directory = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let home = directory("HOME").filter(|home| home.is_dir());
    let own = [directory("XDG_CACHE_HOME"), home.map(|home| home.join(".cache"))];
    let shared = [directory("TMPDIR"), Some("/tmp".into()), Some("/var/tmp".into())];
    let own = own.into_iter().flatten().map(|path| path.join("pprof-jvm"));
    own.chain(shared.into_iter().flatten().map(|path| path.join(format!("pprof-jvm-{}", user())))).collect()
}

fn user() -> u32 {
    rustix::process::geteuid().as_raw()
}

fn extract_into(directory: &Path) -> Result<PathBuf> {
    // Checked first too, so that root leaves nothing in the home of the user who ran sudo.
    trusted(directory.ancestors().find(|path| path.exists()).context("no such directory")?)?;
    DirBuilder::new().recursive(true).mode(0o755).create(directory)?;
    let directory = trusted(directory)?;
    ensure!(directory.to_str().is_some_and(|text| !text.contains('=')), "-agentpath cannot name this path");
    let path = directory.join(FILE_NAME);
    if !is_intact(&path) {
        let mut file = tempfile::NamedTempFile::new_in(&directory)?;
        file.write_all(LIBRARY)?;
        file.as_file().set_permissions(Permissions::from_mode(0o755))?;
        file.persist(&path)?;
    }
    rustix::fs::access(&path, Access::EXEC_OK).context("its file system is mounted noexec")?;
    Ok(path)
}

fn is_intact(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|file| {
        file.is_file() && file.uid() == user() && file.mode() & (WRITABLE_BY_OTHERS | 0o100) == 0o100
    }) && fs::read(path).is_ok_and(|bytes| bytes == LIBRARY)
}

/// The real path of a directory, if no other user can rename it or anything above it.
fn trusted(directory: &Path) -> Result<PathBuf> {
    let directory = directory.canonicalize()?;
    // In a user namespace, the system's directories do not belong to uid 0.
    let owners = [0, user(), fs::metadata("/")?.uid()];
    for path in directory.ancestors() {
        let found = fs::symlink_metadata(path)?;
        ensure!(owners.contains(&found.uid()), "{} belongs to another user", path.display());
        let protected = found.mode() & WRITABLE_BY_OTHERS == 0 || found.mode() & STICKY != 0;
        ensure!(protected, "other users can write to {}", path.display());
    }
    Ok(directory)
}
