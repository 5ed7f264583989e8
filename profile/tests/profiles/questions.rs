use crate::build::{counts, index};
use crate::story::story;
use pprof_options::Pattern;
use pprof_profile::*;
use pprof_testkit::stored::{Profile, tables};
use serde_json::{Value, json};

fn cart() -> Profile {
    let calls = [("app.Main.main", 1), ("app.Cart.total", 10), ("app.Tax.on", 5_000), ("app.Cart.add", 70)];
    let samples = [
        ("app.Main.main:3 app.Cart.total:12 app.Tax.on:7", 300),
        ("app.Main.main:3 app.Cart.total:13 | inside java.util.ArrayList.contains", 100),
        ("app.Main.main:3 app.Cart.total:14 | lock app.Cart", 40),
        ("app.Main.main:4 app.Cart.add:20 app.Tax.on:7", 5),
        ("app.Main.main:4 app.Cart.add:21", 20),
    ];
    story(Mode::Time, &calls, &samples)
}

fn answer(
    profile: &Profile,
    question: &Question,
    write: fn(&Answer, &mut Vec<u8>) -> std::io::Result<()>,
) -> String {
    let mut out = Vec::new();
    write(&question.put_to(&Analysis::of(&tables(profile))).unwrap(), &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn rows(profile: &Profile, question: &Question) -> Vec<Value> {
    serde_json::from_str(&answer(profile, question, |it, out| it.write_json(out))).unwrap()
}

fn sorted(key: &str) -> Question {
    Question { sort: Some(key.parse().unwrap()), ..Question::default() }
}

#[test]
fn rows_are_filtered_then_sorted_then_cut() {
    let names = |question| rows(&cart(), &question).iter().map(|it| it["name"].clone()).collect::<Value>();
    assert_eq!(names(Question { top: Some(2), ..Question::default() }), json!(["on", "total"]));
    assert_eq!(names(sorted("total")), json!(["main", "total", "on", "add"]));
    assert_eq!(names(sorted("self/call")), json!(["total", "add", "on", "main"]));
    let filter = vec![Pattern::parse("Cart").unwrap()];
    assert_eq!(names(Question { filter, top: Some(1), ..sorted("calls") }), json!(["add"]));
}

#[test]
fn callers_and_callees_have_their_lines_and_waiting() {
    let question =
        Question { callers: Some("Tax.on".into()), callees: Some("total".into()), ..Question::default() };
    insta::assert_snapshot!(answer(&cart(), &question, |it, out| it.write_text(out)));
}

#[test]
fn csv_and_json_give_the_same_answer() {
    for question in [sorted("name"), Question { callees: Some("Cart.total".into()), ..Question::default() }] {
        let table = answer(&cart(), &question, |it, out| it.write_csv(out));
        let records: Vec<std::collections::BTreeMap<String, String>> =
            csv::Reader::from_reader(table.as_bytes()).deserialize().map(Result::unwrap).collect();
        let objects = rows(&cart(), &question);
        assert_eq!(records.len(), objects.len());
        for (record, object) in records.iter().zip(objects) {
            assert!(record.keys().eq(object.as_object().unwrap().keys()));
            for (key, cell) in record {
                assert_eq!(*cell, object[key].to_string().replace("null", "").replace(['"', '[', ']'], ""));
            }
        }
    }
}

#[test]
fn an_ambiguous_name_lists_candidates_that_each_name_one_method() {
    let mut profile = counts(&[
        ("a.Cart.add(I)V", 3),
        ("a.Cart.add(JI)V", 2),
        ("b.Cart.add(I)V", 1),
        ("Cart.sum", 1),
        ("a.Cart.sum", 1),
    ]);
    let refusal = find_method(&Analysis::of(&tables(&profile)), "Cart.add").unwrap_err();
    let candidates: Vec<_> =
        refusal.lines().skip(1).map(|it| find_method(&Analysis::of(&tables(&profile)), it.trim())).collect();
    assert_eq!(candidates, [Ok(0), Ok(1), Ok(2)], "{refusal}");
    assert_eq!(find_method(&Analysis::of(&tables(&profile)), "Cart::add(long,int)"), Ok(1));
    assert_eq!(
        find_method(&Analysis::of(&tables(&profile)), "Cart.sum"),
        Ok(index(&mut profile, "Cart.sum"))
    );
    assert!(
        find_method(&Analysis::of(&tables(&profile)), "cart.summ").unwrap_err().contains("\n  a.Cart.sum()")
    );
}

#[test]
fn a_question_that_the_profile_cannot_answer_names_the_cure() {
    let callers = Question { callers: Some("A.a".into()), ..Question::default() };
    let filter = Question { filter: vec![Pattern::parse("B").unwrap()], ..Question::default() };
    for (question, cure) in [
        (sorted("total"), "--mode time"),
        (sorted("bytecodes"), "--mode lines"),
        (callers, "--mode graph"),
        (filter, "matches no"),
    ] {
        let refusal = question.put_to(&Analysis::of(&tables(&counts(&[("A.a", 1)])))).err().unwrap();
        assert!(refusal.contains(cure), "{refusal}");
    }
}
