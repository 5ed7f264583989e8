//! Threads that wait.

use crate::{Run, Stretch};
use pprof_profile::Wait;
use pprof_testkit::{Jdk, has_note};

const LOCKS: &str = "java.util.concurrent.locks";

/// Where the thread spent most of its time.
fn longest<'a>(run: &'a Run, thread: &str) -> Stretch<'a> {
    let waits =
        run.stretches().into_iter().filter(|it| it.state.waiting.is_some_and(|kind| kind != Wait::Cpu));
    waits
        .filter(|it| it.thread == thread)
        .max_by_key(|it| it.ns)
        .unwrap_or_else(|| panic!("{thread} never waits"))
}

pub fn check(run: &Run, monitors_class: Option<&str>, label: &str) {
    // The JVM's own trace of an interpreted method gives the line after `synchronized`.
    assert_eq!(longest(run, "two lines").frames.last().unwrap(), "app.Waits.twoLines:89", "{label}");
    for line in run.output.stdout.lines().filter(|line| !line.starts_with("two lines")) {
        let (thread, frames) = line.split_once(';').unwrap();
        // JDK 8 shows the classes of lambdas in the traces of other threads.
        let expected: Vec<_> = frames.split(';').filter(|frame| !frame.contains("$$Lambda")).collect();
        assert_eq!(longest(run, thread).frames, expected, "{label}");
    }
    for (thread, kind, lock) in [
        ("monitor", Wait::Lock, monitors_class.map(String::from)),
        ("lock", Wait::Lock, Some(format!("{LOCKS}.ReentrantLock"))),
        ("read lock", Wait::Lock, Some(format!("{LOCKS}.ReentrantReadWriteLock$ReadLock"))),
        ("latch", Wait::Park, None),
        ("queue", Wait::Park, None),
        ("sleep", Wait::Sleep, None),
        ("wait", Wait::ObjectWait, None),
        ("socket", Wait::Native, None),
        ("pool", Wait::Park, None),
    ] {
        let Stretch { state, ns, .. } = longest(run, thread);
        assert_eq!(
            (state.waiting, &state.lock, state.idle),
            (Some(kind), &lock, thread == "pool"),
            "{label} {thread}"
        );
        assert!(ns > 250_000_000 && ns <= run.profile.run.duration_ns, "{label} {thread}: {ns}");
    }
}

#[test]
fn each_wait_has_its_kind_and_the_stack_that_the_jvm_gives() {
    for jdk in Jdk::all() {
        let run = Run::of(jdk, &["-Xbatch"], "", &["Waits"]);
        run.assert_walked(0.98);
        check(&run, Some("app.Waits$Ledger"), &format!("JDK {}", jdk.version));
    }
}

#[test]
fn a_monitors_class_is_found_however_objects_are_laid_out() {
    let Some(jdk) = Jdk::at_least(25) else { return };
    for flags in [
        ["-XX:+UseZGC", "-XX:+UseCompactObjectHeaders"],
        ["-XX:+UseSerialGC", "-XX:-UseCompressedOops"],
        ["-XX:+UnlockDiagnosticVMOptions", "-XX:+UseObjectMonitorTable"],
    ] {
        check(&Run::of(jdk, &flags, "", &["Waits"]), Some("app.Waits$Ledger"), flags[0]);
    }
}

#[test]
fn jvmti_gives_the_same_stacks_and_the_profile_says_where_they_are_from() {
    let run = Run::of(Jdk::usual(), &[], "probe=portable", &["Waits"]);
    assert!(
        has_note(&run.profile, "Stacks come from JVMTI, because probe=portable"),
        "{:?}",
        run.profile.notes
    );
    check(&run, None, "JVMTI");
}

