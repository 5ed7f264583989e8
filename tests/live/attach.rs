//! `attach` and `dump`, and the same through `jcmd`.

use crate::target::{COUNTING, Target, extreme_jdks};
use pprof_profile::Mode;
use pprof_testkit::{Jdk, Running, agent_flag, agent_path, assert_fails, calls, eventually, has_note, run};
use std::fs;

const PRICE: &str = "live.Service.price";
const TAX: &str = "live.Service$Tax.add";

#[test]
fn counts_exactly_again_and_again_with_other_filters_and_modes() {
    for jdk in Jdk::all() {
        let mut target = Target::service(jdk, &[]);
        let profile = target.profile_of(1_000, &["--mode", "count"]);
        assert_eq!(
            (profile.run.mode, calls(&profile, PRICE), calls(&profile, TAX)),
            (Mode::Count, 1_001, 1_000)
        );
        target.ask(77);
        let profile = target.profile_of(2_000, &["--include", "live", "--exclude", "live.Service$Tax"]);
        assert_eq!((profile.run.mode, calls(&profile, PRICE), calls(&profile, TAX)), (Mode::Time, 2_001, 0));
        let profile = target.profile_of(3_000, &["--mode", "graph"]);
        assert!(
            profile.edges.iter().any(|edge| edge.caller.is_some() && edge.calls == Some(3_000)),
            "{jdk:?}"
        );
        let profile = target.profile_of(40, &["--mode", "exact", "--include", TAX]);
        assert_eq!((profile.run.mode, calls(&profile, PRICE), calls(&profile, TAX)), (Mode::Exact, 0, 40));
        assert_eq!(target.agent_copies().len(), 1);
        target.assert_undisturbed();
    }
}

#[test]
fn a_scope_splits_what_an_attach_records() {
    for jdk in extreme_jdks() {
        let mut target = Target::program(jdk, "live.Service", &[]);
        // The second attach finds classes that the first has changed and restored.
        for (count, mode) in [(30, "count"), (7, "lines")] {
            let profile = target.profile_of(count, &["--mode", mode, "--scope", PRICE]);
            let scope = profile.scopes.iter().find(|scope| scope.name == PRICE).expect("no scope");
            let in_scope = |name: &str| -> u64 {
                let named =
                    scope.calls.iter().filter(|(method, _)| profile.methods[*method as usize].name == name);
                named.map(|(_, calls)| calls).sum()
            };
            let count = u64::from(count);
            assert_eq!((scope.entries, in_scope("price"), in_scope("add")), (count + 1, count + 1, count));
        }
    }
}

#[test]
fn shows_the_time_of_a_method_that_was_already_running() {
    for jdk in extreme_jdks() {
        let target = Target::planted(jdk, "endless");
        target
            .run(
                "attach",
                &[
                    "--duration",
                    "1s",
                    "-o",
                    "p.json",
                    "-o",
                    "p.csv",
                    "--threads",
                    "burner",
                    "--include",
                    "live.Planted$Endless",
                ],
            )
            .assert_success();
        let profile = target.profile("p.json");
        let top = profile.methods.iter().max_by_key(|method| method.self_ns).unwrap();
        assert_eq!((top.class.as_str(), top.name.as_str(), top.calls), ("live.Planted$Endless", "hot", 0));
        assert!(has_note(&profile, "--exclude live.Planted$Endless"), "{:?}", profile.notes);
        assert!(fs::read_to_string(target.directory.path().join("p.csv")).unwrap().contains("Endless"));
    }
}

#[test]
fn the_agent_detaches_by_itself_when_the_command_is_killed() {
    let mut target = Target::service(Jdk::usual(), &[]);
    let mut attach = Running::start(&mut target.command("attach", &["--duration", "6s"]));
    attach.wait_for("recording for");
    attach.signal("KILL");
    eventually(|| target.run("dump", &[]).stderr.contains("is not being profiled"));
    assert_eq!(calls(&target.profile_of(5, &COUNTING), TAX), 5);
}

#[test]
fn a_second_attach_leaves_the_first_alone() {
    let mut target = Target::service(Jdk::usual(), &[]);
    let first = target.record(&COUNTING);
    assert_fails(&target.run("attach", &["--duration", "1s"]), "already");
    target.ask(9);
    first.signal("INT");
    first.finish().assert_success();
    assert_eq!(calls(&target.profile("p.json"), TAX), 9);
}

#[test]
fn a_jvm_that_exits_midway_leaves_its_profile() {
    let mut target = Target::service(Jdk::usual(), &[]);
    let attach = target.record(&COUNTING);
    target.ask(12);
    target.process.signal("TERM");
    let output = attach.finish();
    assert!(output.assert_success().stderr.contains("exited during the recording"), "{output}");
    assert_eq!(calls(&target.profile("p.json"), TAX), 12);
}

