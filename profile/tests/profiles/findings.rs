use crate::build::summary;
use crate::build::{index, method};
use crate::story::{add_site, story};
use pprof_profile::FindingKind::*;
use pprof_profile::*;
use pprof_testkit::stored::{Profile, Scope, tables};

const QUERY: &str = "db.PreparedStatement.executeQuery()Ljava/sql/ResultSet;";
const POOLED: &str = "pool.ProxyStatement.executeQuery()Ljava/sql/ResultSet;";

fn kinds(profile: &Profile) -> Vec<(FindingKind, Option<u32>)> {
    findings(profile).iter().map(|it| (it.kind, it.line)).collect()
}

/// A server with one fault of each of five handlers, a sound one, and a start-up that outweighs them all.
fn server(mode: Mode) -> Profile {
    let handlers = ["list", "one", "unique", "book", "check", "print"].map(|it| format!("app.Api.{it}"));
    let mut calls = Vec::from(handlers.each_ref().map(|it| (it.as_str(), 100)));
    calls.extend([("app.Main.main", 1), ("web.Server.start", 1), (QUERY, 4_200), (POOLED, 4_200)]);
    let samples = [
        (format!("app.Api.list:10 orm.Bag.size {POOLED} {QUERY}"), 390),
        ("app.Api.list:10 orm.Bag.size".into(), 1600),
        (format!("app.Api.one:14 orm.Session.find {POOLED} {QUERY}"), 10),
        ("app.Api.one:14 orm.Session.find".into(), 600),
        ("app.Api.unique:20 | inside java.util.ArrayList.contains".into(), 1500),
        ("app.Api.book:30 | lock app.Ledger".into(), 7000),
        ("app.Api.book:31 | sleep".into(), 1500),
        ("app.Api.check:40 | throwing inside java.lang.Integer.parseInt".into(), 900),
        ("app.Api.print:50 | inside java.lang.String.format".into(), 400),
        ("app.Api.print:51 | inside java.lang.String.replaceAll".into(), 300),
        ("web.Http.parse".into(), 2000),
    ];
    let samples = samples.map(|(stack, ms)| (format!("web.Worker.run {stack}"), ms));
    let mut samples = Vec::from(samples.each_ref().map(|(stack, ms)| (stack.as_str(), *ms)));
    samples.push(("app.Main.main:3 web.Server.start app.Seed.fill:9 | inside java.lang.Math.pow", 20_000));
    samples.push(("[JIT_compiler]", 40_000));
    let mut profile = story(mode, if mode.records_calls() { &calls } else { &[] }, &samples);
    profile.methods.iter_mut().for_each(|it| it.source_file = Some("Api.java".into()));
    profile
}

fn findings(profile: &Profile) -> Vec<pprof_profile::Finding> {
    pprof_profile::findings(&pprof_profile::MyCode::of(&Analysis::of(&tables(profile))))
}

#[test]
fn each_fault_is_named_at_its_line_and_start_up_drowns_none() {
    insta::assert_snapshot!(summary(&server(Mode::Time), 10));
}

#[test]
fn without_counts_nothing_is_said_of_how_often() {
    let found = findings(&server(Mode::Sample));
    assert_eq!(found.iter().filter_map(|it| it.line).collect::<Vec<_>>(), [30, 10, 20, 40, 50]);
    assert!(found.iter().all(|it| !it.sentence.contains(" calls") && !it.sentence.contains(" times")));
    assert_eq!(found[1].to_prove, Some("--mode time counts the statements"));
}

