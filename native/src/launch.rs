//! What a command needs from the OS to watch over the JVMs that it starts.
#![allow(unsafe_code)]

use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::path::Path;
use std::{env, mem, ptr};

/// Names the directory where each JVM signs in. The command may be a script or a build tool, so nothing
/// else knows how many JVMs there were, or that one was killed before it wrote its profile.
pub const ROSTER_VARIABLE: &str = "PPROF_JVM_ROSTER";

pub struct SignedIn {
    pub pid: u32,
    pub running: bool,
}

/// Called by the agent as it loads. The lock lasts exactly as long as the process.
pub fn sign_in() {
    let Some(roster) = env::var_os(ROSTER_VARIABLE) else { return };
    let path = Path::new(&roster).join(format!("{}.jvm", std::process::id()));
    if let Ok(file) = File::options().read(true).append(true).create(true).open(path) {
        lock(&file, libc::LOCK_SH);
        mem::forget(file);
    }
}

pub fn signed_in(roster: &Path) -> Vec<SignedIn> {
    let read = |entry: fs::DirEntry| {
        let pid = entry.file_name().to_str()?.strip_suffix(".jvm")?.parse().ok()?;
        let file = File::options().append(true).open(entry.path()).ok()?;
        Some(SignedIn { pid, running: !lock(&file, libc::LOCK_EX | libc::LOCK_NB) })
    };
    fs::read_dir(roster).into_iter().flatten().flatten().filter_map(read).collect()
}

fn lock(file: &File, operation: i32) -> bool {
    // SAFETY: the descriptor is open, and flock touches no memory.
    unsafe { libc::flock(file.as_raw_fd(), operation) == 0 }
}

/// Makes this process the parent of its descendants' orphans. Returns whether the OS can.
pub fn adopt_orphans() -> bool {
    #[cfg(target_os = "linux")]
    // SAFETY: this request takes one integer and touches no memory.
    return unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as libc::c_ulong) == 0 };
    #[cfg(not(target_os = "linux"))]
    false
}

/// Whether the signal is ignored, as `nohup` arranges for SIGHUP.
pub fn is_ignored(signal: i32) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills in the old one.
    unsafe {
        let mut old: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut old) == 0 && old.sa_sigaction == libc::SIG_IGN
    }
}

/// Whether Ctrl-C or Ctrl-\ raised the signal; the terminal then sent it to the whole process group.
pub fn is_from_keyboard(signal: &libc::siginfo_t) -> bool {
    #[cfg(target_os = "linux")]
    let from_kernel = signal.si_code == libc::SI_KERNEL;
    #[cfg(not(target_os = "linux"))]
    let from_kernel = signal.si_pid == 0;
    from_kernel && matches!(signal.si_signo, libc::SIGINT | libc::SIGQUIT)
}