#[test]
fn a_jvm_that_is_killed_midway_is_reported() {
    let target = Target::service(Jdk::usual(), &[]);
    let attach = target.record(&[]);
    target.process.signal("KILL");
    assert_fails(&attach.finish(), "killed before it wrote the profile");
}

#[test]
fn bad_flags_fail_before_the_jvm_is_touched() {
    let target = Target::service(Jdk::usual(), &[]);
    assert_fails(&target.run("attach", &["--mode", "tiem"]), "time");
    assert_fails(&target.run("attach", &["-o", "absent/p.txt"]), "does not exist");
    assert_fails(&target.run("attach", &["--knockout", PRICE]), "--yes");
    assert_fails(&target.run("dump", &[]), "pprof-jvm attach");
    assert!(target.agent_copies().is_empty());
}

#[test]
fn dump_uses_the_agent_that_the_jvm_started_with() {
    let renamed = tempfile::Builder::new().prefix("pprof-renamed").suffix(".so").tempfile().unwrap();
    fs::copy(agent_path(), &renamed).unwrap();
    let flags =
        [agent_flag("file=end.json"), format!("-agentpath:{}=file=end.json", renamed.path().display())];
    for (jdk, flag) in extreme_jdks().into_iter().cycle().zip(&flags) {
        let mut target = Target::service(jdk, &[flag]);
        target.ask(10);
        target.run("dump", &["-o", "a.json"]).assert_success();
        target.ask(10);
        target.run("dump", &["-o", "b.json", "--reset"]).assert_success();
        target.ask(3);
        target.run("dump", &["-o", "c.json"]).assert_success();
        assert_eq!(["a.json", "b.json", "c.json"].map(|name| calls(&target.profile(name), TAX)), [11, 21, 3]);
        assert_eq!(target.agent_copies().len(), 1);
        target.assert_undisturbed();
    }
}

#[test]
fn jcmd_attaches_dumps_and_detaches() {
    // JDK 8 has no JVMTI.agent_load.
    for jdk in extreme_jdks().into_iter().filter(|jdk| jdk.version > 8) {
        let mut target = Target::service(jdk, &[]);
        let (pid, file) = (target.pid.to_string(), target.directory.path().join("p.json"));
        let jcmd = |words: &[&str]| {
            run(jdk.command("jcmd").arg(&pid).args(words)).assert_success();
        };
        let library = agent_path().to_str().unwrap();
        jcmd(&["JVMTI.agent_load", library, "\"mode=count,file=p.json\""]);
        eventually(|| target.run("dump", &["-o", "first.json"]).status.success());
        target.ask(21);
        jcmd(&["JVMTI.data_dump"]);
        eventually(|| file.exists());
        assert_eq!(calls(&target.profile("p.json"), TAX), 21);
        target.ask(21);
        jcmd(&["JVMTI.agent_load", library, "detach"]);
        eventually(|| calls(&target.profile("p.json"), TAX) == 42);
    }
}

const HOPS: &str = r#"public class Hops {
    static int step(int x) { return x * 31 + 7; }
    public static void main(String[] args) {
        System.out.println("ready");
        for (var input = new java.util.Scanner(System.in); input.hasNext(); ) {
            String tag = input.next();
            int tasks = input.nextInt();
            try (var pool = java.util.concurrent.Executors.newVirtualThreadPerTaskExecutor()) {
                for (int task = 0; task < tasks; task++) pool.execute(() -> {
                    for (int i = 1, x = 0; i <= 100_000; i++) { x = step(x); if (i % 10_000 == 0) Thread.yield(); }
                });
            }
            System.out.println(tag + ": done");
        }
    }
}"#;

#[test]
fn virtual_threads_are_counted_in_later_sessions_also_with_the_code_that_mounts_them() {
    let Some(jdk) = Jdk::at_least(21) else { return };
    let (mut java, classes) = (jdk.java(), jdk.compile_text("Hops", HOPS));
    let mut target =
        Target::start(java.arg(agent_flag("count,file=first.json")).arg("-cp").arg(classes).arg("Hops"));
    target.ask(8);
    target.jcmd(jdk, agent_path(), "detach");
    eventually(|| target.run("dump", &[]).stderr.contains("is not being profiled"));
    for jdk_classes in [&[][..], &["--include", "java.lang.VirtualThread", "--include", "jdk.internal.vm"]] {
        let attach = target.record(&[&COUNTING, &["--include", "Hops"], jdk_classes].concat());
        target.ask(50);
        let profile = target.finish_recording(attach);
        assert_eq!(calls(&profile, "Hops.step"), 5_000_000);
        if !jdk_classes.is_empty() {
            assert_eq!(calls(&profile, "java.lang.VirtualThread.tryYield"), 500);
        }
    }
}