#[test]
fn exact_counts_of_sites_and_scopes_take_the_place_of_estimates() {
    let mut profile = server(Mode::Lines);
    add_site(&mut profile, "app.Api.check", 40, SiteKind::Catch, "java.lang.NumberFormatException", 45_000);
    let (list, query) = (index(&mut profile, "app.Api.list"), index(&mut profile, QUERY));
    let calls = vec![(list, 100), (query, 4_100)];
    profile.scopes.push(Scope { name: "GET /list".into(), entries: 100, calls, ..Scope::default() });
    profile.place_times[..2].iter_mut().for_each(|it| it.scope = Some(0));
    let found = findings(&profile);
    assert!(found[1].sentence.contains("in GET /list, which makes 41 SQL statements each time"), "{found:?}");
    assert!(found[3].sentence.contains("catches NumberFormatException 45,000 times"), "{found:?}");
    assert_eq!((found[1].scope, found[1].to_prove, found[3].to_prove), (Some(0), None, None));
}

#[test]
fn healthy_programs_have_no_fault() {
    let even: Vec<String> = (0..8).map(|it| format!("app.Main.main:1 app.Work.step{it}:5")).collect();
    let even: Vec<_> = even.iter().map(|it| (it.as_str(), 500)).collect();
    let query = format!("web.Worker.run app.Api.one:14 orm.Session.find {QUERY}");
    let programs: [&[(&str, u64)]; 6] = [
        &even,
        &[("app.Main.main:1", 60), ("[JIT_compiler]", 900)],
        &[
            ("app.Main.main:1 | sleep", 9000),
            ("app.Main.main:2 | cpu", 9000),
            ("app.Main.main:3 | lock A", 50),
        ],
        &[("app.Main.main:3 web.Server.start", 9000)],
        &[(&query, 900), ("web.Worker.run web.Http.parse", 2000)],
        &[("app.Main.main:1 app.Main.load:7 | throwing inside java.lang.Class.forName", 800)],
    ];
    for samples in programs {
        let calls = [("app.Main.main", 1), ("web.Server.start", 1), ("app.Api.one", 5000), (QUERY, 5000)];
        let found = findings(&story(Mode::Time, &calls, samples));
        assert!(found.iter().all(|it| !it.kind.is_fault()), "{found:?}");
    }
}

#[test]
fn a_framework_without_rows_is_start_up_all_the_same() {
    let samples = [("app.Main.main:3 | inside web.Server.start", 9000), ("app.Api.get:7", 500)];
    let mut profile = story(Mode::Time, &[("app.Main.main", 1), ("app.Api.get", 9)], &samples);
    profile.run.include = vec!["app".into()];
    assert_eq!(kinds(&profile), [(HotSpot, Some(7)), (StartUp, None)]);
}

#[test]
fn one_slow_query_is_not_taken_for_many() {
    let [slow, quick] = ["report:5", "one:9"].map(|it| format!("web.Worker.run app.Api.{it} {QUERY}"));
    let calls = [("app.Api.report", 100), ("app.Api.one", 10_000), (QUERY, 10_100)];
    let found = findings(&story(Mode::Time, &calls, &[(&slow, 9500), (&quick, 500)]));
    assert!(
        matches!(&found[..], [it] if it.kind == HotSpot && it.sentence.contains("Api.report")),
        "{found:?}"
    );
}

#[test]
fn repeated_io_is_placed_at_the_loop_and_a_workers_loop_is_none() {
    let samples = [("app.Worker.run:3 app.Page.build:12 app.Store.fetch:40 | io", 2000)];
    let calls = |fetches| [("app.Worker.run", 1), ("app.Page.build", 50), ("app.Store.fetch", fetches)];
    assert_eq!(kinds(&story(Mode::Time, &calls(1500), &samples)), [(RepeatedIo, Some(12))]);
    assert_eq!(kinds(&story(Mode::Time, &calls(50), &samples)), []);
}

#[test]
fn counts_show_exceptions_that_have_no_stack_trace() {
    let samples = [("app.A.stop:8", 200)];
    let mut profile = story(Mode::Lines, &[], &samples);
    add_site(&mut profile, "app.A.stop", 8, SiteKind::Throw, "app.Done", 2_000_000);
    assert_eq!(kinds(&profile), [(Exceptions, Some(8))]);
    method(&mut profile, "app.A.stop").counts_at_least = true;
    assert!(findings(&profile)[0].sentence.contains("at least 2,000,000"));
}

