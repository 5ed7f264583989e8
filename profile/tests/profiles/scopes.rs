use crate::build::compared;
use crate::build::{MS, counts, index, node, written};
use pprof_options::Pattern;
use pprof_profile::{Format, Merger, Mode, State, Wait};
use pprof_testkit::stored;
use pprof_testkit::stored::tables;
use pprof_testkit::stored::{PathTime, Place, PlaceTime, Profile, Scope};

/// A scope's name and entries, and the calls and bytecodes of its methods.
pub type Sketch<'a> = (&'a str, u64, &'a [(&'a str, u64, u64)]);

/// A profile of `lines` mode without samples.
pub fn scoped(scopes: &[Sketch]) -> Profile {
    let mut profile = counts(&[]);
    profile.run.mode = Mode::Lines;
    for &(name, entries, methods) in scopes {
        let mut scope = Scope { name: name.into(), entries, ..Scope::default() };
        for &(method, calls, bytecodes) in methods {
            let method = index(&mut profile, method);
            scope.calls.push((method, calls));
            scope.bytecodes.push((method, bytecodes));
            profile.methods[method as usize].calls += calls;
            *profile.methods[method as usize].bytecodes.get_or_insert(0) += bytecodes;
        }
        profile.scopes.push(scope);
    }
    profile
}

fn sample(profile: &mut Profile, stack: &str, scope: Option<u32>, waiting: bool, samples: u64) {
    let node = node(profile, stack);
    profile.places =
        (0..).zip(&profile.nodes).map(|(node, it)| Place { parent: it.parent, node, line: 0 }).collect();
    profile.states = vec![State::default(), State { waiting: Some(Wait::Sleep), ..State::default() }];
    let ns = samples * MS;
    profile.place_times.push(PlaceTime { thread: 0, place: node, state: waiting.into(), scope, ns, samples });
    let (running_ns, waiting_ns) = if waiting { (0, ns) } else { (ns, 0) };
    profile.paths.push(PathTime { thread: 0, node, running_ns, waiting_ns, samples: running_ns / MS });
    if let Some(scope) = scope {
        profile.scopes[scope as usize].running_ns += running_ns;
        profile.scopes[scope as usize].waiting_ns += waiting_ns;
    }
    pprof_testkit::stored::derive_times(profile);
}

fn shop() -> Profile {
    let mut shop = scoped(&[
        ("GET /catalog", 10, &[("a.Api.catalog", 10, 90), ("a.Db.query", 510, 5100)]),
        ("GET /one", 4, &[("a.Api.one", 4, 20), ("a.Db.query", 6, 60)]),
    ]);
    (shop.scopes[0].statements, shop.scopes[1].statements) = (510, 4);
    let main = index(&mut shop, "a.App.main") as usize;
    shop.methods[main].calls = 1;
    sample(&mut shop, "a.App.main", None, false, 70);
    sample(&mut shop, "a.Api.catalog a.Db.query", Some(0), false, 400);
    sample(&mut shop, "a.Api.one a.Db.query", Some(1), false, 20);
    sample(&mut shop, "a.Api.one", Some(1), true, 60);
    shop
}

#[test]
fn the_text_shows_each_scope_in_total_and_for_each_entry() {
    let text = written(&shop(), Format::Text);
    let table =
        text.split("Scopes, in total and for each entry\n\n").nth(1).unwrap().split("\n\n").next().unwrap();
    let rows: Vec<String> =
        table.lines().map(|it| it.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(
        rows,
        [
            "entries running each waiting each SQL each calls each bytecodes each scope",
            "10 400 ms 40.0 ms 510 51 520 52 5,190 519 GET /catalog",
            "4 20.0 ms 5.00 ms 60.0 ms 15.0 ms 4 1 10 2.50 80 20 GET /one",
            "70.0 ms 1 (outside any scope)",
        ]
    );
}

#[test]
fn one_scope_has_only_its_own_calls_and_times() {
    let shop = shop();
    let one = stored::only_scope(&shop, "one");
    let rows: Vec<_> =
        one.methods.iter().map(|it| (&*it.name, it.calls, it.bytecodes, it.total_ns / MS)).collect();
    assert_eq!(rows, [("query", 6, Some(60), 20), ("one", 4, Some(20), 20)]);
    assert_eq!((stored::running_ns(&one), stored::waiting_ns(&one)), (20 * MS, 60 * MS));
    assert!(pprof_profile::parse(written(&one, Format::Json).as_bytes()).is_ok());

    assert!(tables(&shop).find_scope("GET").unwrap_err().ends_with("several scopes: GET /catalog, GET /one"));
    assert!(tables(&shop).find_scope("GET /catalgo").unwrap_err().ends_with("did you mean 'GET /catalog'?"));
    assert!(tables(&counts(&[])).find_scope("x").unwrap_err().contains("--scope tests"));
}

#[test]
fn merging_adds_scopes_of_one_name_and_keeps_to_the_limit() {
    let mut merger = Merger::default();
    merger.add(tables(&shop())).unwrap();
    merger.add(tables(&scoped(&[("GET /one", 1, &[("a.Db.query", 2, 20)])]))).unwrap();
    let names: Vec<String> = (0..pprof_profile::Scope::LIMIT).map(|it| it.to_string()).collect();
    merger
        .add(tables(&scoped(
            &names.iter().map(|it| (&**it, 1, &[("a.Db.query", 1, 1)][..])).collect::<Vec<_>>(),
        )))
        .unwrap();
    let sum = Profile::from(&merger.finish());
    let figures = |name| {
        let scope = sum.scopes.iter().find(|it| it.name == name).unwrap();
        (scope.entries, stored::sum(&scope.calls), stored::sum(&scope.bytecodes), scope.statements)
    };
    assert_eq!([figures("GET /one"), figures(pprof_profile::Scope::OTHERS)], [(5, 12, 100, 4), (2, 2, 2, 0)]);
    assert_eq!(sum.scopes.len(), pprof_profile::Scope::LIMIT + 1);
}

#[test]
fn a_comparison_lists_the_scopes_that_changed() {
    let before =
        scoped(&[("same", 1, &[("A.a", 5, 5)]), ("up", 1, &[("A.a", 5, 5)]), ("gone", 1, &[("A.a", 9, 9)])]);
    let after = scoped(&[("same", 1, &[("A.a", 5, 5)]), ("up", 2, &[("A.a", 14, 14)])]);
    let mut text = Vec::new();
    compared(("old", &before), ("new", &after)).write_text(9, &mut text).unwrap();
    let text = String::from_utf8(text).unwrap();
    assert!(text.contains("+180.0%  up (entries: 1 before, 2 after)") && text.contains("9  gone"), "{text}");
    assert!(!text.contains("same"), "{text}");
}

#[test]
fn a_pattern_matches_what_implements_the_type_that_it_names() {
    let implements = vec!["java.sql.Statement".into()];
    let method = pprof_profile::Method {
        class: "db.Query".into(),
        name: "executeQuery".into(),
        implements,
        ..Default::default()
    };
    let matches = |pattern| method.matches(&Pattern::parse(pattern).unwrap());
    assert!(["java.sql.Statement.execute*", "java.sql.Statement", "db"].into_iter().all(matches));
    assert!(!["java.sql", "java.sql.Statement.close"].into_iter().any(matches));
}
