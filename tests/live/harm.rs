//! An attach or a knock-out leaves the program as it was, whatever its classes and loaders are doing.

use crate::target::{Target, assert_says, extreme_jdks, java, method};
use pprof_testkit::{Jdk, agent_flag, agent_path, calls, eventually, has_note, status_kb};
use std::fs;

const PLUGIN: &str = "live.Loading$Plugin";
const GET: &str = "live.Loading$Plugin.getAsInt";
// The steps of `live.Loading`.
const BEGIN_LOADING: u32 = 1;
const FINISH_LOADING: u32 = 2;
const CALL_THE_COPY: u32 = 3;
const HANG_A_LOADER: u32 = 4;
const CALL_THE_ORIGINAL: u32 = 5;

#[test]
fn lambdas_and_all_that_reflection_sees_outlast_retransformations() {
    for jdk in Jdk::all() {
        let mut target = Target::program(jdk, "live.Keepsakes", &["-Xcheck:jni"]);
        let reflect = |target: &mut Target| [2, 3, 4, 5].map(|class| target.ask(class));
        let before = reflect(&mut target);
        assert!(before[0].contains("0 customer[] 0 quantity[]") && before[1].contains("limit"), "{before:?}");

        let attach = target.record(&["--mode", "count"]);
        assert_eq!((reflect(&mut target), target.ask(1)), (before.clone(), "a!n1n2".into()), "{jdk:?}");
        let profile = target.finish_recording(attach);
        assert_eq!((calls(&profile, "live.Keepsakes.shout"), &profile.skipped), (1, &vec![]), "{jdk:?}");
        assert_eq!(reflect(&mut target), before, "{jdk:?}");

        let order = "live.Keepsakes$Controller.order";
        target
            .run("attach", &["--knockout", order, "--duration", "10ms", "--mode", "count", "--yes"])
            .assert_success();
        assert_eq!((reflect(&mut target), target.ask(1)), (before, "a!n1n2".into()), "{jdk:?}");
        target.assert_undisturbed();
    }
}

#[test]
fn attach_warns_of_unknown_sources_where_the_jvm_prints_them() {
    for jdk in extreme_jdks() {
        let mut target = Target::program(jdk, "live.Strained", &[]);
        let output = target.run("attach", &["--duration", "10ms", "--mode", "count"]);
        let is_unknown = target.ask(6).contains("Unknown Source");
        assert_eq!(output.assert_success().stderr.contains("Unknown Source"), is_unknown, "{jdk:?}");
        assert!(!output.stderr.contains("Putting probes"), "a phase was shown in a pipe: {output}");
    }
}

#[test]
fn an_attach_changes_no_class_unless_it_is_asked_for_probes() {
    let Some(jdk) = Jdk::at_least(11) else { return };
    let target = Target::program(jdk, "live.Service", &["-Xlog:redefine+class+load:file=redefined.log"]);
    let log = || fs::read_to_string(target.directory.path().join("redefined.log")).unwrap();
    let output = target.run("attach", &["--duration", "10ms", "-o", "p.html"]);
    let said = &output.assert_success().stderr;
    assert!(said.starts_with("Sampling JVM") && !said.contains("Unknown Source"), "{output}");
    assert_says(&output, "To count calls too");
    let chosen = target.run("attach", &["--duration", "10ms", "--mode", "sample"]);
    assert!(!chosen.assert_success().stdout.contains("To count calls too"), "{chosen}");

    target.jcmd(jdk, agent_path(), "duration=10ms,file=by-jcmd.json");
    eventually(|| target.directory.path().join("by-jcmd.json").exists());
    assert!(has_note(&target.profile("by-jcmd.json"), "To count calls too"));
    assert_eq!(log(), "");
    target.run("attach", &["--duration", "10ms", "--include", "live"]).assert_success();
    assert!(log().contains("live.Service"));
}

#[test]
fn probes_spare_the_class_of_a_long_call_unless_it_is_named() {
    const ENDLESS: &str = "live.Marathon$Endless";
    for jdk in extreme_jdks() {
        let logs = if jdk.version > 8 { "-Xlog:redefine+class+load:file=redefined.log" } else { "-Dno.log" };
        let target = Target::start(&mut java(jdk, &["-Xbatch", "-XX:+UseSerialGC", logs, "live.Marathon"]));
        let was_changed = || {
            let log = fs::read_to_string(target.directory.path().join("redefined.log"));
            log.ok().map(|log| log.contains(&format!("{ENDLESS},")))
        };
        let attach = |include| {
            target
                .run("attach", &["--duration", "500ms", "--include", include, "-o", "p.json"])
                .assert_success();
            target.profile("p.json")
        };
        let profile = attach("live");
        let skipped: Vec<_> = profile.skipped.iter().map(|it| &it.class).collect();
        assert!(skipped == [ENDLESS] && was_changed() != Some(true), "{jdk:?}: {skipped:?}");
        assert!(has_note(&profile, "one call of its run") && !has_note(&profile, "already running"));
        assert!(
            calls(&profile, "live.Marathon$Helper.mix") > 0
                && calls(&profile, "live.Marathon$Sprint.run") > 0
        );
        assert!(
            method(&profile, ENDLESS, "run").is_some_and(|row| row.total_ns > 0 && !row.kind.has_probes())
        );

        assert!(attach(ENDLESS).skipped.is_empty() && was_changed() != Some(false), "{jdk:?}");
    }
}

