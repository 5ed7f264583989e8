use crate::build::compared;
use crate::build::{counts, profile};
use pprof_profile::{CallLimit, Diff, Gate, Judgement, Mode, Rule};
use pprof_testkit::stored::Profile;
use pprof_testkit::stored::tables;

fn diff(before: &Profile, after: &Profile) -> Diff {
    compared(("old.json", before), ("new.json", after))
}

fn text(before: &Profile, after: &Profile) -> String {
    let mut text = Vec::new();
    diff(before, after).write_text(3, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

fn judge(before: &Profile, after: &Profile, limit: &str, floor: u64) -> Result<Judgement, String> {
    let gate =
        Gate { calls: Some(Rule { limit: limit.parse().unwrap(), floor: Some(floor) }), ..Gate::default() };
    gate.judge(("old.json", &tables(before)), ("new.json", &tables(after)))
}

fn passes(before: &[(&str, u64)], after: &[(&str, u64)], limit: &str, min_calls: u64) -> bool {
    judge(&counts(before), &counts(after), limit, min_calls).unwrap().passed()
}

#[test]
fn largest_changes_come_first_and_noise_is_left_out() {
    let before =
        [("A.same", 5), ("A.up", 100), ("A.down", 9_000), ("A.tiny", 1), ("A.small", 1), ("A.gone", 7)];
    let after =
        [("A.same", 5), ("A.up", 400), ("A.down", 4_500), ("A.tiny", 2), ("A.small", 3), ("A.new", 60)];
    insta::assert_snapshot!(text(
        &profile(Mode::Time, &before, &[("A.same", 400), ("A.up", 100)]),
        &profile(Mode::Time, &after, &[("A.same", 420), ("A.up", 390), ("A.new", 30)])
    ));
}

#[test]
fn generated_and_renumbered_names_match() {
    let before = counts(&[("jdk.proxy2.$Proxy7.get", 9), ("A.lambda$run$0", 5), ("A$$Lambda$4/0x01.run", 5)]);
    let after = counts(&[("jdk.proxy1.$Proxy3.get", 9), ("A.lambda$run$2", 5), ("A$$Lambda/0x7f.run", 5)]);
    assert!(text(&before, &after).ends_with("Every method has the same number of calls in both.\n"));
}

#[test]
fn lambdas_that_kept_their_numbers_stay_apart() {
    let lambdas = |first, second| counts(&[("A.lambda$run$0", first), ("A.lambda$run$1", second)]);
    assert!(text(&lambdas(1, 9), &lambdas(9, 1)).contains("more calls (×9.00)  A.lambda$run$0()"));
}

#[test]
fn the_gate_is_exact_at_its_limit() {
    assert!(passes(&[("A.a", 1_000)], &[("A.a", 1_100)], "+10%", 0));
    assert!(!passes(&[("A.a", 1_000)], &[("A.a", 1_101)], "+10%", 0));
    assert!(passes(&[("A.a", 1_000)], &[("A.a", 1_001)], "0.1%", 0));
    assert!(!passes(&[("A.a", 1 << 60)], &[("A.a", (1 << 60) + 1)], "+0%", 0));
    assert!(passes(&[("A.a", 1_000)], &[("A.a", 1)], "+0%", 0));
}

#[test]
fn the_gate_watches_each_method_and_the_whole() {
    let before = [("A.big", 100_000), ("A.query", 10)];
    assert!(!passes(&before, &[("A.big", 100_000), ("A.query", 20)], "+10%", 20));
    assert!(passes(&before, &[("A.big", 100_000), ("A.query", 20)], "+10%", 21));
    assert!(passes(&before, &[("A.renamed", 100_000), ("A.query", 10)], "+10%", 0));
    assert!(!passes(&before, &[("A.big", 100_000), ("A.new", 20_000)], "+10%", 0));
}

#[test]
fn the_gate_refuses_what_it_cannot_judge() {
    let (whole, mut partial) = (counts(&[("A.a", 5)]), counts(&[("A.a", 5)]));
    partial.methods[0].calls_at_least = true;
    for (after, cause) in [(partial, "at least"), (counts(&[]), "no calls")] {
        let refusal = judge(&whole, &after, "+10%", 0).err().unwrap();
        assert!(refusal.contains("new.json") && refusal.contains(cause), "{refusal}");
    }
    for limit in ["10", "-5%", "NaN%", "%", "inf%"] {
        assert!(limit.parse::<CallLimit>().is_err(), "{limit}");
    }
}

#[test]
fn names_stay_text_in_the_page() {
    let mut after = counts(&[("</script><img src=x>.&amp;", 1)]);
    after.run.command = "<b>@@content@@".into();
    let mut page = Vec::new();
    diff(&counts(&[]), &after).write_html(&mut page).unwrap();
    let page = String::from_utf8(page).unwrap();
    assert!(
        page.contains("&lt;/script&gt;&lt;img src=x&gt;.&amp;amp;()")
            && page.contains("&lt;b&gt;@@content@@")
    );
    assert!(!page.contains("<img"));
}
