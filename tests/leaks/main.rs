//! `live`: what survives, and the finding on what keeps growing.

use pprof_testkit::stored::Profile;
use pprof_testkit::{
    Jdk, Output, agent_flag, has_note, load_profile, maven_jars, pprof_jvm, repository, run, run_within,
};
use std::time::{Duration, UNIX_EPOCH};

struct Run {
    output: Output,
    profile: Profile,
    /// Of the stored profile's report: each finding on memory, in one line.
    findings: Vec<String>,
}

fn record(jdk: &Jdk, flags: &[&str], libraries: &str, program: &[&str]) -> Run {
    let classes = jdk.compile(&[repository(format!("tests/leaks/{}.java", program[0]))], &["-cp", libraries]);
    let (directory, mut java) = (tempfile::tempdir().unwrap(), jdk.java());
    java.arg(format!("-Dlaunched={}", UNIX_EPOCH.elapsed().unwrap().as_millis()));
    // Its 12 MB leak then has 750 samples, so that chance moves the rate by 5%.
    let distance = if program[0] == "Leaky" { "alloc=16k," } else { "" };
    java.current_dir(&directory).args(flags).arg(agent_flag(&format!("live,{distance}file=p.json")));
    java.args(["-cp", &format!("{}:{libraries}", classes.display()), &format!("app.{}", program[0])]);
    let output = run_within(java.args(&program[1..]), Duration::from_secs(600));
    let report = run(pprof_jvm().current_dir(&directory).args(["report", "p.json"]));
    let text = report.assert_success().stdout.replace("\n     ", " ");
    let findings = text.lines().filter(|it| it.contains(". Leak: ") || it.contains(". Out of memory: "));
    let findings = findings.map(|it| it.trim().into()).collect();
    Run { findings, profile: load_profile(directory.path().join("p.json")), output }
}

/// The bytes after these words: `4.00 MB`.
fn bytes_after(sentence: &str, words: &str) -> f64 {
    let mut rest = sentence.split_once(words).unwrap_or_else(|| panic!("{sentence}")).1.split_whitespace();
    let (number, unit) = (rest.next().unwrap().parse::<f64>().unwrap(), rest.next().unwrap());
    number * 1e3f64.powi(["B", "kB", "MB", "GB"].iter().position(|it| unit.starts_with(it)).unwrap() as i32)
}

/// Runs `check` under each collector of the JDK at once, since the programs mostly sleep.
fn under_each_collector(jdk: &Jdk, flags: &[&str], check: impl Fn(&[&str]) + Sync) {
    std::thread::scope(|threads| {
        let stopping = ["-XX:+UseSerialGC", "-XX:+UseParallelGC"].map(|it| vec![it]);
        for collector in stopping.into_iter().chain(jdk.concurrent_collectors()) {
            threads.spawn(|| check(&[collector, flags.to_vec()].concat()));
        }
    });
}

fn check_leaky(jdk: &Jdk, ending: &str) {
    // Much is promoted, and the old generation never fills.
    under_each_collector(jdk, &["-Xms200m", "-Xmx200m", "-Xmn4m", "-XX:TieredStopAtLevel=1"], |flags| {
        let run = record(jdk, flags, ".", &["Leaky", ending]);
        let label =
            format!("JDK {} {ending} {flags:?}: {:#?} {:?}", jdk.version, run.findings, run.profile.notes);
        if ending == "local" {
            let is_doubted = has_note(&run.profile, "may be garbage");
            return assert!(
                run.findings.is_empty() && (is_doubted || flags[0] != "-XX:+UseSerialGC"),
                "{label}"
            );
        }
        let [finding] = &run.findings[..] else { panic!("{label}") };
        assert!(finding.starts_with("1. Leak: Leaky.make (Leaky.java:18) allocates byte[]"), "{label}");
        assert!(finding.contains("from Leaky.leak (Leaky.java:20) ← Leaky.main"), "{label}");
        let rate: f64 = run.output.assert_success().stdout.lines().last().unwrap().parse().unwrap();
        assert!((0.7..1.3).contains(&(bytes_after(finding, "piles up at") / rate)), "{rate} {label}");
        // The leak, the three caches and the weak map's keys in use.
        let live =
            run.profile.methods.iter().find(|it| it.name == "make").unwrap().live_bytes.unwrap() as f64;
        let share = live / f64::from(3016 * (4000 + 2000 + 1600 + 600 + 500));
        assert!(ending != "closes" || (0.75..1.25).contains(&share), "{share} {label}");
    });
}

