//! The jar beside other agents, security managers and the live commands, and where it cannot start.

use super::{assert_refused, oldest_and_newest};
use crate::{Place, TICK, assert_says};
use pprof_testkit::{Jdk, agent_flag, agent_jar, calls, has_note, jar_flag, run};
use std::fs;

#[test]
fn a_bad_option_ends_the_jvm_with_the_same_message() {
    let place = Place::new();
    for (jdk, options) in oldest_and_newest().into_iter().zip(["mode=cuont", "file=missing/p.json"]) {
        let refusal = |flags: &[&str]| run(&mut place.java_on(jdk, flags, "app.Steps say ran"));
        let message = refusal(&[&agent_flag(options)]).stderr;
        assert!(message.starts_with("pprof-jvm: "), "{message}");
        assert_refused(&refusal(&[&jar_flag(options)]), &[&message]);
        assert_refused(&refusal(&[&agent_flag("quiet"), &jar_flag(options)]), &[&message]);
    }
}

#[test]
fn an_unsupported_platform_is_named() {
    let place = Place::new();
    let own = format!("only for {}-{}", std::env::consts::OS, std::env::consts::ARCH);
    let flags = ["-Dos.name=Windows 11", "-Dos.arch=riscv64", &jar_flag("")];
    assert_refused(
        &run(&mut place.java_on(Jdk::usual(), &flags, "app.Steps say ran")),
        &["no agent for windows-riscv64", &own],
    );
}

#[test]
fn named_twice_it_counts_once_and_writes_both_files() {
    let [oldest, newest] = oldest_and_newest();
    type Flag = fn(&str) -> String;
    let pairs: [(_, [Flag; 2]); 3] =
        [(oldest, [jar_flag, agent_flag]), (newest, [agent_flag, jar_flag]), (newest, [jar_flag, jar_flag])];
    for (jdk, [first, second]) in pairs {
        let place = Place::new();
        let flags = [first("mode=graph,file=a.json"), second("mode=graph,file=b.json")];
        // The API's natives are bound at their first call, and must reach the copy that is in charge.
        let output =
            run(&mut place.java_on(jdk, &[&flags[0], &flags[1]], "app.Steps tick 40 dump c.json tick 2"));
        assert_says(output.assert_success(), "the agent is named twice");
        assert_eq!(
            ["a.json", "b.json", "c.json"].map(|file| calls(&place.profile(file), TICK)),
            [42, 42, 40]
        );
    }
}

#[test]
fn classes_of_an_earlier_java_agent_get_probes_and_a_note() {
    let place = Place::new();
    fs::write(place.path("manifest"), "Premain-Class: app.Early\n").unwrap();
    let mut pack = place.inside(Jdk::usual().command("jar"), Jdk::usual());
    run(pack.args(["-J-Xint", "cfm", "early.jar", "manifest"])).assert_success();
    let (ours, other) = (&*jar_flag("file=p.json"), "-javaagent:early.jar");
    for (jdk, flags, ticks) in
        oldest_and_newest().into_iter().flat_map(|jdk| [(jdk, [ours, other], 105), (jdk, [other, ours], 5)])
    {
        run(&mut place.java_on(jdk, &flags, "app.Steps tick 5")).assert_success();
        let profile = place.profile("p.json");
        assert_eq!((calls(&profile, TICK), has_note(&profile, "Name the jar first")), (ticks, ticks == 5));
    }
}

#[test]
fn a_security_manager_must_trust_the_jar() {
    let place = Place::new();
    let grant = format!(
        "grant codeBase \"file:{}\" {{ permission java.security.AllPermission; }};",
        agent_jar().display()
    );
    fs::write(place.path("policy"), grant).unwrap();
    // JDK 24 has no security manager any more.
    let jdks = [Jdk::all().first(), Jdk::all().iter().rfind(|jdk| jdk.version < 24)];
    for jdk in jdks.into_iter().flatten().filter(|jdk| jdk.version < 24) {
        let flags = ["-Djava.security.manager", &jar_flag("file=p.json"), "-Djava.security.policy=policy"];
        assert_refused(
            &run(&mut place.java_on(jdk, &flags[..2], "app.Steps say ran")),
            &["grant the jar java.security.AllPermission"],
        );
        run(&mut place.java_on(jdk, &flags, "app.Steps thread other 9")).assert_success();
        assert_eq!(calls(&place.profile("p.json"), TICK), 9);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_live_commands_reach_it() {
    let place = Place::new();
    let java = &mut place.java_on(
        Jdk::all().last().unwrap(),
        &[&jar_flag("file=p.json")],
        "app.Steps tick 11 say ready echo",
    );
    let mut jvm = pprof_testkit::Running::start(java);
    jvm.wait_for("ready");
    for verb in ["dump", "detach"] {
        run(&mut place.command(&format!("{verb} {} -o {verb}.json", jvm.pid()))).assert_success();
        assert_eq!(calls(&place.profile(&format!("{verb}.json")), TICK), 11);
    }
    assert_eq!(jvm.finish().assert_success().stdout, "ready\nnull\n");
}
