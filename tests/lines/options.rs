//! `mode=lines` with the other options, and after an attach.

use crate::{classes, java, line_counts, method, profile_of};
use pprof_testkit::stored::Profile;
use pprof_testkit::{Jdk, Running, heeding_signals, load_profile, pprof_jvm};

fn choices(options: &str) -> Profile {
    profile_of(Jdk::usual(), &classes(), options, &["Choices"])
}

#[test]
fn only_what_runs_under_a_root_is_counted() {
    let profile = choices("root=Choices.root");
    let (root, work) = (method(&profile, "Choices.root"), method(&profile, "Choices.work"));
    assert_eq!((root.calls, line_counts(root), root.counts_at_least), (2, vec![2, 2, 1, 1], false));
    assert_eq!((work.calls, line_counts(work), work.counts_at_least), (2, vec![2, 32, 30, 2], false));
    assert_eq!(method(&profile, "Choices.main").bytecodes, Some(0));
}

#[test]
fn only_the_named_threads_are_counted() {
    assert_eq!(line_counts(method(&choices("threads=other"), "Choices.work")), [1, 1001, 1000, 1]);
}

#[test]
fn a_method_that_is_knocked_out_has_calls_and_no_lines() {
    let profile = choices("knockout=Choices.work");
    let work = method(&profile, "Choices.work");
    assert_eq!((work.calls, work.bytecodes), (4, None));
    assert_eq!(line_counts(method(&profile, "Choices.root")), [2, 2, 1, 1]);
}

#[test]
fn what_the_budget_cuts_short_is_marked() {
    let profile = profile_of(Jdk::usual(), &classes(), "budget=1%", &["Busy"]);
    let small = method(&profile, "Busy.small");
    assert!(small.counts_at_least && small.calls_at_least && small.bytecodes > Some(0), "{small:?}");
}

#[test]
fn each_attach_counts_its_own_lines_and_marks_a_call_that_began_before() {
    let directory = tempfile::tempdir().unwrap();
    let mut program =
        Running::start(java(Jdk::usual(), directory.path(), &classes()).args(["Choices", "serve"]));
    program.wait_for("ready\n");
    let mut done = 0;
    for (mode, rounds) in [("lines", 2), ("count", 4), ("lines", 3)] {
        let file = directory.path().join("attached.json");
        let mut command = pprof_jvm();
        command.args(["attach", &program.pid().to_string(), "--mode", mode, "-o"]).arg(&file);
        let mut attach = Running::start(&mut heeding_signals(command));
        attach.wait_for("recording");
        (0..rounds).for_each(|_| program.send_line(""));
        done += rounds as usize;
        program.wait_for(&"did 10\n".repeat(done));
        attach.signal("INT");
        attach.finish().assert_success();

        let profile = load_profile(&file);
        let work = method(&profile, "Choices.work");
        assert_eq!((work.calls, work.counts_at_least), (rounds, false));
        if mode == "lines" {
            assert_eq!(line_counts(work), [1, 6, 5, 1].map(|count| count * rounds));
            assert!(method(&profile, "Choices.main").counts_at_least);
        }
    }
}