#[test]
fn the_jit_is_told_only_where_nothing_else_is() {
    let warming = |ms| story(Mode::Time, &[], &[("app.A.a:1", ms), ("[JIT_compiler]", 9000)]);
    assert_eq!(kinds(&warming(2000)), [(HotSpot, Some(1))]);
    assert_eq!(kinds(&warming(50)), [(Jit, None)]);
}

#[test]
fn a_cause_comes_before_its_symptom() {
    let parse = "app.Main.main:1 app.Lint.check:5 lib.Parser.parse:9 lib.Parser.predict:20";
    let stacks = ["lib.Set.add:3", "lib.Set.hash:4", "lib.Graph.close:5", "lib.Parser.fail:6 | throwing"];
    let stacks = stacks.map(|it| format!("{parse} {it}"));
    let mut samples = Vec::from(stacks.each_ref().map(|it| (it.as_str(), 170)));
    samples.extend([("app.Main.main:2 app.Lint.read:7", 160), ("app.Main.main:3 app.Lint.print:8", 160)]);
    let profile = story(Mode::Time, &[], &samples);
    assert_eq!(kinds(&profile), [(HotSpot, Some(20)), (Exceptions, Some(6))]);
    let way = "Your code leads there at Lint.check (line 5), through Parser.parse (line 9).";
    assert!(findings(&profile)[0].sentence.ends_with(way), "{:?}", findings(&profile));
}

#[test]
fn only_counts_that_cannot_agree_by_chance_are_called_quadratic() {
    let samples = [("app.Main.main:1 lib.Map.find:7 lib.Key.equals:2", 900)];
    for (finds, comparisons, kind) in [
        (20_000, 20_000 * 19_999 / 2, Quadratic),
        (7_919, 7_919 * 7_919, Quadratic),
        (20_000, 20_000 * 10_000, HotSpot),
        (20_000, 20_000 * 10_000 + 7, HotSpot),
        (20_020, 20_020 * 10_000, HotSpot),
        (20_000, 20_000 * 9_000, HotSpot),
        (50, 50 * 49 / 2, HotSpot),
    ] {
        let calls = [("app.Main.main", 1), ("lib.Map.find", finds), ("lib.Key.equals", comparisons)];
        assert_eq!(findings(&story(Mode::Time, &calls, &samples))[0].kind, kind, "{finds}, {comparisons}");
    }
}

#[test]
fn a_copy_that_grows_is_told_from_a_buffer_that_doubles_or_keeps_its_size() {
    let grow = "app.Main.main:1 lib.Text.add:4 lib.Text.grow:9";
    let stacks = [13, 14, 15, 16].map(|class| format!("{grow} | new byte[] size {class}"));
    for (megabytes, kind) in
        [([50, 200, 800, 3200], Copying), ([300, 600, 1200, 2400], HotSpot), ([0, 0, 0, 4000], HotSpot)]
    {
        let mut samples = Vec::from_iter(stacks.iter().map(String::as_str).zip(megabytes));
        // The JIT has charged most of the copy to its caller.
        samples.extend([(grow, 100), ("app.Main.main:1 lib.Text.add:4", 500)]);
        let mut profile = story(Mode::Time, &[], &samples);
        for (objects, class) in profile.place_objects.iter_mut().flatten().zip(13..) {
            objects.ns = (objects.ns * 100) >> class;
        }
        assert_eq!(Vec::from_iter(findings(&profile).iter().map(|it| it.kind)), [kind], "{megabytes:?}");
    }
}

#[test]
fn a_class_that_is_looked_up_in_each_call_is_no_start_up() {
    let samples = [("app.Main.main:1 lib.Types.of:7 | inside java.lang.Class.forName", 900)];
    assert_eq!(kinds(&story(Mode::Time, &[("lib.Types.of", 300)], &samples)), []);
    assert_eq!(kinds(&story(Mode::Time, &[("lib.Types.of", 300_000)], &samples)), [(HotSpot, Some(7))]);
}

