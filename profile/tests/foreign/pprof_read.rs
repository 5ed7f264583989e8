//! Profiles in pprof's format give the figures that they were written with, or that Go's pprof shows.

use crate::build::{MS, bytes, counts, seeded};
use crate::jfr_read::{bomb, gzipped, row};
use crate::jfr_write::{converted, recorded};
use flate2::read::GzDecoder;
use pprof_profile::Measure::{Bytes, Calls, Entries, Live, Objects, Running, Waiting};
use pprof_profile::{Analysis, Format, GroupBy, Profile, Unit, load, parse, write};
use pprof_testkit::stored::tables;
use pprof_testkit::{repository, run, tool};
use proptest::prelude::*;
use proptest::sample::Index;
use std::collections::BTreeMap;
use std::io::Read;
use std::process::Command;

fn unpacked() -> Vec<u8> {
    let mut plain = Vec::new();
    GzDecoder::new(&bytes(&recorded(), Format::Pprof)[..]).read_to_end(&mut plain).unwrap();
    plain
}

/// Every format takes it, and the stored profile has all of it.
fn assert_writable(profile: &Profile) {
    let written = |profile: &Profile, format| {
        let mut out = Vec::new();
        write(profile, format, &mut out).unwrap();
        out
    };
    [Format::Html, Format::Csv, Format::Collapsed, Format::Pprof, Format::Jfr]
        .into_iter()
        .for_each(|it| _ = written(profile, it));
    let again = parse(&written(profile, Format::Json)).unwrap();
    assert_eq!(
        String::from_utf8(written(&again, Format::Text)),
        String::from_utf8(written(profile, Format::Text))
    );
}

#[test]
fn our_own_file_keeps_its_figures() {
    let figures = |profile: &Profile| {
        let profile = Analysis::of(profile);
        let measures = [Calls, Running, Waiting, Bytes, Objects];
        let of_row = |row: &pprof_profile::Row| {
            measures.map(|it| (row.own(it).weight(), row.total(it).weight(), row.own(it).is_lower_bound()))
        };
        let lines =
            profile.lines(None).map(|it| (profile.name_at(it.method, it.file, it.line), of_row(it.row)));
        let methods = profile
            .methods
            .iter()
            .zip(&profile.rows)
            .map(|(it, row)| (format!("{} {} {}", it.class, it.name, it.descriptor), of_row(row)));
        let states = profile
            .samples
            .iter()
            .map(|it| (format!("{:?} {}", profile.state(it), it.value), Default::default()));
        BTreeMap::from_iter(lines.chain(methods).chain(states))
    };
    let mut ours = recorded();
    ours.methods.iter_mut().for_each(|it| it.calls_at_least = it.kind.has_probes());
    (ours.methods[0].calls, ours.scopes[0].calls[0].1) = (0, 5_000_000_000);
    let packed = bytes(&ours, Format::Pprof);
    let read = parse(&packed).unwrap();
    assert_eq!(figures(&read), figures(&tables(&ours)));
    let scope = &Analysis::of(&read).by(GroupBy::Scope)[0];
    assert_eq!(
        (&*read.scopes[0].name, scope.own(Calls).value(), scope.own(Entries).value()),
        ("GET /😀", Some(5_000_000_000), None)
    );
    assert_writable(&read);
    assert_eq!(figures(&parse(&unpacked()).unwrap()), figures(&tables(&recorded())));

    let counted = parse(&bytes(&counts(&[("a.A.f", 3)]), Format::Pprof)).unwrap();
    assert_eq!((Analysis::of(&counted).calls(0).value(), counted.has(Running)), (Some(3), false));
    assert_writable(&counted);
}

