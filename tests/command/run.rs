//! `pprof-jvm run`

use crate::{Place, TICK, assert_says, await_ticks, method};
use pprof_profile::{Kind, Mode};
use pprof_testkit::{Jdk, Running, calls, has_note, heeding_signals, pprof_jvm, run};
use std::fs;
use std::process::Command;

#[test]
fn the_command_keeps_its_input_output_options_and_exit_code() {
    let place = Place::new();
    let mut command =
        place.command("run -o p.json -o p.html -- java app.Steps echo property own tick 7 exit 3");
    let mut running = Running::start(command.env("JAVA_TOOL_OPTIONS", "-Down=kept"));
    running.send_line("typed");
    let output = running.finish();
    assert_eq!((output.stdout.as_str(), output.status.code()), ("typed\nkept\n", Some(3)), "{output}");
    assert_says(&output, "wrote p.html");
    let profile = place.profile("p.json");
    assert_eq!((calls(&profile, TICK), profile.run.mode), (7, Mode::Time));
    assert_eq!(place.names("tmp"), [""; 0]);
}

#[test]
fn with_no_output_it_writes_text_and_shows_the_top_rows() {
    let place = Place::new();
    let output = run(&mut place.command("run java app.Steps tick 4321 spin 30"));
    assert_says(output.assert_success(), "app.Steps.spin(int)");
    let name = &place.names(".")[0];
    assert!(name.starts_with("pprof-") && name.ends_with(".txt"), "{name}");
    assert!(fs::read_to_string(place.path(name)).unwrap().contains("4,321"));
}

#[test]
fn every_jdk_takes_odd_paths_and_long_lists() {
    for jdk in Jdk::all() {
        let place = Place::new();
        let patterns: String = (0..200).map(|n| format!("some.other.package{n}\r\n")).collect();
        fs::write(place.path("ex, cludes"), patterns + "lib").unwrap();
        let mut command = place.inside(pprof_jvm(), jdk);
        command.args(["run", "-q", "--exclude", "@ex, cludes", "-o", "a, \"b\".json"]);
        command.args("java app.Steps tick 5 gears 1".split(' ')).env("XDG_CACHE_HOME", place.path("ca che"));
        let output = run(&mut command);
        assert!(!output.assert_success().stderr.contains("pprof-jvm: "), "{output}");
        let profile = place.profile("a, \"b\".json");
        assert_eq!((calls(&profile, TICK), calls(&profile, "lib.Engine.cog")), (5, 0));
    }
}

#[test]
fn the_jvms_of_a_script_are_merged_unless_the_output_has_their_pid() {
    let place = Place::new();
    let script = "java app.Steps tick 1 & cd /; java app.Steps tick 20 spin 300; wait";
    let output = run(place.command("run -o all.json -o one-%p.json -o t.pftrace -- sh -c").arg(script));
    assert_says(output.assert_success(), "wrote all.json from 2 JVMs");
    assert_says(&output, "the busiest of 2");
    assert_eq!(calls(&place.profile("all.json"), TICK), 21);
    let own = place.names(".").into_iter().filter(|name| name.starts_with("one-"));
    let mut ticks: Vec<_> = own.map(|name| calls(&place.profile(&name), TICK)).collect();
    ticks.sort();
    assert_eq!(ticks, [1, 20]);
}

#[test]
fn signals_reach_the_command_and_the_profile_is_written() {
    for (signal, code) in [("TERM", 143), ("HUP", 129)] {
        let place = Place::new();
        let command = place.command("run -o p.json java app.Steps hook say ready sleep 60000");
        let mut running = Running::start(&mut heeding_signals(command));
        running.wait_for("ready");
        running.signal(signal);
        let output = running.finish();
        assert_eq!(output.status.code(), Some(code), "{output}");
        assert_eq!(calls(&place.profile("p.json"), TICK), 1000);
    }
}

#[test]
fn a_missing_profile_is_explained() {
    let place = Place::new();
    for (script, code) in [("true", 1), ("exit 7", 7)] {
        let output = run(place.command("run -- sh -c").arg(script));
        assert_says(&output, "started no JVM");
        assert_eq!(output.status.code(), Some(code));
    }
    let output = run(&mut place.command("run -- ./no-such-program"));
    assert_says(&output, "cannot run \"./no-such-program\"");
    assert_eq!(output.status.code(), Some(127));
    assert_eq!(place.names("."), ["tmp"]);
}

#[test]
fn bad_flags_are_refused_before_the_command_runs() {
    let place = Place::new();
    for (flags, expected) in [
        ("--mode grpah", "did you mean 'graph'?"),
        ("--exlude a", "--exclude"),
        ("--interval 5", "needs a unit"),
        ("--exclude @absent", "cannot read the file"),
        ("-o absent/p.json", "absent does not exist"),
        ("-o p.jsno", "Did you mean .json?"),
        ("-o p.txt --open", "--open needs"),
        ("--auto --mode count", "--auto counts and then times"),
    ] {
        let output = run(&mut place.command(&format!("run {flags} -- echo ran")));
        assert_says(&output, expected);
        assert!(!output.status.success() && output.stdout.is_empty(), "{output}");
    }
}

/// Runs `steps` until they say "ready", and then kills that JVM.
fn killed_jvm(steps: &str, when: &str) -> String {
    format!("java app.Steps {steps} say ready sleep 60000 >said & {when}; kill -9 $!; wait")
}

