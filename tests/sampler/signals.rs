//! The program, and other profilers, do not notice the signal.

use crate::Run;
use pprof_testkit::{Jdk, agent_flag, has_note, maven_jar, native_library, repository, run};
use std::process::Command;

pub fn library() -> Option<String> {
    Some(native_library(&repository("tests/sampler/programs/signals.c"))?.display().to_string())
}

#[test]
fn no_system_call_is_interrupted() {
    let Some(library) = library() else { return };
    // Under a filter the sampler has only the kernel's tick, and reads memory through a file.
    for flags in [&[][..], &[format!("-agentpath:{library}=filter").as_str()]] {
        let run = Run::of(Jdk::usual(), flags, "interval=100us", &["Signals", &library, "nap"]);
        run.assert_walked(0.99);
        assert!(run.under("app.Signals.before") > 0.0);
        assert_eq!(run.printed("interrupted"), 0.0);
        assert!(flags.is_empty() || run.profile.run.interval_ns >= 999_000, "{:?}", run.profile.run);
    }
}

#[test]
fn a_signal_that_the_program_handles_is_left_alone() {
    let Some(library) = library() else { return };
    for (owned, falls_back) in [("=one", false), ("=both", true)] {
        let run = Run::of(
            Jdk::usual(),
            &[&format!("-agentpath:{library}{owned}")],
            "",
            &["Signals", &library, "work"],
        );
        assert_eq!(run.printed("received"), 0.0);
        assert!(run.under("app.Signals.after") > 0.0);
        assert_eq!(has_note(&run.profile, "the program uses both SIGURG and SIGWINCH"), falls_back);
    }
}

#[test]
fn a_signal_that_the_program_takes_later_is_given_up() {
    let Some(library) = library() else { return };
    let run = Run::of(Jdk::usual(), &[], "", &["Signals", &library, "take"]);
    run.assert_walked(0.98);
    assert!(run.printed("received") >= 0.0 && run.under("app.Signals.after") > 0.0);
}

#[test]
fn jvmti_takes_over_where_signals_or_walks_fail() {
    let Some(library) = library() else { return };
    for (loss, reason) in [
        ("handled", "the program uses both"),
        ("ignored", "the program uses both"),
        ("blocked", "the sampler's signal did not reach"),
        ("blocked in brief threads", "the sampler's signal did not reach"),
        ("deep", "the sampler could not walk"),
    ] {
        let run = Run::of(Jdk::usual(), &[], "", &["Deaf", &library, loss]);
        let share = run.under("app.Deaf.work") / run.printed("work");
        assert!((0.75..1.25).contains(&share), "{loss}: {share} {:?}", run.profile.notes);
        assert!(has_note(&run.profile, reason), "{loss}: {:?}", run.profile.notes);
    }
}

#[test]
fn timers_and_descriptors_keep_to_a_share_of_their_limits() {
    let mut java = Command::new("prlimit");
    java.args(["--sigpending=400", "--nofile=512"]).arg(Jdk::usual().java().get_program());
    let run = Run::in_jvm(&mut java, agent_flag, "interval=250us", &["Crowd"]);
    let share = run.running_ns(|it| it.thread.starts_with("Thread-")) / run.printed("spent");
    assert!((0.8..1.5).contains(&share), "{share}");
    assert!(run.printed("timers") <= 50.0 && run.printed("events") <= 4.0, "{}", run.output);
}

#[test]
fn it_runs_beside_jfr() {
    let Some(jdk) = Jdk::at_least(17) else { return };
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("r.jfr");
    let flag = format!("-XX:StartFlightRecording=settings=profile,filename={}", file.display());
    let sampled = Run::of(jdk, &[&flag], "", &["Busy", "split", "500"]);
    sampled.assert_walked(0.98);
    assert!(sampled.under("app.Busy.split") > 400e6);
    let events = run(jdk.command("jfr").args(["print", "--events", "jdk.ExecutionSample"]).arg(file));
    assert!(events.assert_success().stdout.contains("app.Busy.spin"), "{events}");
}

#[test]
fn it_runs_beside_async_profiler() {
    const LIBRARY: &str = "linux-x64/libasyncProfiler.so";
    let Some(jar) = maven_jar("tools.profiler:async-profiler:4.2") else { return };
    let (jdk, directory) = (Jdk::usual(), tempfile::tempdir().unwrap());
    run(jdk.command("jar").current_dir(&directory).arg("xf").arg(jar).arg(LIBRARY)).assert_success();
    let place = directory.path().display();
    let flag =
        format!("-agentpath:{place}/{LIBRARY}=start,event=cpu,interval=1ms,collapsed,file={place}/theirs");
    let sampled = Run::of(jdk, &[&flag], "", &["Busy", "split", "500"]);
    sampled.assert_walked(0.98);
    assert!(sampled.under("app.Busy.split") > 400e6);
    assert!(std::fs::read_to_string(directory.path().join("theirs")).unwrap().contains("app/Busy.spin"));
}