#[test]
fn a_leak_is_told_from_caches_and_garbage_by_the_collections_of_the_whole_heap() {
    Jdk::at_least(11).inspect(|jdk| check_leaky(jdk, "closes"));
}

#[test]
fn a_leak_is_found_at_the_end_though_the_old_generation_was_never_collected() {
    Jdk::at_least(25).inspect(|jdk| check_leaky(jdk, "keeps"));
}

#[test]
fn what_may_be_garbage_is_no_leak() {
    Jdk::at_least(21).inspect(|jdk| check_leaky(jdk, "local"));
}

fn check_exhaustion(jdk: &Jdk, flags: &[&str]) {
    let run = record(jdk, flags, ".", &["Exhausts"]);
    let label = format!("JDK {} {flags:?}: {:?} {}", jdk.version, run.findings, run.output);
    let first = run.findings.first().unwrap_or_else(|| panic!("{label}"));
    assert!(
        first.starts_with("1. Out of memory: Exhausts.hoard (Exhausts.java:10) allocates int[]"),
        "{label}"
    );
    assert!(!run.output.stdout.contains("jvmti") && !run.output.stdout.contains("WARNING"), "{label}");
    let hoarded: f64 = run.output.stdout.lines().rev().find_map(|it| it.parse().ok()).unwrap();
    assert!((0.75..1.25).contains(&(bytes_after(first, "held") / hoarded)), "{label}");
}

#[test]
fn a_run_that_exhausts_the_heap_opens_with_what_held_it() {
    let Some(jdk) = Jdk::at_least(11) else { return };
    for flag in ["-Xcheck:jni", "-XX:+ExitOnOutOfMemoryError", "-XX:OnOutOfMemoryError=kill -9 %p"] {
        check_exhaustion(jdk, &["-Xmx64m", "-XX:+UseG1GC", flag]);
    }
}

#[test]
#[ignore = "slow"]
fn all_that_holds_on_each_jdk() {
    for jdk in Jdk::all().iter().filter(|jdk| jdk.version >= 11) {
        ["closes", "keeps", "once", "local"].into_iter().for_each(|ending| check_leaky(jdk, ending));
        under_each_collector(jdk, &["-Xmx64m"], |flags| check_exhaustion(jdk, flags));
    }
}

#[test]
#[ignore = "slow"]
fn a_published_leak_is_named_and_its_fix_is_silent() {
    let Some(jdk) = Jdk::at_least(11) else { return };
    for (library, versions, program, names) in [
        ("org.jsoup:jsoup", ["1.18.3", "1.19.1"], "Selects", "Selects.main (Selects.java:13)"),
        ("io.micrometer:micrometer-core", ["1.6.1", "1.6.2"], "Meters", "Meters.main (Meters.java:15)"),
    ] {
        let [leaky, fixed] = versions.map(|version| {
            let jars = std::env::join_paths(maven_jars(&[&format!("{library}:{version}")])?).unwrap();
            let run = record(jdk, &[], jars.to_str().unwrap(), &[program]);
            run.output.assert_success();
            println!("{library}:{version}: {:#?}", run.findings);
            Some(run.findings)
        });
        let Some((leaky, fixed)) = leaky.zip(fixed) else { return };
        assert!(leaky.len() == 1 && leaky[0].contains(names) && fixed.is_empty());
    }
}
