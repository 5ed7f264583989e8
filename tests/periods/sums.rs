//! The periods add up to what the program counted of itself.

use crate::{Place, classes, java};
use pprof_testkit::stored::{Edge, Profile};
use pprof_testkit::{Jdk, Running, assert_fails, calls, class_path, eventually, maven_jar};
use std::fs;

/// Lets the threads work through some periods. Returns their units, steps, thirds and statements.
fn work(place: &Place, program: &mut Running) -> [u64; 4] {
    program.send_line("");
    // In `lines` mode, it has a row before it has run.
    let has_run = |it: Profile| {
        it.methods.iter().any(|row| row.name == "unit" && (row.calls > 0 || it.run.no_call_counts))
    };
    let has_units = |name: &&String| {
        let text = fs::read_to_string(place.path("p").join(name)).unwrap_or_default();
        serde_json::from_str::<Profile>(&text).is_ok_and(has_run)
    };
    eventually(|| place.names().iter().filter(has_units).count() >= 8);
    program.send_line("");
    program.wait_for(" in all\n");
    Vec::from_iter(program.stdout().split_whitespace().filter_map(|it| it.parse().ok())).try_into().unwrap()
}

fn sum(periods: &[Profile], figure: impl Fn(&Profile) -> u64) -> u64 {
    periods.iter().map(figure).sum()
}

/// Of the line that has this comment.
fn line(profile: &Profile, comment: &str) -> u64 {
    let source = include_str!("Works.java").lines();
    let number = (1..).zip(source).find(|it| it.1.ends_with(&format!("// {comment}"))).unwrap().0;
    profile
        .methods
        .iter()
        .flat_map(|it| &it.lines)
        .filter(|it| it.line == number)
        .filter_map(|it| it.count)
        .sum()
}

fn check_mode(jdk: &Jdk, mode: &str) {
    let (Some(h2), place) = (maven_jar("com.h2database:h2:2.2.224"), Place::new()) else { return };
    let mut java = java(jdk, &format!("{mode},include=app,scope=app.Works.unit,loop=40ms,file=p/%t.json"));
    let mut program =
        place.start(java.arg("-cp").arg(class_path(&[classes(), h2])).args(["app.Works", "sql"]));
    let [units, steps, thirds, statements] = work(&place, &mut program);
    let pid = program.pid();
    assert_eq!(program.finish().assert_success().stderr, "");

    let (periods, merged) = (place.periods(), [place.merged("p")]);
    assert!((1..).zip(&periods).all(|(number, it)| it.run.periods.unwrap().first == number));
    for profiles in [&periods[..], &merged] {
        let scopes = || profiles.iter().flat_map(|it| &it.scopes).filter(|it| it.name.contains("unit"));
        let [entries, in_scope, executed, timed] = scopes().fold([0; 4], |sum, it| {
            let timed = it.durations.as_ref().map_or(0, |it| it.count());
            let calls = pprof_testkit::stored::sum(&it.calls);
            [sum[0] + it.entries, sum[1] + calls, sum[2] + it.statements, sum[3] + timed]
        });
        assert_eq!([entries, executed, timed], [units, statements, units], "{mode}");
        if mode != "sample" {
            let counted = ["unit", "step", "main"]
                .map(|name| sum(profiles, |it| calls(it, &format!("app.Works.{name}"))));
            assert_eq!((counted, in_scope), ([units, steps, 1], units + steps), "{mode}");
            assert!(profiles.iter().flat_map(|it| &it.methods).all(|it| !it.calls_at_least), "{mode}");
        }
        if mode == "lines" {
            let methods = || profiles.iter().flat_map(|it| &it.methods);
            let counted = ["thirds", "never"].map(|comment| sum(profiles, |it| line(it, comment)));
            let loops = methods().filter(|it| it.name == "unit").flat_map(|it| &it.loops);
            assert_eq!((counted, loops.map(|it| it.iterations).sum()), ([thirds, 0], steps));
            assert!(methods().all(|it| !it.counts_at_least));
            let proved = |profile: &Profile| {
                let is_step = |it: &&Edge| profile.methods[it.callee as usize].name == "step";
                profile.edges.iter().filter(is_step).map(|it| it.counted().weight()).sum()
            };
            assert!((1..=steps).contains(&sum(profiles, proved)));
            let in_unit =
                methods().filter(|it| ["unit", "step"].contains(&&*it.name)).filter_map(|it| it.bytecodes);
            assert_eq!(
                scopes().map(|it| pprof_testkit::stored::sum(&it.bytecodes)).sum::<u64>(),
                in_unit.sum::<u64>()
            );
        }
    }
    let [Profile { run, threads, .. }] = &merged;
    assert_eq!((run.pid, run.merged, run.duration_ns), (pid, 0, sum(&periods, |it| it.run.duration_ns)));
    assert_eq!(threads.iter().find(|it| it.name == "works").unwrap().count, 2, "{mode}");
}

