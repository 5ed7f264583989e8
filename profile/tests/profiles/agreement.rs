//! Every output takes a figure from one place, and none shows a number that was not recorded.

use crate::build::{MS, analysed, method, parsed, profile, seeded, written};
use crate::detailed;
use crate::story::story;
use pprof_options::Pattern;
use pprof_profile::{Format, GroupBy, Measure, Mode, Question, find_method, suggest_excludes};
use pprof_testkit::stored::{Edge, Profile};
use proptest::prelude::*;
use serde_json::Value;

fn answer(profile: &Profile, question: &Question) -> (String, Vec<Value>) {
    analysed(profile, |profile| {
        let (answer, mut text, mut json) = (question.put_to(profile).unwrap(), Vec::new(), Vec::new());
        answer.write_text(&mut text).and(answer.write_json(&mut json)).unwrap();
        (String::from_utf8(text).unwrap(), serde_json::from_slice(&json).unwrap())
    })
}

fn exact() -> Profile {
    parsed(include_bytes!("version-1.json")).unwrap()
}

#[test]
fn a_question_keeps_the_percentiles_and_sorts_by_them() {
    let filter = vec![Pattern::parse("shop").unwrap()];
    let mut profile = exact();
    method(&mut profile, "shop.Main.main([Ljava/lang/String;)V")
        .durations
        .insert(Default::default())
        .record(55 * MS);
    let (text, rows) =
        answer(&profile, &Question { filter, sort: "p99".parse().ok(), ..Question::default() });
    assert!(text.contains("10.5 ms  11.3 ms  33.0 ms  33.2 ms  shop.Cart.load"), "{text}");
    let p99: Vec<_> = rows.iter().map(|it| it["p99_ns"].as_u64()).collect();
    assert_eq!(p99, [Some(55 * MS), Some(33_030_144), None]);
}

#[test]
fn what_was_not_recorded_is_never_zero() {
    let all = Question { top: Some(99), ..Question::default() };
    let row = |rows: &[Value], name: &str| {
        rows.iter().find(|it| it["method"].as_str().unwrap().starts_with(name)).unwrap().clone()
    };
    let jit = row(&answer(&detailed::stored(), &all).1, "[JIT compiler]");
    assert_eq!(jit["self_ns"], 30 * MS);
    assert!(["calls", "self_waiting_ns", "self_samples"].iter().all(|key| jit[key].is_null()), "{jit}");

    let (text, rows) = answer(&exact(), &all);
    assert!(row(&rows, "shop.Main.main")["self_ns"].is_null());
    assert!(text.lines().any(|it| it.contains("too short") && it.contains("shop.Main.main")), "{text}");
}

const BRIDGE: &str = "app.Cart.compareTo(Ljava/lang/Object;)I";
const TARGET: &str = "app.Cart.compareTo(Lapp/Cart;)I";

#[test]
fn a_bridge_has_no_row_and_its_callers_are_its_targets() {
    let (through, inside) = (format!("app.Main.sort {BRIDGE} {TARGET}"), format!("app.Main.sort {BRIDGE}"));
    let calls = [("app.Main.sort", 1), (BRIDGE, 90), (TARGET, 100)];
    let mut sorted = profile(Mode::Graph, &calls, &[(&through, 30), (&inside, 2)]);
    let edge =
        |caller, callee, calls| Edge { caller: Some(caller), callee, calls: Some(calls), ..Edge::default() };
    sorted.edges = vec![edge(0, 1, 90), edge(1, 2, 90), edge(0, 2, 10)];
    // Without the flag they are two overloads, as a person may write them.
    assert!(analysed(&sorted, |it| find_method(it, "Cart.compareTo")).is_err());

    method(&mut sorted, BRIDGE).is_bridge = true;
    let (_, callers) =
        answer(&sorted, &Question { callers: Some("Cart.compareTo".into()), ..Question::default() });
    let callers: Vec<_> = callers
        .iter()
        .map(|it| (it["name"].as_str(), it["calls"].as_u64(), it["total_ns"].as_u64()))
        .collect();
    assert_eq!(callers, [(Some("sort"), Some(100), Some(32 * MS))]);
    let text = written(&sorted, Format::Text);
    assert!(!text.contains("compareTo(Object)") && text.contains("191 calls of 2 methods"), "{text}");
    assert!(written(&sorted, Format::Csv).contains("compareTo(Object)"));
}

