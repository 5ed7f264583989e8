//! Feeds fixed samples into the sink, and reads the profile that comes of them.

use super::builder::Builder;
use super::stacks::Stacks;
use crate::methods::Methods;
use crate::probe::Probes;
use crate::record::{Recorder, SharedRecorder};
use crate::sample::{Activity, Frame, Pauses, Sample, Sink, Stack};
use crate::session::Findings;
use crate::support::forever;
use crate::threads::{LiveThread, Threads};
use pprof_native::thread::OsThread;
use pprof_options::{Loader, Options};
use pprof_profile::stored::{Method, Profile};
use pprof_profile::{Kind, Run, Wait};
use std::time::{Duration, Instant};

const RUNS: Activity = Activity::Running;

fn waits(kind: Wait, idle: bool) -> Activity {
    Activity::Waiting { kind, lock: (kind == Wait::Lock).then(|| "app.Till".into()), idle }
}

/// Each sample has its thread's name, its frames as `app.A.main:12` or `?` if unwalked, and its milliseconds.
fn profile_of(options: &str, samples: &[(&str, &str, u64, Activity)]) -> Profile {
    let (methods, threads) = (forever(Methods::default()), forever(Threads::default()));
    let probes = forever(Probes::new(threads));
    let sink = SharedRecorder::new(Recorder::new(methods, threads, probes, forever(Pauses::default())));
    let options = Options::parse(options).unwrap();
    sink.lock().configure(&options);
    sink.lock().start();
    let frame = |text: &str| {
        let (name, line) =
            text.split_once(':').map_or((text, 0), |(name, line)| (name, line.parse().unwrap()));
        let (class, name) = name.rsplit_once('.')?;
        let loader = if class.starts_with("java.") { Loader::Jdk } else { Loader::System };
        Some(Frame { method: methods.lock().register(class, name, "()V", loader)?, line })
    };
    let mut start = Instant::now();
    for ((name, stack, millis, activity), id) in samples.iter().cloned().zip(0..) {
        let (thread, weight_ns) = (&LiveThread::new(id, OsThread(0), name), millis * 1_000_000);
        let frames: Option<Vec<_>> = stack.split_whitespace().map(frame).collect();
        let stack = frames.as_deref().map_or(Stack::Unwalked, Stack::Frames);
        sink.take(&Sample {
            unmounted: None,
            thread,
            stack,
            start,
            weight_ns,
            activity,
            scope: 0,
            entry: 0,
            precision: crate::sample::Precision::Exact,
            seen_at: start,
        });
        sink.lock().retire(thread, None);
        start += Duration::from_millis(millis);
    }
    let (recorder, registry, findings) = (sink.lock(), methods.lock().snapshot(), Findings::default());
    let unwalked_samples = recorder.recording.unwalked_samples;
    let run = Run { mode: options.mode, unwalked_samples, ..Run::default() };
    let ending = recorder.ending();
    let mut builder = Builder::new(run, (&recorder.recording, &ending), &registry, &findings, probes);
    builder.add_calls();
    Stacks::new(&mut builder).add_all(&[], None);
    builder.profile.join_rows();
    Profile::from(&builder.profile)
}

/// Each row's self, total and waiting milliseconds, by name.
fn rows(profile: &Profile) -> Vec<(&str, [u64; 3])> {
    fn row(it: &Method) -> (&str, [u64; 3]) {
        let figures = [it.self_ns, it.total_ns, it.self_waiting_ns].map(|ns| ns / 1_000_000);
        (if it.name.is_empty() { &it.class } else { &it.name }, figures)
    }
    let mut rows: Vec<_> = profile.methods.iter().map(row).collect();
    rows.sort();
    rows
}

const ENGINE: [(&str, &str, u64, Activity); 3] = [
    ("main", "app.A.main:3 lib.E.run:9 java.lang.System.nanoTime", 60, RUNS),
    ("main", "app.A.main:3 lib.E.run:10 app.A.back:20", 20, RUNS),
    ("main", "app.A.main:4 java.util.Arrays.sort:1", 5, RUNS),
];

#[test]
fn excluded_time_goes_to_its_package_or_to_the_caller() {
    let by_package = profile_of("exclude=lib", &ENGINE);
    assert_eq!(rows(&by_package), [("back", [20, 20, 0]), ("lib", [60, 80, 0]), ("main", [5, 85, 0])]);
    let by_caller = profile_of("exclude=lib,excluded=caller", &ENGINE);
    assert_eq!(rows(&by_caller), [("back", [20, 20, 0]), ("main", [65, 85, 0])]);
}

#[test]
fn a_line_has_its_own_time_and_that_of_its_calls() {
    let profile = profile_of("", &ENGINE);
    let main = profile.methods.iter().find(|method| method.name == "main").unwrap();
    let lines: Vec<_> = main.lines.iter().map(|it| (it.line, it.self_ns, it.total_ns)).collect();
    assert_eq!(lines, [(3, 0, 80_000_000), (4, 5_000_000, 5_000_000)]);
    let insides: Vec<_> = profile.states.iter().filter_map(|state| state.inside.as_deref()).collect();
    assert_eq!(insides, ["java.lang.System.nanoTime", "java.util.Arrays.sort"]);
}

#[test]
fn a_request_that_waits_counts_and_an_idle_pool_does_not() {
    let profile = profile_of(
        "",
        &[
            ("pool-1", "app.Pool.work app.A.pay:7", 30, waits(Wait::Lock, false)),
            ("pool-2", "app.Pool.work", 900, waits(Wait::Park, true)),
            ("Finalizer", "java.lang.Object.wait", 900, waits(Wait::ObjectWait, false)),
        ],
    );
    assert_eq!(profile.methods.iter().map(|it| it.self_waiting_ns).sum::<u64>(), 30_000_000);
    let idle = profile.place_times.iter().filter(|it| profile.states[it.state as usize].idle);
    assert_eq!(idle.map(|it| it.ns).sum::<u64>(), 1_800_000_000);
    assert!(profile.states.iter().any(|state| state.lock.as_deref() == Some("app.Till")));
    assert_eq!(profile.timeline.unwrap().tracks.iter().map(|it| &it.name).collect::<Vec<_>>(), ["pool-1"]);
}

#[test]
fn a_stack_that_was_not_walked_is_counted_and_charged_to_no_method() {
    let profile = profile_of("", &[("main", "app.A.main", 9, RUNS), ("main", "?", 1, RUNS)]);
    assert_eq!(rows(&profile), [("main", [9, 9, 0]), ("unwalked stack", [1, 1, 0])]);
    assert_eq!((profile.run.unwalked_samples, profile.methods[1].kind), (1, Kind::Jvm));
}

#[test]
fn other_threads_and_what_is_outside_a_root_leave_nothing_behind() {
    let samples = [
        ("worker", "app.A.loop app.A.handle app.A.step", 7, RUNS),
        ("worker", "app.A.loop app.A.step", 50, RUNS),
        ("other", "app.A.handle app.A.unseen", 50, RUNS),
    ];
    let profile = profile_of("threads=work*,root=app.A.handle", &samples);
    assert_eq!(rows(&profile), [("handle", [0, 7, 0]), ("step", [7, 7, 0])]);
}
