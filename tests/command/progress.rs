//! Long work shows its progress on a terminal, and prints none into a pipe.
#![cfg(target_os = "linux")]

use crate::Place;
use pprof_testkit::{Jdk, Running, on_terminal, repository, run};
use std::fs;
use std::process::Command;

#[track_caller]
fn assert_shows_only_on_a_terminal(mut command: Command, steps: &[&str]) {
    let Some(mut terminal) = on_terminal(&command) else { return };
    let shown = run(&mut terminal);
    let mut rest = &*shown.assert_success().stdout;
    for step in steps {
        rest = rest.split_once(step).unwrap_or_else(|| panic!("{step:?} is not next: {shown}")).1;
    }
    let piped = run(&mut command);
    let all = format!("{}{}", piped.assert_success().stdout, piped.stderr);
    assert!(!all.contains(['\r', '\x1b']) && !steps.iter().any(|step| all.contains(step)), "{piped}");
}

#[test]
fn merge_counts_the_profiles_that_it_reads() {
    let place = Place::new();
    for number in 0..30 {
        fs::copy(
            repository("profile/tests/profiles/every-key.json"),
            place.path(&format!("tmp/{number}.json")),
        )
        .unwrap();
    }
    let steps = ["Reading profiles", "0 of 30", "Writing the sum"];
    assert_shows_only_on_a_terminal(place.command("merge tmp -o sum.json"), &steps);
}

#[test]
fn auto_names_its_two_runs() {
    let place = Place::new();
    let steps = ["run 1 of 2: counting calls", "run 2 of 2: timing (the last took "];
    assert_shows_only_on_a_terminal(place.command("run --auto -- java -Xint app.Steps tick 5"), &steps);
}

#[test]
fn growth_names_each_size() {
    let place = Place::new();
    let steps = ["run 1 of 3: size 10", "run 2 of 3: size 20 (the last took ", "run 3 of 3: size 4,000"];
    let growth = place.command("growth --sizes 10,20,4000 -- java -XX:TieredStopAtLevel=1 app.Steps tick {}");
    assert_shows_only_on_a_terminal(growth, &steps);
}

#[test]
fn attach_shows_its_phases() {
    let place = Place::new();
    let mut java = place.inside(Jdk::usual().java(), Jdk::usual());
    let mut jvm = Running::start(java.args("-Xint app.Steps say ready echo".split(' ')));
    jvm.wait_for("ready");
    let phases = [
        "Reaching the JVM",
        "Putting probes into",
        "Recording",
        "Taking the probes out",
        "Writing the profile",
    ];
    assert_shows_only_on_a_terminal(
        place.command(&format!("attach {} --duration 1s --mode time", jvm.pid())),
        &phases,
    );
}
