//! The command, the agent and the profiles that they write.

use crate::paths::build_directory;
use crate::stored::Profile;
use crate::{cached, files_under, repository, run};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

/// The command. Cargo builds it for the tests of the root package.
pub fn pprof_jvm() -> Command {
    Command::new(build_directory().join("pprof-jvm"))
}

/// The library that `PPROF_TEST_AGENT` names, or else the one that the command carries.
pub fn agent_path() -> &'static Path {
    static AGENT: LazyLock<PathBuf> = LazyLock::new(|| match env::var_os("PPROF_TEST_AGENT") {
        Some(path) => std::path::absolute(path).unwrap(),
        None => run(pprof_jvm().arg("agent-path")).assert_success().stdout.trim_end().into(),
    });
    &AGENT
}

/// The JVM flag that loads the agent with these options.
pub fn agent_flag(options: &str) -> String {
    format!("-agentpath:{}={options}", agent_path().display())
}

/// The `pprof-jvm.jar` that the command writes.
pub fn agent_jar() -> PathBuf {
    let built = fs::metadata(pprof_jvm().get_program()).and_then(|it| it.modified()).unwrap();
    let write = |draft: &Path| _ = run(pprof_jvm().current_dir(draft).arg("jar")).assert_success();
    cached("jar", built, write).join("pprof-jvm.jar")
}

/// The `pprof-api.jar` that the command writes.
pub fn api_jar() -> PathBuf {
    let sources = files_under(repository("java-shim"), "java").into_iter().map(|it| fs::read(it).unwrap());
    let write = |draft: &Path| _ = run(pprof_jvm().current_dir(draft).arg("api-jar")).assert_success();
    cached("api-jar", sources.collect::<Vec<_>>(), write).join("pprof-api.jar")
}

/// Like [`agent_flag`], through the jar.
pub fn jar_flag(options: &str) -> String {
    format!("-javaagent:{}={options}", agent_jar().display())
}

/// Reads a `.json` profile.
pub fn load_profile(path: impl AsRef<Path>) -> Profile {
    let path = path.as_ref();
    let json = fs::read(path).unwrap_or_else(|error| panic!("no profile at {}: {error}", path.display()));
    serde_json::from_slice(&json).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

pub fn has_note(profile: &Profile, text: &str) -> bool {
    profile.notes.iter().any(|note| note.contains(text))
}

/// The calls of a method named like `app.Main$Inner.work`. Overloads add up.
pub fn calls(profile: &Profile, method: &str) -> u64 {
    let (class, name) = method.rsplit_once('.').expect("a name like app.Main.work");
    profile.methods.iter().filter(|row| row.class == class && row.name == name).map(|row| row.calls).sum()
}
