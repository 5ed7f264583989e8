//! Where the JVMs of one run sign in and leave their profiles.

use crate::embedded::cache::{may_change_user, safe_caches};
use anyhow::{Context, Result, ensure};
use pprof_native::launch::{RUN_PREFIX, roster};
use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use tempfile::TempDir;

const CACHED_PREFIX: &str = "pprof-jvms-";
/// What a killed run leaves in the cache goes after this long, as systemd's default has it for /var/tmp.
const KEPT_FOR: Duration = Duration::from_secs(30 * 86_400);

pub(super) struct Directories {
    /// In the temporary directory, for the profiles. Only the user can enter it.
    temporary: TempDir,
    /// Beside the library, which any JVM that has the agent can reach. No other user can list it or write there.
    cached: TempDir,
    /// Inside `cached`. It also takes the profile of a JVM that finds `temporary` closed, full or gone. Under root any
    /// user may write here who knows its name, which is only in the command's environment.
    roster: PathBuf,
}

impl Directories {
    pub(super) fn new() -> Result<Self> {
        let (cached, roster) = safe_caches()
            .chain([std::env::temp_dir()])
            .find_map(|place| with_roster(&place).ok())
            .context("cannot make a temporary directory; set TMPDIR to one that can be written")?;
        let temporary = directory_in(&std::env::temp_dir(), RUN_PREFIX, 0o700)
            .or_else(|_| directory_in(cached.path(), RUN_PREFIX, 0o700))?;
        Ok(Self { temporary, cached, roster })
    }

    pub(super) fn roster(&self) -> &Path {
        &self.roster
    }

    /// For files that the JVMs only read.
    pub(super) fn for_lists(&self) -> &Path {
        self.cached.path()
    }

    pub(super) fn file_pattern(&self) -> String {
        format!("{}/%p-%t.json", self.temporary.path().to_string_lossy().replace('%', "%%"))
    }

    /// For a message, so without the roster's name.
    pub(super) fn description(&self) -> String {
        format!("in {} (or else under {})", self.temporary.path().display(), self.cached.path().display())
    }

    /// Each JVM's latest profile and when it was written, oldest first.
    pub(super) fn profiles(&self) -> Vec<(PathBuf, SystemTime)> {
        let entries =
            [self.temporary.path(), &self.roster].into_iter().flat_map(fs::read_dir).flatten().flatten();
        let written = |entry: fs::DirEntry| {
            let file = entry.metadata().ok().filter(fs::Metadata::is_file)?;
            (entry.path().extension()? == "json").then_some((entry.path(), file.modified().ok()?))
        };
        let oldest_first = |mut files: Vec<(PathBuf, SystemTime)>| {
            files.sort_by_key(|(path, written)| (*written, path.clone()));
            files
        };
        let all = oldest_first(entries.filter_map(written).collect());
        let latest = BTreeMap::from_iter(
            all.into_iter().map(|file| (file.0.file_name().map(Into::<PathBuf>::into), file)),
        );
        oldest_first(latest.into_values().collect())
    }

    /// Leaves them behind.
    pub(super) fn keep(&mut self) {
        self.temporary.disable_cleanup(true);
        self.cached.disable_cleanup(true);
    }
}

fn with_roster(place: &Path) -> Result<(TempDir, PathBuf)> {
    remove_stale(place);
    let [outer, inner] = if may_change_user() { [0o711, 0o1733] } else { [0o700; 2] };
    let cached = directory_in(place, CACHED_PREFIX, outer)?;
    let roster = directory_in(cached.path(), "", inner)?.keep();
    Ok((cached, roster))
}

fn directory_in(parent: &Path, prefix: &str, mode: u32) -> Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    let directory = builder
        .prefix(prefix)
        .rand_bytes(16)
        .permissions(Permissions::from_mode(0o700))
        .tempdir_in(parent)?;
    fs::set_permissions(&directory, Permissions::from_mode(mode))?;
    ensure!(directory.path().to_str().is_some(), "the name of {} is not UTF-8", parent.display());
    Ok(directory)
}

/// Nothing else cleans a cache.
fn remove_stale(cache: &Path) {
    for entry in fs::read_dir(cache).into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if entry.file_name().to_string_lossy().starts_with(CACHED_PREFIX)
            && age().is_some_and(|it| it > KEPT_FOR)
        {
            let mut rosters = fs::read_dir(entry.path()).into_iter().flatten().flatten();
            if rosters.all(|it| roster(&it.path()).iter().all(|(_, jvm)| !jvm.running)) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
    }
}
