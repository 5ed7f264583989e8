//! JVMs of other platforms than the command's, and the release archives that serve them.

use crate::target::{COUNTING, Target, classes};
use pprof_testkit::foreign::{self, BUILD_LIMIT, Platform};
use pprof_testkit::{assert_fails, calls, has_note, repository, run, run_within, tool};
use std::path::Path;
use std::process::Command;

fn service(platform: &Platform, agent: Option<&str>) -> Option<Target> {
    Some(Target::start(platform.java()?.args(agent).arg("-cp").arg(classes()).arg("live.Service")))
}

#[test]
fn a_jvm_whose_platform_has_no_agent_is_named_and_left_alone() {
    let Some(mut target) = service(&foreign::AARCH64, None) else { return };
    let refusal = target.run("attach", &["--duration", "1s"]);
    assert_fails(&refusal, "runs on linux-aarch64, and this pprof-jvm has the agent only for linux-x86_64;");
    target.assert_undisturbed();
}

/// Unpacks each platform's archive into a directory of that name.
fn build_release(directory: &Path) {
    let built = run_within(Command::new(repository("scripts/release-archive")).arg(directory), BUILD_LIMIT);
    for archive in built.assert_success().stdout.lines() {
        let platform = &archive[archive.rfind("linux-").unwrap()..archive.len() - ".tar.gz".len()];
        let mut tar = Command::new("tar");
        tar.current_dir(directory).args(["--strip-components=1", "-xzf", archive]);
        run(tar.arg(format!("--one-top-level={platform}"))).assert_success();
    }
}

#[test]
#[ignore = "slow: builds every platform's archive"]
fn each_archive_works_on_its_platform_and_one_command_and_one_jar_serve_them_all() {
    let (Some(_), release) = (tool("micromamba"), tempfile::tempdir().unwrap()) else { return };
    build_release(release.path());
    let usual = release.path().join(foreign::OLDEST_GLIBC.name);
    for platform in foreign::ALL {
        let own = release.path().join(platform.name);
        let library = format!("-agentpath:{}/lib/libpprof.so=file=p.json", own.display());
        let jar = format!("-javaagent:{}/lib/pprof-jvm.jar=file=p.json", usual.display());
        for agent in [library, jar] {
            let Some(mut target) = service(platform, Some(&agent)) else { return };
            // The program makes one call as it starts.
            target.ask(4320);
            target.process.finish().assert_success();
            let mut report = platform.loader().unwrap();
            report.current_dir(&target.directory).arg(own.join("bin/pprof-jvm")).args(["report", "p.json"]);
            let report = run(&mut report);
            assert!(report.stdout.contains("4,321") && !report.stdout.contains("JVMTI"), "{agent}: {report}");
        }

        let mut target = service(platform, None).unwrap();
        target.pprof_jvm = usual.join("bin/pprof-jvm");
        let profile = target.profile_of(30, &COUNTING);
        assert_eq!(calls(&profile, "live.Service$Tax.add"), 30, "{}", platform.name);
        assert!(!has_note(&profile, "JVMTI"), "{}: {:?}", platform.name, profile.notes);
    }
}
