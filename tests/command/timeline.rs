//! `pprof-jvm timeline`

use crate::{Place, TICK, assert_says};
use pprof_testkit::{Running, calls, run};
use std::os::unix::process::ExitStatusExt;

/// A script that runs `first` the first time, and `later` after that.
fn by_round(first: &str, later: &str) -> String {
    format!("[ -e ran ] && exec java app.Steps {later}; touch ran; exec java app.Steps {first}")
}

#[test]
fn a_short_program_gets_a_finer_interval_each_round() {
    let place = Place::new();
    let output = run(&mut place.command(
        "timeline --max-rounds 3 --max-inflation 1000 -o p.json java app.Steps say ran tick 3 churn 200",
    ));
    assert_eq!(output.assert_success().stdout, "ran\n".repeat(3));
    assert!(output.stderr.starts_with("pprof-jvm: the command will run several times"), "{output}");
    for line in [
        "round 1: asked for 10.0 ms",
        "round 2: asked for 1.25 ms",
        "round 3: asked for 156",
        "keeping round 3",
    ] {
        assert_says(&output, line);
    }
    let profile = place.profile("p.json");
    assert_eq!(calls(&profile, TICK), 3);
    let timeline = profile.timeline.unwrap();
    assert_eq!((timeline.slots, timeline.thinned), (10_000_000, 0));
    assert_says(
        &output,
        &format!("keeping round 3: interval {}", pprof_profile::format_duration(timeline.interval_ns)),
    );
    assert_eq!(place.names("tmp"), [""; 0]);
}

#[test]
fn a_program_that_overfills_the_buffer_gets_a_coarser_interval() {
    let place = Place::new();
    let flags = "--initial-delay 500us --buffer-slots 300 --max-rounds 2 --max-inflation 1000";
    let output = run(&mut place.command(&format!("timeline {flags} -o p.json java app.Steps churn 600")));
    assert_says(output.assert_success(), "after thinning");
    let options = pprof_options::Options::parse(&place.profile("p.json").run.options).unwrap();
    assert!(options.interval.as_micros() > 500, "{output}");
}

#[test]
fn once_runs_once() {
    let place = Place::new();
    let output = run(&mut place.command("timeline --once --interval 2ms java app.Steps say ran spin 50"));
    assert_eq!(output.assert_success().stdout, "ran\n");
    assert!(
        place.names(".")[0].ends_with(".pftrace") && !output.stderr.contains("several times"),
        "{output}"
    );
}

#[test]
fn a_failing_round_stops_the_calibration() {
    let place = Place::new();
    let output =
        run(place.command("timeline -o p.json -- sh -c").arg(by_round("tick 1 spin 50", "tick 2 exit 5")));
    assert_says(&output, "round 2 failed with exit code 5; keeping round 1");
    assert_eq!((output.status.code(), calls(&place.profile("p.json"), TICK)), (Some(5), 1));
}

#[test]
fn an_interruption_keeps_the_last_finished_round() {
    let place = Place::new();
    let script = by_round("tick 1 spin 50", "tick 2 say second sleep 60000");
    let mut running = Running::start(place.command("timeline -o p.json -- sh -c").arg(script));
    running.wait_for("second\n");
    running.signal("TERM");
    let output = running.finish();
    assert_says(&output, "round 2 was interrupted; keeping round 1");
    assert_eq!((output.status.signal(), calls(&place.profile("p.json"), TICK)), (Some(15), 1));
}

#[test]
#[cfg(target_os = "linux")]
fn ctrl_c_at_a_terminal_keeps_the_last_finished_round() {
    let Some(script) = pprof_testkit::tool("script") else { return };
    let place = Place::new();
    let mut terminal = place.inside(std::process::Command::new(script), pprof_testkit::Jdk::usual());
    terminal.args([
        "-qec",
        "exec env --default-signal \"$PPROF\" timeline -o p.json sh -c \"$ROUNDS\"",
        "/dev/null",
    ]);
    terminal.env("PPROF", pprof_testkit::pprof_jvm().get_program()).env("SHELL", "/bin/sh");
    let mut running =
        Running::start(terminal.env("ROUNDS", by_round("tick 1", "tick 2 say second sleep 60000")));
    running.wait_for("second\r\n");
    running.send_line("\x03");
    running.wait_for("round 2 was interrupted; keeping round 1");
    assert_eq!((running.finish().status.code(), calls(&place.profile("p.json"), TICK)), (Some(130), 1));
}

#[test]
fn flags_that_contradict_are_refused() {
    let place = Place::new();
    for (flags, expected) in [
        ("--interval 1ms", "add --once"),
        ("--once --max-rounds 2", "cannot be used with"),
        ("--mode count", "needs samples"),
        ("--mode count -o x.json", "no timeline"),
        ("--max-step 1", "above 1"),
        ("--min-delay 1s", "below --min-delay"),
        ("--buffer-slots 1", "from 100"),
    ] {
        let output = run(&mut place.command(&format!("timeline {flags} -- echo ran")));
        assert_says(&output, expected);
        assert!(!output.status.success() && output.stdout.is_empty(), "{output}");
    }
}
