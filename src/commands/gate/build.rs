//! Runs a build so that all its tests run, each under the agent.

use crate::agent_flags::AgentFlags;
use crate::launch::{Ending, Launcher};
use anyhow::{Context, Result, ensure};
use pprof_profile::Profile;
use std::ffi::OsString;
use std::path::Path;

/// Gradle still takes all but the tests from its cache.
const GRADLE_SCRIPT: &str = "allprojects { tasks.withType(Test).configureEach { \
    outputs.upToDateWhen { false }; outputs.cacheIf { false } } }";

pub(super) fn record(command: &[OsString], flags: &AgentFlags) -> Result<Profile> {
    let (mut command, directory) = (command.to_vec(), tempfile::tempdir()?);
    let is_tool =
        |word: &OsString, names: [&str; 2]| names.iter().any(|name| Path::new(word).ends_with(name));
    if let Some(at) = command.iter().position(|it| is_tool(it, ["gradle", "gradlew"])) {
        let script = directory.path().join("rerun-tests.gradle");
        std::fs::write(&script, GRADLE_SCRIPT)?;
        command.retain(|it| it != "--daemon" && it != "--no-daemon");
        command.splice(at + 1..at + 1, ["--no-daemon".into(), "--init-script".into(), script.into()]);
    } else if let Some(at) = command.iter().position(|it| is_tool(it, ["mvn", "mvnw"])) {
        command.insert(at + 1, "-Dmaven.build.cache.enabled=false".into());
    }
    let mut launcher = Launcher::new(command)?;
    let mut round = launcher.round(flags, None)?;
    let ending = launcher.interruption().unwrap_or(round.ending);
    ensure!(ending == Ending::SUCCESS, "the build ended with {ending}; the gate needs tests that pass");
    round.profile.take().filter(|it| it.scopes.iter().any(|it| it.is_test)).context(
        "no test ran under the agent. The command must run them all, and not hand them to a daemon that was already running",
    )
}
