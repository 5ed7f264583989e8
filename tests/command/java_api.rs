//! The jar that `pprof-jvm api-jar` writes.

use crate::Place;
use pprof_testkit::{Jdk, Output, Running, agent_flag, api_jar, calls, class_path, repository, run};

fn with_jar() -> Place {
    let place = Place::new();
    assert_eq!(run(&mut place.command("api-jar")).assert_success().stdout, "pprof-api.jar\n");
    place
}

fn use_api(place: &Place, jdk: &Jdk, flags: &[String]) -> Output {
    let lints = ["-Xlint:all", "-Werror", "-cp", &api_jar().into_os_string().into_string().unwrap()];
    let classes = Jdk::all()[0].compile(&[repository("tests/command/UsesApi.java")], &lints);
    let mut java = place.inside(jdk.java(), jdk);
    run(java.args(flags).arg("-cp").arg(class_path([place.path("pprof-api.jar"), classes])).arg("UsesApi"))
}

#[test]
fn without_the_agent_it_just_runs_the_code() {
    let place = with_jar();
    let output = use_api(&place, &Jdk::all()[0], &[]);
    assert_eq!(output.assert_success().stdout, "available false\nruns 1\nnanos 0\npassed on\n");
    assert_eq!(place.names("."), ["pprof-api.jar", "tmp"]);
}

#[test]
fn with_the_agent_it_steers_the_recording() {
    for jdk in [&Jdk::all()[0], Jdk::all().last().unwrap()] {
        let place = with_jar();
        let output = use_api(&place, jdk, &[agent_flag("start=manual,file=exit.json")]);
        let lines: Vec<_> = output.assert_success().stdout.lines().collect();
        let ["available true", refusal, runs, nanos, "passed on"] = lines[..] else { panic!("{output}") };
        assert!(refusal.contains("no \"such\"/directory.json") && runs != "runs 1", "{output}");

        assert_eq!(calls(&place.profile("a, \"b\" \\.json"), "UsesApi.tick"), 20);
        assert_eq!(calls(&place.profile("second.json"), "UsesApi.tick"), 4000);
        let last_round = place.profile("timeline.json");
        assert_eq!((calls(&last_round, "UsesApi.work"), calls(&last_round, "UsesApi.tick")), (1, 0));
        assert!(!last_round.methods.iter().any(|method| method.class.starts_with("pprof.")));
        assert_eq!(nanos, format!("nanos {}", last_round.timeline.unwrap().interval_ns));
        assert!(!place.path("never.json").exists());
    }
}

#[test]
fn it_works_in_jshell() {
    let Some(jdk) = Jdk::at_least(11) else { return };
    let place = with_jar();
    let mut jshell = place.inside(jdk.command("jshell"), jdk);
    jshell.arg(format!("-J-Djava.util.prefs.userRoot={}", place.path("tmp").display()));
    jshell.args(["-J-XX:TieredStopAtLevel=1", "--class-path", "pprof-api.jar"]);
    let mut running = Running::start(jshell.arg(format!("-R{}", agent_flag("start=manual,quiet"))).arg("-"));
    running.send_line("long fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }");
    running.send_line("pprof.Pprof.timeline(() -> fib(20), \"fib.json\");");
    running.finish().assert_success();
    let counted = place.profile("fib.json").methods.into_iter().filter(|method| method.name == "fib");
    assert_eq!(counted.map(|method| method.calls).collect::<Vec<_>>(), [21_891]);
}
