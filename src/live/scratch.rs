//! Private directories through which a command and the agent pass requests and profiles.

use super::hotspot::{Directory, Jvm};
use anyhow::{Context, Result};
use pprof_options::control::{SHARED_DIRECTORIES, directory_prefix};
use pprof_profile::Profile;
use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fmt, fs, io};

const PROFILE_FILE: &str = "profile.json";
const PERIOD_PREFIX: &str = "period-";
/// With this much free, a file system is as good as any.
const AMPLE_BYTES: u64 = 64 << 20;
const LEAST_BYTES: u64 = 64 << 10;

/// The error when no directory can be written. It says why of each.
#[derive(Debug)]
pub(crate) struct NoRoom(String);

impl fmt::Display for NoRoom {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "found no place for the files that carry requests to the JVM; free one of these (`pprof-jvm detach` \
             restores the program even now):{}",
            self.0
        )
    }
}

impl std::error::Error for NoRoom {}

/// The directories that any user of the JVM's file system can usually write to, the preferred one first.
pub(crate) fn shared_paths(jvm: &Jvm) -> Vec<PathBuf> {
    let mut paths = jvm.temp_paths();
    let others: Vec<_> =
        SHARED_DIRECTORIES.iter().map(PathBuf::from).filter(|path| !paths.contains(path)).collect();
    paths.extend(others);
    paths
}

/// It is locked while its command lives.
pub(crate) struct Scratch<'a> {
    jvm: &'a Jvm,
    parent: Directory,
    directory: Directory,
    removed_on_drop: bool,
}

impl<'a> Scratch<'a> {
    pub fn new(jvm: &'a Jvm) -> Result<Self> {
        let mut parents: Vec<_> =
            shared_paths(jvm).into_iter().map(|path| (jvm.directory(&path), path)).collect();
        parents.sort_by_cached_key(|(parent, _)| {
            Reverse(parent.as_ref().map_or(0, Directory::free_bytes).min(AMPLE_BYTES))
        });
        let mut failures = String::new();
        for (parent, path) in parents {
            match parent.and_then(|parent| Self::under(jvm, parent)) {
                Ok(scratch) => return Ok(scratch),
                Err(error) => failures += &format!("\n  {}: {error}", path.display()),
            }
        }
        Err(NoRoom(failures).into())
    }

    fn under(jvm: &'a Jvm, parent: Directory) -> io::Result<Self> {
        if parent.free_bytes() < LEAST_BYTES {
            return Err(io::Error::other("it is full"));
        }
        let directory = jvm.as_owner(|| parent.new_private(&directory_prefix(jvm.inner_pid), jvm.uid))?;
        directory.try_lock();
        Ok(Self { jvm, parent, directory, removed_on_drop: true })
    }

    /// The directories in which this JVM wrote a profile for a command that was killed, the latest first.
    pub fn orphans(jvm: &'a Jvm) -> Vec<Self> {
        let prefix = directory_prefix(jvm.inner_pid);
        let adopt = |path: &Path, name: &str| {
            let parent = jvm.directory(path).ok()?;
            let directory = jvm.as_owner(|| parent.existing_private(name, jvm.uid)).ok()?;
            let found = Self { jvm, parent, directory, removed_on_drop: false };
            // An earlier process may have had this pid.
            let written = found.profile_written().or_else(|| Some(found.periods().pop()?.0))?;
            let is_this_jvms = written.elapsed().unwrap_or_default() < jvm.process.age();
            (is_this_jvms && found.directory.try_lock()).then_some(found)
        };
        let mut orphans = Vec::new();
        for path in shared_paths(jvm) {
            let Ok(parent) = jvm.directory(&path) else { continue };
            let entries = fs::read_dir(parent.outside("")).into_iter().flatten().flatten();
            let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
            orphans.extend(
                names.filter(|name| name.starts_with(&prefix)).filter_map(|name| adopt(&path, &name)),
            );
        }
        orphans.sort_by_cached_key(|orphan| Reverse(orphan.profile_written()));
        orphans
    }

    pub fn remove(mut self) {
        self.removed_on_drop = true;
    }

    /// The path of an entry for the command.
    pub fn outside(&self, name: &str) -> PathBuf {
        self.directory.outside(name)
    }

    /// The directory's path for the JVM.
    pub fn inside(&self) -> &Path {
        self.directory.inside()
    }

    /// As the JVM names it.
    pub fn profile_path(&self) -> String {
        self.inside().join(PROFILE_FILE).display().to_string()
    }

    pub fn profile_written(&self) -> Option<SystemTime> {
        fs::metadata(self.outside(PROFILE_FILE)).ok()?.modified().ok()
    }

    pub fn period_pattern(&self) -> String {
        self.inside().join(format!("{PERIOD_PREFIX}%t.json")).display().to_string()
    }

    /// Those that are finished, in the order in which the agent wrote them.
    pub fn periods(&self) -> Vec<(SystemTime, PathBuf)> {
        let entries = fs::read_dir(self.outside("")).into_iter().flatten().flatten();
        let finished = entries.filter(|it| it.file_name().to_string_lossy().starts_with(PERIOD_PREFIX));
        let mut files =
            Vec::from_iter(finished.filter_map(|it| Some((it.metadata().ok()?.modified().ok()?, it.path()))));
        files.sort();
        files
    }

    pub fn take_periods(&self) -> impl Iterator<Item = Result<Profile>> {
        self.periods().into_iter().map(|(_, file)| {
            self.jvm.as_owner(|| {
                let profile = pprof_profile::load(&file);
                fs::remove_file(&file)?;
                Ok(profile?)
            })
        })
    }

    pub fn read_profile(&self) -> Result<Profile> {
        let profile = self.jvm.as_owner(|| anyhow::Ok(pprof_profile::load(&self.outside(PROFILE_FILE))?));
        profile.with_context(|| {
            format!(
                "JVM {} left no profile in {}; its stderr may say why, and where the profile is instead",
                self.jvm.pid(),
                self.parent.inside().display()
            )
        })
    }
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        if let Some(name) = self.inside().file_name().filter(|_| self.removed_on_drop) {
            let _ = self.jvm.as_owner(|| fs::remove_dir_all(self.parent.outside(&name.to_string_lossy())));
        }
    }
}
