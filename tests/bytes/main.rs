//! Sampled bytes in real JVMs, against what those counted themselves.
#![cfg(target_os = "linux")]

use pprof_profile::{Analysis, GroupBy, Measure};
use pprof_testkit::stored::{Profile, only_scope, tables};
use pprof_testkit::{
    Jdk, Running, agent_flag, files_under, has_note, jar_flag, load_profile, maven_jar, pprof_jvm,
    repository, run, status_kb,
};
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

const CHEAP: [&str; 2] = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];

fn java(jdk: &Jdk, directory: &Path, flags: &[&str], program: &str) -> Command {
    let sources = files_under(repository("tests/bytes/programs"), "java");
    let mut java = jdk.java();
    java.current_dir(directory).args(flags).arg("-cp").arg(Jdk::all()[0].compile(&sources, &[]));
    java.args(format!("app.{program}").split(' '));
    java
}

/// The number that the program printed after each word.
fn printed(java: &mut Command) -> BTreeMap<String, u64> {
    let pair = |line: &str| {
        line.split_once(' ').and_then(|(word, number)| Some((word.into(), number.parse().ok()?)))
    };
    run(java).assert_success().stdout.lines().filter_map(pair).collect()
}

fn profiled(jdk: &Jdk, flags: &[&str], options: &str, program: &str) -> (Profile, BTreeMap<String, u64>) {
    let (directory, agent) = (tempfile::tempdir().unwrap(), agent_flag(&format!("file=p.json,{options}")));
    let printed = printed(&mut java(jdk, directory.path(), &[flags, &[&agent]].concat(), program));
    (load_profile(directory.path().join("p.json")), printed)
}

fn bytes(profile: &Profile, method: &str) -> Option<u64> {
    profile.methods.iter().find(|it| it.name == method && it.class.starts_with("app."))?.self_bytes
}

#[track_caller]
fn assert_near(estimate: Option<u64>, truth: u64, tolerance: f64, what: &str) {
    let ratio = estimate.unwrap_or(0) as f64 / truth as f64;
    assert!((ratio - 1.0).abs() < tolerance, "{what}: {estimate:?} for {truth}");
}

/// Each method allocates so many megabytes that chance makes 1.5% at most.
fn assert_true(jdk: &Jdk, flags: &[&str], options: &str, parts: &str) {
    let megabytes = if parts.contains("deep") { 2500 } else { 1000 };
    let (profile, truth) = profiled(jdk, flags, options, &format!("Sizes {megabytes} {parts}"));
    assert!(truth.len() >= 2);
    for (method, &truth) in &truth {
        assert_near(
            bytes(&profile, method),
            truth,
            if jdk.version < 17 { 0.15 } else { 0.1 },
            &format!("{method} on JDK {}, {flags:?}", jdk.version),
        );
    }
}

fn sampling_jdks() -> impl Iterator<Item = &'static Jdk> {
    Jdk::all().iter().filter(|it| it.version >= 11)
}

#[test]
fn bytes_are_true_for_objects_of_every_size() {
    // A small heap has small buffers, which many arrays do not fit in.
    sampling_jdks().for_each(|jdk| assert_true(jdk, &[CHEAP[1], "-Xmx32m"], "time", "sizes"));
}

#[test]
fn bytes_are_true_on_deep_stacks_of_which_few_are_read() {
    let Some(jdk) = Jdk::at_least(17) else { return };
    assert_true(jdk, &CHEAP, "sample", "sizes deep");
}

#[test]
fn bytes_are_true_where_large_arrays_are_seldom() {
    let Some(jdk) = Jdk::at_least(17) else { return };
    assert_true(jdk, &[CHEAP[1], "-Xmx32m"], "sample", "calm deep");
}

#[test]
fn bytes_are_true_on_short_lived_and_virtual_threads() {
    let Some(jdk) = Jdk::at_least(21) else { return };
    assert_true(jdk, &CHEAP, "sample", "threads virtual");
}

