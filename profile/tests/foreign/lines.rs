//! The real readers of each format show the lines' own figures.

use crate::build::{counts, written};
use crate::detailed::{stored, with_source};
use pprof_profile::{Format, Mode, save, save_as};
use pprof_testkit::stored::Profile;
use pprof_testkit::stored::tables;
use pprof_testkit::{run, tool};
use std::fs;
use std::process::Command;
use tempfile::TempDir;

/// The directory that `program` ran in, and its output with single spaces and without percentages.
fn read_by(program: &str, flags: &[&str], profile: &Profile, file: &str) -> Option<(TempDir, String)> {
    let directory = tempfile::tempdir().unwrap();
    save_as(&tables(profile), &directory.path().join(file), &with_source()).unwrap();
    let output = run(Command::new(tool(program)?).args(flags).arg(file).current_dir(&directory));
    assert_eq!(output.assert_success().stderr, "");
    let lines = output.stdout.lines().map(|line| {
        let words = line.split_whitespace().filter(|word| *word != "(" && !word.ends_with("%)"));
        words.collect::<Vec<_>>().join(" ") + "\n"
    });
    Some((directory, lines.collect()))
}

fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in\n{text}"));
}

#[test]
fn genhtml_shows_the_counts() {
    let Some((directory, said)) = read_by("genhtml", &["--no-prefix"], &stored(), "a.lcov") else { return };
    assert_has(&said, &["(10 of 11 lines)", "(2 of 2 functions)"]);
    let page = with_source().sources[0].join("shop/Cart.java.gcov.html");
    let page = fs::read_to_string(directory.path().join(page.strip_prefix("/").unwrap())).unwrap();
    assert_has(&page, &[" 30100 :         for (int i = 0;", " 200 :             throw new"]);
}

#[test]
fn without_sources_every_file_is_listed_by_its_package() {
    let text = written(&stored(), Format::Lcov);
    assert_has(&text, &["SF:shop/Cart.java\n", "SF:kotlin/io/Console.kt\nFNF:0\nFNH:0\nDA:7,9\n"]);
    let directory = tempfile::tempdir().unwrap();
    let refusal = save(&tables(&counts(&[("A.a", 1)])), &directory.path().join("a.lcov")).unwrap_err();
    assert_has(&refusal.to_string(), &["mode=lines"]);
}

#[test]
fn callgrind_annotate_shows_the_figures() {
    let annotate = |flags: &[&str], profile: &Profile| {
        Some(read_by("callgrind_annotate", flags, profile, "a.callgrind")?.1)
    };
    let Some(text) = annotate(&["--show=running_ns,executions,allocations"], &stored()) else { return };
    assert_has(
        &text,
        &[
            "122,000,000 120,810 30,000 PROGRAM TOTALS",
            "65,000,000 29,800 29,800 return new int",
            "shop.Cart.price(String) (30,000x)",
            "java.util.List.size() (30,100x)",
        ],
    );
    let inclusive = annotate(&["--inclusive=yes", "--auto=no", "--show=running_ns"], &stored()).unwrap();
    assert!(inclusive.lines().any(|it| it.starts_with("90,000,000 ") && it.ends_with("total(List)")));

    let mut graph = crate::build::profile(Mode::Graph, &[("A.f", 1), ("A.g", 7)], &[("A.f A.g A.g", 3)]);
    graph.edges.iter_mut().for_each(|edge| edge.calls = Some(1 + 5 * u64::from(edge.caller == Some(1))));
    let callers = annotate(&["--tree=caller", "--show=running_ns"], &graph).unwrap();
    assert_has(&callers, &["3,000,000 < ???:A.f() (1x)", "0 < ???:A.g() (6x)"]);
}

#[test]
fn go_pprof_lists_the_source() {
    let list =
        |index: &str| Some(read_by("go", &["tool", "pprof", "-list=Cart", index], &stored(), "a.pb.gz")?.1);
    let Some(running) = list("-sample_index=running") else { return };
    assert_has(&running, &[". 70ms 12: sum += price(", "65ms 65ms 27: return new int"]);
    assert_has(&list("-sample_index=executions").unwrap(), &["30100 30100 10: for (int i"]);
    assert_has(&list("-sample_index=throws").unwrap(), &["200 200 25: throw new"]);
}
