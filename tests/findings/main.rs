//! The user's own code, the findings and the questions that follow them, on real JVMs.

use pprof_profile::Analysis;
use pprof_testkit::stored::Profile;
use pprof_testkit::stored::tables;
use pprof_testkit::{Jdk, Output, cached, files_under, load_profile, pprof_jvm, repository, run};
use std::fs;
use std::path::{Path, PathBuf};

/// Holds `classes/` with the program, `frame.jar` with its framework, and `all.jar` with both.
fn built() -> PathBuf {
    let jdk = &Jdk::all()[0];
    let classes = jdk.compile(&files_under(repository("tests/findings/java"), "java"), &[]);
    cached("findings", &classes, |draft| {
        fs::create_dir_all(draft.join("classes/store")).unwrap();
        for class in files_under(classes.join("store"), "class") {
            fs::copy(&class, draft.join("classes/store").join(class.file_name().unwrap())).unwrap();
        }
        let jar = |words: &[&str]| {
            run(jdk.command("jar").current_dir(draft).args(words).arg("-C").arg(&classes).arg("frame"))
                .assert_success();
        };
        jar(&["cf", "frame.jar"]);
        jar(&["cfe", "all.jar", "store.Healthy", "-C", "classes", "store"]);
    })
}

fn pprof(desk: &Path, words: &str) -> Output {
    run(pprof_jvm().current_dir(desk).args(words.split_whitespace()))
}

/// Leaves the profile in `desk` as `p.json`.
fn record(desk: &Path, jdk: &Jdk, flags: &str, java: &str) -> (Output, Profile) {
    let mut command = pprof_jvm();
    command.current_dir(built()).arg("run").args(flags.split_whitespace()).arg("-o").arg(desk.join("p.json"));
    let output = run(command.arg("--").arg(jdk.java().get_program()).args(java.split_whitespace()));
    output.assert_success();
    (output, load_profile(desk.join("p.json")))
}

const FAULTY: &str = "-cp classes:frame.jar store.Faulty";

/// Checks that the findings are those that the source's comments name, at their lines.
fn assert_planted(output: &Output, profile: &Profile) {
    assert_eq!(places(profile), planted("store/Faulty"), "{output}");
    for (line, _) in places(profile) {
        assert!(output.stderr.contains(&format!("(Faulty.java:{line})")), "{output}");
    }
}

/// Each line that ends in a comment, with the comment.
fn planted(class: &str) -> Vec<(u32, String)> {
    let source = fs::read_to_string(repository(format!("tests/findings/java/{class}.java"))).unwrap();
    (1..)
        .zip(source.lines())
        .filter_map(|(line, text)| Some((line, text.split_once(" // ")?.1.into())))
        .collect()
}

fn places(profile: &Profile) -> Vec<(u32, String)> {
    let mut found: Vec<_> =
        findings(profile).iter().filter_map(|it| Some((it.line?, format!("{:?}", it.kind)))).collect();
    found.sort();
    found
}

fn findings(profile: &Profile) -> Vec<pprof_profile::Finding> {
    pprof_profile::findings(&pprof_profile::MyCode::of(&Analysis::of(&tables(profile))))
}

#[test]
fn the_summary_names_each_fault_and_its_commands_show_more() {
    let desk = tempfile::tempdir().unwrap();
    let (output, profile) = record(desk.path(), Jdk::usual(), "", FAULTY);
    assert_planted(&output, &profile);
    let sentences: String = findings(&profile).iter().map(|it| it.sentence.clone()).collect();
    for evidence in
        ["about 40 SQL statements", "ArrayList.contains", "Integer.parseInt", "store.Faulty$Ledger"]
    {
        assert!(sentences.contains(evidence), "no {evidence}: {output}");
    }
    for more in findings(&profile).into_iter().filter_map(|it| it.more) {
        let answer = pprof(desk.path(), &format!("report p.json {more}"));
        assert!(answer.assert_success().stdout.contains(" of store.Faulty."), "{answer}");
    }

    let table = pprof(desk.path(), "report p.json --filter frame --sort calls --top 1 --format csv");
    assert_eq!(table.assert_success().stdout.lines().count(), 2, "{table}");
    pprof(desk.path(), "report p.json --callers executeQuery -o callers.json").assert_success();
    let callers: serde_json::Value =
        serde_json::from_slice(&fs::read(desk.path().join("callers.json")).unwrap()).unwrap();
    assert_eq!(callers[0]["name"], "orders");
    let ambiguous = pprof(desk.path(), "report p.json --callers Faulty");
    assert!(
        !ambiguous.status.success() && ambiguous.stderr.contains("\n  store.Faulty.book()"),
        "{ambiguous}"
    );
    let other = pprof(desk.path(), "report p.json --mine frame");
    assert!(other.stdout.contains("My code   frame (as given by --mine)"), "{other}");
}

#[test]
fn without_probes_the_same_lines_are_named() {
    let (output, profile) =
        record(tempfile::tempdir().unwrap().path(), Jdk::usual(), "--mode sample", FAULTY);
    assert_planted(&output, &profile);
}

#[test]
fn with_lines_counted_the_exceptions_have_their_number() {
    let (output, profile) = record(tempfile::tempdir().unwrap().path(), Jdk::usual(), "--mode lines", FAULTY);
    assert_planted(&output, &profile);
    let thrown = pprof_profile::format_count(500 * pprof_testkit::calls(&profile, "store.Faulty.numbers"));
    let evidence = format!("catches NumberFormatException {thrown} times");
    assert!(findings(&profile).iter().any(|it| it.sentence.contains(&evidence)), "{output}");
}

#[test]
fn a_librarys_fault_is_named_with_the_users_line_that_leads_there() {
    let desk = tempfile::tempdir().unwrap();
    let (output, profile) =
        record(desk.path(), Jdk::usual(), "", "-XX:-Inline -cp classes:frame.jar store.Trusting");
    assert_eq!(places(&profile), planted("frame/Kit"), "{output}");
    for (line, kind) in planted("store/Trusting") {
        let finding = findings(&profile).into_iter().find(|it| format!("{:?}", it.kind) == kind).unwrap();
        assert!(finding.sentence.contains(&format!("(Trusting.java:{line})")), "{output}");
    }
}

#[test]
fn a_healthy_program_gets_no_finding_and_no_advice() {
    let desk = tempfile::tempdir().unwrap();
    let (output, profile) = record(desk.path(), Jdk::usual(), "", "-cp classes:frame.jar store.Healthy");
    assert_eq!(findings(&profile), [], "{output}");
    assert!(output.stderr.contains("My code: store (classes from directories"), "{output}");
    assert!(!output.stderr.contains("exclude="), "{output}");
}

#[test]
fn every_jdk_tells_where_its_classes_came_from() {
    let checked = "-Xcheck:jni -jar all.jar 1";
    for jdk in Jdk::all() {
        let desk = tempfile::tempdir().unwrap();
        let (output, profile) = record(desk.path(), jdk, "--mode count", checked);
        let sentence = Analysis::of(&tables(&profile)).own_code().sentence().unwrap_or_default();
        assert!(
            sentence.starts_with("frame, store (classes from the main jar"),
            "{jdk:?}: {:?}",
            profile.origins
        );
        // JDK 8's launcher draws a warning by itself.
        let plain = run(jdk.java().current_dir(built()).args(checked.split_whitespace()));
        assert_eq!(output.stdout, plain.stdout, "{jdk:?}");
    }
}