#[test]
#[ignore = "slow"]
fn bytes_are_true_under_every_collector() {
    for jdk in sampling_jdks() {
        for collector in ["Parallel", "G1", "Z", "Shenandoah"] {
            let flags = ["-XX:+UnlockExperimentalVMOptions", &format!("-XX:+Use{collector}GC"), "-Xmx256m"];
            if run(jdk.java().args(flags).arg("-version")).status.success() {
                assert_true(jdk, &flags, "time", "calm deep");
                assert_true(
                    jdk,
                    &flags,
                    "time",
                    if jdk.version < 21 { "sizes threads" } else { "sizes threads virtual" },
                );
            }
        }
    }
}

#[test]
fn a_sample_has_its_line_type_thread_and_scope() {
    let Some(jdk) = Jdk::at_least(11) else { return };
    let (profile, printed) =
        profiled(jdk, &CHEAP, "lines,alloc=8k,scope=app.Requests.small", "Requests labels");
    assert_near(bytes(&only_scope(&profile, "small"), "small"), printed["small"], 0.1, "the scope");
    let big = profile.methods.iter().find(|it| it.name == "big").unwrap();
    assert_near(big.lines[0].self_bytes, 200_000_000, 0.01, "the JDK's, at the line that called it");
    let profile = tables(&profile);
    let profile = Analysis::of(&profile);
    let of = |by, name, measure| {
        profile.by(by).iter().find(|it| profile.title(it.key) == name)?.own(measure).value()
    };
    assert_near(of(GroupBy::Thread, "worker", Measure::Bytes), 200_000_000, 0.01, "the thread");
    assert_near(of(GroupBy::Type, "app.Requests$Point", Measure::Objects), 1_000_000, 0.1, "the objects");
}

#[test]
fn no_object_is_held_and_no_collection_is_forced() {
    let Some(jdk) = Jdk::at_least(11) else { return };
    let (profile, printed) = profiled(jdk, &[CHEAP[1], "-Xms256m", "-Xmn128m"], "sample", "Requests forgets");
    assert!(bytes(&profile, "forgets") >= Some(20_000_000));
    assert_eq!((printed["collections"], printed["held"]), (0, 0));
}

#[test]
fn probes_leave_the_jit_free_to_remove_objects() {
    // Compiling in the foreground makes the second round run compiled code, on any machine.
    let (jdk, flags) = (Jdk::usual(), [CHEAP[1], "-Xbatch"]);
    let plain = printed(&mut java(jdk, &repository("."), &flags, "Requests escapes"))["warm"];
    assert!(plain < 1_000_000, "{plain}");
    assert_near(
        Some(profiled(jdk, &flags, "time", "Requests escapes").1["warm"]),
        plain,
        0.02,
        "with probes",
    );
}

#[test]
fn what_was_not_sampled_is_absent_and_the_profile_says_why() {
    let (profile, _) = profiled(Jdk::usual(), &[CHEAP[1], "-XX:-UseTLAB"], "time", "Requests labels");
    assert!(bytes(&profile, "big").is_none() && has_note(&profile, "UseTLAB"));
    for jdk in [&Jdk::all()[0], Jdk::usual()] {
        let options = if jdk.version < 11 { "time" } else { "alloc=off" };
        let (profile, _) = profiled(jdk, &CHEAP, options, "Requests labels");
        assert_eq!((bytes(&profile, "big"), has_note(&profile, "JDK 11")), (None, jdk.version < 11));
    }
}

#[test]
fn an_attach_has_bytes_and_leaves_the_sampler_to_the_next_agent() {
    let (Some(jdk), directory) = (Jdk::at_least(11), tempfile::tempdir().unwrap()) else { return };
    let Some(theirs) = async_profiler(jdk, directory.path()) else { return };
    let mut jvm = Running::start(&mut java(jdk, directory.path(), &CHEAP, "Requests serves"));
    jvm.wait_for("ready");
    let pid = jvm.pid().to_string();
    let mut attached = |round: u32| {
        let arguments = ["attach", &pid, "-o", "p.json", "--duration", "5m"];
        let mut attach = Running::start(pprof_jvm().current_dir(&directory).args(arguments));
        attach.wait_for("recording for");
        jvm.send_line("");
        jvm.wait_for(&format!("round {round}"));
        attach.signal("INT");
        attach.finish().assert_success();
        load_profile(directory.path().join("p.json"))
    };
    (1..=2).for_each(|round| assert_near(bytes(&attached(round), "big"), 200_000_000, 0.02, "attached"));
    let (library, options) = theirs.split_once('=').unwrap();
    run(jdk.command("jcmd").args([&pid, "JVMTI.agent_load", library, &format!("\"{options}\"")]))
        .assert_success();
    assert!(has_note(&attached(3), "another agent"));
}

