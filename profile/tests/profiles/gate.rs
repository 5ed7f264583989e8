use crate::build::{compared, counts, method, parsed, written};
use crate::scopes::{Sketch, scoped};
use crate::story::story;
use pprof_profile::{CallLimit, Format, Gate, Judgement, Mode, Query, Rule};
use pprof_testkit::stored::tables;
use pprof_testkit::stored::{Profile, Site};

fn usual() -> Gate {
    let limit = CallLimit::percent(10);
    let rule = Some(Rule { limit, floor: None });
    Gate { calls: rule, bytecodes: rule, statements: Some(limit), bytes: None }
}

/// A baseline and the profile that it was written from must give one verdict.
fn try_judge(before: &Profile, after: &Profile) -> Result<Judgement, String> {
    let [whole, baseline] = [tables(before), tables(before).as_baseline()]
        .map(|it| usual().judge(("old.counts", &it), ("new.json", &tables(after))));
    let verdict = |it: &Judgement| it.text().split("\n\n").next().map(String::from);
    assert_eq!(whole.as_ref().map(verdict), baseline.as_ref().map(verdict));
    baseline
}

fn tests(sketches: &[Sketch]) -> Profile {
    let mut profile = scoped(sketches);
    profile.scopes.iter_mut().for_each(|it| it.is_test = true);
    profile.run.has_whole_scopes = true;
    profile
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
    // Nor is it one-time work, although it alone calls a method and the other scope has gained as little in all.
    assert!(!passes(&[before, SMALL], &[("t", 1, &[("A.total", 1, 9000), ("A.price", 1000, 0)]), SMALL]));
    assert!(passes(&[SMALL], &[("small", 1, &[("A.renamed", 100, 100)])]));
}

#[test]
fn work_that_moved_out_of_the_jdk_passes() {
    let before: Sketch = ("t", 1, &[("A.total", 100, 9000), ("java.util.ArrayList.add", 50, 4000)]);
    assert!(passes(&[before], &[("t", 1, &[("A.total", 100, 9000), ("A.add", 50, 4000)])]));
}

#[test]
fn a_change_must_matter_to_its_test() {
    let passes = |[before, after]: [[u64; 2]; 2]| {
        let run =
            |[getter, rest]: [u64; 2]| tests(&[("T.t", 1, &[("A.get", getter, 0), ("A.rest", rest, 0)])]);
        try_judge(&run(before), &run(after)).unwrap().passed()
    };
    assert!(
        passes([[1, 50_000], [2, 50_000]]) && passes([[1, 1], [2, 1]]) && passes([[100, 900], [500, 900]])
    );
    assert!(!passes([[100, 900], [501, 900]]) && !passes([[100, 9000], [1100, 9000]]));

    let exact =
        Gate { calls: Some(Rule { limit: CallLimit::percent(10), floor: Some(0) }), ..Gate::default() };
    let run = |calls| tables(&tests(&[("T.t", 1, &[("A.get", calls, 0)])]));
    assert!(!exact.judge(("old", &run(1)), ("new", &run(2))).unwrap().passed());
}

#[test]
fn a_test_that_itself_does_more_is_not_judged_and_one_that_does_less_is() {
    let judged = |entries, own| {
        let after = tests(&[("T.t", entries, &[("T.t", entries, own), ("A.load", 5000, 5000)])]);
        try_judge(&tests(&[("T.t", 1, &[("T.t", 1, 50), ("A.load", 1, 1)])]), &after).unwrap().text()
    };
    for text in [judged(1, 51), judged(2, 50)] {
        assert!(text.starts_with("Passed") && text.contains("the test itself does more"), "{text}");
    }
    let worded = |own| tests(&[("T.adds up", 1, &[("T$1.invoke", 1, own), ("A.load", own * 100, 0)])]);
    assert!(try_judge(&worded(10), &worded(90)).unwrap().passed());
    assert!(judged(1, 50).starts_with("Failed") && judged(1, 40).starts_with("Failed"));
}

#[test]
fn the_jdks_work_must_double_if_no_site_of_the_program_leads_to_it() {
    let passes = |class, target, more: u64| {
        let run = |work: u64| {
            let mut run = scoped(&[(
                "t",
                1,
                &[("a.A.send", 1, 900), (&format!("java.util.{class}.fill"), work / 100, work)],
            )]);
            add_site(&mut run, "a.A.send", 4, target, 1);
            run
        };
        try_judge(&run(50_000), &run(50_000 + more)).unwrap().passed()
    };
    assert!(
        passes("Arrays", "java.net.Socket.close()V", 20_000)
            && !passes("Arrays", "java.net.Socket.close()V", 60_000)
    );
    assert!(!passes("Arrays", "java.util.Arrays.fill()V", 20_000));
    assert!(!passes("Formatter", "java.lang.String.format()V", 20_000));
}

#[test]
fn the_jdks_work_is_not_judged_across_its_versions() {
    let run = |jvm: &str, work| {
        let mut run = scoped(&[("t", 1, &[("A.load", 9, 9), ("java.util.HashMap.put", 9, work)])]);
        run.run.jvm = format!("OpenJDK 64-Bit Server VM {jvm}");
        run
    };
    let passes = |one, other| try_judge(&run(one, 100), &run(other, 900)).unwrap().passed();
    assert!(
        passes("17.0.15+6", "21+35")
            && passes("25.452-b09", "25.0.1+8-LTS")
            && !passes("17.0.1+1", "17.0.15+6")
    );
}

