//! What the JIT makes of the probes. C2 adds their traps to those of every method that inlines them, once for each copy.

use pprof_testkit::{Jdk, agent_flag, run};
use std::fs;
use std::path::Path;

const METHODS: usize = 200;
const INLINED: [&str; 4] = ["count", "countEdge", "enterEdge", "countEdgeTo"];

/// No counter is busy until the probes have long been compiled. Then all become so, and a new one starts.
fn program() -> String {
    let methods: String = (0..METHODS).map(|it| format!("static void m{it}() {{ sum++; }}\n")).collect();
    let calls: String = (0..METHODS).map(|it| format!("m{it}(); ")).collect();
    format!(
        "public class Late {{
            static long sum;
            {methods}
            static void round() {{ {calls} }}
            static void last() {{ sum++; }}
            public static void main(String[] args) {{ for (int i = 0; i < 2000; i++) round(); last(); }}
        }}"
    )
}

fn compilation_log(jdk: &Jdk, classes: &Path, arguments: &[&str], options: &str) -> String {
    let (mut java, directory) = (jdk.java(), tempfile::tempdir().unwrap());
    let logging = ["-Xbatch", "-XX:+UnlockDiagnosticVMOptions", "-XX:+LogCompilation", "-XX:LogFile=jit.xml"];
    java.current_dir(&directory).args(logging).arg(agent_flag(&format!("{options},file=p.json")));
    run(java.arg("-cp").arg(classes).args(arguments)).assert_success();
    fs::read_to_string(directory.path().join("jit.xml")).unwrap()
}

#[test]
fn probes_stay_under_the_limit_of_traps_when_counters_become_busy_late() {
    let Some(jdk) = Jdk::at_least(17) else { return };
    let classes = jdk.compile_text("Late", &program());
    // The limit is 100. A compilation has room for 160 counters but only 75 edges, whose first miss may be a trap.
    for (mode, most) in [("count", 0), ("lines", 0), ("graph", 1)] {
        let log = compilation_log(jdk, &classes, &["Late"], mode);
        let is_of_a_probe = |line: &&str| {
            INLINED.iter().any(|it| line.contains(&format!("method='java.lang.PprofProbe {it} ")))
        };
        let compiled = log.lines().filter(|it| it.starts_with("<nmethod") && it.contains("compiler='c2'"));
        assert!(compiled.filter(is_of_a_probe).count() > 0, "{mode}");
        // The line after a trap has its innermost frame.
        let trapped = log.split("<uncommon_trap thread=").skip(1).filter_map(|it| it.lines().nth(1));
        let traps = Vec::from_iter(trapped.filter(is_of_a_probe));
        assert!(traps.len() <= most, "{mode}: {traps:?}");
    }
}

const BOTH_KINDS: &str = "public class Both {
    static long sum;
    static void step() { sum++; }
    static void early() { step(); }
    static void late() { step(); }
    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 100_000; i++) early();
        Thread.startVirtualThread(() -> { for (int i = 0; i < 100_000; i++) late(); }).join();
    }
}";

/// A probe that looks at both, and so branches, makes a program run up to three times as long.
#[test]
fn code_for_virtual_threads_looks_at_the_thread_or_at_its_carrier_but_not_at_both() {
    let Some(jdk) = Jdk::at_least(21) else { return };
    let classes = jdk.compile_text("Both", BOTH_KINDS);
    for (options, wanted) in
        [("count", [true, false]), ("graph", [true, false]), ("count,probe=checked", [false, true])]
    {
        let log = compilation_log(jdk, &classes, &["Both"], options);
        // Only C1's tasks have a level.
        let is_wanted = |head: &str| head.contains("method='Both late ") && !head.contains("level=");
        let task =
            log.split("<task ").filter(|it| is_wanted(it.lines().next().unwrap())).last().expect(options);
        let uses = |name| task.split("</task>").next().unwrap().contains(&format!("<intrinsic id='{name}'"));
        assert_eq!(["_currentThread", "_currentCarrierThread"].map(uses), wanted, "{options}");
    }
}

#[test]
fn c1_inlines_the_probes_only_where_it_is_the_last_compiler() {
    let Some(jdk) = Jdk::at_least(17) else { return };
    let classes = jdk.compile_text("Late", &program());
    for (level, is_inlined) in [(1, true), (3, false)] {
        let log =
            compilation_log(jdk, &classes, &[&format!("-XX:TieredStopAtLevel={level}"), "Late"], "count");
        let task = log.split("<task ").find(|it| it.lines().next().unwrap().contains("method='Late round "));
        // Of what it calls, only the probes have that annotation.
        let task = task.unwrap().split("</task>").next().unwrap();
        assert_eq!(
            task.contains("<inline_success reason='force inline by annotation'"),
            is_inlined,
            "level {level}"
        );
    }
}
