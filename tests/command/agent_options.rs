//! The agent's filters, and what it says to bad input.

use crate::{Place, TICK, assert_says, classes, profile_of};
use pprof_profile::Mode;
use pprof_testkit::{Running, calls, run};
use std::fs;

#[test]
fn bad_options_stop_the_jvm_before_main() {
    let place = Place::new();
    for (options, expected) in [
        ("exlude=a", "'exlude'; did you mean 'exclude'?"),
        ("mode=cuont", "did you mean 'count'?"),
        ("interval=fast", "interval=fast"),
        ("count,frames=all", "frames=all"),
        ("include=@absent", "@absent"),
        ("file=absent/p.json", "absent/p.json"),
        ("file=p.htm", ".html"),
    ] {
        let output = run(&mut place.java(options, "say main-ran"));
        assert_says(&output, expected);
        assert!(!output.status.success() && !output.stdout.contains("main-ran"), "{output}");
    }
    assert_eq!(place.names("."), ["tmp"]);
}

#[test]
fn with_no_file_it_writes_text_and_shows_the_top_rows() {
    let place = Place::new();
    let output = run(&mut place.java("", "say out spin 30"));
    assert_eq!(output.assert_success().stdout, "out\n");
    assert_says(&output, "app.Steps.spin(int)");
    assert!(place.names(".")[0].ends_with(".txt"));
}

#[test]
fn each_file_is_written_and_quiet_says_nothing() {
    let place = Place::new();
    let output = run(&mut place.java("quiet,file=a%2Cb.json,file=%p.csv,file=t-%t.html", "tick 2"));
    assert_eq!(output.assert_success().stderr, "");
    let run = place.profile("a,b.json").run;
    assert_eq!(run.mode, Mode::Time);
    let dated = pprof_options::expand_file("t-%t.html", 0, run.started_unix_ms).display().to_string();
    assert_eq!(place.names("."), [format!("{}.csv", run.pid), "a,b.json".into(), dated, "tmp".into()]);
}

#[test]
fn filters_and_loaders_choose_what_is_counted() {
    let methods =
        [TICK, "lib.Engine.cog", "javax.servlet.Stand.in", "plugin.Plugin.run", "java.util.BitSet.flip"];
    for (options, expected) in [
        ("", [3, 2000, 1, 1, 0]),
        ("exclude=lib,plugin", [3, 0, 1, 0, 0]),
        ("exclude=li:app.Step", [3, 2000, 1, 1, 0]),
        ("include=lib/Engine", [0, 2000, 0, 0, 0]),
        ("exclude=app,include=app.Steps.tick", [3, 0, 0, 0, 0]),
        ("exclude=*.cog;*Plugin", [3, 0, 1, 0, 0]),
        ("exclude=@list", [0, 0, 1, 1, 0]),
        ("loaders=system", [3, 2000, 1, 0, 0]),
        ("include=java.util", [0, 0, 0, 0, 50]),
        ("loaders=all,defaults=off", [3, 2000, 1, 1, 50]),
    ] {
        let place = Place::new();
        fs::write(place.path("list"), "\u{feff}# hot\r\n\r\n lib \r\napp.Steps#tick\r\n").unwrap();
        let mut java = place.java(&format!("file=p.json,{options}"), "tick 3 gears 2 servlet bits 50 plugin");
        run(java.arg(classes())).assert_success();
        let profile = place.profile("p.json");
        assert_eq!(methods.map(|method| calls(&profile, method)), expected, "{options}");
    }
}

#[test]
fn a_filter_that_matched_nothing_is_reported_with_the_packages_seen() {
    let place = Place::new();
    let output = run(&mut place.java("file=p.json,include=lbi", "gears 1"));
    assert_says(output.assert_success(), "lbi");
    let profile = place.profile("p.json");
    let notes = profile.notes.join("\n");
    assert!(
        profile.methods.is_empty() && ["lbi", "lib", "app"].iter().all(|it| notes.contains(it)),
        "{notes}"
    );

    for options in ["exclude=nowhere", "root=app.nowhere", "threads=nowhere"] {
        let notes = profile_of(options, "tick 1").notes.join("\n");
        assert!(notes.contains("nowhere"), "{options}: {notes}");
    }
}

#[test]
fn an_empty_profile_says_why() {
    for (options, cause) in
        [("delay=1h", "delay"), ("start=manual", "start"), ("exclude=app,excluded=caller", "filters")]
    {
        let profile = profile_of(options, "tick 1");
        assert_eq!(calls(&profile, TICK), 0, "{options}");
        assert!(profile.notes.join("\n").contains(cause), "{options}: {:?}", profile.notes);
    }
}

#[test]
fn the_jvms_of_a_build_add_up_and_the_next_build_starts_afresh() {
    let place = Place::new();
    let fork = |build, steps| place.java(&format!("count,file=p.counts,file=p.json,build={build}"), steps);
    let together = ["tick 1", "tick 20", "tick 300"].map(|steps| Running::start(&mut fork("7", steps)));
    together.into_iter().for_each(|jvm| _ = jvm.finish().assert_success());
    run(&mut fork("7", "tick 4000")).assert_success();
    assert_eq!(calls(&place.profile("p.json"), TICK), 4321);
    assert!(fs::read_to_string(place.path("p.counts")).unwrap().contains(" 4321 "));

    run(&mut fork("8", "tick 5")).assert_success();
    assert_eq!(calls(&place.profile("p.json"), TICK), 5);
    assert_eq!(place.names(".p.counts.build"), ["8.json", "lock"]);
    assert_says(&run(&mut fork("${unfilled}", "")), "differ in each build");
}
