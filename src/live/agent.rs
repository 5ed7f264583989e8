//! The agent inside a running JVM, as the command reaches it: through files that only the JVM's user can touch.

use super::hotspot::{Directory, Jvm};
use super::terminal::text;
use crate::agent_path::{BUILD, FILE_NAME, LIBRARY};
use anyhow::{Context, Result, anyhow, bail};
use pprof_options::control::{REPLY_FILE, REQUEST_FILE, Reply, Request, Status};
use pprof_options::inspect::Inspection;
use pprof_profile::Profile;
use serde::de::DeserializeOwned;
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// Probing every class of a large server takes a while.
const PATIENCE: Duration = Duration::from_secs(300);
/// The library goes into the first of these that is not mounted noexec.
const SHARED_DIRECTORIES: [&str; 3] = ["/tmp", "/var/tmp", "/dev/shm"];
const PROFILE_FILE: &str = "profile.json";

pub(super) struct Agent<'a> {
    pub jvm: &'a Jvm,
    library: PathBuf,
    scratch: Scratch<'a>,
}

impl<'a> Agent<'a> {
    /// The first request loads the library, and the JVM finds it loaded at each later one.
    pub fn reach(jvm: &'a Jvm) -> Result<Self> {
        jvm.listen()?;
        let library = jvm.loaded_agent().map_or_else(|| install(jvm), Ok)?;
        Ok(Self { jvm, library, scratch: Scratch::new(jvm)? })
    }

    pub fn ask<T: DeserializeOwned>(&self, request: &Request) -> Result<T> {
        let jvm = self.jvm;
        // A directory of its own, so that a late reply is never taken for the next one.
        let exchange = Scratch::new(jvm).map_err(|error| jvm.exit_or(error))?;
        let json = serde_json::to_vec(request)?;
        jvm.as_owner(|| fs::write(exchange.directory.outside(REQUEST_FILE), json))
            .with_context(|| format!("cannot write in the /tmp of JVM {}", jvm.pid()))?;
        jvm.load_agent(&self.library, &format!("control={}", exchange.directory.inside().display()))?;
        let reply = jvm.wait_for("the agent's reply", PATIENCE, || {
            Ok(jvm.as_owner(|| fs::read(exchange.directory.outside(REPLY_FILE))).ok())
        })?;
        let foreign = || {
            format!("JVM {} has another version of the agent; use the pprof-jvm that came with it", jvm.pid())
        };
        let value = serde_json::from_slice::<Reply>(&reply)
            .with_context(foreign)?
            .map_err(|why| anyhow!(text(&why)))?;
        serde_json::from_value(value).with_context(foreign)
    }

    pub fn inspect<T: DeserializeOwned>(&self, inspection: Inspection) -> Result<T> {
        self.ask(&Request::Inspect(inspection))
    }

    /// Ends the recording, unless its `duration=` already has.
    pub fn detach(&self) -> Result<()> {
        self.ask::<Status>(&Request::Detach)
            .map(drop)
            .or_else(|error| if self.ask::<Status>(&Request::Status)?.attached { Err(error) } else { Ok(()) })
    }

    /// Asks for a `Count` or a `KnockOut`.
    pub fn change(&self, inspection: Inspection) -> Result<Change<'_>> {
        Ok(Change { agent: self, id: Some(self.inspect(inspection)?) })
    }

    /// Where the agent is to write a profile for us, as the JVM names it.
    pub fn profile_path(&self) -> String {
        self.scratch.directory.inside().join(PROFILE_FILE).display().to_string()
    }

    pub fn profile_written(&self) -> Option<SystemTime> {
        fs::metadata(self.scratch.directory.outside(PROFILE_FILE)).ok()?.modified().ok()
    }

    pub fn read_profile(&self) -> Result<Profile> {
        let path = self.scratch.directory.outside(PROFILE_FILE);
        let profile = self.jvm.as_owner(|| anyhow::Ok(pprof_profile::load(&path)?));
        profile.with_context(|| {
            format!("JVM {} left no profile in its /tmp; its stderr may say why", self.jvm.pid())
        })
    }
}

/// A change to methods, undone when dropped. If the command dies, the agent undoes it when its time is up.
pub(super) struct Change<'a> {
    agent: &'a Agent<'a>,
    id: Option<u64>,
}

impl Change<'_> {
    /// Whether it was still in force.
    pub fn undo(&mut self) -> Result<bool> {
        self.id.take().map_or(Ok(false), |change| self.agent.inspect(Inspection::Restore { change }))
    }
}

impl Drop for Change<'_> {
    fn drop(&mut self) {
        let _ = self.undo();
    }
}

/// A private directory in the JVM's /tmp, removed when dropped.
struct Scratch<'a> {
    jvm: &'a Jvm,
    tmp: Directory,
    name: String,
    directory: Directory,
}

impl<'a> Scratch<'a> {
    fn new(jvm: &'a Jvm) -> Result<Self> {
        let make = || {
            let (tmp, name) = (jvm.directory("/tmp".as_ref())?, unguessable_name());
            let directory = jvm.as_owner(|| tmp.private(&name, jvm.uid))?;
            io::Result::Ok(Self { jvm, tmp, name, directory })
        };
        make().with_context(|| format!("cannot make a private directory in the /tmp of JVM {}", jvm.pid()))
    }
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        let _ = self.jvm.as_owner(|| fs::remove_dir_all(self.tmp.outside(&self.name)));
    }
}

fn unguessable_name() -> String {
    format!(".pprof-jvm-{:016x}", RandomState::new().hash_one(0))
}

/// Puts the library where the JVM can load it, and returns the JVM's path for it.
fn install(jvm: &Jvm) -> Result<PathBuf> {
    let mut failures = String::new();
    for shared in SHARED_DIRECTORIES {
        match install_in(jvm, shared.as_ref()) {
            Ok(path) => return Ok(path),
            Err(error) => failures += &format!("\n  {shared}: {error}"),
        }
    }
    bail!(
        "found no place from which JVM {} can load the agent; free one of these, or start it under \
         `pprof-jvm run`:{failures}",
        jvm.pid()
    )
}

fn install_in(jvm: &Jvm, shared: &Path) -> io::Result<PathBuf> {
    let shared = jvm.directory(shared)?;
    if !shared.allows_libraries() {
        return Err(io::Error::other("it is mounted noexec"));
    }
    jvm.as_owner(|| {
        // Another user may have taken the usual name.
        let home = shared.private(&format!(".pprof-jvm-{}", jvm.uid), jvm.uid);
        let home = home.or_else(|_| shared.private(&unguessable_name(), jvm.uid))?.private(BUILD, jvm.uid)?;
        if !fs::read(home.outside(FILE_NAME)).is_ok_and(|bytes| bytes == LIBRARY) {
            let mut file = tempfile::NamedTempFile::new_in(home.outside(""))?;
            file.write_all(LIBRARY)?;
            file.persist(home.outside(FILE_NAME))?;
        }
        Ok(home.inside().join(FILE_NAME))
    })
}
