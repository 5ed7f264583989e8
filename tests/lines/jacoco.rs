//! JaCoCo's probes change no count.

use crate::counting::Program;
use crate::{kotlin, oldest_and_newest, random};
use pprof_testkit::stored::Profile;
use pprof_testkit::{Jdk, maven_jar, run};
use std::collections::BTreeSet;

fn agent(version: &str) -> Option<String> {
    let jar = maven_jar(&format!("org.jacoco:org.jacoco.agent:{version}:runtime"))?;
    Some(format!("-javaagent:{}=output=none", jar.display()))
}

/// A row for each of every method's figures.
fn counts(profile: &Profile, with_bytecodes: bool) -> BTreeSet<String> {
    let mut rows = BTreeSet::new();
    for it in profile.methods.iter().filter(|it| it.calls > 0 || it.bytecodes.is_some()) {
        let mut add =
            |figure: String| rows.insert(format!("{}.{}{} {figure}", it.class, it.name, it.descriptor));
        add(format!("{} calls, {:?} bytecodes", it.calls, it.bytecodes.filter(|_| with_bytecodes)));
        it.lines.iter().for_each(|it| _ = it.count.map(|count| add(format!("line {}: {count}", it.line))));
        it.sites.iter().for_each(|it| _ = add(format!("{it:?}")));
        it.loops.iter().for_each(|it| _ = add(format!("{it:?}")));
    }
    rows
}

fn assert_same(alone: &Profile, beside: &Profile, with_bytecodes: bool) {
    let (alone, beside) = (counts(alone, with_bytecodes), counts(beside, with_bytecodes));
    let [lost, new] = [(&alone, &beside), (&beside, &alone)].map(|(a, b)| Vec::from_iter(a.difference(b)));
    assert!(lost.is_empty() && new.is_empty(), "alone: {lost:#?}\nbeside JaCoCo: {new:#?}");
}

fn check(program: &Program, jdk: &Jdk, version: &str) {
    let Some(agent) = agent(version) else { return };
    assert_same(&program.check(jdk, &[]).0, &program.check(jdk, &[&agent]).0, true);
}

#[test]
fn its_agent_changes_no_count() {
    for jdk in oldest_and_newest() {
        check(&Program::read("Classic.java").by_javac(jdk, &[]), jdk, "0.8.14");
    }
    check(&random::program(7, true).by_javac(Jdk::usual(), &[]), Jdk::usual(), "0.8.14");
    kotlin::program(kotlin::USUAL).inspect(|program| check(program, Jdk::usual(), "0.8.14"));
}

/// Without the original class, `if (done) break;` can be taken for an inverted branch, so bytecodes may differ.
#[test]
fn nor_do_classes_that_it_changed_on_disk() {
    let Some(tool) = maven_jar("org.jacoco:org.jacoco.cli:0.8.14:nodeps") else { return };
    let (jdk, changed) = (Jdk::usual(), tempfile::tempdir().unwrap());
    let mut program = Program::read("Classic.java").by_javac(jdk, &[]);
    let alone = program.check(jdk, &[]).0;
    let classes = program.path.pop().unwrap();
    run(jdk.java().arg("-jar").arg(tool).arg("instrument").arg(classes).arg("--dest").arg(changed.path()))
        .assert_success();
    program
        .path
        .extend([maven_jar("org.jacoco:org.jacoco.agent:0.8.14:runtime").unwrap(), changed.path().into()]);
    assert_same(&alone, &program.check(jdk, &[]).0, false);
}

#[test]
#[ignore = "runs many programs"]
fn nor_does_any_release_with_any_compiler() {
    if let Some(jdk) = Jdk::exactly(8) {
        for version in ["0.7.1.201405082137", "0.7.9", "0.8.3"] {
            check(&Program::read("Classic.java").by_javac(jdk, &[]), jdk, version);
        }
    }
    let Some(jdk) = Jdk::at_least(21) else { return };
    check(&Program::read("Patterns.java").by_javac(jdk, &[]), jdk, "0.8.14");
    for seed in 300..310 {
        check(&random::program(seed, true).by_javac(jdk, &[]), jdk, "0.8.14");
        random::program(seed, true).by_ecj("-8").inspect(|program| check(program, jdk, "0.8.14"));
    }
}
