//! `report`, `merge` and `diff` on a span of a directory.

use crate::Place;
use pprof_profile::{Mode, Periods, Run};
use pprof_testkit::stored::{Method, of_run};
use pprof_testkit::{assert_fails, assert_misused, calls, load_profile, run};
use std::fs::{self, File};
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

/// 2026-01-31 22:00 in UTC, and 23:00 in Berlin.
const START_MS: u64 = 1_769_896_800_000;
const TEN_MINUTES_MS: u64 = 600_000;

/// Periods of ten minutes, numbered from 0, each with so many calls.
fn write(place: &Place, start_ms: u64, calls: impl IntoIterator<Item = u64>) -> Vec<PathBuf> {
    let write = |(number, calls)| {
        let started_unix_ms = start_ms + number * TEN_MINUTES_MS;
        let ended_unix_ms = started_unix_ms + TEN_MINUTES_MS;
        let periods = Some(Periods { recording: 7, first: number, last: number, count: 1, ended_unix_ms });
        let duration_ns = TEN_MINUTES_MS * 1_000_000;
        let mut profile =
            of_run(Run { mode: Mode::Count, started_unix_ms, duration_ns, periods, ..Run::default() });
        profile.methods = vec![Method { class: "a.B".into(), name: "c".into(), calls, ..Method::default() }];
        let path = place.0.path().join(pprof_options::expand_file("p/shop-%p-%t.json", 1, started_unix_ms));
        fs::write(&path, serde_json::to_vec(&profile).unwrap()).unwrap();
        path
    };
    (0..).zip(calls).map(write).collect()
}

#[test]
fn a_span_is_read_as_people_write_it() {
    let place = Place::new();
    write(&place, START_MS, (0..24).map(|number| 1 << number));
    let in_zone =
        |zone, words: &str| run(place.command(&format!("merge p -o all.json {words}")).env("TZ", zone));
    for (zone, words, numbers) in [
        ("UTC", "--from 22:10 --to 22:30", 1..3),
        ("UTC", "--from 23:50 --to 0:20", 11..14),
        ("UTC", "--from 01:00", 18..24),
        ("UTC", "--to 22:10:01", 0..2),
        ("UTC", "--from 2026-02-01", 12..24),
        ("UTC", "--from 20260131-222000 --to 2026-01-31T22:40:00Z", 2..4),
        ("CET-1", "--from 23:10 --to '2026-02-01 00:00'", 1..6),
        ("CET-1", "--from '23:10 UTC' --to 23:30z", 7..9),
        ("UTC", "--from 17:10-05:00 --to '23:30 +01:00'", 1..3),
    ] {
        in_zone(zone, words).assert_success();
        let expected = numbers.map(|number| 1 << number).sum::<u64>();
        assert_eq!(calls(&load_profile(place.path("all.json")), "a.B.c"), expected, "{words}");
    }
    let whole = "those that there are began from 2026-01-31 23:00:00 CET to 2026-02-01 02:50:00 CET";
    for words in
        ["--from 14:00 --to 15:00", "--from 23:01 --to 23:09", "--from 02:00 --to 01:00", "--to 2020-01-01"]
    {
        assert_fails(&in_zone("CET-1", words), whole);
    }
    for time in ["14", "25:00", "'14:00 Mars/Olympus'", "2026-02-30"] {
        assert_misused(&in_zone("UTC", &format!("--from {time}")), "write a time such as 14:00");
    }
}

#[test]
fn only_the_spans_files_are_opened_and_one_in_flux_is_passed_over() {
    let place = Place::new();
    let an_hour_ago = UNIX_EPOCH.elapsed().unwrap().as_millis() as u64 - 6 * TEN_MINUTES_MS;
    let files = write(&place, an_hour_ago, [1, 2, 4, 8, 16, 32]);
    let damage = |file: &PathBuf, changed| {
        fs::write(file, r#"{"version":1,"run":{"#).unwrap();
        File::open(file).unwrap().set_modified(changed).unwrap();
    };
    damage(&files[0], UNIX_EPOCH);
    assert_fails(&place.run("report p"), "truncated");
    assert_eq!(calls(&place.merged("p --from 45m --to 15m"), "a.B.c"), 4 + 8 + 16);
    // One is gone since it was listed, and one is still being copied.
    fs::remove_file(&files[2]).unwrap();
    std::os::unix::fs::symlink("gone", &files[2]).unwrap();
    damage(&files[5], UNIX_EPOCH + UNIX_EPOCH.elapsed().unwrap() * 2);
    let sum = place.merged("p --from 45m");
    assert_eq!(
        (calls(&sum, "a.B.c"), sum.notes.iter().filter(|it| it.contains("left out")).count()),
        (24, 2)
    );
}

#[test]
fn a_diff_compares_the_ends_of_a_span_or_two_spans_at_one_length() {
    let place = Place::new();
    write(&place, START_MS, [[1000; 12], [3000; 12]].concat());
    let verdict = |words: &str| place.run(&format!("diff p --fail-on-calls +10% {words}"));
    let across = verdict("--from 23:00Z --to 01:00Z");
    assert!(across.status.code() == Some(3) && across.stdout.contains("more calls (×3.00)"), "{across}");
    assert!(across.stdout.contains("2 periods that began from 2026-02-01 00:40:00 UTC"), "{across}");
    let longer = verdict("--before 22:00Z..22:10Z --after 23:00Z..00:00Z");
    assert!(longer.assert_success().stdout.contains("×6.000"), "{longer}");
    assert_eq!(verdict("--before ..00:00Z --after 01:50Z..").status.code(), Some(3));
    assert_fails(&verdict("--from 01:50Z"), "a comparison takes two");
    assert_fails(&verdict(""), "or a span of this directory");
}
