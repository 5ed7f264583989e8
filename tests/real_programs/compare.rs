//! Runs a program plain and in each mode.

use pprof_testkit::stored::Profile;
use pprof_testkit::{Jdk, agent_flag, calls, class_path, files_under, load_profile, repository, run};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

/// Each that counts, unless `PPROF_TEST_MODES` lists some.
pub fn modes() -> Vec<String> {
    let listed = std::env::var("PPROF_TEST_MODES").unwrap_or_else(|_| "count,time,lines,graph,exact".into());
    listed.split(',').map(str::to_owned).collect()
}

pub fn fixture(name: &str) -> PathBuf {
    repository("tests/real_programs/fixtures").join(name)
}

/// The arguments that run `main` from a class path.
pub fn launch(path: &[PathBuf], main: &str) -> Vec<OsString> {
    vec!["-cp".into(), class_path(path), main.into()]
}

/// Compiles `fixtures/CLASS.java` against the jars, and returns the class path with it.
pub fn with_compiled(jdk: &Jdk, class: &str, mut jars: Vec<PathBuf>) -> Vec<PathBuf> {
    let flags = ["-cp", &class_path(&jars).into_string().unwrap()];
    jars.push(jdk.compile(&[fixture(&format!("{class}.java"))], &flags));
    jars
}

/// Checks that stdout and the class files written are the same, and that these counts hold.
/// Returns the working directory of the plain run.
pub fn assert_unchanged(jdk: &Jdk, arguments: &[OsString], counts: &[(&str, u64)]) -> TempDir {
    let run_in = |directory: &Path, agent: Option<String>| {
        let mut java = jdk.java();
        let output = run(java.current_dir(directory).args(agent).args(arguments));
        let classes = files_under(directory, "class").iter().map(|file| fs::read(file).unwrap()).collect();
        (output.assert_success().stdout.clone(), classes)
    };
    let plain = tempfile::tempdir().unwrap();
    let (stdout, classes): (String, Vec<Vec<u8>>) = run_in(plain.path(), None);
    assert!(!stdout.is_empty() || !classes.is_empty(), "the program made nothing to compare");
    for mode in modes().into_iter().chain(["time,scope=tests:endpoints".into()]) {
        let directory = tempfile::tempdir().unwrap();
        let probed = run_in(directory.path(), Some(agent_flag(&format!("mode={mode},file=profile.json"))));
        assert_eq!(probed.0, stdout, "in {mode} mode");
        assert!(probed.1 == classes, "the class files differ in {mode} mode");
        assert_counts(&load_profile(directory.path().join("profile.json")), counts);
    }
    plain
}

/// Also checks that nothing was skipped or sampled without being called, and prints the size of the profile.
pub fn assert_counts(profile: &Profile, counts: &[(&str, u64)]) {
    let mode = profile.run.mode;
    for &(method, count) in counts {
        assert_eq!(calls(profile, method), count, "calls of {method} in {mode:?} mode");
    }
    assert_eq!(profile.skipped, []);
    let uncalled = profile.methods.iter().filter(|it| it.kind.has_probes() && it.calls == 0);
    let sampled: Vec<_> = uncalled.filter(|it| it.total_ns + it.total_waiting_ns > 0).collect();
    assert!(sampled.is_empty(), "samples and no calls in {mode:?} mode: {sampled:#?}");
    let total: u64 = profile.methods.iter().map(|method| method.calls).sum();
    println!("{mode:?}: {total} calls of {} methods {:?}", profile.methods.len(), profile.notes);
}

/// Copies a Maven project from the fixtures, so that its build leaves nothing in the checkout.
pub fn copy_project(name: &str, to: &Path) {
    run(Command::new("cp").arg("-R").arg(fixture(name).join(".")).arg(to)).assert_success();
}
