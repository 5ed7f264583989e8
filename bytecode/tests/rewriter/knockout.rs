//! Methods replaced by an immediate return.

use pprof_bytecode::{Outcome, Plan, ReturnValue, decode_name};
use pprof_testkit::Jdk;

use crate::judge::{Judge, rewrite};

fn knock_out(value: Option<&str>) -> Plan<'static> {
    let value = value.map_or(ReturnValue::Default, |text| ReturnValue::Literal(text.into()));
    Plan::Return { count: Some(("count", 1)), value }
}

#[test]
fn values_of_every_type_are_returned() {
    let Some(judge) = Judge::new() else { return };
    let literals = [
        ("aBoolean", "true"),
        ("aChar", "'é'"),
        ("aByte", "-128"),
        ("anInt", "100000"),
        ("aLong", "-9000000000L"),
        ("aFloat", "1.5f"),
        ("aDouble", "-Infinity"),
        ("aString", "\"\0\u{1F600}\""),
        ("aBox", "42"),
        ("anArray", "null"),
    ];
    for (literals, expected) in [
        (&literals[..], "[true, 233, -128, 100000, -9000000000, 1.5, -Infinity, [0, 128512], 42, null]"),
        (&[], "[false, 0, 0, 0, 0, 0.0, 0.0, null, null, null]"),
    ] {
        let rewritten = rewrite(&judge.shape("Returns"), |method| match &*decode_name(method.name) {
            "run" | "<init>" => Plan::Keep,
            name => knock_out(literals.iter().find(|(method, _)| *method == name).map(|(_, text)| *text)),
        });
        assert_eq!(rewritten.outcomes.iter().filter(|it| **it == Outcome::Replaced).count(), 11);
        let line = &judge.run(Jdk::usual(), &[], &vec![("shape/Returns".into(), rewritten.bytes)])[0];
        assert!(line.starts_with(&format!("{expected} | in 0 out 0 caught 0 counted 1")), "{line}");
    }
}

#[test]
fn a_value_that_does_not_fit_is_refused_by_type() {
    let Some(judge) = Judge::new() else { return };
    let original = judge.shape("Returns");
    for (name, literal, expected) in [
        ("aBoolean", "1", r#"it returns boolean, which cannot be "1": give true or false"#),
        ("aByte", "128", "returns byte"),
        ("aChar", "ab", "returns char"),
        ("aChar", "\u{1F600}", "returns char"),
        ("anInt", "null", "returns int"),
        ("aLong", "1.5", "returns long"),
        ("aFloat", "1e39", "returns float"),
        ("aBox", "x", "returns java.lang.Long"),
        ("anArray", "0", "returns int[][]"),
        ("nothing", "0", "returns void"),
        ("aString", &"x".repeat(70_000), "65,535 bytes"),
        ("<init>", "0", "constructor"),
    ] {
        let plan = |name_found: &[u8]| {
            if name_found == name.as_bytes() { knock_out(Some(literal)) } else { Plan::Keep }
        };
        let rewritten = rewrite(&original, |method| plan(method.name));
        let Some(Outcome::Skipped(reason)) = rewritten.outcomes.iter().find(|it| **it != Outcome::Kept)
        else {
            panic!("{name} took {literal}");
        };
        assert!(reason.to_string().contains(expected), "{reason}");
        assert!(rewritten.bytes == original);
    }
}
