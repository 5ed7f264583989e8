//! Real recordings give the figures that the JDK's own reader finds in them.

use crate::build::{MS, parsed};
use flate2::{Compression, write::GzEncoder};
use pprof_profile::Measure::{Bytes, Calls, Idle, Running, Waiting};
use pprof_profile::{
    Analysis, Diff, Format, Frame, Kind, Measure, Merger, Method, Profile, Row, Sample, State, Wait, load,
    parse, write,
};
use pprof_testkit::{Jdk, maven_jar, repository, run};
use proptest::prelude::*;
use proptest::sample::Index;
use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::sync::LazyLock;

pub const QUICK: [&str; 2] = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];

/// What `Judge.java` prints.
pub struct Judged(BTreeMap<String, (u64, u64)>);

impl Judged {
    pub fn of(printed: &str) -> Self {
        let row = |line: &str| {
            let [key, count, sum] = *line.split('=').collect::<Vec<_>>() else { return None };
            Some((key.into(), (count.parse().ok()?, sum.parse().ok()?)))
        };
        Self(printed.lines().filter_map(row).collect())
    }

    pub fn count(&self, key: &str) -> u64 {
        self.0.get(key).map_or(0, |it| it.0)
    }

    pub fn sum(&self, key: &str) -> u64 {
        self.0.get(key).map_or(0, |it| it.1)
    }
}

pub fn classes(jdk: &Jdk) -> PathBuf {
    let sources =
        ["Work", "Record", "Judge"].map(|it| repository(format!("profile/tests/foreign/jfr/{it}.java")));
    jdk.compile(&sources, &[])
}

pub fn judge(jdk: &Jdk, file: &std::path::Path) -> Judged {
    Judged::of(
        &run(jdk.java().args(QUICK).arg("-cp").arg(classes(jdk)).arg("judge.Judge").arg(file))
            .assert_success()
            .stdout,
    )
}

fn record(jdk: &Jdk) -> (Vec<u8>, Judged) {
    let directory = tempfile::tempdir().unwrap();
    let mut java = jdk.java();
    java.current_dir(&directory).env("TOKEN", "hunter2").args(QUICK).args([
        "-Xmx128m",
        "-Dkey=hunter2",
        "-cp",
    ]);
    let output = run(java.arg(classes(jdk)).args(["app.Record", "--password=hunter2"]));
    let judged = Judged::of(&output.assert_success().stdout);
    (std::fs::read(directory.path().join("whole.jfr")).unwrap(), judged)
}

static NEWEST: LazyLock<(Vec<u8>, Judged)> = LazyLock::new(|| record(Jdk::all().last().unwrap()));

pub fn row<'a>(profile: &'a Analysis, name: &str) -> &'a Row {
    let index = profile.methods.iter().position(|it| it.name == name || it.class == name);
    &profile.rows[index.unwrap_or_else(|| panic!("no {name} in {:?}", profile.names()))]
}

fn text(profile: &Profile, format: Format) -> String {
    let mut bytes = Vec::new();
    write(profile, format, &mut bytes).unwrap();
    String::from_utf8_lossy(&bytes).into()
}

pub fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// 256 MB of zeros.
pub fn bomb() -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(&vec![0; 1 << 20]).unwrap();
    encoder.finish().unwrap().repeat(256)
}

/// The states of the samples of this measure in a method.
fn states<'a>(profile: &'a Profile, name: &str, measure: Measure) -> Vec<&'a State> {
    profile
        .samples_of(measure)
        .filter(|it| profile.method_at(it.frame).name == name)
        .map(|it| profile.state(it))
        .collect()
}

/// The time and the number of a method's waits of one kind.
fn waits(profile: &Profile, name: &str, kind: Wait) -> (u64, u64) {
    let is_wanted =
        |it: &&Sample| profile.method_at(it.frame).name == name && profile.state(it).waiting == Some(kind);
    profile
        .samples_of(Waiting)
        .filter(is_wanted)
        .fold((0, 0), |sum, it| (sum.0 + it.value, sum.1 + it.samples))
}

/// The JDK turns ticks into nanoseconds at both ends of each event.
fn assert_same(waited: u64, expected: u64) {
    assert!(expected > 100 * MS && waited.abs_diff(expected) < 10_000, "{waited} and {expected}");
}

