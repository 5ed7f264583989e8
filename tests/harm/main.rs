//! Programs at the edge of what the JVM allows must do what they do without the agent, and leave their profile.

mod endings;
mod loaders;
mod overflows;

use pprof_testkit::stored::Profile;
use pprof_testkit::{
    Jdk, Output, agent_flag, api_jar, class_path, files_under, load_profile, repository, run,
};
use std::process::Command;

/// A JVM that can run the programs of `java/`.
fn java(jdk: &Jdk) -> Command {
    let sources = files_under(repository("tests/harm/java"), "java");
    let classes = Jdk::all()[0].compile(&sources, &["-cp", api_jar().to_str().unwrap()]);
    let mut java = jdk.java();
    java.arg("-cp");
    java.arg(class_path([classes, api_jar()]));
    java
}

/// Runs `java` after `ulimit` has set `limit`. `words` are its flags, main class and arguments.
fn limited(limit: &str, java: Command, words: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(format!("ulimit {limit}; exec \"$@\"")).arg("sh");
    shell.arg(java.get_program()).args(java.get_args()).args(words.split(' '));
    shell
}

fn plain(jdk: &Jdk, limit: &str, words: &str) -> Output {
    let directory = tempfile::tempdir().unwrap();
    run(limited(limit, java(jdk), words).current_dir(&directory))
}

fn profiled(jdk: &Jdk, limit: &str, options: &str, words: &str) -> (Output, Profile) {
    let (directory, mut java) = (tempfile::tempdir().unwrap(), java(jdk));
    java.arg(agent_flag(&format!("{options},file=p.json")));
    let output = run(limited(limit, java, words).current_dir(&directory));
    assert!(directory.path().join("p.json").exists(), "no profile: {output}");
    (output, load_profile(directory.path().join("p.json")))
}

/// The limit for a program that needs none.
const NO_CORE: &str = "-c 0";
