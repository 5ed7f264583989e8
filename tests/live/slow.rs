//! The long runs: `cargo test --test live -- --ignored --nocapture --test-threads 1`.

use crate::hunt::{PROVABLE, PROVE, verdict};
use crate::target::{Target, assert_says};
use pprof_testkit::{Jdk, Running, calls, class_path, maven_jars, repository, status_kb};
use std::time::{Duration, Instant};

fn jdks() -> impl Iterator<Item = &'static Jdk> {
    [8, 17, 25].into_iter().filter_map(Jdk::exactly)
}

#[test]
#[ignore = "slow"]
fn twenty_hunts_name_the_planted_method() {
    for jdk in jdks() {
        let mut times = Vec::new();
        for (kind, class) in PROVABLE.into_iter().cycle().take(20) {
            let mut target = Target::planted(jdk, kind);
            let start = Instant::now();
            let output = target.run("hunt", &PROVE);
            times.push(start.elapsed());
            assert_says(output.assert_success(), &verdict(class));
            assert_eq!(target.ask(0), "right");
            target.assert_undisturbed();
        }
        times.sort();
        let in_time = times.iter().filter(|time| **time <= Duration::from_secs(30)).count();
        println!(
            "JDK {}: 20 of 20, {in_time} within 30 s; median {:.1?}, longest {:.1?}",
            jdk.version, times[10], times[19]
        );
    }
}

fn resident_mb(target: &Target) -> u64 {
    status_kb(&target.proc_file("status"), "VmRSS:").unwrap() / 1024
}

#[test]
#[ignore = "slow"]
fn a_hundred_attaches_fail_no_request_to_tomcat() {
    let Some(mut jars) = maven_jars(&["org.apache.tomcat.embed:tomcat-embed-core:9.0.98"]) else { return };
    let flags =
        ["-source", "8", "-target", "8", "-cp", class_path(&jars).to_str().unwrap()].map(String::from);
    let source = repository("tests/live/programs/Shop.java");
    jars.push(Jdk::all()[0].compile(&[source], &flags.each_ref().map(String::as_str)));
    for jdk in jdks() {
        let shop = |words: &[&str]| {
            let mut java = jdk.java();
            // With a fixed heap, a change in resident memory is not the heap's.
            java.args(["-Xms128m", "-Xmx128m", "-XX:+AlwaysPreTouch", "-cp"]).arg(class_path(&jars));
            java.arg("live.Shop").args(words);
            java
        };
        let base = tempfile::tempdir().unwrap();
        let server = Target::start(&mut shop(&["serve", base.path().to_str().unwrap()]));
        let mut load =
            Running::start(&mut shop(&["load", server.process.stdout().split(' ').next().unwrap()]));
        load.wait_for("ready");
        let (mut resident, mut counted) = (Vec::new(), 0);
        for cycle in 1..=100 {
            let mode = ["count", "time", "graph", "exact"][cycle % 4];
            let parts = [
                "*",
                "live:org.apache.catalina.core",
                "live:org.apache.coyote",
                "live:javax.servlet",
                "live",
            ];
            let arguments =
                ["--duration", "500ms", "-o", "p.json", "--mode", mode, "--include", parts[cycle % 5]];
            server.run("attach", &arguments).assert_success();
            counted += calls(&server.profile("p.json"), "live.Shop$Square.doPost");
            if cycle % 20 == 0 {
                resident.push(resident_mb(&server));
            }
        }
        let output = load.finish();
        assert_says(output.assert_success(), " requests, 0 failed");
        assert!(counted > 0);
        let totals = output.stdout.lines().last().unwrap();
        println!(
            "JDK {}: {totals}, {counted} of them profiled; resident MB after every 20 attaches: {resident:?}",
            jdk.version
        );
    }
}

#[test]
#[ignore = "slow"]
fn cost_before_and_after_an_attach() {
    for jdk in jdks() {
        let mut target = Target::planted(jdk, "saturated");
        let before = target.ask(3);
        let attach = target.record(&["--mode", "graph"]);
        let during = target.ask(3);
        attach.signal("INT");
        attach.finish().assert_success();
        let (_compiling, after) = (target.ask(2), target.ask(3));
        assert!(calls(&target.profile("p.json"), "live.Planted.mix") > 0);
        println!("JDK {}: CPU µs a round: {before} before, {during} during, {after} after", jdk.version);
    }
}
