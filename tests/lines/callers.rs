//! The callers that the counts of sites prove.

use crate::{classes, java, oldest_and_newest, source_of};
use pprof_testkit::stored::Profile;
use pprof_testkit::{agent_flag, load_profile, pprof_jvm, run, wrongly_proved};
use std::fs;

/// The edges into the methods of this name, as the program's comments spell them.
fn edges_into(profile: &Profile, callee: &str) -> String {
    let name = |index: u32| {
        let method = &profile.methods[index as usize];
        format!("{}.{}", method.class, method.name).replace("Callers$", "").replace("Callers.", "")
    };
    let edges = profile.edges.iter().filter(|it| name(it.callee) == callee).filter_map(|it| {
        let mark = if it.calls.is_some() { "=" } else { ">=" };
        Some(format!("{}{mark}{}", name(it.caller?), it.counted().value()?))
    });
    let mut edges = Vec::from_iter(edges);
    edges.sort();
    edges.join(" ")
}

#[test]
fn callers_are_exact_where_they_can_be_proved_and_never_wrong() {
    let source = fs::read_to_string(source_of("Callers")).unwrap();
    let expected =
        Vec::from_iter(source.lines().filter_map(|it| it.split_once("// into ")?.1.split_once(':')));
    assert!(expected.len() > 15);
    for jdk in oldest_and_newest() {
        let directory = tempfile::tempdir().unwrap();
        let [lines, graph] = ["lines", "graph"].map(|mode| {
            let agent = agent_flag(&format!(
                "mode={mode},exclude=Callers$Library:Callers$Gone,quiet,file={mode}.json"
            ));
            run(java(jdk, directory.path(), &classes()).arg(agent).arg("Callers")).assert_success();
            load_profile(directory.path().join(format!("{mode}.json")))
        });
        assert_eq!(wrongly_proved(&lines, &graph), [""; 0]);
        for (callee, edges) in &expected {
            assert_eq!(edges_into(&lines, callee), edges.trim(), "{callee} on JDK {}", jdk.version);
        }

        let report = |arguments: &[&str]| {
            run(pprof_jvm().current_dir(&directory).arg("report").args(arguments))
                .assert_success()
                .stdout
                .clone()
        };
        let callers = |files: &[&str], method: &str| {
            let rows = report(&[files, &["--callers", method, "--format", "json"]].concat());
            let rows: Vec<serde_json::Value> = serde_json::from_str(&rows).unwrap();
            let row =
                |it: &serde_json::Value| format!("{} {} {}", it["method"], it["calls"], it["calls_at_least"]);
            let mut rows = Vec::from_iter(rows.iter().filter(|it| !it["calls"].is_null()).map(row));
            rows.sort();
            rows
        };
        assert_eq!(
            callers(&["lines.json"], "Callers.reflected"),
            [r#""(unproved callers)" 1 false"#, r#""Callers.hidden()" 2 true"#]
        );
        assert_eq!(
            callers(&["lines.json"; 2], "Version.compareTo"),
            [r#""Callers.generic(Callers$Rank)" 2 false"#]
        );

        report(&["lines.json", "-o", "lines.callgrind"]);
        let callgrind = fs::read_to_string(directory.path().join("lines.callgrind")).unwrap();
        for call in
            ["Callers$Only.work()\ncalls=7 ", "Callers$Box.size()\ncalls=1 ", "BitSet.size()\ncalls=1 "]
        {
            assert!(callgrind.contains(call), "no {call} in {callgrind}");
        }
        assert!(!callgrind.contains("Job.work"), "{callgrind}");
    }
}
