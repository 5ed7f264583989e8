//! Code that no method's table describes: intrinsics, barriers, foreign calls and the return barrier.

use crate::Run;
use pprof_testkit::{Jdk, agent_flag, load_profile, repository, run_within, skip};
use std::time::Duration;

const C2: &[&str] = &["-XX:-TieredCompilation", "-XX:CompileThreshold=1000"];
const C1: &[&str] = &["-XX:TieredStopAtLevel=1"];

fn record(jdk: &Jdk, flags: &[&str], mode: &str, program: &str) -> Run {
    let sources = ["Phases", program].map(|name| repository(format!("tests/sampler/stubs/{name}.java")));
    // Foreign functions are a preview in JDK 21.
    let preview: &[&str] = if jdk.version == 21 { &["--enable-preview", "--release=21"] } else { &[] };
    let (classes, directory) = (jdk.compile(&sources, preview), tempfile::tempdir().unwrap());
    let mut java = jdk.java();
    // No phase is to spend its time in page faults, or in the interpreter while the JIT queues for a CPU.
    java.args(["-Xbatch", "-Xms128m", "-Xmx128m", "-XX:+AlwaysPreTouch"]).args(preview.first()).args(flags);
    java.current_dir(&directory).arg(agent_flag(&format!("{mode},frames=all,interval=500us,file=p.json")));
    // Chance moves some 3 ms from one phase to the next.
    java.arg("-cp").arg(classes).args([&format!("app.{program}"), "200"]);
    let output = run_within(&mut java, Duration::from_secs(600));
    output.assert_success();
    Run { profile: load_profile(directory.path().join("p.json")), output }
}

/// Each phase's method must get the CPU time that the program measured, though it is inlined into its caller.
fn check_phases(jdk: &Jdk, flags: &[&str], mode: &str, program: &str) {
    let run = record(jdk, flags, mode, program);
    let phases: Vec<_> = run.output.stdout.lines().map(|line| line.split(' ').next().unwrap()).collect();
    let share = |phase: &str| {
        let frame = format!("app.{program}.{phase}:");
        run.running_ns(|it| it.has(&frame) && !it.has("app.Phases.warmUp") && it.frames[0].contains(".main:"))
            / run.printed(&format!("{phase} "))
    };
    let shares = phases.iter().map(|phase| (phase, share(phase)));
    let wrong: Vec<_> = shares.filter(|(_, share)| !(0.8..1.2).contains(share)).collect();
    assert!(phases.len() >= 4 && wrong.is_empty(), "JDK {} {flags:?} {mode}: {wrong:?}", jdk.version);
    run.assert_walked(0.98);
}

pub fn with_virtual_threads() -> Vec<&'static Jdk> {
    Jdk::at_least(21).map_or(Vec::new(), |_| Jdk::all().iter().filter(|jdk| jdk.version >= 21).collect())
}

#[test]
fn an_intrinsics_time_goes_to_the_method_that_calls_it() {
    check_phases(Jdk::all().last().unwrap(), C2, "time", "Intrinsics");
}

#[test]
fn a_barriers_time_goes_to_the_method_that_loads_or_stores() {
    let Some(jdk) = Jdk::at_least(21) else { return };
    for collector in jdk.concurrent_collectors() {
        check_phases(jdk, &[&collector, C2].concat(), "time", "Barriers");
    }
}

#[test]
fn foreign_calls_and_the_calls_back_keep_their_callers() {
    for jdk in with_virtual_threads() {
        check_phases(jdk, C2, "sample", "Foreign");
    }
}

/// JDK 22 describes the frames on the heap as the first updates of JDK 21 do.
#[test]
fn a_resumed_virtual_thread_has_its_whole_stack() {
    let older = std::env::var_os("PPROF_TEST_JDK_22").map(|home| Jdk { home: home.into(), version: 22 });
    if older.is_none() {
        skip("PPROF_TEST_JDK_22 names no JDK");
    }
    for jdk in with_virtual_threads().into_iter().chain(&older) {
        let run = record(
            jdk,
            &["-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,*::descend"],
            "sample",
            "Resumed",
        );
        run.assert_walked(0.9);
        let computing: Vec<_> =
            run.stretches().into_iter().filter(|it| it.has("app.Resumed.compute")).collect();
        assert!(!computing.is_empty(), "JDK {}", jdk.version);
        for stretch in computing {
            let depth =
                stretch.frames.iter().filter(|frame| frame.starts_with("app.Resumed.descend")).count();
            assert_eq!(depth, 41, "JDK {}", jdk.version);
        }
    }
}

#[test]
#[ignore = "slow: each JDK, compiler and collector"]
fn every_stub_has_its_caller_in_each_tier_of_code() {
    let ways = [(C2, "sample"), (C2, "time"), (C1, "time")];
    for (jdk, (tier, mode)) in Jdk::all().iter().flat_map(|jdk| ways.map(|way| (jdk, way))) {
        check_phases(jdk, tier, mode, "Intrinsics");
        for collector in jdk.concurrent_collectors() {
            check_phases(jdk, &[&collector, tier].concat(), mode, "Barriers");
        }
        if jdk.version >= 21 {
            check_phases(jdk, tier, mode, "Foreign");
        }
    }
}