fn check(jdk: &Jdk, (bytes, judged): &(Vec<u8>, Judged)) {
    let profile = parse(bytes).unwrap();
    let profile = Analysis::of(&profile);
    let own = |name, measure| row(&profile, name).own(measure).weight();
    for (name, period) in [("spin", 4 * MS), ("sort", 4 * MS), ("finer", 2 * MS)] {
        let samples = judged.count(&format!("ExecutionSample {name}"));
        assert_eq!(own(name, Running), samples * period, "{name} on {}", jdk.version);
    }
    for line in profile.lines(None).filter(|it| profile.methods[it.method as usize].name == "sort") {
        assert_eq!(line.row.samples()[0], judged.count(&format!("ExecutionSample sort:{}", line.line)));
    }
    match judged.sum("CPUTimeSample timed") {
        0 => assert!(
            jdk.version < 25 && own("timed", Running) == judged.count("ExecutionSample timed") * 4 * MS
        ),
        ns => assert!(own("timed", Running).abs_diff(ns) < 10_000),
    }
    assert!(
        states(&profile, "sort", Running)
            .iter()
            .any(|it| it.inside.as_deref() == Some("java.util.Arrays.sort"))
    );
    assert!(profile.methods.iter().all(|it| !it.class.contains("Lambda") && !it.class.starts_with("java.")));

    let truncated = row(&profile, "truncated stack").total(Running).weight();
    assert!(
        truncated > 0
            && truncated
                <= judged.count("ExecutionSample truncated") * 10 * MS
                    + judged.sum("CPUTimeSample truncated")
    );
    let is_deep =
        |frame: u32| profile.stack(frame).filter(|&it| profile.method_at(it).name == "deep").count() > 50;
    for sample in profile.samples_of(Running).filter(|it| is_deep(it.frame)) {
        assert_eq!(profile.method_at(profile.stack(sample.frame).last().unwrap()).class, "truncated stack");
    }
    assert!(row(&profile, "deep").total(Running).is_lower_bound());

    assert_same(waits(&profile, "enter", Wait::Lock).0, judged.sum("JavaMonitorEnter enter"));
    assert_same(waits(&profile, "lock", Wait::Lock).0, judged.sum("ThreadPark lock"));
    assert_same(waits(&profile, "hold", Wait::Sleep).0, judged.sum("ThreadSleep hold"));
    // Native samples see the same wait. A rare one finds the thread just outside it.
    match waits(&profile, "read", Wait::Native) {
        (waited, 1) => assert_same(waited, judged.sum("SocketRead read")),
        (_, count) => assert!((2..=judged.count("NativeMethodSample read")).contains(&count)),
    }
    let lock = |name| states(&profile, name, Waiting).iter().find_map(|it| it.lock_class());
    assert_eq!(
        [lock("enter"), lock("lock")],
        ["int[]", "java.util.concurrent.locks.ReentrantLock"].map(|it| Some(it.into()))
    );
    assert_same(own("work", Idle), judged.sum("ThreadPark work"));
    let pool = profile.threads.iter().position(|it| it.name.starts_with("pool-")).unwrap() as u32;
    assert!(profile.samples_of(Idle).any(|it| it.thread == pool && it.value > 100 * MS));
    assert!(profile.whole.own(Waiting).is_lower_bound() && !profile.whole.own(Calls).is_recorded());

    let kinds = ["ObjectAllocationInNewTLAB", "ObjectAllocationOutsideTLAB", "ObjectAllocationSample"];
    assert_eq!(
        own("allocate", Bytes),
        kinds.map(|it| judged.sum(&format!("{it} allocate"))).iter().sum::<u64>()
    );
    // Not the gigabyte from before the recording.
    assert!(profile.samples_of(Bytes).all(|it| it.value < 900_000_000));
    assert_eq!(profile.gc_pauses.len() as u64, judged.count("GCPhasePause"));

    assert!(profile.threads.iter().any(|it| it.name == "größe 😀 password=***"), "{:?}", profile.threads);
    assert_eq!(profile.own_code().sentence().unwrap().split(' ').next(), Some("app"));
    let json = text(&profile, Format::Json);
    assert!(json.contains("app.Record --password=***") && !json.contains("hunter2"));
    assert_eq!(text(&parse(json.as_bytes()).unwrap(), Format::Text), text(&profile, Format::Text));
}

