//! The profile survives however the JVM ends, and wherever it was meant to go.

use crate::{Place, TICK, assert_says, await_ticks};
use pprof_testkit::{Output, Running, calls, heeding_signals, load_profile, run, skip};
use std::fs;
use std::path::Path;
use std::process::Command;

#[test]
fn the_profile_is_written_after_the_shutdown_hooks() {
    for (ending, code) in [("", 0), ("exit 3", 3), ("throw", 1)] {
        let place = Place::new();
        let output = run(&mut place.java("file=p.json", &format!("hook tick 5 {ending}")));
        assert_eq!(
            (output.status.code(), calls(&place.profile("p.json"), TICK)),
            (Some(code), 1005),
            "{output}"
        );
    }
}

#[test]
fn sigterm_and_sigint_leave_a_profile() {
    for (signal, number) in [("TERM", 15), ("INT", 2)] {
        let place = Place::new();
        let java = place.java("file=p.json", "hook tick 5 say ready sleep 60000");
        let mut running = Running::start(&mut heeding_signals(java));
        running.wait_for("ready");
        running.signal(signal);
        assert_eq!(running.finish().status.code(), Some(128 + number));
        assert_eq!(calls(&place.profile("p.json"), TICK), 1005);
    }
}

#[test]
fn with_every_a_killed_jvm_leaves_its_last_period() {
    let place = Place::new();
    let mut running = Running::start(&mut place.java("file=p.json,every=20ms", "tick 5 echo tick 60 echo"));
    await_ticks(&place.path("p.json"), 5);
    running.send_line("");
    await_ticks(&place.path("p.json"), 65);
    running.signal("KILL");
    running.finish();
    assert_eq!(calls(&place.profile("p.json"), TICK), 65);
}

/// The message must name the failed file, and end with the one written instead.
fn assert_rescued(place: &Place, output: &Output) {
    assert_says(output.assert_success(), "out/p.json");
    let in_directory = |directory: &'static str| {
        place.names(directory).into_iter().map(move |name| format!("{directory}/{name}"))
    };
    let rescued = in_directory(".").chain(in_directory("tmp")).find(|name| name.ends_with(".json"));
    let rescued = place.path(&rescued.unwrap_or_else(|| panic!("nothing was rescued: {output}")));
    assert_says(output, rescued.file_name().unwrap().to_str().unwrap());
    assert_eq!(calls(&load_profile(rescued), TICK), 5);
}

#[test]
fn a_vanished_directory_costs_no_profile() {
    let place = Place::new();
    fs::create_dir(place.path("out")).unwrap();
    let mut running = Running::start(&mut place.java("file=out/p.json", "tick 5 say ready echo"));
    running.wait_for("ready");
    fs::remove_dir(place.path("out")).unwrap();
    assert_rescued(&place, &running.finish());
}

#[test]
#[ignore = "mounts a small file system, which needs user namespaces"]
fn a_full_disk_costs_no_profile() {
    let unshare = || {
        let mut command = Command::new("unshare");
        command.args(["--map-root-user", "--mount"]);
        command
    };
    if !Path::new("/proc/self/ns").exists() || !run(unshare().arg("true")).status.success() {
        return skip("this machine has no user namespaces");
    }
    let place = Place::new();
    let java = place.java("file=out/p.json", "tick 5");
    let mut shell = place.inside(unshare(), pprof_testkit::Jdk::usual());
    shell.args([
        "sh",
        "-c",
        "mkdir out && mount -t tmpfs -o size=4k none out && echo >out/filler && exec \"$@\"",
        "sh",
    ]);
    let output = run(shell.arg(java.get_program()).args(java.get_args()));
    assert_says(&output, "No space left");
    assert_rescued(&place, &output);
}