#[test]
fn bytes_are_judged_for_each_scope_or_else_for_the_run() {
    let gate = Gate { bytes: Some(CallLimit::percent(20)), ..Gate::default() };
    let judged = |before: &Profile, after: &Profile| {
        gate.judge(("old", &tables(before)), ("new", &tables(after))).map(|it| it.text())
    };
    let exact = |entries, bytes| {
        let mut run = scoped(&[("t", entries, &[])]);
        run.scopes[0].bytes = Some(bytes);
        run
    };
    assert!(judged(&exact(1, 1000), &exact(2, 2400)).unwrap().starts_with("Passed"));
    assert!(
        judged(&exact(1, 1000), &exact(1, 1210)).unwrap().contains("1.00 kB  1.21 kB  +210 B   +21.0%  t")
    );

    let sampled = |megabytes| {
        story(Mode::Sample, &[], &[("A.same | new int[]", 900), ("A.copy:7 | new byte[]", megabytes)])
    };
    assert!(judged(&sampled(100), &sampled(290)).unwrap().starts_with("Passed"));
    assert!(judged(&sampled(100), &sampled(900)).unwrap().contains("allocated in A.copy() at line 7"));
    assert!(judged(&counts(&[("A.a", 1)]), &sampled(1)).unwrap_err().starts_with("old has no bytes"));
}

#[test]
fn one_cause_is_told_once_and_sharing_a_callee_is_no_evidence() {
    let run = |rates: u64| {
        let methods = [
            ("a.Shop.audit", 1, 40_000),
            ("a.Shop.price", 100, 500 + rates * 5),
            ("a.Shop.rate", 4000 + rates, (4000 + rates) * 6),
        ];
        let names = Vec::from_iter((10..60).map(|it| format!("test {it}")));
        let mut run = scoped(&Vec::from_iter(names.iter().map(|it| (&**it, 1, &methods[..]))));
        add_site(&mut run, "a.Shop.audit", 3, "a.Shop.rate()V", 50 * 4000);
        add_site(&mut run, "a.Shop.price", 8, "a.Shop.rate()V", 50 * rates);
        run
    };
    let text = try_judge(&run(100), &run(3000)).unwrap().text();
    assert_eq!(
        text,
        usual().judge(("old", &tables(&run(100))), ("new", &tables(&run(3000)))).unwrap().text()
    );
    assert!(
        text.contains("1. It starts in a.Shop.price() at Shop.java:8") && text.contains("reaches 50 scopes"),
        "{text}"
    );
    assert!(
        text.matches("price").count() == 1 && !text.contains("audit") && !text.contains("\n2."),
        "{text}"
    );
}

#[test]
fn counts_are_compared_for_each_entry() {
    assert!(passes(&[SMALL], &[("small", 3, &[("A.load", 330, 330)])]));
    assert!(!passes(&[SMALL], &[("small", 3, &[("A.load", 331, 330)])]));
    assert!(!passes(&[("small", 2, &[("A.load", 100, 100)])], &[SMALL]));
}

#[test]
fn more_statements_fail_without_more_calls_and_are_quoted() {
    let run = |visits| {
        let mut run = scoped(&[SMALL]);
        let query = |(text, count): (&str, u64)| Query { text: text.into(), count, ..Query::default() };
        run.scopes[0].queries =
            [("select * from pet", 1), ("select a\\b from visit where pet = ?", visits)].map(query).into();
        run.scopes[0].statements = 1 + visits;
        run
    };
    let baseline = parsed(written(&run(1), Format::Counts).as_bytes()).unwrap();
    let mut comparison = Vec::new();
    compared(("old", &baseline), ("new", &run(50))).write_text(9, &mut comparison).unwrap();
    for text in [try_judge(&baseline, &run(50)).unwrap().text(), String::from_utf8(comparison).unwrap()] {
        assert!(text.contains("2     51     +49  +2450.0%  small") && !text.contains("from pet"), "{text}");
        assert!(text.contains("1     50     +49  +4900.0%  select a\\b from visit where pet = ?"), "{text}");
    }
}

#[test]
fn one_time_work_fails_no_test_that_happens_to_run_first() {
    let first = [("A.fill", 1, 50), ("A.parse", 1003, 1003)];
    let later = [("A.parse", 3, 3)];
    assert!(passes(&[("a", 1, &first), ("b", 1, &later)], &[("a", 1, &later), ("b", 1, &first)]));
    assert!(passes(&[("a", 1, &first), ("b", 1, &later)], &[("b", 1, &first)]));
    let worse = [("A.fill", 1, 50), ("A.parse", 1500, 1500)];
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
    assert!(markdown.contains("| ``` `<b>\\|\\n`` ``` |\n") && markdown.contains("`<i>|.a()`"), "{markdown}");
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

    let mut bare = tests(&[SMALL]);
    bare.run.has_whole_scopes = false;
    assert!(try_judge(&bare, &tests(&[SMALL])).err().unwrap().contains("must be written anew"));
    assert!(try_judge(&bare, &bare).unwrap().passed());
    let handler = scoped(&[("GET /books", 1, &[("A.load", 1, 1)])]);
    let mut request = scoped(&[("GET /books", 1, &[("A.load", 1, 1), ("A.filter", 9, 9)])]);
    request.run.has_whole_scopes = true;
    assert!(try_judge(&handler, &request).err().unwrap().contains("must be written anew"));

    let mut rest = scoped(&[("small", 1, &[("B.main", 1, 1)])]);
    rest.run.exclude = vec!["A".into()];
    assert!(
        try_judge(&scoped(&[SMALL]), &rest).err().unwrap().contains("leave out code that old.counts counts")
    );
}
