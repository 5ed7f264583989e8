//! `knockout`.

use crate::target::{Target, assert_says, extreme_jdks};
use pprof_testkit::{Jdk, Running, agent_flag, assert_fails, calls, eventually};

const AS_WRITTEN: &str = "120 tea!;";

#[test]
fn changes_the_result_until_it_is_interrupted() {
    for jdk in extreme_jdks() {
        let mut target = Target::service(jdk, &[]);
        let knockout = target.knock_out(&["live.Service.price(int)", "--returns", "-7", "--for", "5m"]);
        assert_eq!(target.ask(1_234), "-7 tea!;");
        knockout.signal("INT");
        let output = knockout.finish();
        assert_says(output.assert_success(), "1,234 calls");
        assert!(output.stderr.contains("CHANGES WHAT THE PROGRAM DOES"), "{output}");
        assert_eq!(target.ask(1), AS_WRITTEN);
        target.assert_undisturbed();
    }
}

#[test]
fn the_agent_restores_the_method_when_the_command_is_killed() {
    let mut target = Target::service(Jdk::usual(), &[]);
    target.knock_out(&["live.Service.price", "--for", "6s"]).signal("KILL");
    assert_eq!(target.ask(1), "0 null;");
    eventually(|| target.ask(1) == AS_WRITTEN);
}

#[test]
fn a_recording_goes_on_around_a_knockout() {
    let mut target = Target::service(Jdk::usual(), &[&agent_flag("file=end.json")]);
    target.ask(10);
    let knockout = target.knock_out(&["live.Service.price", "--for", "5m"]);
    target.ask(100);
    knockout.signal("TERM");
    knockout.finish().assert_success();
    assert_eq!(target.ask(1_000), AS_WRITTEN);
    target.run("dump", &["-o", "p.json"]).assert_success();
    let profile = target.profile("p.json");
    assert_eq!(
        (calls(&profile, "live.Service.price"), calls(&profile, "live.Service$Tax.add")),
        (1_114, 1_011)
    );
}

#[test]
fn refuses_what_it_must_leave_alone() {
    let mut target = Target::service(Jdk::usual(), &[]);
    let refusals = [
        (&["java.lang.String.split"][..], "belongs to the JDK"),
        (&["live.Service.<init>"], "constructor"),
        (&["live.Service.<clinit>"], "static initialiser"),
        (&["live.Service.prize"], "did you mean price?"),
        (&["live.Service.price(long)"], "live.Service.price(String)"),
        (&["live.Servise.price"], "did you mean live.Service?"),
        (&["live.*"], "is not one method"),
        (&["live.Service.price", "--for", "2h"], "up to an hour"),
        (&["live.Service.price(int)", "--returns", "tea"], "tea"),
    ];
    for (arguments, message) in refusals {
        assert_fails(&target.run("knockout", &[arguments, &["--yes"]].concat()), message);
        assert_eq!(target.ask(1), AS_WRITTEN);
    }
}

#[test]
fn needs_a_yes() {
    let target = Target::service(Jdk::usual(), &[]);
    let arguments = ["live.Service.price", "--for", "100ms"];
    assert_fails(&target.run("knockout", &arguments), "--yes");
    let answering = |answer| {
        let mut knockout = Running::start(&mut target.command("knockout", &arguments));
        knockout.send_line(answer);
        knockout.finish()
    };
    assert_fails(&answering(""), "nothing was changed");
    assert_says(answering("y\r").assert_success(), "Restored");
}
