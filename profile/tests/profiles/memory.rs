//! Bytes as a measure, beside times.

use crate::story::{add_site, story};
use pprof_profile::Measure::{Bytes, Live, Objects, Running, ScopeBytes};
use pprof_profile::*;
use pprof_testkit::stored::tables;

const MB: u64 = 1_000_000;

fn shop() -> stored::Profile {
    let samples = [
        ("app.Main.main:5 app.Cart.total:10", 300),
        ("app.Main.main:5 app.Cart.total:11 | new byte[] inside java.lang.StringBuilder.append", 600),
        ("app.Main.main:5 app.Cart.total:12 | new java.lang.Long", 100),
        ("app.Main.main:6 app.Cache.put:20 | new byte[]", 200),
        ("app.Main.main:6 app.Cache.put:20 | live byte[]", 50),
    ];
    story(Mode::Time, &[("app.Main.main", 1), ("app.Cart.total", 100), ("app.Cache.put", 10)], &samples)
}

fn without_bytes() -> Profile {
    story(Mode::Time, &[("app.Main.main", 1)], &[("app.Main.main:5", 100)]).try_into().unwrap()
}

#[test]
fn bytes_are_stored_and_add_up_by_method_line_and_type() {
    let profile = Profile::try_from(shop()).unwrap();
    let stored = stored::Profile::from(&profile);
    let by_method = stored
        .methods
        .iter()
        .map(|it| [it.self_bytes, it.total_bytes, it.live_bytes].map(|it| it.unwrap() / MB));
    assert_eq!(Vec::from_iter(by_method), [[0, 900, 0], [700, 700, 0], [200, 200, 50]]);
    let by_line = stored.methods[1].lines.iter().map(|it| (it.line, it.self_bytes));
    assert_eq!(Vec::from_iter(by_line), [(10, None), (11, Some(600 * MB)), (12, Some(100 * MB))]);
    assert_eq!(Profile::try_from(stored).unwrap(), profile);

    let analysis = Analysis::of(&profile);
    let types = analysis.by(GroupBy::Type);
    let by_type = types.iter().map(|it| (analysis.title(it.key), it.own(Objects).weight() / MB));
    assert_eq!(Vec::from_iter(by_type), [("byte[]".into(), 8), ("java.lang.Long".into(), 1)]);
    assert_eq!(analysis.whole.own(Running).weight(), 300 * MB);
}

#[test]
fn bytes_that_one_profile_lacks_are_in_no_sum() {
    let mut scoped = shop();
    scoped.scopes.push(stored::Scope {
        name: "GET /".into(),
        entries: 1,
        bytes: Some(7),
        ..Default::default()
    });
    let scoped = Profile::try_from(scoped).unwrap();
    let sum = |other: Profile| {
        let mut merger = Merger::default();
        [scoped.clone(), other].into_iter().for_each(|it| merger.add(it).unwrap());
        let sum = merger.finish();
        let sum = Analysis::of(&sum);
        [sum.whole.own(Bytes), sum.whole.own(Live), sum.by(GroupBy::Scope)[0].own(ScopeBytes)]
            .map(Figure::value)
    };
    assert_eq!(sum(scoped.clone()), [Some(1800 * MB), Some(100 * MB), Some(14)]);
    assert_eq!(sum(without_bytes()), [None, None, Some(7)]);
    assert_eq!(stored::Profile::from(&without_bytes()).methods[0].self_bytes, None);
}

fn written(profile: &stored::Profile, format: Format) -> String {
    let mut text = Vec::new();
    write(&tables(profile), format, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

fn answer(profile: &Profile, question: Question) -> Result<String, String> {
    let (profile, mut text) = (Analysis::of(profile), Vec::new());
    question.put_to(&profile)?.write_text(&mut text).unwrap();
    Ok(String::from_utf8(text).unwrap())
}

#[test]
fn the_text_has_bytes_beside_a_lines_exact_objects() {
    let mut profile = shop();
    profile.run.mode = Mode::Lines;
    add_site(&mut profile, "app.Cart.total", 12, SiteKind::New, "java.lang.Long", 1_000_003);
    let (mut listing, whole) = (Vec::new(), tables(&profile));
    write_annotated(&Analysis::of(&whole), &[1], &View::default(), &mut listing).unwrap();
    let text = written(&profile, Format::Text);
    let of_bytes = text.split("\n\n").filter(|it| it.contains(" MB")).collect::<Vec<_>>().join("\n\n");
    insta::assert_snapshot!(format!("{of_bytes}\n\n{}", String::from_utf8(listing).unwrap()));
}

#[test]
fn questions_sort_by_bytes_and_callers_have_them() {
    let profile = tables(&shop());
    let first = |key: &str| {
        answer(&profile, Question { sort: key.parse().ok(), top: Some(1), ..Question::default() })
    };
    for (key, name) in [("bytes", "total"), ("total-bytes", "main"), ("bytes/call", "put"), ("live", "put")] {
        assert!(first(key).unwrap().contains(name), "{key}");
    }
    let callers =
        answer(&profile, Question { callers: Some("Cache.put".into()), ..Question::default() }).unwrap();
    assert!(callers.contains("200 MB  50.0 MB      6  app.Main.main()"), "{callers}");
    let refusal = answer(&without_bytes(), Question { sort: Some(SortKey::Live), ..Question::default() });
    assert!(refusal.unwrap_err().contains("record with --live"));
}

#[test]
fn csv_and_callgrind_have_bytes() {
    let csv = written(&shop(), Format::Csv);
    assert!(
        csv.contains(",self_bytes,total_bytes,live_bytes\n")
            && csv.contains(",200000000,200000000,50000000\n")
    );
    let callgrind = written(&shop(), Format::Callgrind);
    assert!(
        callgrind.contains("events: running_ns waiting_ns inuse_space alloc_space alloc_objects calls\n")
    );
    assert!(callgrind.contains("\n20 0 0 50000000 200000000 2000000 0\n"), "{callgrind}");
}

#[test]
fn a_busy_collector_is_told_with_the_lines_that_feed_it() {
    let samples = [
        ("[Garbage_collector]", 900),
        ("app.A.run:3 app.A.join:7 | new byte[] inside java.lang.String.concat", 7000),
        ("app.A.run:3 app.A.join:7 | new java.lang.String inside java.lang.String.concat", 1000),
        ("app.A.run:4 | new char[] inside java.lang.String.format", 600),
        ("app.A.run:4 | new byte[] inside java.lang.String.format", 500),
        ("app.A.run:4 | new java.util.Formatter inside java.lang.String.format", 400),
        ("app.A.run:5 | new app.Rare", 500),
    ];
    let profile = tables(&story(Mode::Time, &[], &samples));
    let found = findings(&MyCode::of(&Analysis::of(&profile)));
    let feeders = "Of 10.0 GB, A.join (line 7) makes 80.0% (mostly byte[] in String.concat), and A.run (line 4) makes 15.0% (objects in String.format).";
    assert!(found[0].kind == FindingKind::Gc && found[0].sentence.contains(feeders), "{found:?}");
}
