//! Each entry's wall time, and why the slowest were slow. The program has planted each reason.

use crate::{Programs, scope};
use pprof_profile::{Analysis, Entry, Merger, write_slowest};
use pprof_testkit::stored::{Profile, only_scope, tables};
use pprof_testkit::{Jdk, repository};

fn why_slow(profile: &Profile, name: &str) -> String {
    let (profile, mut text) = (tables(profile), Vec::new());
    write_slowest(&Analysis::of(&profile), Some(profile.find_scope(name).unwrap() as u32), &mut text)
        .unwrap();
    String::from_utf8(text).unwrap().replace("\n     ", " ")
}

fn steps_of(profile: &Profile, entry: &Entry) -> Option<u64> {
    let steps = entry.calls.as_ref()?.iter().filter(|it| profile.methods[it.0 as usize].name == "step");
    Some(steps.map(|it| it.1).sum())
}

fn line_of(text: &str) -> usize {
    let source = std::fs::read_to_string(repository("tests/scopes/java/plain/app/Outliers.java")).unwrap();
    source.lines().position(|it| it.contains(text)).unwrap() + 1
}

fn assert_durations(profile: &Profile, printed: &str) {
    for (name, pairs) in printed.lines().filter_map(|it| it.split_once(' ')) {
        let pairs = pairs.split(' ').map(|it| it.split_once('/').unwrap());
        let (mut inside, mut outside): (Vec<u64>, Vec<u64>) = pairs
            .map(|(inside, outside)| (inside.parse::<u64>().unwrap(), outside.parse::<u64>().unwrap()))
            .unzip();
        inside.sort_unstable();
        outside.sort_unstable();
        let (durations, last) = (scope(profile, name).durations.as_ref().unwrap(), inside.len() - 1);
        let [min, p50, _, max] = durations.spread().unwrap();
        assert_eq!(durations.count(), inside.len() as u64, "{name}");
        for (ns, rank, slack) in [(min, 0, 0), (p50, last / 2, p50 / 30), (max, last, 0)] {
            assert!(
                (inside[rank] - slack..=outside[rank] + slack).contains(&ns),
                "{name}: {ns} of {inside:?}"
            );
        }
    }
    assert_eq!(scope(profile, "unfinished").durations.as_ref().unwrap().spread(), None);
}

fn assert_reasons(profile: &Profile, context: &str) {
    let lock =
        format!("queueing for the lock at Outliers.takeStock (Outliers.java:{})", line_of("{ Work.sink++"));
    let reasons = [
        ("lock", &["the same work, and ", &lock][..]),
        ("task", &["it called Work.step 2,005 times against 5, ", " running"]),
        ("class", &["of one-time work"]),
        ("outer", &["in the scopes inside it"]),
        ("pause", &["stopped by GC pauses"]),
        ("virtual", &["asleep at Outliers.nap"]),
    ];
    for (name, parts) in reasons {
        let text = why_slow(profile, name);
        // A crowded machine may have made another entry slower still.
        assert!(text.lines().any(|line| parts.iter().all(|it| line.contains(it))), "{context}: {text}");
    }
}

#[test]
fn the_slowest_entries_are_set_beside_a_typical_one() {
    for jdk in Jdk::all() {
        let (profile, output) = Programs::plain(jdk).profile("include=app,scope=api", "app.Outliers");
        assert_durations(&profile, &output.stdout);
        assert_reasons(&profile, &format!("JDK {}", jdk.version));

        let hoard = scope(&profile, "hoard");
        let most = hoard.slowest.iter().filter_map(|it| it.bytes).max().unwrap();
        assert!(
            (8_000_000..8_100_000).contains(&most) && hoard.typical.as_ref().unwrap().bytes < Some(100_000),
            "{most}"
        );
        for entry in &scope(&profile, "warm").slowest {
            assert!(entry.times.iter().map(|it| it.ns).sum::<u64>() <= entry.duration_ns, "{entry:?}");
        }
        // More of its entries are slow than are kept.
        let often = scope(&profile, "often");
        assert_eq!(steps_of(&profile, often.typical.as_ref().unwrap()), Some(5));
        assert!(often.slowest.len() == 5 && often.slowest.iter().all(|it| it.duration_ns > 150_000_000));
        let quick = scope(&profile, "quick");
        assert_eq!(quick.durations.as_ref().unwrap().count(), 20_000);
        let planted = quick.slowest.iter().find(|it| it.duration_ns > 300_000_000).unwrap();
        assert_eq!(steps_of(&profile, planted), None);

        let lock = profile.scopes.iter().position(|it| it.name == "lock").unwrap() as u32;
        let slices = profile.timeline.iter().flat_map(|it| &it.tracks).flat_map(|it| &it.scopes);
        let on_timeline: u64 = slices.filter(|it| it.scope == lock).map(|it| it.duration_ns).sum();
        assert!(on_timeline > scope(&profile, "lock").slowest[0].duration_ns / 2, "{on_timeline}");

        let mut merger = Merger::default();
        for it in [&profile, &only_scope(&profile, "task"), &profile] {
            merger.add(tables(it)).unwrap();
        }
        let sum = Profile::from(&merger.finish());
        assert_eq!(scope(&sum, "task").durations.as_ref().unwrap().count(), 27);
        assert_reasons(&sum, "merged");
    }
}

#[test]
fn every_mode_has_durations_and_an_entrys_calls_if_it_counts() {
    let programs = Programs::plain(Jdk::usual());
    for mode in ["count", "sample", "lines", "exact"] {
        let (profile, output) =
            programs.profile(&format!("mode={mode},include=app,scope=api"), "app.Outliers task");
        assert_durations(&profile, &output.stdout);
        let task = scope(&profile, "task");
        let busiest = task.slowest.iter().max_by_key(|it| steps_of(&profile, it));
        let steps = [busiest, task.typical.as_ref()].map(|it| steps_of(&profile, it.unwrap()));
        assert_eq!(steps, [2005, 5].map(|it| (mode != "sample").then_some(it)), "{mode}");
    }
}

#[test]
fn an_entry_counts_in_the_recording_in_which_it_ends() {
    let (profile, _) = Programs::plain(Jdk::usual()).profile("include=app,scope=api", "app.Outliers reset");
    let cut = scope(&profile, "cut");
    assert_eq!((cut.entries, cut.durations.as_ref().unwrap().count()), (3, 4));
    assert!(why_slow(&profile, "cut").contains("it began before the recording did"));
    assert!(cut.slowest.iter().all(|it| !it.is_partial || it.calls.is_none() && it.times.is_empty()));
}

#[test]
fn a_request_that_waits_in_a_queue_has_no_thread() {
    let (profile, _) = Programs::plain(Jdk::usual()).profile("include=app,scope=endpoints", "app.Deferred");
    let queued = scope(&profile, "/later").slowest.iter().max_by_key(|it| it.unattended_ns).unwrap();
    assert!((1_000_000_000..queued.duration_ns).contains(&queued.unattended_ns), "{queued:?}");
    assert!(why_slow(&profile, "/later").contains("in which no thread worked for it"));
}

#[test]
fn an_entry_has_its_own_statements() {
    let Some(programs) = crate::sql::programs(Jdk::usual()) else { return };
    let (profile, _) = programs.profile("count,include=app,scope=app.Visits.show", "app.Visits");
    let text = why_slow(&profile, "show");
    assert!(text.contains("it ran `select id from visit where pet = ?` 2,000 times against 5."), "{text}");
}
