use crate::build::parsed;
use crate::build::{counts, method, seeded, written};
use crate::scopes::scoped;
use pprof_profile::Format;
use pprof_testkit::stored::tables;
use pprof_testkit::stored::{Method, Profile};
use proptest::prelude::*;

const BASELINE: &str = "\
pprof-jvm counts: calls, bytecodes, method
java 17
include a
whole scopes

scope a.CartTest.empty
         1            0  (program)

test a.CartTest.total
entries 2
statements 3
        30          300  (JDK)
         9          970  (program)
         2           12  (test)

all scopes
         1            ?  a.Cart.huge(): void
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
        ("a.CartTest.total", 2, 12),
    ];
    let mut suite = scoped(&[
        ("a.CartTest.total", 2, &total),
        (pprof_profile::Scope::ONE_TIME, 1, &[("a.Cart.<clinit>", 1, 9)]),
        ("a.CartTest.empty", 1, &[("a.Cart.huge", 1, 9)]),
    ]);
    (suite.scopes[0].is_test, suite.scopes[0].statements) = (true, 3);
    method(&mut suite, "java.util.Arrays.copyOf").calls_at_least = true;
    method(&mut suite, "a.Cart.huge").bytecodes = None;
    (suite.run.jvm, suite.run.include) = ("OpenJDK 64-Bit Server VM 17.0.15+6".into(), vec!["a".into()]);
    suite.run.has_whole_scopes = true;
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
        BASELINE.replace('\n', "\r"),
        format!("\n{}", BASELINE.replace('\n', " \t\n\n")),
        BASELINE
            .replace("  ", "\t")
            .replace("entries 2", "# Why it is so.\n  entries   2")
            .replace("all scopes", "all  scopes"),
    ] {
        assert_eq!(parsed(edited.as_bytes()), parsed(BASELINE.as_bytes()), "{edited:?}");
    }
}

#[test]
fn a_damaged_file_is_refused_with_its_line() {
    for (old, new, fault) in [
        ("entries 2", "<<<<<<< HEAD", "line 10 is left from a merge conflict"),
        ("900", "1,900", "line 19 lacks a count"),
        ("a.CartTest.total", "a.CartTest.empty", "line 9 repeats a scope"),
        ("int[]): long", "int[]", "line 19 names no method"),
        ("all scopes", "", "cut short"),
        ("bytecodes,", "joules,", "columns that this version does not know"),
    ] {
        let message = parsed(BASELINE.replace(old, new).as_bytes()).unwrap_err();
        assert!(message.contains(fault), "{message}");
    }
}

#[test]
fn the_first_format_opens_with_the_methods_of_each_scope() {
    let text = "pprof-jvm counts: calls, method\n\ntest a.T.one\nentries 2\n 5 a.B.c(): void\n\nscope two\nentries 1\n 7 a.B.c(): void\n";
    let profile = parsed(text.as_bytes()).unwrap();
    let scopes = Vec::from_iter(profile.scopes.iter().map(|it| (it.entries, it.calls.clone())));
    assert_eq!((scopes, profile.methods[0].calls), (vec![(2, vec![(0, 5)]), (1, vec![(0, 7)])], 12));
}

#[test]
fn an_update_changes_only_the_lines_that_moved_far_and_never_drifts_further() {
    let run =
        |near, far| tables(&scoped(&[("near", 1, &[("A.a", 100, near)]), ("far", 1, &[("A.b", 100, far)])]));
    let kept = run(1015, 1030).as_baseline_after(&run(1000, 1000).as_baseline());
    assert_eq!(kept, run(1000, 1030).as_baseline());
    assert_eq!(run(1030, 1030).as_baseline_after(&kept), run(1030, 1030).as_baseline());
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
