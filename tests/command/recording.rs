//! The options that choose what is recorded, and who gets the time.

use crate::{Place, TICK, await_ticks, method, profile_of};
use pprof_profile::Kind;
use pprof_testkit::stored;
use pprof_testkit::stored::tables;
use pprof_testkit::stored::{Method, Profile};
use pprof_testkit::{Running, calls, eventually, run};

/// Waiting counts too: on a crowded machine a busy thread often waits for a CPU.
fn own_time(method: &Method) -> u64 {
    method.self_ns + method.self_waiting_ns
}

fn of_kind(profile: &Profile, kind: Kind) -> Vec<&Method> {
    profile.methods.iter().filter(|method| method.kind == kind).collect()
}

#[test]
fn excluded_time_goes_to_its_package_or_to_the_caller() {
    let profile = profile_of("exclude=lib", "engine 900");
    let [package] = of_kind(&profile, Kind::Package)[..] else { panic!("{:#?}", profile.methods) };
    assert_eq!((package.class.as_str(), package.calls), ("lib", 0));
    let holds_the_callback = package.total_ns + package.total_waiting_ns > own_time(package);
    assert!(holds_the_callback && own_time(package) > own_time(method(&profile, "app.Steps", "runEngine")));

    let profile = profile_of("exclude=lib,excluded=caller", "engine 900");
    assert!(of_kind(&profile, Kind::Package).is_empty());
    assert!(own_time(method(&profile, "app.Steps", "runEngine")) > 450_000_000, "{:#?}", profile.methods);
}

#[test]
fn frames_all_shows_the_jdk_excluded_code_and_pauses() {
    // By default a calm program is looked at every 50 ms, and all these pauses can fit between two looks.
    let steps = format!("sleep 300 sort 600 engine 300 {}", "gc ".repeat(200));
    let profile = profile_of("frames=all,exclude=lib,interval=1ms", &steps);
    assert!(profile.gc_pauses.len() >= 200);
    for (kind, start) in [
        (Kind::Unprobed, "java.util.Arrays.sort"),
        (Kind::Unprobed, "lib.Engine.run"),
        (Kind::Native, "java.lang.Thread.sleep"),
        (Kind::Gc, ""),
    ] {
        let fits = |it: &&Method| format!("{}.{}", it.class, it.name).starts_with(start);
        assert!(of_kind(&profile, kind).iter().any(fits), "no {kind:?} {start} in {:#?}", profile.methods);
    }
    let pause = of_kind(&profile, Kind::Gc)[0];
    assert!(pause.self_ns == 0 && pause.self_waiting_ns > 0, "a stopped thread is not running: {pause:?}");
}

#[test]
fn sample_mode_has_times_and_no_calls() {
    let profile = profile_of("sample,root=app.Steps.handle", "churn 100 handle 5 handle 5 handle 5");
    assert!(profile.run.no_call_counts && stored::total_calls(&profile) == 0);
    assert!(
        profile.methods.iter().all(|it| !it.kind.has_probes() && it.name != "churn"),
        "{:#?}",
        profile.methods
    );
    let spin = method(&profile, "app.Steps", "spin");
    assert!(own_time(spin) > 0 && spin.lines.iter().all(|line| line.count.is_none()), "{spin:?}");
}

#[test]
fn the_jvms_own_threads_have_rows() {
    let profile = profile_of("", &format!("churn 500 {}", "gc ".repeat(20)));
    for row in ["JIT compiler", "Garbage collector", "pprof-jvm"] {
        assert!(method(&profile, row, "").self_ns > 0, "{row}");
    }
}

#[test]
fn pauses_after_the_last_sample_are_kept() {
    let profile = profile_of("interval=60s", "sleep 50 gc gc gc");
    assert_eq!(profile.gc_pauses.len(), 3);
    assert!(profile.gc_pauses.iter().all(|it| it.start_ns + it.duration_ns <= profile.run.duration_ns));
}

