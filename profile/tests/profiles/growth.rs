use crate::build::method;
use crate::gate::add_site;
use crate::scopes::scoped;
use crate::story::story;
use pprof_profile::{Growth, Mode};
use pprof_testkit::stored::Loop;
use pprof_testkit::stored::tables;

fn run(n: u64) -> (u64, pprof_profile::Profile) {
    let methods = [
        ("a.Main.start", 1, 5000 + n / 1000),
        ("a.Cart.unique", 1, 12 * n),
        ("a.Cart.spill", 1, if n > 2000 { 90_000 } else { 9 }),
        ("java.util.ArrayList.contains", n, 6 * n),
        ("java.util.ArrayList.indexOf", n, 5 * n * n),
    ];
    let mut profile = scoped(&[("main", 1, &methods)]);
    add_site(&mut profile, "a.Cart.unique", 9, "java.util.List.contains()V", n);
    add_site(&mut profile, "java.util.ArrayList.contains", 275, "java.util.ArrayList.indexOf()V", n);
    let scan = method(&mut profile, "java.util.ArrayList.indexOf");
    scan.source_file = Some("ArrayList.java".into());
    scan.loops.push(Loop { line: 298, iterations: n * n / 2, ..Loop::default() });
    (n, tables(&profile))
}

#[test]
fn the_steepest_comes_first_and_work_in_the_jdk_leads_to_its_caller() {
    let growth = Growth::new([1000, 2000, 4000].map(run).into()).unwrap();
    let mut text = Vec::new();
    growth.write_text(10, &mut text).unwrap();
    insta::assert_snapshot!(String::from_utf8(text).unwrap());
    assert_eq!(growth.above("nlogn".parse().unwrap()).len(), 1);
    assert_eq!(growth.above("quadratic".parse().unwrap()), []);
}

/// The first paragraph, for a program whose counts are linear and that has these samples at each size.
fn verdict(samples: impl Fn(u64) -> Vec<(&'static str, u64)>) -> String {
    let run = |n: u64| {
        let mut profile =
            story(Mode::Lines, &[("app.Main.main", 1), ("lib.Text.add", n)], &samples(n / 1000));
        method(&mut profile, "lib.Text.add").bytecodes = Some(9 * n);
        (n, tables(&profile))
    };
    let mut text = Vec::new();
    Growth::new([1000, 2000, 4000].map(run).into()).unwrap().write_text(10, &mut text).unwrap();
    String::from_utf8(text).unwrap().split("\n\n").next().unwrap().into()
}

#[test]
fn copying_shows_in_bytes_or_else_in_time() {
    let (time, bytes) = ("app.Main.main:3 lib.Text.add:8", "app.Main.main:3 lib.Text.add:8 | new char[]");
    let said = verdict(|k| vec![(time, 30 * k * k), (bytes, 50 * k * k)]);
    assert!(said.contains("lib.Text.add() is quadratic in bytes") && !said.contains("in time"), "{said}");
    assert!(said.contains("Your code leads there at Main.main (line 3)."), "{said}");
    let said = verdict(|k| vec![(time, 20 + 30 * k * k)]);
    assert!(said.contains("lib.Text.add() is quadratic in time"), "{said}");
}

#[test]
fn time_that_moves_between_methods_is_no_growth() {
    let said = verdict(|k| {
        vec![("app.Main.main:3 lib.Text.add:8", 20 * k * k), ("app.Main.main:3", 100 * k - 20 * k * k)]
    });
    assert_eq!(said, "The steepest growth is linear.");
}

#[test]
fn a_hiccup_in_time_is_no_order() {
    let said = verdict(|k| vec![("app.Main.main:3 lib.Text.add:8", if k == 4 { 120 } else { 12 })]);
    assert_eq!(said, "The steepest growth is linear.");
}
