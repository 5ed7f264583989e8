//! Builds the agent and leaves it where the command embeds it, so that `cargo install` delivers both.

use std::env;
use std::fs;
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::process::{self, Command};

/// Names a library to embed instead of building one.
const PREBUILT: &str = "PPROF_AGENT_LIBRARY";
const AGENT_SOURCES: [&str; 8] =
    ["agent", "bytecode", "java-shim", "native", "options", "profile", "Cargo.toml", "Cargo.lock"];

fn main() {
    let out = PathBuf::from(variable("OUT_DIR"));
    if let Err(message) = embed_agent(&out) {
        eprintln!("{message}");
        process::exit(1);
    }
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("cargo sets {name}"))
}

fn embed_agent(out: &Path) -> Result<(), String> {
    println!("cargo::rerun-if-env-changed={PREBUILT}");
    let name = if variable("CARGO_CFG_TARGET_OS") == "macos" { "libpprof.dylib" } else { "libpprof.so" };
    let read = |path: &Path| fs::read(path).map_err(|e| format!("cannot read {}: {e}", path.display()));
    let library = match env::var_os(PREBUILT).filter(|path| !path.is_empty()) {
        // Clippy makes no program, so it needs no agent.
        _ if cfg!(clippy) => Vec::new(),
        Some(path) => {
            println!("cargo::rerun-if-changed={}", path.display());
            read(Path::new(&path)).map_err(|message| format!("{PREBUILT}: {message}"))?
        }
        None => read(&build_agent(out)?.join(name))?,
    };
    let mut hasher = DefaultHasher::new();
    hasher.write(&library);
    println!("cargo::rustc-env=AGENT_HASH={:016x}", hasher.finish());
    println!("cargo::rustc-env=AGENT_FILE_NAME={name}");
    fs::write(out.join("agent.bin"), library).map_err(|e| format!("cannot write in {}: {e}", out.display()))
}

/// Returns the directory that holds the library.
fn build_agent(out: &Path) -> Result<PathBuf, String> {
    for source in AGENT_SOURCES.iter().filter(|source| Path::new(source).exists()) {
        println!("cargo::rerun-if-changed={source}");
    }
    let (target, profile) = (variable("TARGET"), variable("PROFILE"));
    // The outer cargo holds the lock on its own directories.
    let directory = out.join("agent");
    let mut cargo = Command::new(variable("CARGO"));
    cargo.args(["build", "--package", "pprof-agent", "--target", &target]);
    cargo.env("CARGO_TARGET_DIR", &directory).env("CARGO_BUILD_BUILD_DIR", &directory);
    if profile == "release" {
        cargo.arg("--release");
    }
    match cargo.status() {
        Ok(status) if status.success() => Ok(directory.join(target).join(profile)),
        Ok(status) => Err(format!("the build of the agent failed ({status})")),
        Err(e) => Err(format!("cannot run cargo to build the agent: {e}")),
    }
}
