//! `Pprof.calls` and the JUnit 5 annotations.

use crate::Programs;
use crate::engines::suites;
use pprof_testkit::{Jdk, files_under, repository, run};

const COUNTS: &str = "\
wrapped: 2
wrapped: 2 calls to app.Asserting.Store.load, but expected at most 1
  2 from app.Asserting.loadTwice, line 54
late: 1
recursive: 21891
never: 0
other thread: 15
misspelt: pprof-jvm: app.Asserting.fibb matches no method of a loaded class";

#[test]
fn counts_are_exact_in_any_mode_and_what_cannot_be_counted_is_refused() {
    let cases = [
        (&Jdk::all()[0], "count,include=nothing", "java.util.ArrayList.contains is the JDK's"),
        (Jdk::usual(), "sample", "java.util.ArrayList.contains is the JDK's"),
        (Jdk::all().last().unwrap(), "lines,include=app:java.util.ArrayList", "\njdk: 1\n"),
    ];
    for (jdk, options, in_jdk) in cases {
        let (_, output) = Programs::plain(jdk).profile(options, "-Xcheck:jni app.Asserting");
        assert!(output.stdout.starts_with(COUNTS) && output.stdout.contains(in_jdk), "{output}");
        assert!(output.stdout.contains("hear cannot all be counted: a lambda"), "{output}");
    }
}

#[test]
fn a_count_waits_for_its_tasks_and_tells_of_calls_that_it_cannot_trace() {
    let expected = "\
old pool: 3
not joined: 4
delayed: 5
cancelled: 0
left idle: 1
stuck: pprof-jvm: the count is not complete, since 1 of the tasks that the code handed over did not finish; \
let it wait for them, or cancel them
untraced, within: 0
untraced: pprof-jvm: expected at most 6 and counted 0, but meanwhile threads that no hand-over leads to made \
7 calls to app.Work.step
  7 from app.Work.tick, line 7
beside others: 0
";
    for jdk in Jdk::all().first().into_iter().chain(Jdk::all()[1..].last()) {
        assert_eq!(Programs::plain(jdk).profile("sample", "app.Awaiting").1.stdout, expected);
    }
}

#[test]
fn the_annotations_fail_the_tests_that_go_over() {
    let Some(programs) = suites() else { return };
    let (_, output) = programs.profile("count", "app.Limits");
    for line in [
        "3 calls to app.Work.step, but expected at most 2\n  3 from app.Work.tick, line 7\n",
        "1 call to app.Work.tick, but expected none\n  1 from app.Limits$Limited.forbidden, line",
        "\n[[1] 3, forbidden(), inherited(), made 2, nested(), repeated(), timed()]\n6 passed",
    ] {
        assert!(output.stdout.contains(line), "{output}");
    }

    let output = run(programs.java().arg("app.Limits"));
    assert!(
        output.stdout.contains("without the agent") && output.stdout.ends_with("\n2 passed\n"),
        "{output}"
    );
}

#[test]
fn the_extension_compiles_cleanly_and_its_stubs_are_not_packed() {
    let sources =
        ["api", "junit", "junit-stubs"].map(|it| files_under(repository(format!("java-shim/{it}")), "java"));
    let probe = repository("java-shim/probe").into_os_string().into_string().unwrap();
    let lints = ["-Xlint:all,-options", "-Werror", "-Xdoclint:all/protected,-missing", "-implicit:none"];
    Jdk::all()[0]
        .compile(&sources.concat(), &[&lints[..], &["-source", "8", "-sourcepath", &probe]].concat());
    let jar = std::fs::read(&Programs::plain(Jdk::usual()).class_path[0]).unwrap();
    let has_entry = |name: &str| jar.windows(name.len()).any(|it| it == name.as_bytes());
    assert!(has_entry("pprof/junit/MaxCalls.class") && !has_entry("org/junit") && !has_entry("java/lang"));
}
