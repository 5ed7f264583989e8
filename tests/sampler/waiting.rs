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
    assert_eq!(longest(run, "two lines").frames.last().unwrap(), "app.Waits.twoLines:87", "{label}");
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
    for flags in
        [["-XX:+UseZGC", "-XX:+UseCompactObjectHeaders"], ["-XX:+UseSerialGC", "-XX:-UseCompressedOops"]]
    {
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
