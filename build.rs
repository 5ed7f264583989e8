//! Builds what the command embeds, so that `cargo install` delivers it all: the agent, the Java API and the demo.

#[path = "java-shim/jars.rs"]
mod jars;

use std::collections::BTreeMap;
use std::env;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{self, Command};

/// Names a library to embed instead of building one.
const PREBUILT: &str = "PPROF_AGENT_LIBRARY";
/// Names a directory of further libraries to embed, each as `PLATFORM/libpprof.so`.
const OTHER_PLATFORMS: &str = "PPROF_AGENT_LIBRARIES";
const AGENT_SOURCES: [&str; 10] = [
    "agent",
    "bytecode",
    "frameworks",
    "java-shim",
    "native",
    "options",
    "profile",
    "walker",
    "Cargo.toml",
    "Cargo.lock",
];

/// The bytes of each platform's library.
type Libraries = BTreeMap<String, Vec<u8>>;

fn main() {
    let out = PathBuf::from(variable("OUT_DIR"));
    if let Err(message) = jars::build(&out).and_then(|()| embed_agents(&out)) {
        eprintln!("{message}");
        process::exit(1);
    }
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("cargo sets {name}"))
}

/// The path that the user has put in this variable, if any.
fn chosen_path(name: &str) -> Option<PathBuf> {
    println!("cargo::rerun-if-env-changed={name}");
    let path = env::var_os(name).filter(|path| !path.is_empty())?;
    println!("cargo::rerun-if-changed={}", path.display());
    Some(path.into())
}

fn read(path: &Path) -> Result<Vec<u8>, String> {
    fs::read(path).map_err(|e| format!("cannot read {}: {e}", path.display()))
}

fn file_name(platform: &str) -> &'static str {
    if platform.starts_with("macos") { "libpprof.dylib" } else { "libpprof.so" }
}

/// Leaves `agent.bin`, this platform's library, and `other_agents.rs`, a table of the others.
fn embed_agents(out: &Path) -> Result<(), String> {
    let libc = if variable("CARGO_CFG_TARGET_ENV") == "musl" { "-musl" } else { "" };
    let platform = format!("{}-{}{libc}", variable("CARGO_CFG_TARGET_OS"), variable("CARGO_CFG_TARGET_ARCH"));
    let own = match chosen_path(PREBUILT) {
        // Clippy makes no program, so it needs no agent.
        _ if cfg!(clippy) => Vec::new(),
        Some(path) => read(&path).map_err(|message| format!("{PREBUILT}: {message}"))?,
        None => read(&build_agent(out)?.join(file_name(&platform)))?,
    };
    let others = chosen_path(OTHER_PLATFORMS).map_or(Ok(Libraries::new()), |it| libraries_in(&it));
    let mut others = others.map_err(|message| format!("{OTHER_PLATFORMS}: {message}"))?;
    others.remove(&platform);

    let mut hasher = DefaultHasher::new();
    (&own, &others).hash(&mut hasher);
    println!("cargo::rustc-env=AGENT_HASH={:016x}", hasher.finish());
    println!("cargo::rustc-env=AGENT_FILE_NAME={}", file_name(&platform));
    println!("cargo::rustc-env=AGENT_PLATFORM={platform}");
    let write = |name: &str, bytes: &[u8]| {
        fs::write(out.join(name), bytes).map_err(|e| format!("cannot write in {}: {e}", out.display()))
    };
    let mut table = String::new();
    for (platform, library) in &others {
        write(&format!("{platform}.bin"), library)?;
        table += &format!("({platform:?}, include_bytes!(\"{platform}.bin\")),");
    }
    write("other_agents.rs", format!("&[{table}]").as_bytes())?;
    write("agent.bin", &own)
}

fn libraries_in(directory: &Path) -> Result<Libraries, String> {
    let entries = fs::read_dir(directory).map_err(|e| format!("cannot read {}: {e}", directory.display()))?;
    let library = |entry: fs::DirEntry| {
        let platform = entry.file_name().to_string_lossy().into_owned();
        read(&entry.path().join(file_name(&platform))).map(|bytes| (platform, bytes))
    };
    entries.flatten().filter(|entry| entry.path().is_dir()).map(library).collect()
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
    if variable("CARGO_CFG_TARGET_ENV") == "musl" {
        // Rust links musl statically by default, and then makes no shared library.
        let flags = variable("CARGO_ENCODED_RUSTFLAGS") + "\x1f-Ctarget-feature=-crt-static";
        cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.trim_start_matches('\x1f'));
    }
    match cargo.status() {
        Ok(status) if status.success() => Ok(directory.join(target).join(profile)),
        Ok(status) => Err(format!("the build of the agent failed ({status})")),
        Err(e) => Err(format!("cannot run cargo to build the agent: {e}")),
    }
}
