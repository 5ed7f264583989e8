//! The JDK, Mission Control and async-profiler's converter open our `.jfr`, and show our figures.

use crate::build::{MS, bytes, index, node, parsed};
use crate::jfr_read::{QUICK, judge};
use crate::story::story;
use pprof_profile::{Format, Mode, Slice, Span, Timeline, Track, save};
use pprof_testkit::stored::{Profile, Scope, tables};
use pprof_testkit::{Jdk, class_path, maven_jar, maven_jars, repository, run};
use std::path::PathBuf;
use tempfile::TempDir;

pub fn recorded() -> Profile {
    let samples = [
        ("app.Main.main:1", 100),
        ("app.Main.main:2 app.Text.größe(I)J:7 | inside java.util.Arrays.sort", 600),
        ("app.Main.main:3 [org.xml]", 200),
        ("[JIT_compiler]", 100),
        ("app.Main.main:4 app.Text.guarded:9 | lock app.Text", 70),
        ("app.Main.main:4 app.Text.guarded:9 | lock java.util.concurrent.locks.ReentrantLock", 5000),
        ("app.Main.main:5 | sleep", 30),
        ("app.Main.main:6 | io", 40),
        ("app.Main.main:2 app.Text.größe(I)J:8 | new byte[]", 40),
    ];
    let mut profile =
        story(Mode::Time, &[("app.Main.main", 1), ("app.Text.größe(I)J", 5_000_000_000)], &samples);
    (profile.run.interval_ns, profile.run.duration_ns, profile.run.samples) = (10_200_000, 2000 * MS, 1000);
    let calls = vec![(index(&mut profile, "app.Text.größe(I)J"), 12)];
    profile.scopes.push(Scope { name: "GET /😀".into(), entries: 3, calls, ..Scope::default() });
    profile.gc_pauses.push(Span { start_ns: 5 * MS, duration_ns: 3 * MS });
    let slice = Slice {
        start_ns: 1500 * MS,
        duration_ns: 100 * MS,
        node: node(&mut profile, "app.Main.main"),
        waiting: false,
    };
    let track = Track { name: profile.threads[0].name.clone(), slices: vec![slice], scopes: Vec::new() };
    profile.timeline = Some(Timeline { interval_ns: 10 * MS, tracks: vec![track], ..Timeline::default() });
    profile.run.started_unix_ms = 1_800_000_000_000;
    profile
}

fn written() -> (TempDir, PathBuf) {
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("app.jfr");
    save(&tables(&recorded()), &file).unwrap();
    (directory, file)
}

fn check_with(jdk: &Jdk) {
    let (_directory, file) = written();
    let judged = judge(jdk, &file);
    let counts =
        ["ExecutionSample", "ExecutionSample größe:7", "ExecutionSample main:1", "GarbageCollection"];
    assert_eq!(counts.map(|it| judged.count(it)), [100, 60, 10, 1]);
    let waits =
        ["JavaMonitorEnter guarded", "ThreadPark guarded", "ThreadSleep main", "Wait main", "GCPhasePause"];
    assert_eq!(waits.map(|it| judged.sum(it)), [70, 5000, 30, 40, 3].map(|it| it * MS));
    let sums = ["ObjectAllocationSample größe", "Calls größe", "ScopeCalls größe", "Scope"];
    assert_eq!(sums.map(|it| judged.sum(it)), [40_000_000, 5_000_000_000, 12, 3]);

    let printed = run(jdk
        .command("jfr")
        .args(QUICK.map(|it| format!("-J{it}")))
        .env("TZ", "UTC")
        .arg("print")
        .arg(&file));
    let printed = &printed.assert_success().stdout;
    assert!(printed.contains("value = \"10 ms\"") && printed.contains("objectClass = byte[]"), "{printed}");
    let at_line_1 =
        printed.split("\n\n").filter(|it| it.contains("ExecutionSample") && it.contains("line: 1\n"));
    assert_eq!(at_line_1.filter(|it| it.contains("08:00:01.5")).count(), 10, "{printed}");
}