#[test]
fn gos_profiles_have_the_figures_that_its_pprof_shows() {
    let (Some(go), directory) = (tool("go"), tempfile::tempdir().unwrap()) else { return };
    run(Command::new(&go)
        .current_dir(&directory)
        .arg("run")
        .arg(repository("profile/tests/foreign/profiled.go")))
    .assert_success();
    for (file, index, measure) in [
        ("cpu", "cpu", Running),
        ("heap", "alloc_space", Bytes),
        ("heap", "inuse_space", Live),
        ("block", "delay", Waiting),
    ] {
        let file = directory.path().join(file);
        let unit = if measure.is_time() { "-unit=ns" } else { "-unit=B" };
        let output = run(Command::new(&go)
            .args(["tool", "pprof", "-top", "-nodefraction=0", unit, &format!("-sample_index={index}")])
            .arg(&file));
        let profile = load(&file).unwrap();
        assert_writable(&profile);
        let profile = Analysis::of(&profile);
        let rows = output.assert_success().stdout.lines().skip_while(|it| !it.contains("flat%")).skip(1);
        let compared = rows.filter(|it| it.contains(" main.") || it.ends_with(" runtime.main")).map(|line| {
            let words: Vec<_> = line
                .trim_end_matches(" (inline)")
                .trim_end_matches(" (partial-inline)")
                .split_whitespace()
                .collect();
            let shown =
                [0, 3].map(|column| words[column].trim_end_matches(['n', 's', 'B']).parse::<u64>().unwrap());
            let row =
                &profile.rows[profile.names().iter().position(|it| *it == words[5..].join(" ")).expect(line)];
            assert_eq!([row.own(measure).weight(), row.total(measure).weight()], shown, "{line}");
        });
        assert!(compared.count() > 0);
        assert_eq!(profile.has(Running), measure == Running);
        assert_eq!(
            profile.scopes.iter().any(|it| it.name == "password=***, route=/cart"),
            measure == Running,
            "{:?}",
            profile.scopes
        );
    }
}

#[test]
fn async_profilers_converter_gives_samples() {
    let Some(file) = converted(&["--threads", "--total"], "out.pb.gz") else { return };
    let profile = parse(&file).unwrap();
    assert_eq!(
        (profile.measures.unit, &profile.threads[0].name),
        (Unit::Samples, &format!("[{} tid=1]", recorded().threads[0].name))
    );
    assert_eq!(row(&Analysis::of(&profile), "größe").own(Running).weight(), 60);
    let profile = parse(&converted(&["--lock", "--total"], "out.pb.gz").unwrap()).unwrap();
    assert_eq!(row(&Analysis::of(&profile), "guarded").own(Waiting).weight(), 5070 * MS);
    assert!(profile.states.iter().any(|it| it.lock.as_deref() == Some("app.Text")));
}

#[test]
fn a_bomb_or_a_cut_file_is_refused() {
    let (plain, comments) =
        (unpacked(), [&[0x6a, 0x80, 0x80, 0x40][..], &vec![0; 1 << 20]].concat().repeat(8));
    for (file, cause) in [
        (plain[..plain.len() / 3].to_vec(), "truncated"),
        (plain[..plain.len() - 1].to_vec(), "truncated"),
        ([gzipped(&plain), bomb()].concat(), "unpacks to more than"),
        ([&plain[..], &[0x32, 0xff, 0xff, 0xff, 0x7f]].concat(), "1 MiB"),
        ([&plain[..], &comments].concat(), "more than 8,000,000"),
    ] {
        let error = parse(&file).unwrap_err();
        assert!(error.contains(cause), "{cause}: {error}");
    }
    assert_eq!(Analysis::of(&parse(&plain).unwrap()).running_ns(), 1000 * MS);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_damaged_file_is_refused_or_can_be_written(edits in prop::collection::vec(any::<(Index, u8)>(), 1..3)) {
        static WHOLE: std::sync::LazyLock<Vec<u8>> = std::sync::LazyLock::new(unpacked);
        let mut damaged = WHOLE.clone();
        edits.into_iter().for_each(|(place, byte)| *place.get_mut(&mut damaged) = byte % 40);
        if let Ok(profile) = parse(&damaged) {
            [Format::Text, Format::Json, Format::Pprof].into_iter().for_each(|it| write(&profile, it, &mut std::io::sink()).unwrap());
        }
    }
}
