//! Reaching into a process that may have another user and another root directory.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::unix::net::UnixStream;
use std::path::Path;

pub use system::{as_user, open_in_root, peer_pid};

#[cfg(target_os = "linux")]
mod system {
    use super::*;
    use std::ffi::CString;
    use std::os::fd::{AsRawFd, FromRawFd};
    use std::os::unix::ffi::OsStrExt;

    fn checked(result: libc::c_long) -> io::Result<libc::c_long> {
        if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
    }

    /// The system call, unlike its libc wrapper, changes only the calling thread.
    fn set_effective(call: libc::c_long, id: u32) -> io::Result<()> {
        const UNCHANGED: u32 = u32::MAX;
        // SAFETY: setresuid and setresgid take three integers.
        checked(unsafe { libc::syscall(call, UNCHANGED, id, UNCHANGED) }).map(drop)
    }

    /// Runs `work` with this effective user and group, if the caller is root, and as the caller otherwise.
    pub fn as_user<T>(uid: u32, gid: u32, work: impl FnOnce() -> T) -> io::Result<T> {
        // SAFETY: these calls take nothing and cannot fail.
        let (own_uid, own_gid) = unsafe { (libc::geteuid(), libc::getegid()) };
        if own_uid != 0 || (uid, gid) == (own_uid, own_gid) {
            return Ok(work());
        }
        set_effective(libc::SYS_setresgid, gid)?;
        let outcome = set_effective(libc::SYS_setresuid, uid).map(|()| work());
        set_effective(libc::SYS_setresuid, own_uid)?;
        set_effective(libc::SYS_setresgid, own_gid)?;
        outcome
    }

    /// Opens `path` for reading as a process whose root directory is `root` would: no link leads out of it.
    pub fn open_in_root(root: &File, path: &Path) -> io::Result<File> {
        let relative = path.strip_prefix("/").unwrap_or(path);
        let name = CString::new(Path::new(".").join(relative).as_os_str().as_bytes())?;
        // Without O_NONBLOCK, opening a named pipe would wait for a writer.
        let flags = libc::O_RDONLY | libc::O_CLOEXEC | libc::O_NONBLOCK;
        let how: [u64; 3] = [flags as u64, 0, libc::RESOLVE_IN_ROOT];
        // SAFETY: `name` is a C string, and `how` has the layout and size of `struct open_how`.
        let opened = checked(unsafe {
            libc::syscall(
                libc::SYS_openat2,
                root.as_raw_fd(),
                name.as_ptr(),
                &raw const how,
                size_of_val(&how),
            )
        });
        let descriptor = match opened {
            // Before Linux 5.6, or under a seccomp filter from that time.
            Err(error) if matches!(error.raw_os_error(), Some(libc::ENOSYS | libc::EPERM)) => {
                checked(
                    // SAFETY: `name` is a C string.
                    unsafe { libc::openat(root.as_raw_fd(), name.as_ptr(), flags | libc::O_NOFOLLOW) }.into(),
                )?
            }
            other => other?,
        };
        // SAFETY: the descriptor was just opened, and nothing else owns it.
        Ok(unsafe { File::from_raw_fd(descriptor as i32) })
    }

    /// The process that listens at the other end, as the caller's pid namespace numbers it.
    pub fn peer_pid(stream: &UnixStream) -> io::Result<u32> {
        let mut peer = libc::ucred { pid: 0, uid: 0, gid: 0 };
        let mut size = size_of_val(&peer) as libc::socklen_t;
        // SAFETY: `peer` is the structure that SO_PEERCRED fills, and `size` is its size.
        let result = unsafe {
            libc::getsockopt(
                stream.as_raw_fd(),
                libc::SOL_SOCKET,
                libc::SO_PEERCRED,
                (&raw mut peer).cast(),
                &mut size,
            )
        };
        checked(result.into()).map(|_| peer.pid as u32)
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use super::*;

    pub fn as_user<T>(_uid: u32, _gid: u32, work: impl FnOnce() -> T) -> io::Result<T> {
        Ok(work())
    }

    pub fn open_in_root(_root: &File, _path: &Path) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn peer_pid(_stream: &UnixStream) -> io::Result<u32> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
