//! The benchmark's workloads, with everything probed.

use pprof_profile::Kind;
use pprof_testkit::stored::Profile;
use pprof_testkit::{
    Jdk, agent_flag, calls, class_path, differences_from_steps, exact_share, files_under, load_profile,
    native_library, repository, run, skip, step_flags, wrongly_proved,
};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

const JARS: [&str; 7] =
    ["xercesImpl", "jdom1", "h2", "js", "jackson-databind", "jackson-core", "jackson-annotations"];

/// Runs the workload in `directory` and returns the checksum line. `None` if the test is skipped.
fn checksum_of(workload: &str, rounds: u32, flags: &[String], directory: &Path) -> Option<String> {
    let jdk = Jdk::at_least(17)?;
    let mut path = JARS.map(|jar| PathBuf::from(format!("/usr/share/java/{jar}.jar"))).to_vec();
    if let Some(missing) = path.iter().find(|jar| !jar.exists()) {
        skip(&format!("{} is missing; .ci/install lists the Debian packages", missing.display()));
        return None;
    }
    let sources = files_under(repository("bench/src/bench"), "java");
    path.push(jdk.compile(&sources, &["-cp", class_path(&path).to_str()?]));
    let mut java = jdk.java();
    java.current_dir(directory).args(flags).arg("-cp").arg(class_path(path));
    Some(run(java.args(["bench.Main", workload, &rounds.to_string()])).assert_success().stdout.clone())
}

fn profile_with_same_checksum(workload: &str, rounds: u32, mode: &str) -> Option<Profile> {
    profile_under(&[], workload, rounds, mode)
}

fn profile_under(jvm_flags: &[String], workload: &str, rounds: u32, mode: &str) -> Option<Profile> {
    let directory = tempfile::tempdir().unwrap();
    let flags = [jvm_flags, &[agent_flag(&format!("mode={mode},file=profile.json"))]].concat();
    let plain = checksum_of(workload, rounds, &[], directory.path())?;
    assert!(plain.starts_with(workload), "{plain}");
    assert_eq!(checksum_of(workload, rounds, &flags, directory.path())?, plain);
    let profile = load_profile(directory.path().join("profile.json"));
    assert_eq!(calls(&profile, "bench.Main.main"), 1);
    assert_eq!(profile.skipped, []);
    Some(profile)
}

#[test]
fn xml_keeps_its_checksum() {
    profile_with_same_checksum("xml", 1, "exact");
}

#[test]
fn sql_keeps_its_checksum() {
    profile_with_same_checksum("sql", 1, "graph");
}

#[test]
fn js_keeps_its_checksum() {
    profile_with_same_checksum("js", 1, "time");
}

#[test]
fn json_keeps_its_checksum() {
    profile_with_same_checksum("json", 1, "count");
}

#[test]
fn split_keeps_its_checksum_and_inlined_methods_keep_their_time() {
    // One round has too few samples on a crowded machine.
    let Some(profile) = profile_with_same_checksum("split", 6, "time,interval=200us") else { return };
    let self_ns = |name| profile.methods.iter().find(|method| method.name == name).unwrap().self_ns as f64;
    let times = ["ten", "twenty", "thirty", "forty"].map(self_ns);
    for (time, expected) in times.iter().zip([0.1, 0.2, 0.3, 0.4]) {
        assert!((time / times.iter().sum::<f64>() - expected).abs() < 0.08, "{times:?}");
    }
}

/// The judge runs the plain program in the interpreter, and counts JVMTI's method-entry events.
#[test]
fn every_count_on_xml_equals_the_jvms_own() {
    let Some(judge) = native_library(&repository("tests/workloads/judge.c")) else { return };
    let directory = tempfile::tempdir().unwrap();
    let flags = [format!("-agentpath:{}=judged.txt", judge.display())];
    let Some(checksum) = checksum_of("xml", 1, &flags, directory.path()) else { return };
    let mut judged = BTreeMap::new();
    for line in fs::read_to_string(directory.path().join("judged.txt")).unwrap().lines() {
        let (calls, method) = line.split_once(' ').unwrap();
        *judged.entry(method.replacen(' ', "", 1)).or_default() += calls.parse::<u64>().unwrap();
    }
    assert!(judged.len() > 500, "{judged:?}");

    for mode in ["count", "time", "lines", "graph", "exact"] {
        let flags = [agent_flag(&format!("mode={mode},file=profile.json"))];
        assert_eq!(checksum_of("xml", 1, &flags, directory.path()).unwrap(), checksum);
        let counted = counts_of(&load_profile(directory.path().join("profile.json")));
        let methods: BTreeSet<_> = judged.keys().chain(counted.keys()).collect();
        let differences: Vec<_> = methods
            .into_iter()
            .map(|method| (method, judged.get(method), counted.get(method)))
            .filter(|(_, judged, counted)| judged != counted)
            .collect();
        assert_eq!(differences, [], "(method, judged, counted) in {mode} mode");
    }
    println!("{} calls of {} methods agree", judged.values().sum::<u64>(), judged.len());
}

#[test]
#[ignore = "steps through every instruction"]
fn every_line_count_on_xml_equals_the_jvms_own() {
    let steps = tempfile::NamedTempFile::new().unwrap();
    let Some(flags) = step_flags(steps.path()) else { return };
    let Some(profile) = profile_with_same_checksum("xml", 1, "lines") else { return };
    checksum_of("xml", 1, &flags, steps.path().parent().unwrap());
    assert_eq!(differences_from_steps(&profile, steps.path()), [""; 0]);
    println!("{} bytecodes agree", profile.methods.iter().filter_map(|method| method.bytecodes).sum::<u64>());
}

#[test]
#[ignore = "runs each workload twice"]
fn the_callers_that_lines_proves_are_those_that_graph_counts() {
    // Threads race to fill Jackson's caches, and two runs would then make different calls.
    let one_thread = ["-Djava.util.concurrent.ForkJoinPool.common.parallelism=0".into()];
    for workload in ["xml", "sql", "js", "json"] {
        let [Some(lines), Some(graph)] =
            ["lines", "graph"].map(|it| profile_under(&one_thread, workload, 1, it))
        else {
            return;
        };
        assert_eq!(wrongly_proved(&lines, &graph), [""; 0], "{workload}");
        println!("{workload}: {:.1}% of the calls have exact callers", exact_share(&lines) * 100.0);
        assert!(exact_share(&lines) > 0.5);
    }
}

/// By names like `Lbench/Main;main([Ljava/lang/String;)V`.
fn counts_of(profile: &Profile) -> BTreeMap<String, u64> {
    let counted = profile
        .methods
        .iter()
        .filter(|method| matches!(method.kind, Kind::Probed | Kind::Counted) && method.calls > 0);
    counted
        .map(|row| (format!("L{};{}{}", row.class.replace('.', "/"), row.name, row.descriptor), row.calls))
        .collect()
}