#[test]
fn in_every_mode_the_periods_add_up_to_the_run() {
    for mode in ["sample", "count", "time", "lines", "graph", "exact"] {
        check_mode(Jdk::usual(), mode);
    }
}

#[test]
#[ignore = "slow"]
fn so_they_do_on_every_jdk() {
    for jdk in Jdk::all() {
        ["time", "lines", "graph", "exact"].into_iter().for_each(|mode| check_mode(jdk, mode));
    }
}

#[test]
fn run_writes_the_periods_of_its_command() {
    let place = Place::new();
    let mut command = place.command("run --loop 40ms -o p/%t.json --");
    let java = java(Jdk::usual(), "");
    command.arg(java.get_program()).args(java.get_args()).arg("-cp").arg(classes()).arg("app.Works");
    let mut program = place.start(&mut command);
    let [_, steps, ..] = work(&place, &mut program);
    program.finish().assert_success();
    assert_eq!(calls(&place.merged("p"), "app.Works.step"), steps);
}

#[test]
fn an_attach_finds_its_jvm_by_name_and_fetches_each_period() {
    let place = Place::new();
    let jar = format!("works-{}.jar", std::process::id());
    let path = place.pack(&jar, "app.Works");
    let start = |flag| place.start(java(Jdk::usual(), "").args([flag, "-jar"]).arg(&path));
    let (mut program, twin) = (start("-XX:+UsePerfData"), start("-XX:-UsePerfData"));
    for verb in ["attach", "dump", "detach", "hunt", "knockout"] {
        let output = place.run(&format!("{verb} {jar} {}", if verb == "knockout" { "a.B.c" } else { "" }));
        [program.pid(), twin.pid()].iter().for_each(|pid| assert_fails(&output, &format!("{pid}  ")));
    }
    drop(twin);
    assert_fails(&place.run(&format!("dump x{jar}")), "no JVM of yours has the main class or jar");

    let mut attach =
        Running::start(&mut place.command(&format!("attach {jar} --include app --loop 40ms -o p/%t.json")));
    attach.wait_for("recording until Ctrl-C");
    let [_, steps, ..] = work(&place, &mut program);
    attach.signal("INT");
    attach.finish().assert_success();
    assert_eq!(sum(&place.periods(), |it| calls(it, "app.Works.step")), steps);

    let mut killed = Running::start(&mut place.command(&format!("attach {jar} --loop 1h -o p/%t.json")));
    killed.wait_for("recording until Ctrl-C");
    drop(killed);
    let told = place.run(&format!("detach {jar}")).stderr;
    let left = told.split_once("its last periods in ").expect(&told).1.split_once(".\n").unwrap().0;
    assert_eq!(place.merged(left).run.periods.unwrap().count, 1);
    fs::remove_dir_all(left).unwrap();
}

#[test]
fn what_is_alive_stays_from_period_to_period_and_is_not_added_up() {
    let (Some(jdk), place) = (Jdk::at_least(11), Place::new()) else { return };
    let mut program = place.start(java(jdk, "live,alloc=16k,loop=1h,file=p/%t.json").arg("app.Keeps"));
    for megabytes in [10, 20] {
        program.send_line("");
        program.wait_for(&format!("kept {megabytes}\n"));
        place.cut(&program);
    }
    program.finish().assert_success();
    let megabytes = |profile: &Profile| {
        let keep = profile.methods.iter().find(|it| it.name == "keep").unwrap();
        [keep.self_bytes, keep.live_bytes].map(|it| it.unwrap_or(0) / 1_000_000)
    };
    assert_eq!(Vec::from_iter(place.periods().iter().map(megabytes)), [[10, 10], [10, 20], [0, 20]]);
    assert_eq!(megabytes(&place.merged("p")), [20, 20]);
}

#[test]
fn an_idle_period_and_one_without_main_have_the_same_own_code_as_the_first() {
    for program in ["app.Keeps", "-jar launched.jar"] {
        let place = Place::new();
        program.contains("jar").then(|| place.pack("launched.jar", "org.junit.Launcher"));
        let mut program =
            place.start(java(Jdk::usual(), "count,loop=1h,file=p/%t.txt").args(program.split(' ')));
        (0..2).for_each(|_| place.cut(&program));
        program.send_line("");
        program.finish().assert_success();
        let texts = Vec::from_iter(
            place.names().iter().map(|it| fs::read_to_string(place.path("p").join(it)).unwrap()),
        );
        assert!(texts.len() == 3 && texts[1].contains("The profile is empty"), "{texts:?}");
        let own =
            Vec::from_iter(texts.iter().map(|it| it.lines().find(|it| it.starts_with("My code   app"))));
        assert!(own.iter().all(|it| it.is_some() && *it == own[0]), "{texts:?}");
    }
}
