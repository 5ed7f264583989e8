//! C2 adds a probe's traps to those of every method that inlines it, once for each copy.

use pprof_testkit::{Jdk, agent_flag, run};
use std::fs;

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

#[test]
fn probes_stay_under_the_limit_of_traps_when_counters_become_busy_late() {
    let Some(jdk) = Jdk::at_least(17) else { return };
    let (classes, directory) = (jdk.compile_text("Late", &program()), tempfile::tempdir().unwrap());
    // The limit is 100. A compilation has room for 160 counters but only 75 edges, whose first miss may be a trap.
    for (mode, most) in [("count", 0), ("lines", 0), ("graph", 1)] {
        let logging =
            ["-Xbatch", "-XX:+UnlockDiagnosticVMOptions", "-XX:+LogCompilation", "-XX:LogFile=jit.xml"];
        let mut java = jdk.java();
        java.current_dir(&directory).args(logging).arg(agent_flag(&format!("{mode},file=p.json")));
        run(java.arg("-cp").arg(&classes).arg("Late")).assert_success();

        let log = fs::read_to_string(directory.path().join("jit.xml")).unwrap();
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