/// Its library, and after `=` the options with which it profiles allocations.
fn async_profiler(jdk: &Jdk, directory: &Path) -> Option<String> {
    const LIBRARY: &str = "linux-x64/libasyncProfiler.so";
    let jar = maven_jar("tools.profiler:async-profiler:4.2")?;
    run(jdk.command("jar").current_dir(directory).arg("xf").arg(jar).arg(LIBRARY)).assert_success();
    Some(format!("{0}/{LIBRARY}=start,event=alloc,collapsed,file={0}/theirs", directory.display()))
}

#[test]
fn async_profiler_gets_the_sampler_in_either_order() {
    let (Some(jdk), directory) = (Jdk::at_least(11), tempfile::tempdir().unwrap()) else { return };
    let Some(theirs) = async_profiler(jdk, directory.path()) else { return };
    let (theirs, ours, jar) =
        (format!("-agentpath:{theirs}"), agent_flag("file=p.json"), jar_flag("file=p.json"));
    for agents in [[&*theirs, &ours], [&ours, &theirs], [&jar, &theirs]] {
        printed(&mut java(jdk, directory.path(), &[CHEAP, agents].concat(), "Requests labels"));
        let (profile, theirs) =
            (load_profile(directory.path().join("p.json")), directory.path().join("theirs"));
        assert!(has_note(&profile, "another agent") && bytes(&profile, "big").is_none(), "{agents:?}");
        assert!(fs::read_to_string(&theirs).unwrap().contains("Requests.big"), "{agents:?}");
        fs::remove_file(theirs).unwrap();
    }
}

#[test]
fn it_samples_beside_the_flight_recorder() {
    let (Some(jdk), directory) = (Jdk::at_least(17), tempfile::tempdir().unwrap()) else { return };
    let file = directory.path().join("theirs.jfr");
    let flag = format!("-XX:StartFlightRecording=settings=profile,filename={}", file.display());
    let (profile, _) = profiled(jdk, &[CHEAP[0], CHEAP[1], &flag], "time", "Requests labels");
    assert_near(bytes(&profile, "big"), 200_000_000, 0.02, "beside JFR");
    let events = run(jdk.command("jfr").args(["print", "--events", "jdk.ObjectAllocationSample"]).arg(file));
    assert!(events.assert_success().stdout.contains("app.Requests.big"), "{events}");
}

/// As much as ten minutes at 1 GB/s.
#[test]
#[ignore = "slow"]
fn the_agents_memory_stays_flat() {
    let (Some(jdk), directory) = (Jdk::at_least(11), tempfile::tempdir().unwrap()) else { return };
    let flags =
        [CHEAP[1], "-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch", &agent_flag("file=p.json,slots=1000")];
    let mut jvm = Running::start(&mut java(jdk, directory.path(), &flags, "Requests serves"));
    let mut resident_kb = |rounds: std::ops::RangeInclusive<u32>| {
        rounds.clone().for_each(|_| jvm.send_line(""));
        rounds.step_by(100).for_each(|round| jvm.wait_for(&format!("round {} ", round + 99)));
        status_kb(&fs::read_to_string(format!("/proc/{}/status", jvm.pid())).unwrap(), "VmRSS:").unwrap()
    };
    let (early, late) = (resident_kb(1..=300), resident_kb(301..=3000));
    println!("{early} kB after 60 GB, and {late} kB after 600 GB");
    assert!(late < early + 4096);
}