#[test]
fn the_jdk_reads_our_figures() {
    check_with(Jdk::all().last().unwrap());
}

#[test]
#[ignore = "slow"]
fn every_jdk_reads_our_figures() {
    Jdk::all().iter().for_each(check_with);
}

#[test]
fn mission_control_reads_our_figures() {
    let (Some(jdk), Some(jars)) = (Jdk::at_least(17), maven_jars(&["org.openjdk.jmc:flightrecorder:9.1.2"]))
    else {
        return;
    };
    let source = repository("profile/tests/foreign/jfr/MissionControl.java");
    let classes = jdk.compile(&[source], &["-cp", class_path(&jars).to_str().unwrap()]);
    let ((_directory, file), path) = (written(), class_path(jars.iter().chain([&classes])));
    let output = run(jdk
        .java()
        .args(QUICK)
        .args(["-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8", "-cp"])
        .arg(path)
        .arg("judge.MissionControl")
        .arg(file));
    let mut lines: Vec<_> = output.assert_success().stdout.lines().collect();
    lines.sort_unstable();
    assert_eq!(
        lines,
        ["70 ms, 40000000 bytes", "[JIT compiler] 10", "main 90", "main;[org.xml] 20", "main;größe 60"]
    );
    assert_eq!(output.stderr, "");
}

/// The options choose the events and the format, and `name` is the file's.
pub fn converted(options: &[&str], name: &str) -> Option<Vec<u8>> {
    let ((directory, file), jar) = (written(), maven_jar("tools.profiler:jfr-converter:4.5")?);
    let output = directory.path().join(name);
    let mut java = Jdk::all().last()?.java();
    run(java.args(QUICK).arg("-cp").arg(jar).arg("one.convert.Main").args(options).arg(file).arg(&output))
        .assert_success();
    Some(std::fs::read(output).unwrap())
}

#[test]
fn async_profilers_converter_reads_our_figures() {
    let weights = |options: &[&str]| {
        let text = String::from_utf8(converted(options, "out.collapsed")?).unwrap();
        let mut weights: Vec<u64> =
            text.lines().map(|it| it.rsplit(' ').next().unwrap().parse().unwrap()).collect();
        weights.sort_unstable();
        Some(weights)
    };
    let Some(samples) = weights(&[]) else { return };
    assert_eq!(samples, [10, 10, 20, 60]);
    assert_eq!(weights(&["--alloc", "--total"]).unwrap(), [40_000_000]);
    assert_eq!(weights(&["--lock", "--total"]).unwrap(), [70 * MS, 5000 * MS]);
}

#[test]
fn many_stacks_that_are_shorter_than_a_period_keep_their_share() {
    let small: Vec<String> = (1..=300).map(|line| format!("app.Main.small:{line}")).collect();
    let samples: Vec<_> =
        small.iter().map(|it| (it.as_str(), 3)).chain([("app.Main.large:1", 900)]).collect();
    let (mut profile, directory) = (story(Mode::Sample, &[], &samples), tempfile::tempdir().unwrap());
    profile.run.interval_ns = 10 * MS;
    let file = directory.path().join("app.jfr");
    save(&tables(&profile), &file).unwrap();
    let judged = judge(Jdk::all().last().unwrap(), &file);
    assert_eq!([judged.count("ExecutionSample small"), judged.count("ExecutionSample large")], [90, 90]);
}

#[test]
fn we_read_it_back_whole() {
    let (jfr, json) = (bytes(&recorded(), Format::Jfr), bytes(&recorded(), Format::Json));
    assert_eq!(parsed(&jfr).unwrap(), parsed(&json).unwrap());
    assert_eq!(crate::method(&parsed(&jfr.repeat(2)).unwrap(), "app.Text.größe(int)").calls, 10_000_000_000);
}
