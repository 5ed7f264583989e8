//! Calls on threads that have no block: before or after the JVM announces them, or for lack of address space.

use crate::{Place, TICK, method};
use pprof_testkit::stored::Profile;
use pprof_testkit::{
    Jdk, Running, agent_flag, calls, has_note, native_library, repository, run, status_kb, tool,
};
use std::path::Path;
use std::process::Command;

fn farewell(jdk: &Jdk, library: &Path, options: &str) -> Profile {
    let place = Place::new();
    let mut java = place.inside(jdk.java(), jdk);
    let output =
        run(java.arg(agent_flag(&format!("{options},file=p.json"))).arg("app.Farewell").arg(library));
    assert_eq!(output.assert_success().stdout, "wave\n".repeat(3));
    place.profile("p.json")
}

#[test]
fn calls_that_unchecked_probes_miss_are_reported_and_checked_probes_count_them() {
    let Some(library) = native_library(&repository("tests/command/native/farewell.c")) else { return };
    for jdk in Jdk::all() {
        let is_unchecked = jdk.version >= 17 && cfg!(target_os = "linux");
        for (options, misses) in
            [("count", is_unchecked), ("graph", is_unchecked), ("graph,probe=checked", false)]
        {
            let profile = farewell(jdk, &library, options);
            let wave = method(&profile, "app.Farewell", "wave");
            let warns = |note: &String| note.contains("At least 3 calls") && note.contains("probe=checked");
            assert_eq!(
                (wave.calls, wave.calls_at_least, profile.notes.iter().any(warns)),
                (if misses { 0 } else { 3 }, misses, misses),
                "JDK {} {options}",
                jdk.version
            );
            assert!(!method(&profile, "app.Farewell", "main").calls_at_least);
        }
    }
}

#[test]
fn calls_are_not_missed_while_nothing_is_recorded() {
    let Some(library) = native_library(&repository("tests/command/native/farewell.c")) else { return };
    let profile = farewell(Jdk::usual(), &library, "start=manual");
    assert!(profile.methods.is_empty() && !has_note(&profile, "missing"), "{:?}", profile.notes);
}

#[test]
fn a_security_manager_is_counted_on_a_thread_that_attaches() {
    // JDK 24 has none. The thread that ends the JVM attaches after `main`.
    for jdk in Jdk::all().iter().filter(|jdk| jdk.version < 24) {
        let place = Place::new();
        let mut java = place.inside(jdk.java(), jdk);
        java.arg(agent_flag("file=p.json"))
            .args((jdk.version >= 12).then_some("-Djava.security.manager=allow"));
        let asked = run(java.arg("app.Guard")).assert_success().stdout.lines().count() as u64;
        assert!(asked > 0);
        let profile = place.profile("p.json");
        assert_eq!(calls(&profile, "app.Guard.checkAccess"), asked, "JDK {}", jdk.version);
        assert!(!has_note(&profile, "missing"), "JDK {}", jdk.version);
    }
}

#[test]
fn a_thread_without_address_space_runs_on_and_makes_the_counts_lower_bounds() {
    /// Room for a thread and the profile, but less than the agent leaves to the program.
    const SLACK_KB: u64 = 12_000;
    let Some(prlimit) = tool("prlimit") else { return };
    for options in ["time", "graph,probe=checked", "exact"] {
        let place = Place::new();
        let steps = "tick 5 say ready echo thread late 100000 say done";
        let mut java = place.java(&format!("file=p.json,mode={options}"), steps);
        let mut running = Running::start(java.env("MALLOC_ARENA_MAX", "1"));
        running.wait_for("ready");
        let status = std::fs::read_to_string(format!("/proc/{}/status", running.pid())).unwrap();
        let used_kb = status_kb(&status, "VmSize:").unwrap();
        let limit = [format!("--pid={}", running.pid()), format!("--as={}", (used_kb + SLACK_KB) * 1024)];
        run(Command::new(&prlimit).args(limit)).assert_success();
        assert!(running.finish().assert_success().stdout.ends_with("done\n"));

        let profile = place.profile("p.json");
        assert_eq!((calls(&profile, TICK), method(&profile, "app.Steps", "tick").calls_at_least), (5, true));
        assert!(
            has_note(&profile, "ulimit -v") && !has_note(&profile, "probe=checked"),
            "{:?}",
            profile.notes
        );
    }
}
