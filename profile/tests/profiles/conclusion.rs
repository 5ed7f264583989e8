//! The words that open a comparison.

use crate::build::compared;
use crate::story::story;
use pprof_profile::Mode;
use pprof_testkit::stored::Profile;

fn text(before: &Profile, after: &Profile) -> String {
    let mut text = Vec::new();
    compared(("old", before), ("new", after)).write_text(9, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

fn opening(before: &Profile, after: &Profile) -> Vec<String> {
    text(before, after).lines().take_while(|it| !it.is_empty()).map(|it| it.trim().into()).collect()
}

#[test]
fn the_cause_is_the_method_whose_own_calls_did_not_change_both_ways() {
    let steady = [("app.A.main", 1), ("lib.L.child", 500)];
    let fast = story(Mode::Time, &steady, &[("app.A.main:3 lib.L.child:8", 100)]);
    let slow = story(
        Mode::Time,
        &[&steady[..], &[("lib.L.list", 500), ("lib.L.test", 250_000)]].concat(),
        &[
            ("app.A.main:3 lib.L.child:8", 100),
            ("app.A.main:3 lib.L.child:9 lib.L.list:20 lib.L.test:30", 900),
        ],
    );
    assert_eq!(
        opening(&fast, &slow),
        [
            "Slower: running time went from 100 ms to 1.00 s (×10.0).",
            "1. +900 ms in lib.L.child() at line 9 (calls: 500 in both), through lib.L.list() (calls: 0 → 500), \
             most of it in lib.L.test() (calls: 0 → 250,000)."
        ]
    );
    let gain = opening(&slow, &fast);
    assert!(gain[0].starts_with("Faster") && gain[1].starts_with("1. -900 ms in lib.L.child()"), "{gain:?}");
}

#[test]
fn work_that_moved_between_a_library_and_the_jdk_is_no_regression() {
    let jdk = story(Mode::Time, &[("app.A.sort", 9)], &[("app.A.sort | inside java.util.List.sort", 800)]);
    let library =
        story(Mode::Time, &[("app.A.sort", 9), ("lib.L.sort", 9)], &[("app.A.sort lib.L.sort", 820)]);
    for text in [text(&jdk, &library), text(&library, &jdk)] {
        assert!(
            text.starts_with("About as fast") && text.contains("work moved within app.A.sort()"),
            "{text}"
        );
        assert!(!["dearer", "appeared", "vanished"].iter().any(|it| text.contains(it)), "{text}");
    }
}

#[test]
fn the_collector_can_regress_and_is_told_with_what_feeds_it() {
    let run = |gc, megabytes| {
        let samples =
            [("app.A.serve:5", 300), ("[Garbage_collector]", gc), ("app.A.serve:6 | new byte[]", megabytes)];
        let mut run = story(Mode::Time, &[("app.A.serve", 9)], &samples);
        run.place_times[1].samples = 0;
        run.paths[1].samples = 0;
        run
    };
    let lines = opening(&run(100, 200), &run(1000, 2000));
    assert_eq!(
        lines[1],
        "1. +900 ms in [Garbage collector]. Allocated: +1.80 GB in app.A.serve() at line 6 (calls: 9 in both)."
    );
    assert!(text(&run(100, 200), &run(1000, 200)).contains("more time (×10.0)  [Garbage collector]"));
    assert!(!text(&run(100, 200), &run(120, 200)).contains("collector"));

    let bytes = text(&run(100, 200), &run(100, 2000));
    assert!(bytes.starts_with("Costs more: bytes went from 200 MB to 2.00 GB"), "{bytes}");
    assert!(bytes.contains("200 MB → 2.00 GB  more bytes (×10.0)  app.A.serve()"), "{bytes}");
}

#[test]
fn what_one_side_left_out_has_neither_vanished_nor_stayed_the_same() {
    let all = story(Mode::Time, &[("app.A.main", 1), ("lib.L.work", 9)], &[("app.A.main lib.L.work", 300)]);
    let mut rest = story(Mode::Time, &[("app.A.main", 1)], &[("app.A.main [lib]", 900)]);
    rest.run.exclude = vec!["lib".into()];
    let text = text(&all, &rest);
    assert!(text.starts_with("Slower") && text.contains("did not record is not compared"), "{text}");
    assert!(
        !["vanished", "appeared", "same number", "lib.L.work"].iter().any(|it| text.contains(it)),
        "{text}"
    );
}
