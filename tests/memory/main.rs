//! What the agent adds to resident memory, at one size and at ten times that size. Linux only.
#![cfg(target_os = "linux")]

mod generated;

use pprof_testkit::{Jdk, Running, agent_flag, calls, load_profile, repository, status_kb};
use std::time::Duration;
use std::{fs, thread};

/// In MB.
struct Resident {
    at_end_of_main: f64,
    /// Includes writing the profile.
    peak: f64,
}

fn megabytes(status: &str, field: &str) -> Option<f64> {
    Some(status_kb(status, field)? as f64 / 1024.0)
}

fn measure(scenario: &str, size: u32, probed: bool) -> Resident {
    let jdk = Jdk::usual();
    let sources = ["tests/memory/Grow.java", "testapps/support/BytesLoader.java"].map(repository);
    let directory = tempfile::tempdir().unwrap();
    let mut java = jdk.java();
    let mode = if scenario == "scattered" { "count" } else { "graph" };
    java.current_dir(&directory).args(probed.then(|| agent_flag(&format!("{mode},file=profile.json"))));
    // The heap is resident from the start, and unloading keeps the metaspace small, so that neither is noise.
    java.args(["-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch", "-XX:+UseSerialGC", "-cp"]);
    let mut jvm =
        Running::start(java.arg(jdk.compile(&sources, &[])).args(["Grow", scenario, &size.to_string()]));
    let mut peak = 0.0;
    while !jvm.has_ended() {
        let status = fs::read_to_string(format!("/proc/{}/status", jvm.pid())).unwrap_or_default();
        peak = megabytes(&status, "VmHWM:").unwrap_or(peak);
        thread::sleep(Duration::from_millis(1));
    }
    let at_end_of_main = megabytes(&jvm.finish().assert_success().stdout, "VmRSS:").unwrap();
    if probed {
        assert_eq!(calls(&load_profile(directory.path().join("profile.json")), "Grow.unit"), u64::from(size));
    }
    Resident { at_end_of_main, peak }
}

/// Prints the figures, and checks how much more the agent holds at ten times the size.
fn assert_growth_below(limit_mb: f64, scenario: &str, size: u32) {
    let [small, large] = [size, 10 * size].map(|size| {
        let (plain, probed) = (measure(scenario, size, false), measure(scenario, size, true));
        let (held, peak) = (probed.at_end_of_main - plain.at_end_of_main, probed.peak - plain.peak);
        println!("{size} {scenario}: {held:+.1} MB while running, {peak:+.1} MB at the peak");
        held
    });
    assert!(large - small < limit_mb, "grew by {:.1} MB", large - small);
}

#[test]
#[ignore = "slow"]
fn a_longer_run_fills_only_the_capped_buffers() {
    assert_growth_below(24.0, "seconds", 6);
}

#[test]
#[ignore = "slow"]
fn dead_threads_cost_nothing() {
    assert_growth_below(8.0, "dead-threads", 10_000);
}

#[test]
#[ignore = "slow"]
fn a_live_thread_costs_less_than_100_kb() {
    assert_growth_below(90.0, "live-threads", 100);
}

/// Unmoved, each thread's counters would take 54 pages, and 450 threads 95 MB.
#[test]
#[ignore = "slow"]
fn counters_that_many_threads_use_share_a_few_pages() {
    assert_growth_below(40.0, "scattered", 50);
}

#[test]
#[ignore = "slow"]
fn reloading_a_class_costs_nothing() {
    assert_growth_below(8.0, "reloads", 10_000);
}

#[test]
#[ignore = "slow"]
fn unloaded_classes_cost_nothing() {
    assert_growth_below(8.0, "classes", 10_000);
}
