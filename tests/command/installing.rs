//! `cargo install`, from a checkout and from git. The sources and the build are gone before the command runs.

use crate::{Place, TICK};
use pprof_testkit::{Jdk, calls, repository, run, run_within, tool};
use std::fs;
use std::process::Command;
use std::time::Duration;

/// `flag` is `--path` or `--git`, and `scheme` goes before the path.
fn install_and_profile(flag: &str, scheme: &str) {
    let Some(git) = tool("git") else { return };
    let (place, scratch) = (Place::new(), tempfile::tempdir().unwrap());
    let clone = scratch.path().join("clone");
    run(Command::new(git).args(["clone", "-q"]).arg(repository("")).arg(&clone)).assert_success();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(&scratch).env_remove("PPROF_AGENT_LIBRARY").env_remove("PPROF_AGENT_LIBRARIES");
    cargo.args(["install", "--debug", "--locked", flag, &format!("{scheme}{}", clone.display())]);
    cargo.arg("--root").arg(place.path("root")).arg("--target-dir").arg(scratch.path().join("target"));
    run_within(&mut cargo, Duration::from_secs(3600)).assert_success();
    scratch.close().unwrap();

    fs::create_dir(place.path("home")).unwrap();
    let outside = |program: &str, words: &str| {
        let mut command = place.inside(Command::new(program), Jdk::usual());
        run(command.args(words.split(' ')).env("XDG_CACHE_HOME", place.path("home"))).assert_success();
    };
    let installed = place.path("root/bin/pprof-jvm");
    outside(installed.to_str().unwrap(), "run -o run.json -- java app.Steps tick 4321");
    outside(installed.to_str().unwrap(), "jar");
    outside("java", "-javaagent:pprof-jvm.jar=file=jar.json app.Steps tick 4321");
    assert_eq!(["run.json", "jar.json"].map(|file| calls(&place.profile(file), TICK)), [4321; 2]);
}

#[test]
#[ignore = "slow"]
fn an_install_from_a_checkout_profiles_a_program_elsewhere() {
    install_and_profile("--path", "");
}

#[test]
#[ignore = "slow"]
fn an_install_from_git_profiles_a_program_elsewhere() {
    install_and_profile("--git", "file://");
}
