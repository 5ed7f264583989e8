//! `mode=lines`, against the JVM's single-step events, programs that count their own lines, and counts in comments.

mod callers;
mod compiled;
mod counting;
mod jacoco;
mod kinds;
mod kotlin;
mod options;
mod random;
mod running;
mod versions;

use pprof_testkit::stored::{Method, Profile};
use pprof_testkit::{Jdk, agent_flag, api_jar, class_path, files_under, load_profile, repository, run};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

fn source_of(program: &str) -> PathBuf {
    repository(format!("tests/lines/programs/{program}.java"))
}

fn classes() -> PathBuf {
    let sources = files_under(repository("tests/lines/programs"), "java");
    Jdk::all()[0].compile(&sources, &["-cp", api_jar().to_str().unwrap()])
}

fn java(jdk: &Jdk, directory: &Path, classes: &Path) -> Command {
    let mut java = jdk.java();
    java.current_dir(directory)
        .args(["-Xverify:all", "-XX:+UseSerialGC", "-cp"])
        .arg(class_path([classes, &api_jar()]));
    java
}

/// `words` holds JVM flags, then the class and its arguments.
fn profile_of(jdk: &Jdk, classes: &Path, options: &str, words: &[&str]) -> Profile {
    let directory = tempfile::tempdir().unwrap();
    let agent = agent_flag(&format!("mode=lines,quiet,file=profile.json,{options}"));
    run(java(jdk, directory.path(), classes).arg(agent).args(words)).assert_success();
    load_profile(directory.path().join("profile.json"))
}

fn oldest_and_newest() -> Vec<&'static Jdk> {
    let mut jdks = vec![&Jdk::all()[0], Jdk::all().last().unwrap()];
    jdks.dedup();
    jdks
}

/// The method named like `Sites.parse`.
#[track_caller]
fn method<'a>(profile: &'a Profile, name: &str) -> &'a Method {
    let found = profile.methods.iter().find(|method| format!("{}.{}", method.class, method.name) == name);
    found.unwrap_or_else(|| panic!("the profile has no {name}: {:?}", profile.notes))
}

fn line_counts(method: &Method) -> Vec<u64> {
    method.lines.iter().filter_map(|line| line.count).collect()
}

/// Asserts the count of each line of the program that ends in a comment like `// LABEL 12`, and that it is proved.
fn assert_commented_counts(profile: &Profile, program: &str, label: &str) {
    let (source, mark) = (fs::read_to_string(source_of(program)).unwrap(), format!("// {label} "));
    let commented =
        (1..).zip(source.lines()).filter_map(|(number, line)| Some((number, line.split_once(&mark)?.1)));
    let expected: Vec<(u32, Vec<(u64, bool)>)> =
        commented.map(|(number, count)| (number, vec![(count.parse().unwrap(), false)])).collect();
    let counts_at = |number: u32| {
        let methods = profile.methods.iter().filter(|method| method.class.starts_with(program));
        let count = |method: &Method| method.lines.iter().find(|line| line.line == number)?.count;
        methods.filter_map(|method| Some((count(method)?, method.counts_at_least))).collect()
    };
    assert!(!expected.is_empty());
    assert_eq!(expected.iter().map(|&(number, _)| (number, counts_at(number))).collect::<Vec<_>>(), expected);
}
