//! To find its scopes, the agent asks nothing of the program's class loaders.

use crate::{NO_CORE, plain, profiled};
use pprof_testkit::{Jdk, run};
use std::fs;

#[test]
fn a_loader_that_has_no_files_is_asked_the_same_and_its_scopes_are_found() {
    for jdk in Jdk::all() {
        let (output, profile) =
            profiled(jdk, NO_CORE, "count,scope=tests:endpoints:Secretive$Job.work", "-Xcheck:jni Secretive");
        assert_eq!(output.assert_success().stdout, plain(jdk, NO_CORE, "Secretive").assert_success().stdout);
        let scopes = profile.scopes.iter().filter(|it| it.name != pprof_profile::Scope::ONE_TIME);
        let found: Vec<_> = scopes.map(|it| (&*it.name, it.entries)).collect();
        assert_eq!(found, [("Secretive$Job.work", 1)]);
        // The question for the probe class, which is not counted, was the first to need it.
        assert!(profile.methods.iter().find(|it| it.name == "allows").unwrap().calls_at_least);
    }
}

#[test]
fn a_class_may_be_linked_inside_another_agents_retransformation() {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("manifest"), "Premain-Class: Meddler\nCan-Retransform-Classes: true\n")
        .unwrap();
    run(Jdk::usual().command("jar").current_dir(&directory).args(["cfm", "a.jar", "manifest"]))
        .assert_success();
    let words = format!("-javaagent:{} Meddler", directory.path().join("a.jar").display());
    for jdk in Jdk::all() {
        let (output, _) = profiled(jdk, NO_CORE, "count,scope=tests", &words);
        assert_eq!(output.assert_success().stdout, "1\n");
    }
}
