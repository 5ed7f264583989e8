//! Kotlin's inline functions and coroutines.

use crate::counting::Program;
use crate::{method, oldest_and_newest};
use pprof_testkit::stored::Profile;
use pprof_testkit::{Jdk, Running, eventually, heeding_signals, load_profile, pprof_jvm};

pub fn program(version: &str) -> Option<Program> {
    Program::read("Suspending.kt").by_kotlinc(version)
}

pub const USUAL: &str = "2.2.20";

/// The calls that the program itself counted of `fetch`, on that function's first line, and the profile.
fn fetches(program: &Program, jdk: &Jdk, options: &str) -> (u64, Profile) {
    let (profile, printed) = program.run(jdk, tempfile::tempdir().unwrap().path(), &[], options);
    let source = include_str!("counting/Suspending.kt");
    let line = 1 + source.lines().position(|line| line.starts_with("suspend fun fetch")).unwrap() as u32;
    (program.hits(&printed)[&line], profile)
}

fn assert_calls(program: &Program, jdk: &Jdk, mode: &str) {
    let (calls, profile) = fetches(program, jdk, &format!("{mode},scope=Suspending.fetch"));
    let (function, lambda) =
        (method(&profile, "Suspending.fetch"), method(&profile, "Suspending$block$1.invokeSuspend"));
    assert_eq!((function.calls, lambda.calls, function.counts_at_least), (calls, 100, false), "{mode}");
    assert!(method(&profile, "Suspending$fetch$1.invokeSuspend").calls > calls, "it was seldom resumed");
    assert_eq!(
        (
            profile.scopes.iter().find(|it| it.name == "Suspending.fetch").unwrap().entries,
            &function.durations
        ),
        (100, &None),
        "{mode}"
    );
    let name = |index: u32| &*profile.methods[index as usize].name;
    let of_pause = profile.edges.iter().filter(|it| name(it.callee) == "pause" && it.calls > Some(0));
    let callers: Vec<_> =
        of_pause.map(|it| it.caller.map(|it| &*profile.methods[it as usize].class)).collect();
    assert!(callers.iter().all(|it| matches!(it, Some("Suspending" | "Suspending$block$1"))), "{callers:?}");
    assert_eq!(callers.len(), if mode == "count" { 0 } else { 2 });
}

#[test]
fn inlined_lines_add_up_and_a_suspension_changes_no_line() {
    let Some(program) = program(USUAL) else { return };
    let (profile, _) = program.check(Jdk::usual(), &[]);
    let sites = &method(&profile, "Suspending$fetch$1.invokeSuspend").sites;
    assert!(sites.iter().all(|site| !site.target.contains(".fetch(")), "{sites:?}");
}

#[test]
fn a_resumption_is_no_call_in_any_mode() {
    let Some(program) = program(USUAL) else { return };
    for (mode, jdk) in
        ["count", "lines", "graph", "exact"].into_iter().zip(oldest_and_newest().iter().cycle())
    {
        assert_calls(&program, jdk, mode);
        let (calls, profile) = fetches(&program, jdk, &format!("{mode},root=Suspending.fetch"));
        assert_eq!(method(&profile, "Suspending.fetch").calls, calls, "as a root in {mode}");
    }
}

#[test]
fn a_class_from_before_an_attach_has_its_inlined_lines_in_their_places() {
    let (Some(program), directory) = (program(USUAL), tempfile::tempdir().unwrap()) else { return };
    let mut running =
        Running::start(program.java(Jdk::usual(), directory.path()).args([&program.main, "wait"]));
    running.wait_for("ready\n");
    let mut command = pprof_jvm();
    command.current_dir(&directory).args([
        "attach",
        &running.pid().to_string(),
        "--mode",
        "lines",
        "-o",
        "p.json",
    ]);
    let mut attach = Running::start(&mut heeding_signals(command));
    attach.wait_for("recording");
    running.send_line("");
    eventually(|| running.stdout().matches("ready\n").count() == 2);
    attach.signal("INT");
    attach.finish().assert_success();
    let profile = load_profile(directory.path().join("p.json"));
    // The first is the body of inlined(), of which it has four copies.
    let first = &method(&profile, "Suspending.inlining").lines[0];
    assert_eq!((first.line, first.count), (7, Some(400)));
}

#[test]
#[ignore = "fetches and runs several compilers"]
fn other_releases_of_the_compiler() {
    for version in ["1.6.21", "1.9.25", "2.0.21"] {
        let Some(program) = program(version) else { return };
        program.check(Jdk::usual(), &[]);
        assert_calls(&program, Jdk::usual(), "graph");
    }
}
