//! SQL by statement: its sums, its lines and the N+1 finding.

use crate::build::{counts, index, written};
use pprof_profile::{Analysis, Format, Merger, MyCode, Query, SqlFrame, SqlStack, findings};
use pprof_testkit::stored::{Profile, Scope, tables};

const TEXT: &str = "select a from b where c = ?";

/// Ten entries, each of which runs the statement twenty times under these frames.
fn listing(frames: &[(&str, u32)], query: Query) -> Profile {
    let mut profile = counts(&[("app.Shop.list()V", 10), ("app.Dao.find()V", 200)]);
    profile.run.mine = vec!["app".into()];
    let frame = |&(method, line): &(&str, u32)| {
        let (class, name) = method.rsplit_once('.').unwrap();
        let source_file = class.rsplit('.').next().filter(|_| line > 0).map(|it| format!("{it}.java"));
        SqlFrame { class: class.into(), name: name.into(), source_file, line }
    };
    profile.sql_frames = frames.iter().map(frame).collect();
    let stacks = vec![SqlStack { count: 200, frames: (0..frames.len() as u32).collect() }];
    let queries = vec![Query { text: TEXT.into(), count: 200, ns: 50_000_000, stacks, ..query }];
    let calls =
        vec![(index(&mut profile, "app.Shop.list()V"), 10), (index(&mut profile, "app.Dao.find()V"), 200)];
    profile.scopes.push(Scope {
        name: "GET /".into(),
        entries: 10,
        statements: 200,
        queries,
        calls,
        ..Scope::default()
    });
    profile
}

fn said(profile: &Profile) -> String {
    findings(&MyCode::of(&Analysis::of(&tables(profile)))).into_iter().map(|it| it.sentence).collect()
}

#[test]
fn a_repeated_statement_is_quoted_with_its_line_and_its_loop() {
    let frames = [("orm.Session.load", 9), ("app.Books.byId", 0), ("app.Dao.find", 7), ("app.Shop.list", 30)];
    assert_eq!(
        said(&listing(&frames, Query::default())),
        format!(
            "GET /: 20 statements each time, 20 from Dao.java:7, through Books.byId, in a loop at Shop.java:30. \
             `{TEXT}` ran 200 times in 10 entries, for 50.0 ms."
        )
    );
    let sampled = Query { stacks_sampled: true, ..Query::default() };
    assert!(said(&listing(&frames[..2], sampled)).contains(" about 20 from Books.byId. "));
    assert!(said(&listing(&frames[..1], Query::default())).contains(" 20 from outside your code. "));
}

#[test]
fn batches_of_one_are_a_finding_and_full_ones_are_none() {
    let batches = |size: u64| Query { batches: 200, batched: 200 * size, ..Query::default() };
    let found = [1, 50].map(|size| said(&listing(&[("app.Shop.list", 30)], batches(size))).contains(TEXT));
    assert_eq!(found, [true, false]);
}

#[test]
fn a_sum_keeps_each_line_apart() {
    let mut merger = Merger::default();
    for (line, largest_batch) in [(30, 3), (31, 9), (30, 4)] {
        let query = Query { batches: 200, batched: 400, largest_batch, ..Query::default() };
        merger.add(tables(&listing(&[("app.Shop.list", line)], query))).unwrap();
    }
    let text = written(&(&merger.finish().only_scope(0)).into(), Format::Text);
    let expected =
        format!("600 20 150 ms 600 2 9 {TEXT} 400 13.3 from Shop.java:30 200 6.67 from Shop.java:31");
    assert!(text.split_whitespace().collect::<Vec<_>>().join(" ").contains(&expected), "{text}");
}
