//! Under a script that compiles first, the program is the subject and the compiler is not.

use crate::{Place, TICK, assert_says};
use pprof_testkit::stored::Profile;
use pprof_testkit::{calls, has_note, run};
use std::fs;

/// The JDK's classes have no probes unless they are asked for.
const JAVAC: &str = "--include com.sun.tools.javac.Main";
const COMPILE: &str = "com.sun.tools.javac.Main.compile";

fn place_with(script: &str) -> Place {
    let place = Place::new();
    fs::write(place.path("build and run"), script).unwrap();
    place
}

fn roles(profile: &Profile) -> Vec<(bool, &str)> {
    profile.jvms.iter().map(|jvm| (jvm.helper, &*jvm.tool)).collect()
}

#[test]
fn the_program_is_the_subject_and_the_compilers_work_stays_available() {
    let place = place_with("javac -version; java app.Steps tick 7 spin 100");
    let words = format!("run --include app {JAVAC} --exclude absent -o p.json -o p.txt -- sh");
    run(place.command(&words).arg("build and run")).assert_success();
    let profile = place.profile("p.json");
    assert_eq!(profile.run.command, "sh 'build and run'");
    assert_eq!(roles(&profile), [(false, ""), (true, "javac")]);
    assert_eq!((calls(&profile, TICK), calls(&profile, COMPILE)), (7, 0));
    assert!(profile.timeline.is_some());
    // Each include matched in one JVM, and the exclude in none.
    let unmatched: Vec<_> =
        profile.notes.iter().filter_map(|it| Some(it.split_once(" matched no")?.0)).collect();
    assert_eq!(unmatched, ["exclude=absent"]);
    let text = fs::read_to_string(place.path("p.txt")).unwrap();
    assert!(text.contains("the work of javac") && text.contains("\nJVMs\n"), "{text}");

    run(&mut place.command("report --helpers p.json -o helpers.json")).assert_success();
    assert_eq!(calls(&place.profile("helpers.json"), COMPILE), 1);
    assert_says(&run(&mut place.command("report --helpers helpers.json")), "no helper JVM");
}

#[test]
fn the_timeline_is_the_programs_although_the_compiler_has_more_samples() {
    let place = place_with("echo 'class A {}' >A.java; javac A.java; java app.Steps tick 3 spin 20");
    run(place.command("timeline --once --frames all -o t.json -- sh").arg("build and run")).assert_success();
    let profile = place.profile("t.json");
    assert_eq!(calls(&profile, TICK), 3);
    assert!(profile.timeline.is_some() && !has_note(&profile, "empty"), "{:?}", profile.notes);
}

#[test]
fn a_tool_is_the_subject_when_the_filter_chooses_only_its_code() {
    let place = place_with("javac -version; java app.Steps tick 7");
    run(place.command(&format!("run --mode count {JAVAC} -o p.json -- sh")).arg("build and run"))
        .assert_success();
    let profile = place.profile("p.json");
    assert_eq!((calls(&profile, COMPILE), profile.helpers.is_none()), (1, true));
    assert!(
        has_note(&profile, "the build tools' work") && !has_note(&profile, "empty"),
        "{:?}",
        profile.notes
    );
}