#[test]
fn a_bridge_to_a_superclass_is_not_taken_for_an_overloads() {
    let (bridge, inherited, overload) = (
        "app.M.add(Ljava/lang/String;)V",
        "app.Base.add(Ljava/lang/String;)V",
        "app.M.add(Ljava/util/List;)V",
    );
    let stack = format!("app.Main.main {bridge} {inherited}");
    let mut run = profile(Mode::Time, &[(bridge, 100), (inherited, 100), (overload, 500)], &[(&stack, 30)]);
    method(&mut run, bridge).is_bridge = true;
    let (_, callers) = answer(&run, &Question { callers: Some("Base.add".into()), ..Question::default() });
    assert_eq!(callers.iter().map(|it| &it["method"]).collect::<Vec<_>>(), ["app.M.add(String)"]);
}

#[test]
fn a_measured_time_is_compared_with_a_sampled_one() {
    let run = |mode, ms| profile(mode, &[("app.A.find", 9)], &[("app.A.find", ms)]);
    let diff = crate::build::compared(("old", &run(Mode::Time, 36)), ("new", &run(Mode::Exact, 1740)));
    assert_eq!(
        diff.changes().iter().map(|it| it.trend).collect::<Vec<_>>(),
        [pprof_profile::Trend::Regressed]
    );
}

#[test]
fn a_threads_name_loses_its_password() {
    let mut run = exact();
    run.threads[0].name = "reader amqp://bob:hunter2@mq/".into();
    run.timeline.as_mut().unwrap().tracks[0].name = run.threads[0].name.clone();
    let loaded = parsed(written(&run, Format::Json).as_bytes()).unwrap();
    assert!(!written(&loaded, Format::Json).contains("hunter2") && loaded.threads[0].name.ends_with("@mq/"));
}

#[test]
fn an_exclude_promises_less_than_the_run_took() {
    let calls = [("app.Main.main", 1), ("app.Main.step", 1), ("lib.Vec.dot", 3_050_000_000)];
    let run = profile(
        Mode::Time,
        &calls,
        &[("app.Main.main app.Main.step", 1900), ("app.Main.main lib.Vec.dot", 50)],
    );
    let saved_ns = analysed(&run, suggest_excludes).unwrap().saved_ns;
    assert!((1..1950 * MS / 2).contains(&saved_ns), "{saved_ns}");
}

const FRAMES: [&str; 6] = ["app.A.a:1", "app.A.a:2", "app.B.b:3", "lib.C.c:4", "lib.C.c:5", "lib.D.d:6"];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_grouping_divides_the_whole_and_counts_recursion_once(
        stacks in prop::collection::vec((prop::collection::vec(prop::sample::select(&FRAMES[..]), 1..7), any::<bool>(), 1..50u64), 1..15)
    ) {
        let spelled: Vec<_> = stacks.iter().map(|(stack, waits, _)| stack.join(" ") + if *waits { " | sleep" } else { "" }).collect();
        let samples: Vec<_> = spelled.iter().zip(&stacks).map(|(text, it)| (text.as_str(), it.2)).collect();
        analysed(&story(Mode::Sample, &[], &samples), |profile| {
            let under = |start: &str, waiting| -> u64 {
                let found = stacks.iter().filter(|it| it.1 == waiting && it.0.iter().any(|frame| frame.starts_with(start)));
                found.map(|it| it.2 * MS).sum()
            };
            for (measure, waiting) in [(Measure::Running, false), (Measure::Waiting, true)] {
                for by in [GroupBy::Nothing, GroupBy::Method, GroupBy::Package, GroupBy::Line, GroupBy::Thread, GroupBy::Scope] {
                    assert_eq!(profile.by(by).iter().map(|it| it.own(measure).weight()).sum::<u64>(), under("", waiting), "{by:?}");
                }
                for row in profile.by(GroupBy::Package) {
                    assert_eq!(row.total(measure).weight(), under(&profile.title(row.key), waiting));
                }
                for it in profile.lines(None) {
                    let method = &profile.methods[it.method as usize];
                    assert_eq!(it.row.total(measure).weight(), under(&format!("{}.{}:{}", method.class, method.name, it.line), waiting));
                }
            }
        });
    }
}
