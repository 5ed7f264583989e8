//! Virtual threads that wait, against what they measured of themselves.

use crate::stubs::with_virtual_threads;
use crate::{Run, Stretch};
use pprof_profile::Wait;
use pprof_testkit::{Jdk, Running, agent_flag, load_profile, pprof_jvm, repository, run, run_within};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

const KINDS: [(&str, Wait); 11] = [
    ("inSleep", Wait::Sleep),
    ("inLock", Wait::Lock),
    ("inMonitor", Wait::Lock),
    ("inWait", Wait::ObjectWait),
    ("inQueue", Wait::Park),
    ("inFuture", Wait::Park),
    ("inSocket", Wait::Native),
    ("inWorker", Wait::Park),
    ("inPool", Wait::Park),
    ("inFork", Wait::Park),
    ("inPinned", Wait::Park),
];

fn java(jdk: &Jdk, directory: &Path, flags: &[&str], program: &[&str]) -> Command {
    let classes = jdk.compile(&[repository(format!("tests/sampler/virtual/{}.java", program[0]))], &[]);
    let mut java = jdk.java();
    // Before JDK 24, three of the waits keep their carriers.
    java.current_dir(directory).arg("-Djdk.virtualThreadScheduler.parallelism=4").args(flags);
    java.arg("-cp").arg(classes).arg(format!("app.{}", program[0])).args(&program[1..]);
    java
}

fn record(jdk: &Jdk, flags: &[&str], options: &str, program: &[&str]) -> Run {
    let (directory, agent) =
        (tempfile::tempdir().unwrap(), agent_flag(&format!("frames=all,file=p.json,{options}")));
    let mut java = java(jdk, directory.path(), &[flags, &[&agent]].concat(), program);
    let output = run_within(&mut java, Duration::from_secs(600));
    output.assert_success();
    Run { profile: load_profile(directory.path().join("p.json")), output }
}

fn waits<'a>(run: &'a Run, method: &str) -> Vec<Stretch<'a>> {
    let is_in = |it: &Stretch| {
        it.frames.iter().any(|frame| frame.starts_with("app.") && frame.contains(&format!(".{method}:")))
    };
    run.stretches().into_iter().filter(|it| it.state.waiting.is_some() && is_in(it)).collect()
}

#[track_caller]
fn assert_waited(run: &Run, method: &str, expected_ns: f64, label: &str) {
    let share = waits(run, method).iter().map(|it| it.ns as f64).sum::<f64>() / expected_ns;
    assert!((0.75..1.25).contains(&share), "{label}: {method} has {share} of its time");
}

/// `expected_ns` is by method.
fn check(run: &Run, expected_ns: impl Fn(&str) -> f64, label: &str) {
    for (method, kind) in KINDS {
        assert_waited(run, method, expected_ns(method), label);
        let longest = waits(run, method).into_iter().max_by_key(|it| it.ns).unwrap();
        assert_eq!(
            (longest.state.waiting, longest.state.idle),
            (Some(kind), method == "inWorker"),
            "{label} {method}"
        );
        let given =
            run.output.stdout.lines().find_map(|line| line.strip_prefix(&format!("{method};"))).unwrap();
        if method == "inMonitor" {
            // The JVM's own trace of an interpreted method gives the line after `synchronized`.
            assert_eq!(longest.frames.last().unwrap(), "app.Parks.inMonitor:28", "{label}");
        } else {
            assert_eq!(longest.frames.join(";"), given, "{label}");
        }
    }
}

#[test]
fn each_wait_of_a_virtual_thread_has_its_kind_its_stack_and_its_time() {
    let compiled = [
        "-Xcomp",
        "-XX:-TieredCompilation",
        "-XX:CompileCommand=quiet",
        "-XX:CompileCommand=compileonly,app.*::*",
    ];
    for jdk in with_virtual_threads() {
        for (flags, options) in
            [(&["-Xcheck:jni"][..], "mode=sample"), (&compiled, ""), (&[], "probe=portable")]
        {
            let run = record(jdk, flags, options, &["Parks"]);
            assert!(!run.output.stdout.contains("WARNING"), "{}", run.output);
            check(&run, |method| run.printed(method), &format!("JDK {} {options}", jdk.version));
        }
    }
}

#[test]
fn the_wait_of_a_virtual_thread_is_its_scopes() {
    for jdk in with_virtual_threads() {
        let run = record(jdk, &[], "scope=app.Parks.in*", &["Parks"]);
        for (method, _) in KINDS.into_iter().filter(|(method, _)| *method != "inWorker") {
            let scope = run.profile.scopes.iter().find(|scope| scope.name.contains(method)).unwrap();
            let share = scope.waiting_ns as f64 / run.printed(method);
            assert!((0.75..1.25).contains(&share), "JDK {}: {method} has {share}", jdk.version);
        }
    }
}

#[test]
fn an_attach_finds_the_virtual_threads_that_were_parked_before() {
    for jdk in with_virtual_threads() {
        let directory = tempfile::tempdir().unwrap();
        let mut target = Running::start(&mut java(jdk, directory.path(), &[], &["Parks", "until told"]));
        target.wait_for("waiting");
        let flags = ["--mode", "sample", "--frames", "all", "--duration", "1s", "-o", "p.json"];
        run(pprof_jvm().current_dir(&directory).args(["attach", &target.pid().to_string()]).args(flags))
            .assert_success();
        target.send_line("");
        let run = Run { output: target.finish(), profile: load_profile(directory.path().join("p.json")) };
        check(&run, |_| run.profile.run.duration_ns as f64, &format!("JDK {}", jdk.version));
    }
}

fn check_throng(jdk: &Jdk, flags: &[&str], threads: &str, millis: &str) -> Run {
    let run = record(jdk, flags, "mode=sample", &["Throng", threads, millis]);
    for method in ["many", "early", "late", "brief"] {
        assert_waited(&run, method, run.printed(method), &format!("JDK {} {flags:?}", jdk.version));
    }
    run
}

#[test]
fn a_few_virtual_threads_are_seen_among_thousands() {
    Jdk::at_least(21).inspect(|jdk| _ = check_throng(jdk, &[], "10000", "6000"));
}

#[test]
#[ignore = "slow"]
fn a_hundred_thousand_parked_threads_cost_no_more_than_a_few_under_each_collector() {
    for jdk in with_virtual_threads() {
        for flags in jdk.concurrent_collectors() {
            let run = check_throng(jdk, &flags, "100000", "10000");
            let ours = run.running_ns(|it| it.has("pprof-jvm")) / run.profile.run.duration_ns as f64;
            println!("JDK {} {flags:?}: the agent's threads took {ours:.3} of a core", jdk.version);
            assert!(ours > 0.0 && ours < 0.06, "{ours}");
            run.assert_walked(0.98);
        }
    }
}
