//! Go's pprof and speedscope show the profile's own figures.

use crate::build::parsed;
use crate::build::{MS, counts, node, profile};
use crate::trace_log::ONE_RUN;
use pprof_profile::{Mode, readable_names, save};
use pprof_testkit::stored::tables;
use pprof_testkit::stored::{Method, PathTime, Place, PlaceTime, Profile, Scope, Thread, derive_times};
use pprof_testkit::{repository, run, skip, tool};
use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;
use std::process::Command;

/// Self and total, by name.
type Table = BTreeMap<String, (u64, u64)>;

fn recorded() -> Profile {
    let calls =
        [("a.Main.main", 1), ("a.Größe.fib(I)J", 5_000_000_000), ("a.Main.<init>", 7), ("a.Main.idle", 2)];
    let stacks = [
        ("a.Main.main", 10),
        ("a.Main.main a.Größe.fib(I)J", 20),
        ("a.Main.main a.Größe.fib(I)J a.Größe.fib(I)J", 30),
        ("a.Main.main [org.xml] a.Größe.fib(IJ)J", 40),
    ];
    let mut profile = profile(Mode::Time, &calls, &stacks);
    profile.threads.push(Thread { name: "worker".into(), count: 1, calls: Vec::new() });
    let node = node(&mut profile, "a.Main.idle");
    profile.paths.push(PathTime { thread: 1, node, running_ns: 5 * MS, waiting_ns: 900 * MS, samples: 5 });
    derive_times(&mut profile);
    profile
}

fn table(profile: &Profile, figures: fn(&Method) -> (u64, u64)) -> Table {
    let rows = readable_names(&tables(profile).methods).into_iter().zip(profile.methods.iter().map(figures));
    rows.filter(|(_, (_, total))| *total > 0).collect()
}

fn go_pprof(profile: &Profile, flags: &[&str]) -> Option<Table> {
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("profile.pb.gz");
    save(&tables(profile), &file).unwrap();
    let output = run(Command::new(tool("go")?)
        .args(["tool", "pprof", "-top", "-nodefraction=0"])
        .args(flags)
        .arg(file));
    assert_eq!(output.assert_success().stderr, "");
    let rows = output.stdout.lines().skip_while(|line| !line.contains("flat%")).skip(1).map(|line| {
        let words: Vec<_> = line.split_whitespace().collect();
        let figure = |column: usize| words[column].trim_end_matches(['n', 's', 'B']).parse().unwrap();
        (words[5..].join(" "), (figure(0), figure(3)))
    });
    Some(rows.collect())
}

#[test]
fn go_pprof_shows_the_same_figures() {
    let profile = recorded();
    let Some(running) = go_pprof(&profile, &["-unit=ns"]) else { return };
    assert_eq!(running["a.Größe.fib(int)"], (50 * MS, 50 * MS));
    assert_eq!(running, table(&profile, |it| (it.self_ns, it.total_ns)));
    let waiting = go_pprof(&profile, &["-unit=ns", "-sample_index=waiting"]).unwrap();
    assert_eq!(waiting, table(&profile, |it| (it.self_waiting_ns, it.total_waiting_ns)));
    assert_eq!(
        go_pprof(&profile, &["-sample_index=calls"]).unwrap(),
        table(&profile, |it| (it.calls, it.calls))
    );
    let worker = go_pprof(&profile, &["-unit=ns", "-tagfocus=thread=worker"]).unwrap();
    assert_eq!(worker, [("a.Main.idle()".into(), (5 * MS, 5 * MS))].into());

    assert_eq!(go_pprof(&counts(&[("a.A.f", 3)]), &[]).unwrap(), [("a.A.f()".into(), (3, 3))].into());
    assert_eq!(go_pprof(&parsed(ONE_RUN.as_bytes()).unwrap(), &[]).unwrap()["_Dmain"], (804, 5498));
}

#[test]
fn go_pprof_shows_the_bytes() {
    let samples = [
        ("a.Main.main:1", 10),
        ("a.Main.main:2 | new int[]", 3),
        ("a.Main.main:3 a.Text.join:7 | new byte[]", 40),
        ("a.Main.main:3 a.Text.join:7 | live byte[]", 5),
    ];
    let (profile, mb) = (crate::story::story(Mode::Time, &[], &samples), 1_000_000);
    let rows =
        |main, join| Some([("a.Main.main()".into(), main), ("a.Text.join()".into(), (join, join))].into());
    let Some(space) = go_pprof(&profile, &["-unit=B", "-alloc_space"]) else { return };
    assert_eq!(Some(space), rows((3 * mb, 43 * mb), 40 * mb));
    assert_eq!(go_pprof(&profile, &["-alloc_objects"]), rows((30_000, 430_000), 400_000));
    assert_eq!(go_pprof(&profile, &["-unit=B", "-inuse_space"]), rows((0, 5 * mb), 5 * mb));
    assert_eq!(
        go_pprof(&profile, &["-unit=B", "-alloc_space", "-tagfocus=type=byte"]),
        rows((0, 40 * mb), 40 * mb)
    );
    assert_eq!(
        go_pprof(&profile, &["-unit=ns"]).unwrap(),
        [("a.Main.main()".into(), (10 * MS, 10 * MS))].into()
    );
}

#[test]
fn go_pprof_can_focus_on_a_scope() {
    let mut profile = profile(Mode::Time, &[("a.Cart.total", 9)], &[]);
    let place = node(&mut profile, "a.Cart.total");
    profile.places.push(Place { parent: None, node: place, line: 0 });
    profile.states.push(Default::default());
    let time = |(scope, ms)| PlaceTime { place, scope, ns: ms * MS, samples: ms, ..PlaceTime::default() };
    profile.place_times = [(Some(0), 30), (Some(1), 4), (None, 1)].map(time).into();
    let scope =
        |(name, calls): (&str, u64)| Scope { name: name.into(), calls: vec![(0, calls)], ..Scope::default() };
    profile.scopes = [("GET /cart", 6), ("job", 2)].map(scope).into();
    let total = |flags: &[&str]| Some(go_pprof(&profile, flags)?["a.Cart.total()"].0);
    let Some(running) = total(&["-unit=ns", "-tagfocus=scope=GET /cart"]) else { return };
    let calls = [&["-sample_index=calls", "-tagfocus=scope=job"][..], &["-sample_index=calls"]].map(total);
    assert_eq!((running, calls), (30 * MS, [Some(2), Some(9)]));
}

#[test]
fn speedscope_shows_the_same_figures() {
    let Some(node) = tool("node") else { return };
    let Some(chromium) = env::var_os("PPROF_TEST_CHROMIUM").map(PathBuf::from).or_else(|| tool("chromium"))
    else {
        return;
    };
    if !repository("node_modules/speedscope").exists() {
        return skip("speedscope is not installed: run `npm ci`");
    }
    let (profile, directory) = (recorded(), tempfile::tempdir().unwrap());
    let files = ["profile.collapsed", "profile.pb.gz"].map(|name| directory.path().join(name));
    files.iter().for_each(|file| save(&tables(&profile), file).unwrap());
    let script = repository("profile/tests/foreign/speedscope.js");
    let output = run(Command::new(node).arg(script).args(files).env("PPROF_TEST_CHROMIUM", chromium));
    let shown: Vec<Table> = serde_json::from_str(&output.assert_success().stdout).unwrap();
    assert_eq!(shown, vec![table(&profile, |it| (it.self_ns, it.total_ns)); 2]);
}
