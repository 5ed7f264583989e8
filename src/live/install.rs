//! Copies the agent's library to where a running JVM can load it.

use super::hotspot::Jvm;
use super::platform::library_for;
use super::scratch::shared_paths;
use crate::embedded::libraries::{BUILD, FILE_NAME};
use anyhow::{Result, bail};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Puts the library where the JVM can load it, and returns the JVM's path for it.
pub(super) fn install(jvm: &Jvm) -> Result<PathBuf> {
    let library = library_for(jvm)?;
    let mut failures = String::new();
    for shared in shared_paths(jvm) {
        match install_in(jvm, &shared, library) {
            Ok(path) => return Ok(path),
            Err(error) => failures += &format!("\n  {}: {error}", shared.display()),
        }
    }
    bail!(
        "found no place from which JVM {} can load the agent; free one of these, or start it under \
         `pprof-jvm run`:{failures}",
        jvm.pid()
    )
}

fn install_in(jvm: &Jvm, shared: &Path, library: &[u8]) -> io::Result<PathBuf> {
    let shared = jvm.directory(shared)?;
    if !shared.allows_libraries() {
        return Err(io::Error::other("it is mounted noexec"));
    }
    jvm.as_owner(|| {
        // Another user may have taken the usual name.
        let home = shared.private(&format!(".pprof-jvm-{}", jvm.uid), jvm.uid);
        let home = home.or_else(|_| shared.new_private(".pprof-jvm-", jvm.uid))?.private(BUILD, jvm.uid)?;
        if !fs::read(home.outside(FILE_NAME)).is_ok_and(|bytes| bytes == library) {
            let mut file = tempfile::NamedTempFile::new_in(home.outside(""))?;
            file.write_all(library)?;
            file.persist(home.outside(FILE_NAME))?;
        }
        Ok(home.inside().join(FILE_NAME))
    })
}