#[test]
fn a_killed_jvm_is_reported() {
    let place = Place::new();
    let killed = killed_jvm("tick 1", "until grep -qs ready said; do sleep 0.05; done");
    let output =
        run(place.command("run -o p.json -- sh -c").arg(format!("java app.Steps tick 20; {killed}")));
    assert_says(&output, "wrote no profile");
    let profile = place.profile("p.json");
    assert_eq!(calls(&profile, TICK), 20);
    assert!(has_note(&profile, "killed"), "{:?}", profile.notes);
}

#[test]
fn every_refreshes_the_output_while_the_command_runs() {
    let place = Place::new();
    let mut running = Running::start(
        place.command("run --every 50ms -o p.json -- sh -c").arg(killed_jvm("tick 9", "read line")),
    );
    await_ticks(&place.path("p.json"), 9);
    running.send_line("");
    assert_says(running.finish().assert_success(), "wrote p.json");
    assert_eq!(calls(&place.profile("p.json"), TICK), 9);
}

#[test]
fn no_profile_is_lost_when_a_write_or_the_merge_fails() {
    for (damage, cause) in
        [("rmdir out", "cannot write out/p.json"), ("echo { >\"$PPROF_JVM_ROSTER/1-1.json\"", "1-1.json")]
    {
        let place = Place::new();
        fs::create_dir(place.path("out")).unwrap();
        let script = format!("java app.Steps tick 6; {damage}");
        let output = run(place.command("run -o out/p.json -o p.json -- sh -c").arg(script));
        assert_eq!(output.status.code(), Some(1), "{output}");
        assert_eq!(calls(&place.profile("p.json"), TICK), 6);
        let kept = format!("tmp/{}", place.names("tmp")[0]);
        assert_says(&output, cause);
        assert_says(&output, &kept);
        if damage == "rmdir out" {
            let again = run(place.command("report -o again.json").arg(&kept));
            assert_eq!(calls(&place.profile("again.json"), TICK), 6, "{again}");
        }
        let own = place.names(&kept).into_iter().find(|name| name.ends_with(".json") && name != "1-1.json");
        assert_eq!(calls(&place.profile(&format!("{kept}/{}", own.unwrap())), TICK), 6);
    }
}

#[test]
fn a_jvm_that_outlives_its_start_script_keeps_its_profile() {
    let place = Place::new();
    let script = "(until [ -e stop ] || [ ! -e tmp ]; do sleep 0.05; done) | java app.Steps tick 8 say ready echo >said &
                  until grep -qs ready said; do sleep 0.05; done";
    let output = run(place.command("run --every 50ms -o p.json -- sh -c").arg(script));
    fs::write(place.path("stop"), "").unwrap();
    assert_says(output.assert_success(), "outlived the command");
    let kept = format!("tmp/{}", place.names("tmp")[0]);
    let own = place.names(&kept).into_iter().find(|name| name.ends_with(".json")).unwrap();
    await_ticks(&place.path(&format!("{kept}/{own}")), 8);
}

#[test]
fn auto_times_without_the_hot_code_and_keeps_its_counts() {
    let place = Place::new();
    fs::write(place.path("input"), "same\n").unwrap();
    let mut shell = place.inside(Command::new("sh"), Jdk::usual());
    let steps = "echo tick 5 gears 200000 spin 50";
    shell.args(["-c", &format!("\"$0\" run --auto --mine app -o p.json java app.Steps {steps} <input")]);
    let output = run(shell.arg(pprof_jvm().get_program()));
    assert_eq!(output.assert_success().stdout, "same\nsame\n");
    assert_eq!(output.stderr.matches(" removes ").count(), 1, "suggested again: {output}");
    let profile = place.profile("p.json");
    assert!(profile.run.exclude[0].starts_with("lib"), "{:?}", profile.run);
    let cog = method(&profile, "lib.Engine", "cog");
    assert_eq!((cog.calls, cog.kind, calls(&profile, TICK)), (200_000_000, Kind::Counted, 5));
    assert!(has_note(&profile, "The two runs agree"), "{:?}", profile.notes);
}

#[test]
fn auto_gives_each_jvms_own_file_its_counts() {
    let place = Place::new();
    let script = "java app.Steps tick 1 gears 200000; java app.Steps tick 2 gears 150000";
    run(place.command("run --auto --mine app -o own-%p.json -- sh -c").arg(script)).assert_success();
    let own = place.names(".").into_iter().filter(|name| name.starts_with("own-"));
    let own: Vec<_> = own.map(|name| place.profile(&name)).collect();
    let mut counts: Vec<_> = own.iter().map(|it| (calls(it, TICK), calls(it, "lib.Engine.cog"))).collect();
    counts.sort();
    assert_eq!(counts, [(1, 200_000_000), (2, 150_000_000)]);
    assert!(own.iter().all(|it| !it.run.exclude.is_empty()));
}

#[test]
fn auto_does_not_repeat_a_command_that_failed() {
    let place = Place::new();
    let output = run(&mut place.command("run --auto -o p.json java app.Steps say once tick 2 exit 4"));
    assert_eq!((output.stdout.as_str(), output.status.code()), ("once\n", Some(4)), "{output}");
    assert_eq!(calls(&place.profile("p.json"), TICK), 2);
}
