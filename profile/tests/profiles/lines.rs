//! Lines, sites and waits: their times, and how they are shown.

use crate::build::summary;
use crate::build::{MS, method, node, profile, written};
use crate::detailed::{stored, with_source};
use pprof_profile::*;
use pprof_testkit::stored::{self, PathTime, Place, PlaceTime, Profile, Thread, derive_times, tables};

pub fn annotated(profile: &Profile, methods: &[u32], view: &View) -> String {
    let mut text = Vec::new();
    write_annotated(&Analysis::shown(tables(profile), view), methods, view, &mut text).unwrap();
    String::from_utf8(text).unwrap().replace(&format!("{}/", with_source().sources[0].display()), "")
}

#[test]
fn lines_mode() {
    insta::assert_snapshot!(written(&stored(), Format::Text));
}

#[test]
fn annotated_source() {
    insta::assert_snapshot!(annotated(&stored(), &[0, 1, 2], &with_source()));
}

#[test]
fn without_a_line_table_the_sites_are_shown_with_advice() {
    let mut profile = stored();
    profile.methods[0].lines.clear();
    profile.places.iter_mut().for_each(|place| place.line = 0);
    profile.methods[0].sites.iter_mut().for_each(|site| site.line = 0);
    let text = annotated(&profile, &[0], &with_source());
    assert!(text.contains("javac -g") && text.contains("call  java.util.List.size()"), "{text}");
}

#[test]
fn a_line_counts_once_under_recursion() {
    let mut profile = profile(Mode::Time, &[], &[("A.f A.f A.f", 3)]);
    let place = |parent, node, line| Place { parent, node, line };
    profile.places =
        vec![place(None, 0, 7), place(Some(0), 1, 7), place(Some(1), 2, 5), place(Some(1), 2, 7)];
    profile.states = vec![State::default()];
    let time = |place, samples| PlaceTime { place, ns: samples * MS, samples, ..PlaceTime::default() };
    profile.place_times = vec![time(2, 2), time(3, 1)];
    derive_times(&mut profile);
    let lines = profile.methods[0].lines.iter().map(|it| (it.line, it.self_ns / MS, it.total_ns / MS));
    assert_eq!(lines.collect::<Vec<_>>(), [(5, 2, 2), (7, 1, 3)]);
}

#[test]
fn idle_time_is_waiting_only_when_asked_for() {
    let profile = tables(&stored());
    let [plain, counted] =
        [false, true].map(|idle| Analysis::shown(&profile, &View { idle, ..View::default() }));
    let ms = |row: &Row| Measure::TIMES.map(|it| row.own(it).weight() / MS);
    assert_eq!([ms(&plain.whole), ms(&counted.whole)], [[122, 43, 480], [122, 523, 0]]);
    assert_eq!(ms(&counted.by(GroupBy::Thread)[2]), [0, 480, 0]);
}

#[test]
fn sample_mode_shows_no_calls() {
    let profile = profile(Mode::Sample, &[], &[("a.A.f a.A.g", 30)]);
    let text = written(&profile, Format::Text);
    assert!(text.contains("Calls     not recorded"), "{text}");
    assert!(
        !(text + &summary(&profile, 5)).lines().any(|it| it.contains("  calls") || it.contains("0 calls"))
    );
    assert!(written(&profile, Format::Csv).contains("a.A.g(),a.A,g,()V,probed,,,30000000,"));
    assert!(written(&profile, Format::Callgrind).contains("events: running_ns waiting_ns\n"));
}

#[test]
fn measured_times_of_threads_add_up_to_the_headline() {
    let mut profile =
        profile(Mode::Exact, &[("A.f", 1), ("A.unseen", 1), ("A.tiny", 330_000)], &[("A.f", 900)]);
    let node = node(&mut profile, "A.f");
    profile.threads.push(Thread { name: "other".into(), count: 1, calls: vec![(1, 3)] });
    profile.paths.push(PathTime { thread: 1, node, running_ns: 300 * MS, samples: 300, waiting_ns: 0 });
    method(&mut profile, "A.f").self_ns = 400 * MS;
    method(&mut profile, "A.unseen").self_ns = 4 * MS;
    let times: Vec<u64> = Analysis::of(&tables(&profile))
        .by(GroupBy::Thread)
        .iter()
        .map(|it| it.own(Measure::Running).weight() / MS)
        .collect();
    assert_eq!((times, stored::running_ns(&profile)), (vec![301, 103], 404 * MS));

    let text = written(&profile, Format::Text);
    assert!(text.lines().any(|it| it.contains("301 ms") && it.ends_with("main")), "{text}");
    assert!(text.lines().any(|it| it.contains("too short") && it.ends_with("A.tiny()")), "{text}");
}

#[test]
fn the_table_has_the_counts_of_lines_mode() {
    let table = written(&stored(), Format::Csv);
    assert!(table.lines().nth(1).unwrap().ends_with(",Cart.java,239800,true,30000,200,0,,,"), "{table}");
}
