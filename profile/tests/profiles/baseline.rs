use crate::build::parsed;
use crate::build::{counts, method, seeded, written};
use crate::scopes::scoped;
use pprof_profile::Format;
use pprof_testkit::stored::tables;
use pprof_testkit::stored::{Method, Profile};
use proptest::prelude::*;

const BASELINE: &str = "\
pprof-jvm counts: calls, bytecodes, method

scope a.CartTest.empty
entries 1
         1            ?  a.Cart.huge(): void

test a.CartTest.total
entries 2
statements 3
         7           70  a.Cart.lambda$total$*(): void
         2          900  a.Cart.total(java.util.List, int[]): long
        30          300  java.util.ArrayList.*
";

fn suite() -> Profile {
    let total = [
        ("java.util.ArrayList.add", 10, 100),
        ("java.util.Arrays.copyOf", 4, 40),
        ("a.Cart.total(Ljava/util/List;[I)J", 2, 900),
        ("a.Cart.lambda$total$4", 7, 70),
        ("java.util.ArrayList.get", 20, 200),
    ];
    let mut suite = scoped(&[
        ("a.CartTest.total", 2, &total),
        (pprof_profile::Scope::ONE_TIME, 1, &[("a.Cart.<clinit>", 1, 9)]),
        ("a.CartTest.empty", 1, &[("a.Cart.huge", 1, 9)]),
    ]);
    (suite.scopes[0].is_test, suite.scopes[0].statements) = (true, 3);
    method(&mut suite, "java.util.Arrays.copyOf").calls_at_least = true;
    method(&mut suite, "a.Cart.huge").bytecodes = None;
    suite
}

#[test]
fn it_is_sorted_and_holds_only_what_repeats() {
    assert_eq!(written(&suite(), Format::Counts), BASELINE);
    assert_eq!(pprof_profile::parse(BASELINE.as_bytes()).unwrap(), tables(&suite()).as_baseline());
    assert_eq!(written(&parsed(BASELINE.as_bytes()).unwrap(), Format::Counts), BASELINE);
    let plain = written(&counts(&[("jdk.proxy2.$Proxy7.get", 9), ("A.a", 5)]), Format::Counts);
    assert_eq!(
        plain,
        "pprof-jvm counts: calls, method\n\n         5  A.a(): void\n         9  jdk.proxy*.$Proxy*.get(): void\n"
    );
}

#[test]
fn an_edited_file_reads_the_same() {
    for edited in [
        format!("\u{feff}{}", BASELINE.replace('\n', "\r\n")),
        format!("\n{}", BASELINE.replace('\n', " \t\n\n")),
        BASELINE.replace("  ", "\t").replace("entries 1", "# Why it is so.\n  entries   1"),
    ] {
        assert_eq!(parsed(edited.as_bytes()), parsed(BASELINE.as_bytes()), "{edited:?}");
    }
}

#[test]
fn a_damaged_file_is_refused_with_its_line() {
    for (old, new, fault) in [
        ("entries 2", "<<<<<<< HEAD", "line 8 is left from a merge conflict"),
        ("900", "1,900", "line 11 lacks a count"),
        ("a.CartTest.total", "a.CartTest.empty", "line 7 repeats a scope"),
        ("int[]): long", "int[]", "line 11 names no method"),
        ("bytecodes,", "joules,", "columns that this version does not know"),
    ] {
        let message = parsed(BASELINE.replace(old, new).as_bytes()).unwrap_err();
        assert!(message.contains(fault), "{message}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_name_reads_back(parts in prop::array::uniform4("[a-c(): ,.#\\\\\n\u{202e}é]{1,6}"), form in 0..3) {
        let [scope, class, name, parameter] = parts;
        let descriptor = match form {
            0 => format!("(L{parameter};[Lint;)V"),
            1 => format!("(I)L{parameter};"),
            _ => parameter,
        };
        let mut profile = scoped(&[(&scope, 1, &[("A.a", 1, 1)])]);
        profile.methods[0] = Method { class, name, descriptor, ..profile.methods[0].clone() };
        prop_assert_eq!(pprof_profile::parse(written(&profile, Format::Counts).as_bytes()), Ok(tables(&profile).as_baseline()));
    }
}
