//! What a command needs from the OS to watch over the JVMs that it starts.
#![allow(unsafe_code)]

use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, io, mem, ptr};

/// Names the directory where each JVM signs in. The command may be a script or a build tool, so nothing
/// else knows how many JVMs there were, or that one was killed before it wrote its profile.
pub const ROSTER_VARIABLE: &str = "PPROF_JVM_ROSTER";
/// How the name of the directory begins from which the command gathers the profiles.
pub const RUN_PREFIX: &str = "pprof-run-";

/// What `%p` stands for in this JVM's files, once it has signed in.
static OWN_NAME: OnceLock<Option<String>> = OnceLock::new();

pub struct SignedIn {
    pub pid: u32,
    pub running: bool,
}

/// Called by the agent as it loads. The lock lasts exactly as long as the process.
///
/// JVMs in different pid namespaces, or far apart in a long run, can have the same pid. The first is named `7`,
/// and the next ones `7_2`, `7_3` and so on.
pub fn sign_in() {
    OWN_NAME.get_or_init(|| {
        let (roster, pid) = (env::var_os(ROSTER_VARIABLE)?, std::process::id());
        for name in [pid.to_string()].into_iter().chain((2..).map(|number| format!("{pid}_{number}"))) {
            let path = Path::new(&roster).join(format!("{name}.jvm"));
            match File::options().read(true).append(true).create_new(true).open(&path) {
                Ok(file) => {
                    lock(&file, libc::LOCK_SH);
                    mem::forget(file);
                }
                Err(error) if error.kind() != io::ErrorKind::AlreadyExists => break,
                Err(_) if is_open_here(&path) => {}
                Err(_) => continue,
            }
            return Some(name);
        }
        None
    });
}

/// Whether a command started this JVM. It has checked the outputs, though a script may since have changed the user or
/// the directories.
pub fn is_launched() -> bool {
    env::var_os(ROSTER_VARIABLE).is_some()
}

/// Where else the command looks for this file, if it is one that it gathers.
pub fn spare_path(file: &Path) -> Option<PathBuf> {
    let is_gathered = file.parent()?.file_name()?.to_str()?.starts_with(RUN_PREFIX);
    Some(Path::new(&env::var_os(ROSTER_VARIABLE).filter(|_| is_gathered)?).join(file.file_name()?))
}

/// So it is if another copy of the library has signed this JVM in.
fn is_open_here(path: &Path) -> bool {
    let identity = |path: &Path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    let mut open = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    identity(path).is_some_and(|wanted| open.any(|entry| identity(&entry.path()) == Some(wanted)))
}

/// A `file=` pattern with this JVM's name for `%p`, if it has signed in.
pub fn own_pattern(pattern: &str) -> String {
    OWN_NAME.get().and_then(Option::as_ref).map_or(pattern.into(), |name| pattern_for(name, pattern))
}

/// A `file=` pattern with a JVM's name for `%p`.
pub fn pattern_for(name: &str, pattern: &str) -> String {
    pattern.split("%%").map(|part| part.replace("%p", name)).collect::<Vec<_>>().join("%%")
}

/// Each JVM that signed in, with its name.
pub fn roster(directory: &Path) -> Vec<(String, SignedIn)> {
    let read = |entry: fs::DirEntry| {
        let name = entry.file_name().to_str()?.strip_suffix(".jvm")?.to_owned();
        let pid = name.split('_').next()?.parse().ok()?;
        // Another user may have put something else there.
        let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK;
        let file = File::options().append(true).custom_flags(flags).open(entry.path()).ok()?;
        Some((name, SignedIn { pid, running: !lock(&file, libc::LOCK_EX | libc::LOCK_NB) }))
    };
    fs::read_dir(directory).into_iter().flatten().flatten().filter_map(read).collect()
}

/// Waits until no other process holds this file, which is made if need be. Closing it lets the next one in.
pub fn lock_alone(path: &Path) -> io::Result<File> {
    let file = File::options().append(true).create(true).open(path)?;
    while !lock(&file, libc::LOCK_EX) {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok(file)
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
