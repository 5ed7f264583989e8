//! A second agent that rewrites classes, named before ours and after it.

use crate::compare::{assert_counts, launch, modes, with_compiled};
use pprof_testkit::{Jdk, agent_flag, load_profile, maven_jar, maven_jars, run};
use std::ffi::OsString;
use std::fs;
use std::path::Path;

/// Checks that stdout, and what `inspect` finds in the working directory, are as with `other` alone.
fn assert_both_orders(
    jdk: &Jdk,
    other: &str,
    arguments: &[OsString],
    counts: &[(&str, u64)],
    inspect: impl Fn(&Path) -> String,
) {
    let run_with = |agents: &[&str]| {
        let directory = tempfile::tempdir().unwrap();
        let output = run(jdk.java().current_dir(&directory).args(agents).args(arguments));
        ((output.assert_success().stdout.clone(), inspect(directory.path())), directory)
    };
    let (alone, _) = run_with(&[other]);
    for mode in modes() {
        let ours = agent_flag(&format!("mode={mode},file=profile.json"));
        for agents in [[&ours, other], [other, &ours]] {
            let (together, directory) = run_with(&agents);
            assert_eq!(together, alone, "with {agents:?}");
            assert_counts(&load_profile(directory.path().join("profile.json")), counts);
        }
    }
}

#[test]
#[ignore = "slow"]
fn jacoco_reports_the_same_coverage() {
    let Some(agent) = maven_jar("org.jacoco:org.jacoco.agent:0.8.14:runtime") else { return };
    let reporter = maven_jar("org.jacoco:org.jacoco.cli:0.8.14:nodeps").unwrap();
    let jdk = Jdk::usual();
    let path = with_compiled(jdk, "Covered", Vec::new());
    let report = |directory: &Path| {
        let mut java = jdk.java();
        java.current_dir(directory).arg("-jar").arg(&reporter);
        run(java.args(["report", "jacoco.exec", "--xml", "report.xml", "--classfiles"]).args(&path))
            .assert_success();
        let xml = fs::read_to_string(directory.join("report.xml")).unwrap();
        // What comes before the first package holds the time of the run.
        let coverage = xml.split_once("<package").unwrap().1;
        assert!(coverage.contains(r#"<counter type="METHOD" missed="2" covered="2"/>"#), "{coverage}");
        coverage.to_owned()
    };
    let other = format!("-javaagent:{}", agent.display());
    let counts = [("Covered.classify", 100), ("Covered.unused", 0)];
    assert_both_orders(jdk, &other, &launch(&path, "Covered"), &counts, report);
}

#[test]
#[ignore = "slow"]
fn mockito_mocks_final_and_static_methods() {
    let Some(jdk) = Jdk::at_least(11) else { return };
    let Some(jars) = maven_jars(&["org.mockito:mockito-core:5.20.0"]) else { return };
    let agent = jars.iter().find(|jar| jar.ends_with("mockito-core-5.20.0.jar")).unwrap();
    let other = format!("-javaagent:{}", agent.display());
    let arguments = launch(&with_compiled(jdk, "Mocked", jars), "Mocked");
    let counts = [("Mocked$Bank.fee", 30), ("Mocked.quote", 4)];
    assert_both_orders(jdk, &other, &arguments, &counts, |_| String::new());
}
