use crate::build::{counts, method};
use crate::scopes::{Sketch, scoped};
use pprof_profile::{Gate, Judgement, Rule};
use pprof_testkit::stored::tables;
use pprof_testkit::stored::{Profile, Site};

fn try_judge(before: &Profile, after: &Profile) -> Result<Judgement, String> {
    let rule = Some(Rule { limit: "+10%".parse().unwrap(), floor: 0 });
    Gate { calls: rule, bytecodes: rule }
        .judge(("old.counts", &tables(before).as_baseline()), ("new.json", &tables(after)))
}

fn passes(before: &[Sketch], after: &[Sketch]) -> bool {
    try_judge(&scoped(before), &scoped(after)).unwrap().passed()
}

pub fn add_site(profile: &mut Profile, caller: &str, line: u32, target: &str, count: u64) {
    let caller = method(profile, caller);
    caller.source_file = Some(format!("{}.java", caller.class.rsplit('.').next().unwrap()));
    caller.sites.push(Site { line, target: target.into(), count, ..Site::default() });
}

const LARGE: Sketch = ("large", 1, &[("A.load", 1_000_000, 1_000_000)]);
const SMALL: Sketch = ("small", 1, &[("A.load", 100, 100)]);

#[test]
fn a_large_test_hides_nothing_and_a_new_test_is_no_regression() {
    assert!(!passes(&[LARGE, SMALL], &[LARGE, ("small", 1, &[("A.load", 200, 200)])]));
    assert!(passes(&[SMALL], &[LARGE, SMALL]));
    assert!(passes(&[LARGE, SMALL], &[SMALL]));
}

#[test]
fn most_of_the_baselines_tests_must_have_run() {
    let before = scoped(&[LARGE, SMALL, ("third", 1, &[("A.load", 1, 1)])]);
    let after = scoped(&[SMALL, ("new", 1, &[("A.load", 1, 1)])]);
    assert!(try_judge(&before, &after).err().unwrap().starts_with("new.json lacks 2 of the 3 scopes"));
}

#[test]
fn a_method_that_appears_counts_against_its_scope_even_if_the_jdk_does_less() {
    let before: Sketch = ("t", 1, &[("A.total", 1, 9000), ("java.util.ArrayList.add", 9000, 90_000)]);
    assert!(!passes(&[before], &[("t", 1, &[("A.total", 1, 9000), ("A.price", 1000, 0)])]));
    assert!(passes(&[SMALL], &[("small", 1, &[("A.renamed", 100, 100)])]));
}

#[test]
fn a_test_that_called_nothing_is_new_once_it_does() {
    let mut before = scoped(&[SMALL, ("t", 1, &[("T.t", 1, 5)])]);
    let after = scoped(&[SMALL, ("t", 1, &[("T.t", 1, 12), ("A.load", 2, 2)])]);
    assert!(!try_judge(&before, &after).unwrap().passed());
    before.scopes[1].is_test = true;
    let text = try_judge(&before, &after).unwrap().text();
    assert!(text.starts_with("Passed") && text.contains("1 scope that is new"), "{text}");
}

#[test]
fn counts_are_compared_for_each_entry() {
    assert!(passes(&[SMALL], &[("small", 3, &[("A.load", 330, 330)])]));
    assert!(!passes(&[SMALL], &[("small", 3, &[("A.load", 331, 330)])]));
    assert!(!passes(&[("small", 2, &[("A.load", 100, 100)])], &[SMALL]));
}

#[test]
fn more_statements_fail_without_more_calls() {
    let (mut before, mut after) = (scoped(&[SMALL]), scoped(&[SMALL]));
    (before.scopes[0].statements, after.scopes[0].statements) = (1, 51);
    assert!(try_judge(&before, &after).unwrap().text().contains("+5000.0%  (SQL statements)"));
}