#[test]
fn a_start_is_told_by_library_and_no_bean_answers_for_those_that_it_needs() {
    let spring = |name: &str| format!("org.springframework.{name}");
    let (refresh, create) =
        (spring("context.support.AbstractApplicationContext.refresh"), spring("beans.Factory.doCreateBean"));
    let (call, init) = (spring("beans.Strategy.instantiate"), spring("beans.Factory.invokeInitMethods"));
    let shop = format!("app.Main.main:3 {refresh} {create} {call} app.Config.shop:8");
    let store = format!("{shop} {create} {init} org.orm.Sessions.afterPropertiesSet org.orm.Model.scan");
    let found = findings(&story(Mode::Time, &[], &[(&shop, 500), (&store, 3000), ("[JIT_compiler]", 9000)]));
    assert_eq!(
        Vec::from_iter(found.iter().map(|it| it.sentence.as_str())),
        [
            "Starting takes 3.50 s of running time. By library: org.orm 3.00 s, app 500 ms. By the method that makes or \
          initialises a bean: Sessions.afterPropertiesSet 3.00 s, Config.shop 500 ms."
        ]
    );
}

#[test]
fn names_stay_text_and_the_command_is_quoted() {
    let text = summary(&story(Mode::Time, &[], &[("app.A$B.\x1b[2J:1 | lock \x07", 2000)]), 1);
    assert!(text.contains(r"--callees 'A$B.\u{1b}[2J'") && !text.contains(['\x1b', '\x07']), "{text:?}");
}

#[test]
fn the_tree_leaves_out_frames_that_only_pass_time_on() {
    let (profile, mut text) = (tables(&server(Mode::Time)), Vec::new());
    write_tree(&Analysis::of(&profile), &mut text).unwrap();
    insta::assert_snapshot!(String::from_utf8(text).unwrap());
}

#[test]
fn a_machine_that_is_short_of_cpu_is_named_in_the_summary() {
    let is_said = |queued| {
        let profile = story(
            Mode::Time,
            &[],
            &[("app.A.a:1", 4000), ("app.A.a:1 | cpu", queued), ("app.A.a:2 | io", 9000)],
        );
        summary(&profile, 1).contains("The machine was short of CPU")
    };
    assert_eq!([600, 3000].map(is_said), [false, true]);
}

#[test]
fn the_text_has_every_section_before_the_long_tables() {
    let stacks: Vec<String> = (0..500).map(|it| format!("app.p{it}.A.a:1")).collect();
    let mut samples = Vec::from_iter(stacks.iter().map(|it| (it.as_str(), 10)));
    samples.push(("app.Main.main:2 | sleep", 900));
    let mut text = Vec::new();
    write(&tables(&story(Mode::Time, &[], &samples)), Format::Text, &mut text).unwrap();
    let text = String::from_utf8(text).unwrap();
    let (top, rest) = text.split_once("The long tables, in full").unwrap();
    assert!(top.lines().count() < 150 && top.contains("\nWaiting") && top.contains("\nPackages"), "{top}");
    assert_eq!(rest.matches(".A.a()").count(), 500);
}

#[test]
fn threads_that_meet_at_a_librarys_empty_cache_are_no_fault() {
    let samples =
        [("app.Job.run:3 lib.Cache.get:5 lib.Cache.fill:9 | lock lib.Cache", 900), ("app.Job.run:4", 2000)];
    let profile = |fills| story(Mode::Time, &[("lib.Cache.get", 5000), ("lib.Cache.fill", fills)], &samples);
    assert_eq!(
        [8, 5000].map(|it| kinds(&profile(it))),
        [vec![(HotSpot, Some(4))], vec![(HotSpot, Some(4)), (Lock, Some(9))]]
    );
}