#[test]
fn the_newest_jdks_recording_has_its_readers_figures() {
    check(Jdk::all().last().unwrap(), &NEWEST);
}

#[test]
fn the_oldest_jdks_recording_has_its_readers_figures() {
    check(&Jdk::all()[0], &record(&Jdk::all()[0]));
}

#[test]
#[ignore = "slow"]
fn every_jdks_recording_has_its_readers_figures() {
    Jdk::all().iter().for_each(|jdk| check(jdk, &record(jdk)));
}

#[test]
fn async_profilers_recording_has_the_jdks_readers_figures() {
    let (jdk, directory) = (Jdk::all().last().unwrap(), tempfile::tempdir().unwrap());
    let Some(jar) = maven_jar("tools.profiler:async-profiler:4.6") else { return };
    let library =
        format!("linux-{}/libasyncProfiler.so", if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" });
    run(jdk.command("jar").current_dir(&directory).arg("xf").arg(jar).arg(&library)).assert_success();
    let options = "start,event=itimer,interval=7ms,wall=5ms,alloc=100k,lock,jstackdepth=60,file=all.jfr";
    let agent = format!("-agentpath:{}/{library}={options}", directory.path().display());
    run(jdk
        .java()
        .current_dir(&directory)
        .args(QUICK)
        .arg(agent)
        .arg("-cp")
        .arg(classes(jdk))
        .arg("app.Work"))
    .assert_success();
    let file = directory.path().join("all.jfr");
    let (profile, judged) = (load(&file).unwrap(), judge(jdk, &file));
    let profile = Analysis::of(&profile);
    let own = |name, measure| row(&profile, name).own(measure).weight();
    assert_eq!(own("sort", Running), judged.count("ExecutionSample sort") * 7 * MS);
    assert_eq!(profile.running_ns(), judged.count("ExecutionSample") * 7 * MS);
    assert!(row(&profile, "truncated stack").total(Running).weight() > 0);
    assert!(
        profile.methods.iter().all(|it| it.class.starts_with("app.") || !it.kind.is_method()),
        "{:?}",
        profile.names()
    );
    assert_eq!(own("hold", Waiting), judged.sum("Asleep hold") * 5 * MS);
    let at_monitor =
        |it: &&Sample| profile.method_at(it.frame).name == "enter" && profile.state(it).lock.is_some();
    let blocked: u64 = profile.samples_of(Waiting).filter(at_monitor).map(|it| it.value).sum();
    assert!(blocked > 0 && blocked <= judged.sum("JavaMonitorEnter enter") + 10_000);
    assert_eq!(own("allocate", Bytes), judged.sum("ObjectAllocationInNewTLAB allocate"));
}

#[test]
fn files_that_are_joined_packed_or_cut_are_read() {
    let bytes = &NEWEST.0;
    let figures = |profile: Profile| {
        let whole = Analysis::of(&profile).whole;
        [Running, Waiting, Bytes].map(|it| whole.own(it).weight())
    };
    let whole = parse(bytes).unwrap();
    let once = figures(whole.clone());
    assert_eq!(figures(parse(&gzipped(bytes)).unwrap()), once);
    assert_eq!(figures(parse(&bytes.repeat(2)).unwrap()), once.map(|it| 2 * it));
    let mut merger = Merger::default();
    (0..2).for_each(|_| merger.add(whole.clone()).unwrap());
    assert_eq!(figures(merger.finish()), once.map(|it| 2 * it));

    let first = u64::from_be_bytes(bytes[8..16].try_into().unwrap()) as usize;
    let mut unfinished = [&bytes[..first], b"more of it, with an F"].concat();
    unfinished[64] = 3;
    let expected = figures(parse(&bytes[..first]).unwrap());
    for cut in [&bytes[..first + 3], &bytes[..first + 500], &unfinished] {
        let profile = parse(cut).unwrap();
        assert!(
            profile.notes[0].contains("truncated or unfinished")
                && profile.run.duration_ns < whole.run.duration_ns
        );
        assert_eq!(figures(profile), expected);
    }
    assert_eq!(figures(parse(&[&unfinished[..], &bytes[first..]].concat()).unwrap()), once);
}

#[test]
fn what_cannot_be_a_recording_is_refused() {
    let bytes = &NEWEST.0;
    let with = |at: usize, new: &[u8]| [&bytes[..at], new, &bytes[at + new.len()..]].concat();
    for (file, cause) in [
        (bytes[..40].to_vec(), "JFR.dump"),
        (bytes[..1000].to_vec(), "JFR.dump"),
        (with(4, &[0, 0, 0, 9]), "version 0"),
        (with(8, &[1]), "1 GiB"),
        (with(56, &[0; 8]), "no clock"),
        (with(68, &[0]), "too short"),
        (with(68, &[0xff; 9]), "past its end"),
        ([bytes, &b"text"[..]].concat(), "followed by something else"),
        ([gzipped(&with(12, &[0x3f])[..68]), bomb()].concat(), "unpacks to more than"),
    ] {
        let error = parse(&file).unwrap_err();
        assert!(error.contains(cause), "{cause}: {error}");
    }
}

#[test]
fn a_diff_with_our_own_profile_leaves_out_what_the_jdk_does_not_record() {
    let (mut ours, recording) = (parse(&NEWEST.0).unwrap(), parse(&NEWEST.0).unwrap());
    (ours.run.imported_from, ours.run.waiting_at_least) = (None, false);
    ours.methods.push(Method { class: "JIT compiler".into(), kind: Kind::Jvm, ..Method::default() });
    ours.frames.push(Frame { parent: None, method: ours.methods.len() as u32 - 1, line: 0 });
    let [running, waiting] = [Running, Waiting].map(|it| *ours.samples_of(it).next().unwrap());
    ours.samples.push(Sample {
        frame: ours.frames.len() as u32 - 1,
        value: 60_000 * MS,
        samples: 0,
        ..running
    });
    ours.samples.push(Sample { value: 60_000 * MS, ..waiting });
    assert_eq!(Diff::new(("ours", &ours), ("recording", &recording)).unwrap().changes(), []);
}

/// Ours as another tool's, which is the same at each run.
fn without_stored_profile() -> Vec<u8> {
    let mut bytes = crate::build::bytes(&crate::jfr_write::recorded(), Format::Jfr);
    let name = bytes.windows(13).position(|it| it == b"pprof.Profile").unwrap();
    bytes[name] = b'q';
    bytes
}

#[test]
fn a_key_has_the_meaning_that_its_own_chunk_gives_it() {
    let first = without_stored_profile();
    let (mut second, name) =
        (first.clone(), first.windows(7).rposition(|it| it == "größe".as_bytes()).unwrap());
    second[name] = b'G';
    let profile = parse(&[&first[..], &second, &first].concat()).unwrap();
    let profile = Analysis::of(&profile);
    assert_eq!(["größe", "Größe"].map(|it| row(&profile, it).own(Running).weight()), [1200 * MS, 600 * MS]);
}

#[test]
fn a_servers_own_code_is_found_without_its_main() {
    let dispatcher = "org.springframework.web.method.support.InvocableHandlerMethod.doInvoke";
    let stacks = [
        "com.acme.web.Api.get com.acme.data.Cart.total org.h2.Table.scan",
        "org.springframework.boot.Health.get",
    ];
    let text = stacks.map(|it| format!("{dispatcher};{} 5\n", it.replace(' ', ";"))).concat();
    let profile = parse(text.as_bytes()).unwrap();
    assert!(
        Analysis::of(&profile)
            .own_code()
            .sentence()
            .unwrap()
            .starts_with("com.acme (the packages of the requests' handlers")
    );
}

proptest! {
    #![proptest_config(crate::build::seeded())]

    #[test]
    fn a_damaged_recording_is_refused_or_can_be_stored(edits in prop::collection::vec(any::<(Index, u8)>(), 1..4)) {
        static WHOLE: LazyLock<Vec<u8>> = LazyLock::new(without_stored_profile);
        let mut damaged = WHOLE.clone();
        edits.into_iter().for_each(|(place, byte)| *place.get_mut(&mut damaged) = byte);
        if let Ok(profile) = parse(&damaged) {
            prop_assert!(parsed(text(&profile, Format::Json).as_bytes()).is_ok());
        }
    }
}
