//! The part of the root's `build.rs` that makes jars of this directory.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const API: [&str; 2] = ["api", "junit"];
/// What the API calls and does not hold: stand-ins for JUnit's types, and the probe class.
const STUBS: &str = "java-shim/junit-stubs:java-shim/probe";

/// Leaves `api.jar`, `premain.jar`, `demo.jar`, `sources.jar` and `javadoc.jar` in `out`.
pub fn build(out: &Path) -> Result<(), String> {
    // Cargo runs the script after any change to the agent, and these tools take seconds.
    let (stamp, digest) = (out.join("jars.digest"), digest());
    if fs::read_to_string(&stamp).is_ok_and(|built| built == digest) {
        return Ok(());
    }
    let _ = fs::remove_file(&stamp);
    for (name, folders) in [("api", &API[..]), ("premain", &["premain"]), ("demo", &["demo"])] {
        pack(&out.join(name), |classes| compile(folders, classes))?;
    }
    pack(&out.join("javadoc"), document)?;
    run_jdk_tool("jar", |jar| {
        jar.arg("cf").arg(out.join("sources.jar"));
        jar.args(API.iter().chain(&["premain"]).flat_map(|it| ["-C".into(), folder(it), ".".into()]))
    })?;
    fs::write(&stamp, digest).map_err(|e| format!("cannot write {}: {e}", stamp.display()))
}

fn digest() -> String {
    let mut hasher = DefaultHasher::new();
    include_str!("jars.rs").hash(&mut hasher);
    let folders = ["api", "junit", "junit-stubs", "probe", "premain", "demo"];
    folders.iter().for_each(|it| println!("cargo::rerun-if-changed={}", folder(it).display()));
    sources(&folders).iter().for_each(|file| (file, fs::read(file).ok()).hash(&mut hasher));
    hasher.finish().to_string()
}

/// Makes `DIRECTORY.jar` of what `fill` puts in the directory.
fn pack(directory: &Path, fill: impl FnOnce(&Path) -> Result<(), String>) -> Result<(), String> {
    let _ = fs::remove_dir_all(directory);
    fs::create_dir(directory).map_err(|e| format!("cannot create {}: {e}", directory.display()))?;
    fill(directory)?;
    run_jdk_tool("jar", |jar| {
        jar.arg("cf").arg(directory.with_extension("jar")).arg("-C").arg(directory).arg(".")
    })
}

/// To Java 8 bytecode.
fn compile(folders: &[&str], classes: &Path) -> Result<(), String> {
    let compile = |release: &[&str]| {
        run_jdk_tool("javac", |javac| {
            javac.args(release).args(["-sourcepath", STUBS, "-implicit:none", "-g", "-nowarn", "-d"]);
            javac.arg(classes).args(sources(folders))
        })
    };
    // JDK 8 has no --release, and needs none.
    compile(&["--release", "8"]).or_else(|_| compile(&["-source", "8", "-target", "8"]))
}

fn document(pages: &Path) -> Result<(), String> {
    run_jdk_tool("javadoc", |javadoc| {
        javadoc.args(["-quiet", "-notimestamp", "-noindex", "-nohelp", "-Xdoclint:none", "-source", "8"]);
        javadoc.args(["-windowtitle", "pprof-jvm", "-sourcepath", STUBS, "-d"]).arg(pages).args(sources(&API))
    })?;
    // From JDK 23 on, there are megabytes of them.
    let _ = fs::remove_dir_all(pages.join("resource-files/fonts"));
    Ok(())
}

fn folder(name: &str) -> PathBuf {
    Path::new("java-shim").join(name)
}

fn sources(folders: &[&str]) -> Vec<PathBuf> {
    let mut files: Vec<_> = folders.iter().flat_map(|it| java_files(&folder(it))).collect();
    files.sort();
    files
}

fn java_files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flatten().flat_map(|entry| java_files(&entry.path())).collect(),
        Err(_) => path.extension().filter(|it| *it == "java").map(|_| path.into()).into_iter().collect(),
    }
}

fn run_jdk_tool(name: &str, arguments: impl FnOnce(&mut Command) -> &mut Command) -> Result<(), String> {
    let in_home = env::var_os("JAVA_HOME").map(|home| Path::new(&home).join("bin").join(name));
    let mut tool = Command::new(in_home.filter(|path| path.is_file()).unwrap_or(name.into()));
    match arguments(tool.arg("-J-XX:TieredStopAtLevel=1")).output() {
        Ok(output) if output.status.success() => Ok(()),
        Ok(output) => Err(format!("{name} failed:\n{}", String::from_utf8_lossy(&output.stderr))),
        Err(e) => Err(format!("cannot run {name}: {e}; install a JDK, or set JAVA_HOME to one")),
    }
}
