use crate::build::{MS, counts, method, node, profile, written};
use crate::build::{parsed, summary};
use pprof_profile::*;
use pprof_testkit::stored::{PathTime, Profile, Thread, derive_times};

fn shop() -> Profile {
    let calls = [
        ("shop.Main.main([Ljava/lang/String;)V", 1),
        ("shop.Cart.total(Ljava/util/List;Z)J", 2_000),
        ("shop.Cart.<init>", 40),
        ("shop.Pool.idle", 8),
        ("shop.Price.cents()J", 70_000),
        ("lib.util.Text.trim", 90_000_000),
    ];
    let stacks = [
        ("shop.Main.main([Ljava/lang/String;)V shop.Cart.total(Ljava/util/List;Z)J", 600),
        ("shop.Main.main([Ljava/lang/String;)V shop.Cart.total(Ljava/util/List;Z)J lib.util.Text.trim", 147),
        ("shop.Main.main([Ljava/lang/String;)V shop.Cart.<init>", 3),
        ("shop.Main.main([Ljava/lang/String;)V shop.Cart.<init> [org.apache.xerces]", 250),
    ];
    let mut profile = profile(Mode::Time, &calls, &stacks);
    profile.run.run = Run {
        command: "shop.Main orders.xml".into(),
        jvm: "OpenJDK 17".into(),
        pid: 4242,
        exclude: vec!["org.apache.xerces".into()],
        duration_ns: 1_100 * MS,
        samples: 9_000,
        ..profile.run.run
    };
    method(&mut profile, "shop.Price.cents()J").kind = Kind::Counted;
    let idle = profile.threads[0].calls.remove(3);
    profile.threads.push(Thread { name: "pool-*".into(), count: 8, calls: vec![idle] });
    let node = node(&mut profile, "shop.Pool.idle");
    profile.paths.push(PathTime { thread: 1, node, waiting_ns: 8_000 * MS, ..PathTime::default() });
    profile.skipped.push(Skipped {
        class: "shop.Old".into(),
        reason: "not a class file".into(),
        ..Skipped::default()
    });
    derive_times(&mut profile);
    profile
}

#[test]
fn time_mode() {
    insta::assert_snapshot!(written(&shop(), Format::Text));
}

#[test]
fn count_mode() {
    let profile = counts(&[("app.Main.main", 1), ("app.Main.step", 1_000), ("lib.Vec.dot", 25_000_000)]);
    insta::assert_snapshot!(written(&profile, Format::Text));
}

#[test]
fn exact_mode() {
    insta::assert_snapshot!(written(&parsed(include_bytes!("version-1.json")).unwrap(), Format::Text));
}

#[test]
fn short_summary() {
    insta::assert_snapshot!(summary(&shop(), 3));
}

#[test]
fn csv_table() {
    insta::assert_snapshot!(written(&parsed(include_bytes!("version-1.json")).unwrap(), Format::Csv));
}

#[test]
fn an_empty_profile_says_why() {
    let mut profile = counts(&[]);
    assert!(written(&profile, Format::Text).contains("no probed method was called"));
    profile.notes.push("include=x matched nothing.".into());
    assert_eq!(summary(&profile, 10), "Note: include=x matched nothing.\n");
}

#[test]
fn names_stay_text() {
    let mut profile = counts(&[("=1+1.@cmd", 2), ("a,\"b\".\x1b[2J\n", 1)]);
    profile.threads[0].name = "\x1b]0;title\x07".into();
    profile.run.command = "\r\x1b[1A".into();
    profile.notes.push("\x1b[31m".into());
    for text in [written(&profile, Format::Text), summary(&profile, 5)] {
        assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
    }
    let table = written(&profile, Format::Csv);
    let rows: Vec<_> =
        csv::Reader::from_reader(table.as_bytes()).into_records().map(Result::unwrap).collect();
    assert_eq!([&rows[0][0], &rows[0][1], &rows[0][2]], ["'=1+1.@cmd()", "'=1+1", "'@cmd"]);
    assert_eq!([&rows[1][1], &rows[1][2]], ["a,\"b\"", r"\u{1b}[2J\n"]);
}

#[test]
fn a_time_over_too_few_calls_is_an_upper_bound() {
    let mut profile = profile(Mode::Time, &[("A.a", 10)], &[("A.a", 50)]);
    profile.methods[0].calls_at_least = true;
    assert!(written(&profile, Format::Text).contains(">=10  <=5.00 ms"));
}
