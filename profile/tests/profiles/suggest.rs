use crate::build::{counts, profile, seeded};
use pprof_options::{Loader, Options, Verdict};
use pprof_profile::Analysis;
use pprof_profile::{Mode, suggest_excludes, suggest_excludes_for};
use pprof_testkit::stored::Profile;
use pprof_testkit::stored::tables;
use proptest::prelude::*;

const MILLION: u64 = 1_000_000;

/// A program with twenty methods that are seldom called, beside those given. Calls are in millions.
fn program(calls: &[(&str, u64)]) -> Profile {
    let quiet: Vec<String> = (0..20).map(|it| format!("com.acme.Quiet.m{it}")).collect();
    let quiet = quiet.iter().map(|it| (it.as_str(), 1));
    millions(&quiet.chain([("com.acme.Main.main", 1)]).chain(calls.iter().copied()).collect::<Vec<_>>())
}

fn millions(calls: &[(&str, u64)]) -> Profile {
    counts(&calls.iter().map(|&(name, calls)| (name, calls * MILLION)).collect::<Vec<_>>())
}

fn sentence(profile: &Profile) -> Option<String> {
    suggest_excludes(&Analysis::of(&tables(profile))).map(|it| it.sentence())
}

#[test]
fn a_package_is_named_when_its_classes_share_the_calls_and_a_class_when_it_has_them_alone() {
    let profile = program(&[("org.x.A.a", 4_000), ("org.x.B.b", 3_000), ("net.y.Vec.dot", 2_979)]);
    assert_eq!(sentence(&profile).unwrap(), "exclude=org.x:net.y.Vec removes 99.8% of calls");
}

#[test]
fn the_users_own_code_is_never_suggested() {
    let mut profile = program(&[("com.acme.Main$Inner.get", 9_000), ("com.acme.maths.Vec.dot", 9_000)]);
    assert_eq!(sentence(&profile), None);
    profile.run.mine = vec!["com.acme.Quiet".into()];
    assert_eq!(suggest_excludes(&Analysis::of(&tables(&profile))).unwrap().patterns, ["com.acme.maths.Vec"]);
}

#[test]
fn a_bare_top_level_package_is_never_suggested() {
    for (top, expected) in [("net", "net.p0"), ("org.apache", "org.apache.p0"), ("lib", "lib.p0")] {
        let names: Vec<String> = (0..8).map(|it| format!("{top}.p{}.C{it}.m", it / 2)).collect();
        let profile = program(&names.iter().map(|it| (it.as_str(), 1_000)).collect::<Vec<_>>());
        assert_eq!(suggest_excludes(&Analysis::of(&tables(&profile))).unwrap().patterns[0], expected);
    }
}

#[test]
fn the_whole_program_is_never_suggested() {
    assert_eq!(sentence(&millions(&[("app.Work.a", 9_000)])), None);
    assert_eq!(
        suggest_excludes(&Analysis::of(&tables(&millions(&[("a.A.a", 9_000), ("b.B.b", 8_000)]))))
            .unwrap()
            .patterns,
        ["a.A"]
    );
}

#[test]
fn nothing_is_suggested_where_the_probes_cost_next_to_nothing() {
    let calls = |calls| counts(&[("app.Main.main", 1), ("org.x.A.a", calls)]);
    assert_eq!(sentence(&calls(213)), None);
    assert_eq!(sentence(&calls(MILLION)), None);
    let saving = suggest_excludes_for(&Analysis::of(&tables(&calls(MILLION))), Mode::Exact).unwrap().saving();
    assert!(saving.contains("saves about 80.0 ms"), "{saving}");

    let mut long = calls(50 * MILLION);
    assert_eq!(
        suggest_excludes(&Analysis::of(&tables(&long))).unwrap().excludes[0]
            .removes(&Analysis::of(&tables(&long))),
        [1]
    );
    long.run.duration_ns = 60_000 * MILLION;
    assert_eq!(sentence(&long), None);
}

#[test]
fn existing_excludes_stay_in_the_line_which_is_quoted_for_the_shell() {
    let mut profile = program(&[("org.x.A$B.a", 9_979)]);
    profile.run.exclude = vec!["*Test".into()];
    assert_eq!(sentence(&profile).unwrap(), "exclude='*Test:org.x.A$B' removes 99.8% of calls");
}

#[test]
fn what_a_more_specific_include_keeps_is_not_promised() {
    let mut profile = program(&[("org.x.A.kept", 4_979), ("org.x.A.other", 5_000)]);
    profile.run.include = ["com", "org", "org.x.A.kept"].map(String::from).into();
    assert_eq!(sentence(&profile).unwrap(), "exclude=org.x.A removes 50.0% of calls");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_pasted_line_saves_what_it_says(
        methods in prop::collection::btree_map(r"(p|p2)(\.[qr]){0,2}\.(A|A2|A\$1|A\$\$B)\.[mq]", 1..1000u64, 1..30),
        includes in prop::collection::vec(r"p(\.[qr]){0,2}(\.A(\.m)?)?", 0..3),
    ) {
        let mut profile = program(&methods.iter().map(|(name, calls)| (name.as_str(), *calls)).collect::<Vec<_>>());
        profile.run.include = [vec!["com".into(), "p".into(), "p2".into()], includes].concat();
        if let Some(suggestion) = suggest_excludes(&Analysis::of(&tables(&profile))) {
            let line = format!("include={},{}", profile.run.include.join(":"), suggestion.option().replace('\'', ""));
            let filter = Options::parse(&line).unwrap().filter;
            let is_in = |class: &str, name: &str| filter.class(class, Loader::System).method(name) == Verdict::In;
            let removed: u64 = profile.methods.iter().filter(|it| !is_in(&it.class, &it.name)).map(|it| it.calls).sum();
            prop_assert_eq!(suggestion.calls_removed, removed);
            prop_assert_eq!(suggestion.excludes.iter().map(|it| it.calls).sum::<u64>(), removed);
        }
    }
}

#[test]
fn the_class_where_the_time_goes_is_kept() {
    let calls =
        [("app.Main.main", 1), ("js.Interpreter.loop", 30 * MILLION), ("js.Stack.push", 70 * MILLION)];
    let profile = profile(Mode::Time, &calls, &[("js.Interpreter.loop", 95), ("js.Stack.push", 5)]);
    assert_eq!(suggest_excludes(&Analysis::of(&tables(&profile))).unwrap().patterns, ["js.Stack"]);
}
