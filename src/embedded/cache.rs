//! Unpacks the agent where a JVM can load it, and where no other user can swap it.

use super::libraries::{BUILD, FILE_NAME, LIBRARY};
use anyhow::{Context, Result, bail, ensure};
use rustix::fs::{Access, Mode, OFlags};
use std::env;
use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{Read, Write};
use std::os::fd::IntoRawFd;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

const WRITABLE_BY_OTHERS: u32 = 0o022;
const SEARCHABLE_BY_ALL: u32 = 0o001;
const STICKY: u32 = 0o1000;

/// The agent's absolute path.
pub(crate) fn extract() -> Result<PathBuf> {
    first_that_works(&caches(), extract_into)
}

/// The agent's path for the JVMs of a command that we start.
pub(crate) fn extract_for_command() -> Result<PathBuf> {
    let caches = caches_for_command();
    first_that_works(&caches, extract_into)
        .or_else(|failures| first_that_works(&caches, hold_open).or(Err(failures)))
}

/// The caches that exist or can be made, and that no other user can tamper with, best first.
pub(crate) fn safe_caches() -> impl Iterator<Item = PathBuf> {
    caches_for_command().into_iter().filter_map(|cache| prepare(&cache).ok())
}

pub(crate) fn may_change_user() -> bool {
    user() == 0
}

fn user() -> u32 {
    rustix::process::geteuid().as_raw()
}

fn caches() -> Vec<PathBuf> {
    let directory = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let home = directory("HOME").filter(|home| home.is_dir());
    let own = [directory("XDG_CACHE_HOME"), home.map(|home| home.join(".cache"))];
    let shared = [directory("TMPDIR"), Some("/tmp".into()), Some("/var/tmp".into())];
    let own = own.into_iter().flatten().map(|path| path.join("pprof-jvm"));
    own.chain(shared.into_iter().flatten().map(|path| path.join(format!("pprof-jvm-{}", user())))).collect()
}

/// An entry point may become another user, and may empty or hide the temporary directories. So root's command gets a
/// place that is not among those, and that every user can reach.
fn caches_for_command() -> Vec<PathBuf> {
    let mut caches = caches();
    if may_change_user() {
        let own = caches.iter().take_while(|cache| cache.ends_with("pprof-jvm")).count();
        caches.insert(own, "/var/cache/pprof-jvm".into());
        let is_closed = |path: &Path| fs::metadata(path).is_ok_and(|it| it.mode() & SEARCHABLE_BY_ALL == 0);
        caches.sort_by_cached_key(|cache| real_start(cache).is_ok_and(|it| it.ancestors().any(is_closed)));
    }
    caches
}

fn first_that_works(caches: &[PathBuf], attempt: fn(&Path) -> Result<PathBuf>) -> Result<PathBuf> {
    let mut failures = String::new();
    for cache in caches {
        match attempt(cache) {
            Ok(path) => return Ok(path),
            Err(error) => failures += &format!("\n  {}: {error:#}", cache.display()),
        }
    }
    bail!("found no place for the agent library; set XDG_CACHE_HOME to a directory of your own{failures}")
}

fn extract_into(cache: &Path) -> Result<PathBuf> {
    let directory = prepare(&cache.join(BUILD))?;
    ensure!(directory.to_str().is_some_and(|text| !text.contains('=')), "-agentpath cannot name this path");
    unpack(&directory)
}

/// For a place where others could swap the file, such as Kubernetes' `emptyDir`, which has no sticky bit. The path is
/// that of a descriptor of ours, which stays with the file that we checked.
fn hold_open(cache: &Path) -> Result<PathBuf> {
    let directory = cache.join(BUILD);
    check_owners(&real_start(&directory)?)?;
    create(&directory)?;
    let library = open_intact(&unpack(&directory)?).context("another user replaced the library")?;
    Ok(Path::new("/proc/self/fd").canonicalize()?.join(library.into_raw_fd().to_string()))
}

/// Makes the directory if need be. Returns its real path, if no other user can rename it or anything above it.
fn prepare(directory: &Path) -> Result<PathBuf> {
    let trusted = || {
        let real = real_start(directory)?;
        check_owners(&real)?;
        for path in real.ancestors() {
            let mode = fs::symlink_metadata(path)?.mode();
            ensure!(
                mode & WRITABLE_BY_OTHERS == 0 || mode & STICKY != 0,
                "other users can write to {}",
                path.display()
            );
        }
        Ok(real)
    };
    // Checked first too, so that root leaves nothing in the home of the user who ran sudo.
    trusted()?;
    create(directory)?;
    trusted()
}

/// The real path of as much of `path` as exists.
fn real_start(path: &Path) -> Result<PathBuf> {
    Ok(path.ancestors().find(|path| path.exists()).context("no such directory")?.canonicalize()?)
}

fn check_owners(real: &Path) -> Result<()> {
    // In a user namespace, the system's directories do not belong to uid 0.
    let owners = [0, user(), fs::metadata("/")?.uid()];
    for path in real.ancestors() {
        ensure!(
            owners.contains(&fs::symlink_metadata(path)?.uid()),
            "{} belongs to another user",
            path.display()
        );
    }
    Ok(())
}

/// Every user can read what this makes, whatever the umask.
fn create(directory: &Path) -> Result<()> {
    let umask = rustix::process::umask(Mode::WGRP | Mode::WOTH);
    let created = DirBuilder::new().recursive(true).mode(0o755).create(directory);
    rustix::process::umask(umask);
    Ok(created?)
}

fn unpack(directory: &Path) -> Result<PathBuf> {
    let path = directory.join(FILE_NAME);
    if open_intact(&path).is_none() {
        let mut file = tempfile::NamedTempFile::new_in(directory)?;
        file.write_all(LIBRARY)?;
        file.as_file().set_permissions(Permissions::from_mode(0o755))?;
        file.persist(&path)?;
    }
    rustix::fs::access(&path, Access::EXEC_OK).context("its file system is mounted noexec")?;
    Ok(path)
}

/// The file, if it is our library and only the user can change it.
fn open_intact(path: &Path) -> Option<File> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let (mut file, mut bytes) = (File::from(rustix::fs::open(path, flags, Mode::empty()).ok()?), Vec::new());
    let found = file.metadata().ok()?;
    let is_own =
        found.is_file() && found.uid() == user() && found.mode() & (WRITABLE_BY_OTHERS | 0o100) == 0o100;
    (is_own && file.read_to_end(&mut bytes).is_ok() && bytes == LIBRARY).then_some(file)
}