#[test]
fn parameter_names_outlast_a_knockout() {
    let mut target = Target::program(&Jdk::all()[0], "live.Keepsakes", &[]);
    let before = target.ask(2);
    target.run("knockout", &["live.Keepsakes$Controller.order", "--for", "10ms", "--yes"]).assert_success();
    assert_eq!(target.ask(2), before);
}

#[test]
fn a_class_that_is_loading_during_the_attach_is_counted_and_an_unused_one_is_left_unlinked() {
    for jdk in Jdk::all() {
        let mut target = Target::program(jdk, "live.Loading", &["-Xcheck:jni"]);
        target.ask(BEGIN_LOADING);
        let attach = target.record(&["--mode", "count"]);
        target.ask(FINISH_LOADING);
        assert_eq!(target.ask(CALL_THE_COPY), "42000");
        let profile = target.finish_recording(attach);
        // The loader first calls its log while it looks for the probe class, which cannot be counted.
        let skipped: Vec<_> = profile.skipped.iter().map(|it| it.class.as_str()).collect();
        assert_eq!((calls(&profile, GET), skipped), (1_000, vec!["live.Loading$Log"]), "{jdk:?}");
        assert!(!method(&profile, PLUGIN, "getAsInt").unwrap().calls_at_least);
        target.assert_undisturbed();
    }
}

#[test]
fn a_knockout_ends_in_a_class_that_is_loading_or_not_yet_linked() {
    let by_knockout = |target: &Target| target.knock_out(&[GET, "--for", "5m"]);
    let by_attach = |target: &Target| target.record(&["--knockout", GET, "--yes", "--mode", "count"]);
    for (jdk, is_defined) in extreme_jdks().into_iter().cycle().zip([true, false]) {
        let mut target = Target::program(jdk, "live.Loading", &[]);
        for begin in [by_knockout, by_attach] {
            let command = begin(&target);
            assert_eq!(target.ask(CALL_THE_ORIGINAL), "0");
            target.ask(BEGIN_LOADING);
            is_defined.then(|| target.ask(FINISH_LOADING));
            command.signal("INT");
            command.finish().assert_success();
            (!is_defined).then(|| target.ask(FINISH_LOADING));
            assert_eq!(target.ask(CALL_THE_COPY), "42000", "{jdk:?}");
        }
    }
}

#[test]
fn the_classes_of_a_loader_that_hangs_are_left_alone_and_the_jvm_exits() {
    let mut target = Target::program(Jdk::usual(), "live.Loading", &[]);
    target.ask(HANG_A_LOADER);
    let attach = target.record(&["--mode", "count"]);
    assert_eq!([CALL_THE_COPY, CALL_THE_ORIGINAL].map(|step| target.ask(step)), ["42000"; 2]);
    let profile = target.finish_recording(attach);
    let skipped = profile.skipped.iter().find(|skipped| skipped.class == PLUGIN).unwrap();
    assert!(skipped.reason.contains("loader did not answer"), "{skipped:?}");
    // The two copies share a row, and only one was counted.
    let row = method(&profile, PLUGIN, "getAsInt").unwrap();
    assert_eq!((row.calls, row.calls_at_least), (1_000, true));
    assert!(!target.process.finish().assert_success().stderr.contains("pprof-jvm"));
}

#[test]
fn a_blackhole_keeps_its_argument_alive() {
    let Some(jdk) = Jdk::at_least(17) else { return };
    let commands = tempfile::NamedTempFile::new().unwrap();
    fs::write(&commands, "# as JMH writes it\nquiet\n\nblackhole,live/Str*.consume\n").unwrap();
    let ways = [
        "-XX:CompileCommand=blackhole,live.Strained::consume".to_owned(),
        format!("-XX:CompileCommandFile={}", commands.path().display()),
    ];
    for way in &ways {
        let agent = agent_flag("count,file=p.json");
        let flags = ["-XX:+UnlockExperimentalVMOptions", "-XX:CompileCommand=quiet", "-Xbatch", way, &agent];
        let mut target = Target::start(java(jdk, &flags).arg("live.Strained"));
        assert_eq!(target.ask(1), "true");
        target.run("dump", &["-o", "p.json"]).assert_success();
        let profile = target.profile("p.json");
        let skipped: Vec<_> = profile.skipped.iter().map(|skipped| &skipped.name).collect();
        assert!(skipped == ["consume"] && calls(&profile, "live.Strained.idle") == 301, "{skipped:?}");
    }
}

/// `ulimit -v` counts every mapped byte, and `mlockall` makes it resident.
#[test]
fn a_thread_takes_little_address_space() {
    const THREADS: u64 = 200;
    let sizes_kb = |flags: &[&str]| {
        let flags = [&["-Xint", "-XX:+UseSerialGC"], flags, &["live.Strained"]].concat();
        let mut target = Target::start(java(Jdk::usual(), &flags).env("MALLOC_ARENA_MAX", "1"));
        let size_kb = |target: &Target| status_kb(&target.proc_file("status"), "VmSize:").unwrap();
        let at_first = size_kb(&target);
        target.ask(5);
        eventually(|| target.proc_file("maps").lines().count() > 2 * THREADS as usize);
        (at_first, (size_kb(&target) - at_first) / THREADS)
    };
    let (plain, probed) = (sizes_kb(&[]), sizes_kb(&[&agent_flag("count,file=p.json")]));
    assert!(probed.0 < plain.0 + (48 << 10) && probed.1 < plain.1 + 600, "{plain:?} {probed:?}");
}
