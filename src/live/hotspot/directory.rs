//! A directory that both the JVM and the command can name, even when their file systems differ.

use rustix::fs::{Mode, OFlags, StatVfsMountFlags};
use std::fs::{DirBuilder, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

const WRITABLE_BY_OTHERS: u32 = 0o022;
const STICKY: u32 = 0o1000;

/// It is held open, so it cannot be swapped, and stays readable when the JVM's container is gone.
pub(crate) struct Directory {
    handle: File,
    inside: PathBuf,
}

impl Directory {
    pub(super) fn new(handle: File, inside: &Path) -> Self {
        Self { handle, inside: inside.to_owned() }
    }

    /// The path of an entry for the command.
    pub fn outside(&self, name: &str) -> PathBuf {
        format!("/proc/self/fd/{}/{name}", self.handle.as_raw_fd()).into()
    }

    /// The directory's path for the JVM.
    pub fn inside(&self) -> &Path {
        &self.inside
    }

    /// Opens, or makes, a subdirectory that only `owner` can enter and that no other user can rename.
    pub fn private(&self, name: &str, owner: u32) -> io::Result<Self> {
        let mode = self.handle.metadata()?.mode();
        if mode & WRITABLE_BY_OTHERS != 0 && mode & STICKY == 0 {
            return Err(io::Error::other(
                "other users can replace the files in it; chmod +t would stop that",
            ));
        }
        match DirBuilder::new().mode(0o700).create(self.outside(name)) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
            _ => {}
        }
        let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let handle = File::from(rustix::fs::openat(&self.handle, name, flags, Mode::empty())?);
        let found = handle.metadata()?;
        if found.uid() != owner || found.mode() & 0o077 != 0 {
            return Err(io::Error::other(format!("{name} is open to another user")));
        }
        Ok(Self { handle, inside: self.inside.join(name) })
    }

    pub fn allows_libraries(&self) -> bool {
        // ST_NOEXEC, which only Linux has a name for.
        const NO_EXEC: StatVfsMountFlags = StatVfsMountFlags::from_bits_retain(8);
        rustix::fs::fstatvfs(&self.handle).is_ok_and(|mount| !mount.f_flag.contains(NO_EXEC))
    }
}
