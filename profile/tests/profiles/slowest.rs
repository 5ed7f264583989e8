//! The sentence that sets a slow entry beside the typical one.

use crate::build::{MS, index};
use crate::story::story;
use pprof_profile::{Analysis, Entry, EntryTime, Histogram, Merger, Mode, Query, summary, write_slowest};
use pprof_testkit::stored::{Profile, Scope, tables};

const VISITS: &str = "select v.id, v.pet_id, v.visit_date, v.description from visit v where v.pet_id=?";
const RUNNING: &str = "app.Web.get:3 lib.Orm.load:70";
const LOCK: &str = "app.Web.get:4 app.Stock.take:18 | lock app.Stock";
const IO: &str = "app.Web.get:5 lib.Driver.read:9 | io";
const QUEUED: &str = "app.Web.get:3 | cpu";
const STACKS: [&str; 4] = [RUNNING, LOCK, IO, QUEUED];

/// Its duration, its samples, how often it ran `VISITS` and for how long. Times are in milliseconds.
type Sketch<'a> = (u64, &'a [(&'a str, u64)], (u64, u64));

const TYPICAL: Sketch = (40, &[(RUNNING, 30), (IO, 10)], (5, 10));

fn with_slow(slow: Sketch) -> Profile {
    let mut profile = story(Mode::Time, &[("app.Web.get", 4)], &STACKS.map(|it| (it, 1)));
    let entry = |(ms, times, (count, sql_ms)): Sketch| {
        let time = |&(stack, ms): &(&str, u64)| {
            let row = profile.place_times[STACKS.iter().position(|&it| it == stack).unwrap()];
            EntryTime { frame: row.place, state: row.state, is_one_time: false, ns: ms * MS, samples: ms }
        };
        let queries = vec![Query { text: VISITS.into(), count, ns: sql_ms * MS, ..Query::default() }];
        Entry { duration_ns: ms * MS, times: times.iter().map(time).collect(), queries, ..Entry::default() }
    };
    let mut durations = Histogram::default();
    [40, 40, 40, slow.0].into_iter().for_each(|ms| durations.record(ms * MS));
    let (durations, slowest, typical) = (Some(durations), vec![entry(slow)], Some(entry(TYPICAL)));
    profile.scopes.push(Scope {
        name: "GET /".into(),
        entries: 4,
        durations,
        slowest,
        typical,
        ..Scope::default()
    });
    profile
}

fn reason(profile: &Profile) -> String {
    let mut text = Vec::new();
    write_slowest(&Analysis::of(&tables(profile)), None, &mut text).unwrap();
    String::from_utf8(text).unwrap().replace("\n     ", " ").rsplit("40.0 ms: ").next().unwrap().trim().into()
}

#[test]
fn the_sentence_names_what_explains_the_excess() {
    let visits = "`select … from visit v where v.pet_id=?`";
    let cases: [(Sketch, String); 9] = [
        (
            (3100, &[(RUNNING, 2900), (IO, 200)], (2000, 200)),
            format!("it ran {visits} 2,000 times against 5."),
        ),
        ((3100, &[(RUNNING, 30), (IO, 3070)], (5, 3070)), format!("{visits} took 3.07 s against 10.0 ms.")),
        (
            (3000, &[(RUNNING, 30), (LOCK, 2900)], (5, 10)),
            "the same work, and 2.90 s queueing for the lock at Stock.take (line 18).".into(),
        ),
        // More statements, but they are not where the time went.
        (
            (3000, &[(RUNNING, 60), (LOCK, 2900)], (30, 40)),
            "2.90 s queueing for the lock at Stock.take (line 18).".into(),
        ),
        (
            (3000, &[(RUNNING, 35), (QUEUED, 2950)], (5, 10)),
            "the same work, and 2.95 s queueing for a CPU.".into(),
        ),
        (
            (3000, &[(RUNNING, 600), (QUEUED, 2400)], (5, 10)),
            "600 ms running at Web.get (line 3), and 2.40 s queueing for a CPU.".into(),
        ),
        ((3000, &[(RUNNING, 2960), (IO, 40)], (20, 40)), "2.96 s running at Web.get (line 3).".into()),
        // So few samples of running are chance.
        (
            (140, &[(RUNNING, 9), (QUEUED, 120)], (5, 10)),
            "the same work, and 120 ms queueing for a CPU.".into(),
        ),
        ((45, &[(LOCK, 45)], (5, 10)), "too small a difference for samples to explain.".into()),
    ];
    for (slow, expected) in cases {
        assert_eq!(reason(&with_slow(slow)), expected);
    }
}

#[test]
fn a_pause_that_fell_into_a_wait_is_the_cause() {
    let mut profile = with_slow((1040, &[(RUNNING, 30), (IO, 1010)], (5, 1010)));
    profile.scopes[0].slowest[0].paused_ns = 1000 * MS;
    assert_eq!(reason(&profile), "the same work, and 1.00 s stopped by GC pauses.");
}

#[test]
fn calls_that_only_one_entry_has_are_not_compared() {
    let mut profile = with_slow((3000, &[(RUNNING, 2990)], (5, 10)));
    profile.scopes[0].slowest[0].calls = Some(vec![(index(&mut profile, "app.Stock.take"), 900)]);
    assert_eq!(reason(&profile), "2.99 s running at Web.get (line 3).");
}

#[test]
fn the_summary_tells_only_of_an_entry_that_stands_out() {
    let is_told = |ms| summary(&tables(&with_slow((ms, &[(LOCK, ms)], (5, 10)))), 5).contains("--slowest");
    assert_eq!([100, 130].map(is_told), [false, true]);
}

#[test]
fn a_sum_has_no_durations_unless_all_its_parts_have() {
    let timed = with_slow((3000, &[(LOCK, 2900)], (5, 10)));
    let mut older = timed.clone();
    older.scopes[0] = Scope { name: "GET /".into(), entries: 9, ..Scope::default() };
    for (parts, kept) in [([&timed, &older], None), ([&older, &timed], None), ([&timed, &timed], Some(8))] {
        let mut merger = Merger::default();
        parts.into_iter().for_each(|it| merger.add(tables(it)).unwrap());
        let scope = Profile::from(&merger.finish()).scopes.remove(0);
        assert_eq!(scope.durations.map(|it| it.count()), kept);
        assert_eq!(scope.slowest.len(), if kept.is_some() { 2 } else { 0 });
    }
}
