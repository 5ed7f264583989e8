//! What a scope holds.

use crate::{Programs, calls_in, scope, steps};
use pprof_testkit::stored;
use pprof_testkit::{Jdk, calls, has_note};

#[test]
fn each_step_is_in_the_innermost_scope_in_every_mode() {
    let (oldest, newest) = (&Jdk::all()[0], Jdk::all().last().unwrap());
    let cases = [
        (oldest, "count"),
        (oldest, "graph,probe=portable"),
        (newest, "time,include=app:java.util"),
        (newest, "lines"),
        (Jdk::usual(), "graph"),
        (Jdk::usual(), "exact"),
        (Jdk::usual(), "graph,root=app.Nesting.main:app.Work.tick"),
    ];
    for (jdk, options) in cases {
        let (profile, _) =
            Programs::plain(jdk).profile(&format!("{options},scope=app.Nesting.Jobs"), "app.Nesting");
        let (named, others): (Vec<_>, Vec<_>) =
            steps(&profile).into_iter().partition(|it| it.0.starts_with("named"));
        let expected = [
            ("app.Nesting$Jobs.delegating", 1, 20_000),
            ("app.Nesting$Jobs.failing", 3, 15),
            ("app.Nesting$Jobs.initialising", 3, 21),
            ("app.Nesting$Jobs.inner", 3, 900),
            ("app.Nesting$Jobs.outer", 3, 33),
            ("first", 1, 0),
            ("open at exit", 1, 4),
            ("second", 1, 0),
            ("third", 1, 3),
        ];
        assert_eq!(others, expected, "{options}");
        let is_right = |&(name, entries, steps): &(&str, u64, u64)| {
            (entries, name) == (3, &format!("named {}", steps / 3))
        };
        assert!(named.len() == 40 && named.iter().all(is_right), "{options}: {named:?}");
        assert_eq!(
            calls_in(&profile, scope(&profile, pprof_profile::Scope::ONE_TIME), "app.Work.step"),
            1000,
            "{options}"
        );
        assert_eq!(calls_in(&profile, scope(&profile, "inner"), "app.Nesting$Jobs.inner"), 9, "{options}");
        assert_eq!(calls(&profile, "app.Work.step"), 976 + 3 * 820 + 1000 + 20_003, "{options}");

        let name = |index: u32| profile.methods[index as usize].name.as_str();
        let into_inner = profile.edges.iter().filter(|it| it.calls.is_some() && name(it.callee) == "inner");
        let mut callers: Vec<_> =
            into_inner.map(|it| (name(it.caller.unwrap()), it.calls.unwrap())).collect();
        callers.sort();
        assert!(
            !profile.run.mode.records_edges() || callers == [("inner", 6), ("outer", 3)],
            "{options}: {callers:?}"
        );
        if options == "lines" {
            // For each step, 6 bytecodes of the loop and 5 of the step. For each call of tick, 6 more.
            assert_eq!(
                scope(&profile, "third")
                    .bytecodes
                    .iter()
                    .filter(|it| name(it.0) != "main")
                    .map(|it| it.1)
                    .sum::<u64>(),
                3 * 11 + 6
            );
        }
    }
}

#[test]
fn a_scope_and_a_count_follow_their_virtual_thread() {
    let Some(jdk) = Jdk::at_least(21) else { return };
    for mode in ["count", "graph"] {
        let options = format!("{mode},scope=app.Hopping.small:app.Hopping.large");
        let (profile, _) = Programs::new(jdk, "virtual", Vec::new()).profile(&options, "app.Hopping");
        assert_eq!(steps(&profile), [("app.Hopping.large", 200, 100_000), ("app.Hopping.small", 200, 1000)]);
        assert_eq!(calls(&profile, "app.Work.step"), 101_000 + 600 * 35);
    }
}

#[test]
fn scopes_past_the_limit_share_a_row() {
    let (profile, _) = Programs::plain(Jdk::usual()).profile("count", "app.Steering many");
    assert_eq!(
        (profile.scopes.len(), steps(&profile)[0]),
        (pprof_profile::Scope::LIMIT + 1, (pprof_profile::Scope::OTHERS, 5, 5))
    );
    assert!(has_note(&profile, "more than 20,000 scopes"), "{:?}", profile.notes);
}

#[test]
fn each_reset_makes_room_for_as_many_scopes() {
    let (profile, _) = Programs::plain(Jdk::usual()).profile("count", "app.Steering again");
    assert_eq!(steps(&profile), [("job 0 7", 1, 1), ("last", 1, 1)]);
}

#[test]
fn a_call_that_began_before_a_reset_is_no_exact_zero() {
    let (profile, _) = Programs::plain(Jdk::usual()).profile("time", "app.Steering late");
    let row = |name: &str| {
        profile.methods.iter().find(|it| it.name == name).map(|it| (it.calls, it.calls_at_least))
    };
    assert_eq!([row("main"), row("spin")], [Some((0, true)), Some((1, false))]);
}

#[test]
fn scopes_hold_only_what_was_recorded() {
    let programs = Programs::plain(Jdk::usual());
    assert_eq!(steps(&programs.profile("count", "app.Steering reset").0), [("cut", 0, 2)]);
    let (profile, _) = programs.profile("count,threads=wanted,scope=tests", "app.Steering threads");
    assert_eq!(steps(&profile), [("job 0", 1, 6), ("job 1", 1, 6), ("job 2", 1, 6)]);
    let (profile, _) = programs.profile("count,scope=tests", "app.Unique 1");
    assert!(has_note(&profile, "No scope was entered"), "{:?}", profile.notes);
}

#[test]
fn samples_go_to_the_scope_that_the_thread_is_in() {
    for mode in ["time", "sample"] {
        let (profile, _) = Programs::plain(Jdk::usual()).profile(mode, "app.Steering times");
        let (busy, asleep) = (scope(&profile, "busy"), scope(&profile, "asleep"));
        assert!(
            busy.running_ns > 3 * asleep.running_ns && asleep.waiting_ns > asleep.running_ns,
            "{busy:?} {asleep:?}"
        );
        let only_busy = stored::only_scope(&profile, "busy");
        assert!(only_busy.methods.iter().any(|it| it.name == "spin" && it.total_ns > busy.running_ns / 2));
    }
}
