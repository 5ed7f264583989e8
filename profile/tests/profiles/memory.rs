//! Bytes as a measure, beside times.

use crate::story::story;
use pprof_profile::Measure::{Bytes, Live, Objects, Running, ScopeBytes};
use pprof_profile::*;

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