#[test]
fn one_time_work_fails_no_test_that_happens_to_run_first() {
    let first = [("A.fill", 1, 50), ("A.parse", 1003, 1003)];
    let later = [("A.parse", 3, 3)];
    assert!(passes(&[("a", 1, &first), ("b", 1, &later)], &[("a", 1, &later), ("b", 1, &first)]));
    assert!(passes(&[("a", 1, &first), ("b", 1, &later)], &[("b", 1, &first)]));
    let worse = [("A.fill", 1, 50), ("A.parse", 1006, 1006)];
    assert!(!passes(&[("a", 1, &first), ("b", 1, &later)], &[("a", 1, &later), ("b", 1, &worse)]));
    // One test's gain is not excused by another's loss alone.
    assert!(!passes(&[("a", 1, &first[1..]), ("b", 1, &later)], &[("a", 1, &later), ("b", 1, &first[1..])]));
    assert!(passes(
        &[SMALL, (pprof_profile::Scope::ONE_TIME, 1, &later)],
        &[SMALL, (pprof_profile::Scope::ONE_TIME, 1, &first)]
    ));
}

#[test]
fn a_failure_says_where_it_starts() {
    let before = scoped(&[
        ("a.T.first", 1, &[("a.T.first", 1, 700), ("a.Cart.first", 100, 500), ("a.Repo.load", 100, 200)]),
        ("a.T.unique", 1, &[("a.Cart.unique", 1, 900), ("java.util.HashMap.put", 300, 9000)]),
    ]);
    let scan = [
        ("a.Cart.unique", 1, 900),
        ("java.util.ArrayList.contains", 100, 800),
        ("java.util.ArrayList.indexOf", 100, 60_000),
    ];
    let mut after = scoped(&[
        ("a.T.first", 1, &[("a.T.first", 1, 700), ("a.Cart.first", 100, 540), ("a.Repo.load", 200, 400)]),
        ("a.T.unique", 1, &scan),
        ("a.T.added", 1, &[("a.Repo.load", 1, 2)]),
    ]);
    add_site(&mut after, "a.T.first", 5, "a.Cart.first()V", 100);
    add_site(&mut after, "a.Cart.first", 11, "a.Repo.load()V", 200);
    add_site(&mut after, "a.Cart.unique", 9, "java.util.Collection.contains()V", 100);
    add_site(&mut after, "java.util.ArrayList.contains", 275, "java.util.ArrayList.indexOf()V", 100);
    let judgement = try_judge(&before, &after).unwrap();
    let mut markdown = Vec::new();
    judgement.write_markdown(&mut markdown).unwrap();
    insta::assert_snapshot!(format!("{}\n{}", judgement.text(), String::from_utf8(markdown).unwrap()));
}

#[test]
fn names_stay_text_in_markdown() {
    let name = "`<b>|\n``";
    let (before, after) =
        (scoped(&[(name, 1, &[("<i>|.a", 1, 1)])]), scoped(&[(name, 1, &[("<i>|.a", 2, 1)])]));
    let mut markdown = Vec::new();
    try_judge(&before, &after).unwrap().write_markdown(&mut markdown).unwrap();
    let markdown = String::from_utf8(markdown).unwrap();
    assert!(
        markdown.contains("### ``` `<b>|\\n`` ```\n") && markdown.contains("| `<i>\\|.a()` |"),
        "{markdown}"
    );
}

#[test]
fn what_cannot_be_compared_is_refused_rather_than_passed() {
    let mut plain = counts(&[("A.load", 100)]);
    assert!(try_judge(&scoped(&[SMALL]), &plain).err().unwrap().ends_with("record it with mode=lines"));
    plain.methods[0].bytecodes = Some(1);
    assert!(
        try_judge(&scoped(&[SMALL]), &plain)
            .err()
            .unwrap()
            .contains("old.counts has scopes and new.json has none")
    );
    assert!(try_judge(&scoped(&[SMALL]), &scoped(&[LARGE])).err().unwrap().contains("no scope in common"));
}
