//! `-javaagent:pprof-jvm.jar` does what `-agentpath` does. `testapps/` has the same for its programs.

use super::oldest_and_newest;
use crate::{Place, TICK, assert_says};
use pprof_profile::Mode;
use pprof_testkit::stored;
use pprof_testkit::stored::{Method, Profile};
use pprof_testkit::{Jdk, agent_flag, agent_jar, calls, has_note, jar_flag, run};
use std::collections::BTreeMap;

const STEPS: &str = "app.Steps tick 1000 thread other 500 gears 30 bits 77 hook say done";

/// Calls, and the counts of lines, of the methods whose work does not depend on the clock.
fn counts(profile: &Profile) -> BTreeMap<String, (u64, Vec<Option<u64>>)> {
    // The jar's own start may have initialised a class of the JDK.
    let is_steady = |method: &&Method| match &*method.name {
        "<clinit>" => !method.class.starts_with("java."),
        name => !["spin", "lastWords"].contains(&name),
    };
    let counted = profile.methods.iter().filter(|method| method.calls > 0).filter(is_steady);
    let entry = |method: &Method| {
        let lines = method.lines.iter().map(|line| line.count).filter(Option::is_some).collect();
        (format!("{}.{}{}", method.class, method.name, method.descriptor), (method.calls, lines))
    };
    counted.map(entry).collect()
}

fn compare_with_agentpath(jdk: &Jdk, mode: Mode) {
    let place = Place::new();
    // JDK 8's own launcher fails this check.
    let strict = if jdk.version > 8 { "-Xcheck:jni" } else { "-ea" };
    let [by_path, by_jar] = [agent_flag, jar_flag].map(|flag| {
        let flag = flag(&format!("mode={},include=*:java.util.BitSet,quiet,file=é.json", mode.name()));
        let output = run(&mut place.java_on(jdk, &[strict, &flag], STEPS));
        assert_eq!((&*output.assert_success().stdout, &*output.stderr), ("done\n", ""), "{output}");
        place.profile("é.json")
    });
    assert_eq!(counts(&by_jar), counts(&by_path), "JDK {} in {mode:?}", jdk.version);
    assert_eq!((&by_jar.run.command, by_jar.run.mode), (&by_path.run.command, mode));
    assert!(!by_jar.methods.iter().any(|method| method.class.starts_with("pprof.")));
    assert!(!has_note(&by_jar, "missing") && !has_note(&by_jar, "portable"), "{:?}", by_jar.notes);
    if mode.records_calls() {
        assert_eq!((calls(&by_jar, TICK), calls(&by_jar, "java.util.BitSet.flip")), (2500, 77));
    }
    assert_eq!(stored::running_ns(&by_jar) > 0, mode != Mode::Count);
}

#[test]
fn the_counts_are_those_of_agentpath() {
    let modes = [Mode::Graph, Mode::Count, Mode::Exact, Mode::Time, Mode::Lines];
    Jdk::all().iter().zip(modes).for_each(|(jdk, mode)| compare_with_agentpath(jdk, mode));
}

#[test]
#[ignore = "slow"]
fn the_counts_are_those_of_agentpath_in_every_mode_on_every_jdk() {
    Jdk::all()
        .iter()
        .for_each(|jdk| Mode::ALL.into_iter().for_each(|mode| compare_with_agentpath(jdk, mode)));
}

#[test]
fn the_program_finds_the_jvm_as_it_would_have() {
    for jdk in oldest_and_newest() {
        let place = Place::new();
        // From JDK 24 on, this makes an error of the warning that `System.load` would give.
        let strict = if jdk.version >= 24 { "--illegal-native-access=deny" } else { "-ea" };
        let [by_path, by_jar] = [agent_flag, jar_flag].map(|flag| {
            run(&mut place.java_on(jdk, &[strict, &flag("quiet,file=p.json")], "app.Surroundings"))
        });
        assert_eq!(
            (&by_jar.assert_success().stdout, &*by_jar.stderr),
            (&by_path.assert_success().stdout, "")
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn it_gets_the_fastest_probe_and_the_same_flags_of_the_jit() {
    let Some(jdk) = Jdk::at_least(17) else { return };
    let place = Place::new();
    let words = "--add-opens java.base/java.lang=ALL-UNNAMED -XX:+UnlockDiagnosticVMOptions app.Tuning";
    let [by_path, by_jar] =
        [agent_flag, jar_flag].map(|flag| run(&mut place.java_on(jdk, &[&flag("quiet")], words)));
    assert!(by_jar.assert_success().stdout.starts_with("unchecked true\n"), "{by_jar}");
    assert_eq!(by_jar.stdout, by_path.stdout);
}

#[test]
fn without_options_it_prints_the_top_rows() {
    let place = Place::new();
    let flag = format!("-javaagent:{}", agent_jar().display());
    assert_says(
        run(&mut place.java_on(Jdk::usual(), &[&flag], "app.Steps spin 200")).assert_success(),
        "Steps.spin",
    );
}
