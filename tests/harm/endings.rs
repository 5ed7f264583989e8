//! However the JVM ends, it ends as without the agent, and the profile is written.

use crate::{NO_CORE, java, plain, profiled};
use pprof_testkit::{Jdk, calls, load_profile, pprof_jvm, run};

fn assert_same_end(jdk: &Jdk, limit: &str, options: &str, words: &str) {
    let (expected, (output, profile)) = (plain(jdk, limit, words), profiled(jdk, limit, options, words));
    let first_line = |text: &str| text.lines().next().map(String::from);
    assert_eq!(output.status, expected.status, "{output}");
    assert_eq!(first_line(&output.stdout), first_line(&expected.stdout), "{output}");
    assert_eq!(calls(&profile, "Exhausts.step"), 700, "{output}");
    assert!(profile.threads.iter().any(|it| it.name == "main"), "{:?}", profile.threads);
}

#[test]
fn a_heap_that_stays_full_keeps_the_profile() {
    for jdk in Jdk::all() {
        assert_same_end(jdk, NO_CORE, "time", "-Xmx12m -XX:+UseG1GC Exhausts heap");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn flags_that_end_the_jvm_at_once_keep_the_profile() {
    for jdk in Jdk::all() {
        assert_same_end(jdk, NO_CORE, "time", "-Xmx12m -XX:+ExitOnOutOfMemoryError Exhausts heap");
    }
    for flag in ["-XX:-CreateCoredumpOnCrash", "-XX:+CreateCoredumpOnCrash"] {
        let words = format!("-Xmx12m {flag} -XX:+CrashOnOutOfMemoryError Exhausts heap");
        assert_same_end(Jdk::usual(), NO_CORE, "graph", &words);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_command_that_kills_the_jvm_comes_after_the_profile() {
    for jdk in Jdk::all() {
        assert_same_end(jdk, NO_CORE, "time", "-Xmx12m -XX:OnOutOfMemoryError=kill\t-9\t%p Exhausts heap");
    }
}

#[test]
fn a_full_metaspace_keeps_the_profile() {
    for flag in ["-XX:-ExitOnOutOfMemoryError", "-XX:+ExitOnOutOfMemoryError"] {
        let words = format!("-XX:MaxMetaspaceSize=12m {flag} Exhausts metaspace");
        assert_same_end(Jdk::usual(), NO_CORE, "time", &words);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn running_out_of_threads_keeps_the_profile() {
    let small = "-Xmx16m -XX:+UseSerialGC -XX:CompressedClassSpaceSize=16m -XX:ReservedCodeCacheSize=16m";
    let (output, profile) =
        profiled(Jdk::usual(), "-v 4000000", "time", &format!("{small} Exhausts threads"));
    assert!(output.stderr.contains("OutOfMemoryError: unable to create"), "{output}");
    assert_eq!((output.status.code(), calls(&profile, "Exhausts.step")), (Some(1), 700), "{output}");
}

#[test]
fn lines_that_an_abrupt_end_has_cut_short_are_not_given_as_exact() {
    let words = "-Xmx12m -XX:+ExitOnOutOfMemoryError Exhausts heap";
    let profile = profiled(Jdk::usual(), NO_CORE, "lines", words).1;
    assert!(profile.methods.iter().find(|it| it.name == "fillHeap").unwrap().counts_at_least);
    assert_eq!(calls(&profile, "Exhausts.step"), 700);
}

#[test]
fn run_keeps_the_profile_and_the_exit_code() {
    for (flag, code) in [("-XX:+UseG1GC", 1), ("-XX:+ExitOnOutOfMemoryError", 3)] {
        let (directory, java, mut command) = (tempfile::tempdir().unwrap(), java(Jdk::usual()), pprof_jvm());
        command.current_dir(&directory).args(["run", "-o", "p.json", "--"]);
        command.arg(java.get_program()).args(java.get_args());
        let output = run(command.args(["-Xmx12m", flag, "Exhausts", "heap"]));
        assert_eq!(output.status.code(), Some(code), "{output}");
        assert_eq!(calls(&load_profile(directory.path().join("p.json")), "Exhausts.step"), 700);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_program_that_takes_every_free_descriptor_keeps_the_profile() {
    assert_same_end(Jdk::usual(), "-n 200", "time", "Exhausts descriptors");
    profiled(Jdk::usual(), "-n 200", "time", "Exhausts descriptors dump").0.assert_success();
}

#[test]
fn threads_of_any_stack_size_may_start_while_the_jvm_ends() {
    for jdk in Jdk::all().iter().filter(|it| it.version >= 15) {
        for _ in 0..5 {
            let output =
                profiled(jdk, NO_CORE, "count", "-Xbatch -XX:Tier3InvocationThreshold=20 Latecomers").0;
            assert_eq!(output.assert_success().stdout, "ending\n");
        }
    }
}
