//! A process that is known to be a HotSpot JVM within our reach.

use super::flags::Flags;
use super::perf_data::PerfData;
use super::{Directory, Process};
use anyhow::{Context, Result, bail, ensure};
use pprof_native::other_process::{as_user, open_in_root};
use pprof_options::{mask_arguments, mask_java_command};
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fmt, thread};

/// How long the `java` launcher may take to load the JVM.
const LAUNCH: Duration = Duration::from_secs(2);
/// More than the agent or a JVM's counters take.
const LARGEST_FILE: u64 = 64 << 20;
/// Text that every build of the agent contains.
const AGENT_MARK: &[u8] = b"java/lang/PprofProbe";

pub(crate) struct Jvm {
    pub process: Process,
    /// Its pid in its own pid namespace.
    pub inner_pid: u32,
    pub uid: u32,
    gid: u32,
    root: File,
}

/// The error of any step that the JVM did not live through.
#[derive(Debug)]
pub(crate) struct Exited(pub u32);

impl fmt::Display for Exited {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "JVM {} has exited; `pprof-jvm run` profiles a program that ends by itself", self.0)
    }
}

impl std::error::Error for Exited {}

impl Jvm {
    pub fn find(pid: u32) -> Result<Self> {
        ensure!(cfg!(target_os = "linux"), "a running JVM can be reached only on Linux; use `pprof-jvm run`");
        let process = Process::find(pid)
            .with_context(|| format!("there is no process {pid}; `pprof-jvm ps` lists the JVMs"))?;
        loop {
            match Self::of(process) {
                Err(_) if process.name() == "java" && process.age() < LAUNCH => thread::sleep(LAUNCH / 100),
                outcome => return outcome,
            }
        }
    }

    pub fn of(process: Process) -> Result<Self> {
        let pid = process.pid;
        let status = process.status().map_err(|_| Exited(pid))?;
        let ids =
            (status.effective("Uid"), status.effective("Gid"), status.number("Tgid"), status.inner_id());
        let (Some(uid), Some(gid), Some(leader), Some(inner_pid)) = ids else {
            bail!("/proc/{pid}/status has a form that this program does not know");
        };
        ensure!(leader == pid, "{pid} is a thread of process {leader}; give that pid");
        let caller = rustix::process::geteuid();
        ensure!(
            caller.is_root() || caller.as_raw() == uid,
            "process {pid} belongs to another user (uid {uid}); run this as that user, or with sudo"
        );
        let not_a_jvm =
            || format!("process {pid} ({}) is not a JVM; `pprof-jvm ps` lists the JVMs", process.name());
        let files = match process.mapped_files() {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => bail!(
                "the system does not let you look into process {pid}, which has another group or more \
                 privileges; run this with sudo, or in a container with the SYS_PTRACE capability"
            ),
            other => other.with_context(not_a_jvm)?,
        };
        let has = |name| files.iter().any(|path| file_name(path).starts_with(name));
        ensure!(has("libjvm.so"), not_a_jvm());
        ensure!(!has("libj9vm"), "process {pid} is an OpenJ9 JVM, and only HotSpot can be attached to");
        let root = File::open(process.file("root")).map_err(|_| Exited(pid))?;
        Ok(Self { process, inner_pid, uid, gid, root })
    }

    pub fn pid(&self) -> u32 {
        self.process.pid
    }

    /// Fails if waiting for the JVM would be in vain.
    pub fn check_running(&self) -> Result<()> {
        let pid = self.pid();
        ensure!(self.process.is_alive(), Exited(pid));
        ensure!(!self.process.is_stopped(), "JVM {pid} is stopped; let it go on with `kill -CONT {pid}`");
        Ok(())
    }

    /// Root acts as the JVM's user: JDK 8 listens to nobody else, and that user's links then lead nowhere new.
    pub fn as_owner<T, E: From<io::Error>>(&self, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        as_user(self.uid, self.gid, work)?
    }