#[test]
fn a_wait_is_idle_if_it_opens_the_loop_of_a_worker() {
    let cases = Jdk::all().iter().map(|jdk| (jdk, "mode=sample"));
    for (jdk, options) in
        cases.chain(["mode=lines", "mode=graph", "probe=portable"].map(|it| (Jdk::usual(), it)))
    {
        let run = Run::of(jdk, &[], options, &["Workers"]);
        let names = run.profile.threads.iter().map(|it| it.name.as_str()).filter(|name| name.contains(": "));
        let (right, wrong): (Vec<_>, Vec<_>) =
            names.partition(|name| longest(&run, name).state.idle == name.starts_with("idle"));
        assert_eq!((right.len(), wrong), (13, vec![]), "JDK {} {options}", jdk.version);
    }
}

#[test]
fn an_allocation_stall_is_a_wait_for_the_collector_and_a_wait_for_a_class_is_not() {
    let Some(jdk) = Jdk::at_least(17) else { return };
    let run = Run::of(jdk, &["-XX:+UseZGC", "-Xmx64m", "-Xlog:gc"], "interval=1ms", &["Stalls"]);
    let stall =
        |line: &str| line.split_once("Allocation Stall (main) ")?.1.strip_suffix("ms")?.parse::<f64>().ok();
    let logged_ms: f64 = run.output.stdout.lines().filter_map(stall).sum();
    let ms = |frame, kind| {
        let stretches =
            run.stretches().into_iter().filter(|it| it.state.waiting == Some(kind) && it.has(frame));
        stretches.map(|it| it.ns as f64 / 1e6).sum::<f64>()
    };
    let stalled_ms = ms("app.Stalls.allocate", Wait::GcStall);
    assert!((0.6..1.3).contains(&(stalled_ms / logged_ms)), "{stalled_ms} of {logged_ms}");
    let [in_jvm, stalled] = [Wait::Jvm, Wait::GcStall].map(|kind| ms("app.Stalls.initialise", kind));
    assert!(in_jvm > 4.0 * stalled, "{in_jvm} {stalled}");
}

#[test]
fn the_timeline_shows_no_thread_running_in_a_pause() {
    let run = Run::of(Jdk::usual(), &["-XX:+UseSerialGC", "-Xmx64m"], "", &["Busy", "garbage", "500"]);
    let (timeline, pauses) = (run.profile.timeline.as_ref().unwrap(), &run.profile.gc_pauses);
    let pauses: Vec<_> = pauses.iter().filter(|it| it.duration_ns > timeline.interval_ns / 4).collect();
    let running: Vec<_> = timeline.tracks.iter().flat_map(|it| &it.slices).filter(|it| !it.waiting).collect();
    assert!(pauses.len() > 10 && running.iter().map(|it| it.duration_ns).sum::<u64>() > 400_000_000);
    for (pause, slice) in pauses.iter().flat_map(|pause| running.iter().map(move |slice| (pause, slice))) {
        let is_before = slice.start_ns + slice.duration_ns <= pause.start_ns;
        assert!(is_before || slice.start_ns >= pause.start_ns + pause.duration_ns, "{slice:?} in {pause:?}");
    }
}

#[test]
fn a_thread_that_the_collector_stops_is_not_running_under_any_collector() {
    let jdk = Jdk::all().last().unwrap();
    let concurrent = ["-XX:+UseZGC", "-XX:+UseShenandoahGC"];
    for collector in ["-XX:+UseSerialGC", "-XX:+UseParallelGC", "-XX:+UseG1GC"].into_iter().chain(concurrent)
    {
        if !pprof_testkit::run(jdk.java().args([collector, "-version"])).status.success() {
            pprof_testkit::skip(&format!("JDK {} lacks {collector}", jdk.version));
            continue;
        }
        let run = Run::of(jdk, &[collector, "-Xmx64m"], "interval=1ms", &["Busy", "garbage", "150"]);
        run.assert_walked(0.98);
        assert!(run.under("app.Busy.garbage") > 100e6, "{collector}");
        assert!(run.running_ns(|it| it.thread == "main") <= run.printed("main") + 10e6, "{collector}");
        let paused = |it: &Stretch| it.state.waiting == Some(Wait::GcPause) && it.has("app.Busy.garbage");
        assert!(concurrent.contains(&collector) || run.stretches().iter().any(paused), "{collector}");
    }
}
