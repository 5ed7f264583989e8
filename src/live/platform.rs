//! Tells a running JVM's platform, which in a container need not be the command's own.

use super::hotspot::Jvm;
use crate::embedded::libraries;
use anyhow::{Context, Result};
use std::io::Read;
use std::path::Path;

/// The agent's library that the JVM can load.
pub(super) fn library_for(jvm: &Jvm) -> Result<&'static [u8]> {
    let platform = platform(jvm);
    libraries::for_platform(&platform).with_context(|| {
        format!(
            "JVM {} runs on {platform}, and this pprof-jvm has the agent only for {}; use a pprof-jvm from a \
             release archive, or build one for {platform}",
            jvm.pid(),
            libraries::platforms().collect::<Vec<_>>().join(", ")
        )
    })
}

fn platform(jvm: &Jvm) -> String {
    let files = jvm.mapped_files();
    let cpu = files.iter().find(|path| path.ends_with("libjvm.so")).and_then(|library| cpu_of(jvm, library));
    let libc = if files.iter().any(|path| is_musl(path)) { "-musl" } else { "" };
    // The file is gone if the JDK has been upgraded since the JVM's start.
    format!("linux-{}{libc}", cpu.as_deref().unwrap_or(std::env::consts::ARCH))
}

/// Alpine has musl as its loader's file, and Debian in a directory of its own.
fn is_musl(path: &Path) -> bool {
    let text = path.to_string_lossy();
    text.contains("/ld-musl-") || text.ends_with("musl/libc.so")
}

/// From the ELF header's `e_machine`.
fn cpu_of(jvm: &Jvm, library: &Path) -> Option<String> {
    let mut header = [0; 20];
    jvm.open(library).ok()?.read_exact(&mut header).ok()?;
    Some(match u16::from_le_bytes([header[18], header[19]]) {
        3 => "x86".into(),
        40 => "arm".into(),
        62 => "x86_64".into(),
        183 => "aarch64".into(),
        other => format!("elf-machine-{other}"),
    })
}