    /// Opens a file by the path that the JVM would use.
    pub fn open(&self, path: &Path) -> io::Result<File> {
        let path = if path.is_absolute() { path.to_owned() } else { self.working_directory()?.join(path) };
        self.as_owner(|| open_in_root(&self.root, &path))
    }

    pub fn directory(&self, path: &Path) -> io::Result<Directory> {
        Ok(Directory::new(self.open(path)?, path))
    }

    /// Where the JVM may keep its attach socket: in its `-XX:AltTempDir` (JDK-8384557), or else in /tmp.
    pub fn temp_paths(&self) -> Vec<PathBuf> {
        let other = self.flags().value("AltTempDir").map(PathBuf::from);
        other
            .filter(|path| path.is_absolute() && path != Path::new("/tmp"))
            .into_iter()
            .chain(["/tmp".into()])
            .collect()
    }

    pub(super) fn working_directory(&self) -> io::Result<PathBuf> {
        let (root, path) =
            (fs::read_link(self.process.file("root"))?, fs::read_link(self.process.file("cwd"))?);
        Ok(Path::new("/").join(path.strip_prefix(root).unwrap_or(&path)))
    }

    fn read(&self, path: &Path) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open(path).ok()?.take(LARGEST_FILE).read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }

    pub fn mapped_files(&self) -> BTreeSet<PathBuf> {
        self.process.mapped_files().unwrap_or_default()
    }

    /// `None` under `-XX:-UsePerfData` or `-XX:+PerfDisableSharedMem`.
    pub(super) fn perf_data(&self) -> Option<PerfData> {
        let is_own = |path: &PathBuf| {
            file_name(path) == self.inner_pid.to_string()
                && path.parent().is_some_and(|parent| file_name(parent).starts_with("hsperfdata_"))
        };
        PerfData::parse(&self.read(&self.mapped_files().into_iter().find(is_own)?)?)
    }

    pub fn java_version(&self) -> Option<String> {
        let published =
            self.perf_data().and_then(|data| data.get("java.property.java.version").map(String::from));
        published.or_else(|| {
            let library = self.mapped_files().into_iter().find(|path| file_name(path) == "libjvm.so")?;
            let release = library.ancestors().skip(1).find_map(|home| self.read(&home.join("release")))?;
            let release = String::from_utf8_lossy(&release);
            Some(release.lines().find_map(|line| line.strip_prefix("JAVA_VERSION="))?.replace('"', ""))
        })
    }

    /// The main class or jar and its arguments, or else the whole command line, without their secrets.
    pub fn command(&self) -> String {
        let published = self.perf_data().and_then(|data| data.get("sun.rt.javaCommand").map(String::from));
        let arguments = self.process.strings("cmdline");
        match published.filter(|text| !text.is_empty()) {
            Some(command) => mask_java_command(&command, &arguments),
            None => mask_arguments(&arguments).join(" "),
        }
    }

    /// The path of our agent, if the JVM has loaded it.
    pub fn loaded_agent(&self) -> Option<PathBuf> {
        let files = self.mapped_files();
        let by_name =
            files.iter().find(|path| file_name(path) == crate::embedded::libraries::FILE_NAME).cloned();
        by_name.or_else(|| {
            let is_ours = |path: &PathBuf| {
                self.read(path)
                    .is_some_and(|bytes| bytes.windows(AGENT_MARK.len()).any(|at| at == AGENT_MARK))
            };
            self.flags().agent_paths().map(PathBuf::from).find(is_ours).and_then(|path| {
                Some(if path.is_absolute() { path } else { self.working_directory().ok()?.join(path) })
            })
        })
    }

    pub fn attach_is_disabled(&self) -> bool {
        match self.perf_data().as_ref().and_then(|data| data.get("sun.rt.jvmCapabilities")) {
            Some(capabilities) if !capabilities.is_empty() => !capabilities.starts_with('1'),
            _ => self.flags().switch("DisableAttachMechanism") == Some(true),
        }
    }

    pub(super) fn flags(&self) -> Flags {
        Flags::of(&self.process, |path| self.open(path))
    }
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
