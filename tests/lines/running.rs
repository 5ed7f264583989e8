//! Calls that are running when a profile is taken.

use crate::{assert_commented_counts, classes, java, line_counts, method, oldest_and_newest, profile_of};
use pprof_testkit::{Jdk, Running, agent_flag, has_note, load_profile, pprof_jvm, run};

#[test]
fn calls_that_stand_still_at_an_exit_are_exact() {
    for jdk in oldest_and_newest() {
        assert_commented_counts(&profile_of(jdk, &classes(), "", &["Stops", "platform"]), "Stops", "runs");
    }
}

#[test]
fn so_are_those_of_parked_virtual_threads() {
    let Some(jdk) = Jdk::at_least(21) else { return };
    assert_commented_counts(&profile_of(jdk, &classes(), "", &["Stops", "virtual"]), "Stops", "runs");
}

#[test]
fn counters_are_left_out_only_where_that_loses_nothing() {
    for jdk in oldest_and_newest() {
        let profile = profile_of(jdk, &classes(), "", &["Shortcuts"]);
        assert_commented_counts(&profile, "Shortcuts", "runs");
        assert_eq!(["Shortcuts.sign", "Shortcuts.initialises"].map(|it| method(&profile, it).calls), [40, 1]);
    }
}

#[test]
fn a_call_that_stands_in_a_brief_one_is_marked() {
    let profile = profile_of(Jdk::usual(), &classes(), "", &["Held"]);
    let marks = ["Held$Inside.run", "Held.main"].map(|name| method(&profile, name).counts_at_least);
    assert_eq!(marks, [true, false]);
}

#[test]
fn between_a_reset_and_a_dump_only_a_spinning_method_is_marked() {
    for jdk in oldest_and_newest() {
        let directory = tempfile::tempdir().unwrap();
        let mut java = java(jdk, directory.path(), &classes());
        let output = run(java.args([&agent_flag("lines,quiet,file=last.json"), "Cuts"]));
        let turns: u64 = output.assert_success().stdout.trim().parse().unwrap();
        let profile = load_profile(directory.path().join("between.json"));
        assert_commented_counts(&profile, "Cuts", "runs");

        let spin = method(&profile, "Cuts.spin");
        assert!(spin.counts_at_least && has_note(&profile, "marked as lower bounds"));
        let [before, head, first, .., never, after] = line_counts(spin)[..] else { panic!("{spin:?}") };
        assert!([head, first].iter().all(|count| (500_000..turns).contains(count)), "{spin:?}");
        assert!(before <= 1 && never == 0 && after == 0 && spin.sites.is_empty(), "{spin:?}");
    }
}

#[test]
fn the_lines_of_busy_threads_add_up_over_resets() {
    const RESETS: u64 = 8;
    let directory = tempfile::tempdir().unwrap();
    let mut java = java(Jdk::usual(), directory.path(), &classes());
    let mut program = Running::start(java.args([&agent_flag("lines,quiet,file=0.json"), "Resets"]));
    program.wait_for("ready\n");
    for number in 1..=RESETS {
        let words = ["dump", &program.pid().to_string(), "--reset", "-o", &format!("{number}.json")];
        run(pprof_jvm().current_dir(&directory).args(words)).assert_success();
    }
    program.send_line("");
    let output = program.finish();
    let ran = output.assert_success().stdout.split_whitespace().skip(1).map(|it| it.parse::<u64>().unwrap());
    let profiles: Vec<_> =
        (0..=RESETS).map(|it| load_profile(directory.path().join(format!("{it}.json")))).collect();
    for (line, ran) in [8, 12].into_iter().zip(ran) {
        let steps = profiles.iter().flat_map(|it| &it.methods).filter(|it| it.name == "step");
        let counted: u64 =
            steps.flat_map(|it| &it.lines).filter(|it| it.line == line).filter_map(|it| it.count).sum();
        // At a reset, each thread's call may be in doubt by its stack and by its counters.
        assert!((ran - 4 * RESETS..=ran).contains(&counted), "line {line} ran {ran} times, not {counted}");
    }
}