#[test]
fn each_pause_is_in_one_of_the_dumps_that_reset() {
    let place = Place::new();
    let steps = format!("say ready {} say done echo", "gc ".repeat(300));
    let mut running = Running::start(&mut place.java("file=p.json", &steps));
    running.wait_for("ready");
    let mut pauses = 0;
    while !running.stdout().contains("done") {
        run(&mut place.command(&format!("dump {} --reset -o part.json", running.pid()))).assert_success();
        pauses += place.profile("part.json").gc_pauses.len();
    }
    running.finish().assert_success();
    assert_eq!(pauses + place.profile("p.json").gc_pauses.len(), 300);
}

#[test]
fn a_budget_takes_probes_out_of_the_most_called_code() {
    let profile = profile_of("budget=2%", "gears 700000 sleep 300 gears 700000 tick 3");
    let cog = method(&profile, "lib.Engine", "cog");
    assert!(cog.calls_at_least && cog.calls < 1_400_000_000, "{cog:?}");
    let tick = method(&profile, "app.Steps", "tick");
    assert_eq!((tick.calls, tick.calls_at_least), (3, false));
    let mut text = Vec::new();
    pprof_profile::write(&tables(&profile), pprof_profile::Format::Text, &mut text).unwrap();
    let text = String::from_utf8(text).unwrap();
    assert!(text.lines().any(|line| line.contains("exclude=") && line.contains("lib.Engine.cog")), "{text}");
}

#[test]
fn delay_skips_the_start() {
    let place = Place::new();
    let mut running =
        Running::start(&mut place.java("file=p.json,delay=6s", "tick 5 say ready echo tick 60"));
    running.wait_for("ready");
    eventually(|| {
        run(&mut place.command(&format!("dump {} -o part.json", running.pid()))).assert_success();
        place.profile("part.json").run.duration_ns > 0
    });
    running.finish().assert_success();
    assert_eq!(calls(&place.profile("p.json"), TICK), 60);
}

#[test]
fn duration_ends_the_recording_and_writes_it() {
    let place = Place::new();
    let running = Running::start(&mut place.java("file=p.json,duration=6s", "tick 5 echo tick 60"));
    await_ticks(&place.path("p.json"), 5);
    running.finish().assert_success();
    assert_eq!(calls(&place.profile("p.json"), TICK), 5);
}

#[test]
fn root_and_threads_record_only_their_part() {
    let steps = "tick 1 handle 20 thread worker-1 300 thread worker-2 4000 thread other 50000 churn 50";
    for mode in ["time", "graph", "exact"] {
        for (options, ticks) in [
            ("root=app.Steps.handle", 54_320),
            ("threads=worker-*", 4300),
            ("threads=worker-1:ma?n,root=*.handle", 320),
        ] {
            let profile = profile_of(&format!("mode={mode},{options}"), steps);
            assert_eq!(calls(&profile, TICK), ticks, "{mode} {options}");
            assert!(!profile.methods.iter().any(|method| method.name == "churn"), "{mode} {options}");
        }
    }
    let profile = profile_of("count,threads=worker-*:wroker-*", steps);
    assert_eq!(calls(&profile, TICK), 4300);
    assert_eq!(profile.notes, ["threads=wroker-* matched no thread."]);
}

#[test]
fn a_full_buffer_is_thinned_and_still_covers_the_whole_run() {
    let profile = profile_of("slots=400,interval=200us", "spin 200 churn 600 sort 200");
    let timeline = profile.timeline.as_ref().unwrap();
    assert!(timeline.thinned > 0 && timeline.slots_used <= 400, "{timeline:?}");
    assert!(timeline.interval_ns >= profile.run.interval_ns * 3 / 2, "{timeline:?}");
    let main = timeline.tracks.iter().find(|track| track.name == "main").unwrap();
    let name = |node: u32| profile.methods[profile.nodes[node as usize].method as usize].name.as_str();
    let first = |wanted| main.slices.iter().position(|slice| name(slice.node) == wanted).expect(wanted);
    assert!(first("spin") < first("descend") && first("descend") < first("sort"));
}
