//! `hunt`, on programs with a planted hotspot.

use crate::target::{Target, assert_says, extreme_jdks, java};
use pprof_testkit::{Jdk, Output, Running, agent_flag, assert_fails, eventually, pprof_jvm, repository, run};
use std::fs;

pub const PROVE: [&str; 2] = ["--prove", "--yes"];
pub const NO_RESULT: Option<i32> = Some(3);

/// Each kind of load that has a verdict, and the class of its hotspot.
pub const PROVABLE: [(&str, &str); 6] = [
    ("paced", "Plain"),
    ("saturated", "Plain"),
    ("inlined", "Inlined"),
    ("inlined-paced", "Inlined"),
    ("timed", "Timed"),
    ("looping", "Looping"),
];

pub fn verdict(class: &str) -> String {
    format!("Verdict: live.Planted${class}.hot(long) is the hotspot.")
}

pub fn line_of(program: &str, text: &str) -> usize {
    let source = fs::read_to_string(repository(format!("tests/live/programs/{program}.java"))).unwrap();
    1 + source.lines().position(|line| line.contains(text)).unwrap()
}

fn proves(jdk: &Jdk, kind: &str) -> Output {
    let (_, class) = PROVABLE.iter().find(|(known, _)| *known == kind).unwrap_or(&PROVABLE[0]);
    let mut target = Target::planted(jdk, kind);
    let output = target.run("hunt", &PROVE);
    assert_says(output.assert_success(), &verdict(class));
    assert_eq!(target.ask(0), "right");
    target.assert_undisturbed();
    output
}

fn has_no_verdict(kind: &str, reason: &str) -> (Target, Output) {
    let target = Target::planted(Jdk::usual(), kind);
    let output = target.run("hunt", &PROVE);
    assert_says(&output, reason);
    assert!(output.status.code() == NO_RESULT && !output.stdout.contains("Verdict"), "{output}");
    (target, output)
}

#[test]
fn names_the_thread_and_the_line_and_rewrites_nothing() {
    let line = line_of("Planted", "while (true) sink = seed");
    for jdk in extreme_jdks() {
        let trace = if jdk.version == 8 { "-XX:TraceRedefineClasses=1" } else { "-Xlog:redefine+class+load" };
        let target = Target::start(&mut java(jdk, &[trace, "live.Planted", "endless"]));
        let output = target.run("hunt", &["--window", "500ms"]);
        assert_says(output.assert_success(), "running time of thread \"burner\"");
        assert_says(&output, &format!("Suspect: live.Planted$Endless.hot(long), line {line};"));
        assert!(!output.stdout.contains('\u{1b}'), "{output}");
        assert!(!target.process.stdout().contains("name=live."), "{}", target.process.stdout());
    }
}

#[test]
fn says_when_the_collector_is_the_consumer() {
    for jdk in extreme_jdks() {
        let output = Target::planted(jdk, "garbage").run("hunt", &["--window", "500ms"]);
        assert_says(&output, "The garbage collector is the main consumer");
    }
}

#[test]
fn proves_a_paced_worker() {
    proves(Jdk::usual(), "paced");
}

#[test]
fn proves_a_saturated_loop_by_its_progress() {
    proves(Jdk::all().last().unwrap(), "saturated");
}

#[test]
fn proves_a_leaf_that_was_inlined_before_the_hunt() {
    proves(&Jdk::all()[0], "inlined");
}

#[test]
fn names_an_inlined_method_and_its_line_in_a_command_that_it_starts() {
    let java = java(Jdk::usual(), &["-XX:+UseParallelGC", "live.Planted", "inlined"]);
    let mut hunt = pprof_jvm();
    hunt.args(["hunt", "--after", "5s", "--window", "500ms", "--", "sh", "-c", "\"$@\"; true", "sh"]);
    let mut hunt = Running::start(hunt.arg(java.get_program()).args(java.get_args()));
    hunt.wait_for("Stopping the command");
    eventually(|| hunt.has_ended());
    let output = hunt.finish();
    let line = line_of("Planted", "i < 500;");
    assert_says(output.assert_success(), &format!("Suspect: live.Planted$Inlined.hot(long), line {line};"));
    let pid = output.stdout.split_once("CPU use in JVM ").unwrap().1.split(' ').next().unwrap();
    assert!(fs::read_to_string(format!("/proc/{pid}/maps")).unwrap_or_default().is_empty());

    assert_fails(&run(pprof_jvm().args(["hunt", "--", "true"])), "before the hunt began");
}

#[test]
fn clears_a_callee_that_only_looks_guilty() {
    assert_says(&proves(Jdk::usual(), "timed"), "Without live.Planted$Timed.innocent(long), deeper");
}

#[test]
fn proves_a_hotspot_under_frames_that_never_return() {
    assert_says(&proves(Jdk::usual(), "looping"), "live.Planted$Looping.run(long) was not called in");
}

#[test]
fn proves_a_hotspot_on_a_virtual_thread() {
    let Some(jdk) = Jdk::at_least(21) else { return };
    proves(jdk, "virtual");
}

#[test]
fn has_no_verdict_on_a_hotspot_that_never_returns() {
    has_no_verdict("endless", "does not replace a running frame");
}

#[test]
fn stops_and_restores_when_a_thread_dies() {
    let (mut target, output) = has_no_verdict("fragile", "the thread \"burner\" died while live.Planted$");
    assert_says(&output, "cut short      live.Planted$Plain.hot(long)");
    assert_eq!(target.ask(0), "dead, right");
}

#[test]
fn has_no_verdict_when_the_load_does_not_come_back() {
    has_no_verdict("fading", "the load did not come back");
}

#[test]
fn offers_the_next_stack_when_the_first_has_no_verdict() {
    let (target, output) = has_no_verdict("spread", "does not replace a running frame");
    let offered: Vec<_> = output.stdout.lines().last().unwrap().split_whitespace().skip(3).collect();
    assert_eq!(offered[0], "--prove", "{output}");
    assert_says(target.run("hunt", &offered[1..]).assert_success(), "Suspect: live.Planted$Spread.hot(long)");
}

#[test]
fn proves_in_a_jvm_that_is_being_profiled_and_checks_jni() {
    let flags = [
        &agent_flag("mode=graph,file=p.json"),
        "-Xcheck:jni",
        "-XX:+UseParallelGC",
        "live.Planted",
        "inlined",
    ];
    let mut target = Target::start(&mut java(Jdk::usual(), &flags));
    assert_says(target.run("hunt", &PROVE).assert_success(), &verdict("Inlined"));
    target.run("dump", &[]).assert_success();
    target.assert_undisturbed();
}

#[test]
fn proves_nothing_without_consent() {
    let mut target = Target::planted(Jdk::usual(), "fragile");
    assert_fails(&target.run("hunt", &["--prove", "--window", "200ms"]), "--yes");
    assert_eq!(target.ask(0), "right");
}

#[test]
#[ignore = "slow"]
fn every_jdk_proves_every_kind_of_load() {
    for jdk in Jdk::all() {
        PROVABLE.iter().for_each(|(kind, _)| _ = proves(jdk, kind));
    }
}
