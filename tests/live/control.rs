//! The agent stays within reach: after a killed command, beside another command, and when resources run out.

use crate::reach::contained;
use crate::target::{Target, extreme_jdks};
use pprof_testkit::{Jdk, Running, agent_flag, agent_path, assert_fails, calls, eventually};
use std::fs;

const AS_WRITTEN: &str = "120 tea!;";
const PRICE: &str = "live.Service.price";
const TAX: &str = "live.Service$Tax.add";

fn kill(command: Running) {
    command.signal("KILL");
    command.finish();
}

#[test]
fn detach_ends_what_killed_commands_left_and_delivers_the_profile() {
    for jdk in extreme_jdks() {
        let mut target = Target::program(jdk, "live.Service", &[]);
        assert!(target.run("detach", &[]).assert_success().stderr.contains("nothing to end"));
        kill(target.record(&["--mode", "count"]));
        target.ask(7);
        kill(target.knock_out(&[PRICE, "--for", "1h"]));
        let output = target.run("detach", &["-o", "d.json"]);
        assert!(output.assert_success().stderr.contains("Restored live.Service.price(int)"), "{output}");
        assert_eq!((calls(&target.profile("d.json"), TAX), target.ask(1)), (7, AS_WRITTEN.into()));
        let again = target.run("detach", &[]);
        assert!(again.assert_success().stderr.ends_with("has no recording and no knock-out.\n"), "{again}");
        target.assert_undisturbed();
    }
}

#[test]
fn detach_delivers_the_profile_that_was_written_for_a_killed_attach() {
    let Some(jdk) = Jdk::at_least(11) else { return };
    let mut target = Target::program(jdk, "live.Service", &[]);
    kill(target.record(&["--mode", "count"]));
    target.ask(8);
    // As when its time is up.
    target.jcmd(jdk, target.agent_copies()[0].as_ref(), "detach");
    assert!(target.run("detach", &["-o", "d.json"]).assert_success().stderr.contains("left this profile"));
    assert_eq!(calls(&target.profile("d.json"), TAX), 8);
}

#[test]
fn living_commands_tell_that_detach_ended_their_work() {
    let mut target = Target::program(Jdk::usual(), "live.Service", &[]);
    let attach = target.record(&["--mode", "count"]);
    target.ask(4);
    let knockout = target.knock_out(&[PRICE, "--for", "5m"]);
    target.run("detach", &["-o", "d.json"]).assert_success();
    assert!(attach.finish().assert_success().stderr.contains("Another command ended the recording"));
    assert_eq!(["p.json", "d.json"].map(|file| calls(&target.profile(file), TAX)), [4, 4]);
    knockout.signal("INT");
    assert_fails(&knockout.finish(), "another command restored");
}

#[test]
fn detach_works_when_the_temporary_directories_are_full() {
    let directories = ["/tmp", "/var/tmp", "/dev/shm"];
    let setup = directories.map(|path| format!("mount -t tmpfs -o size=40m none {path}")).join(" && ");
    let Some(mut target) = contained(Jdk::usual(), &setup) else { return };
    let pid = target.pid;
    let fill =
        |path: &str| fs::write(format!("/proc/{pid}/root{path}/ballast"), vec![0; 41 << 20]).unwrap_err();

    kill(target.record(&["--knockout", TAX, "--yes", "--mode", "count"]));
    assert_eq!(target.ask(6), "0 tea!;");
    fill("/tmp");
    target.run("detach", &["-o", "d.json"]).assert_success();
    assert_eq!((calls(&target.profile("d.json"), TAX), target.ask(1)), (6, AS_WRITTEN.into()));

    kill(target.knock_out(&[PRICE, "--for", "1h"]));
    directories[1..].iter().for_each(|path| _ = fill(path));
    assert_fails(&target.run("attach", &[]), "it is full");
    target.run("detach", &[]).assert_success();
    assert_eq!(target.ask(1), AS_WRITTEN);
}

#[test]
fn a_late_attach_does_not_end_the_next_ones_recording() {
    let mut target = Target::program(Jdk::usual(), "live.Service", &[]);
    let first = target.record(&["--mode", "count"]);
    first.signal("STOP");
    target.run("detach", &["-q", "-o", "d.json"]).assert_success();
    let second = target.record(&["--mode", "count"]);
    first.signal("INT");
    first.signal("CONT");
    first.finish().assert_success();
    target.ask(5);
    assert_eq!(calls(&target.finish_recording(second), TAX), 5);
}

#[test]
fn a_second_copy_of_the_library_passes_requests_to_the_first() {
    let Some(jdk) = Jdk::at_least(11) else { return };
    let mut target = Target::program(jdk, "live.Service", &[]);
    let attach = target.record(&["--mode", "count"]);
    target.ask(3);
    target.jcmd(jdk, agent_path(), "dump,file=jcmd.json");
    eventually(|| target.directory.path().join("jcmd.json").exists());
    assert_eq!((target.agent_copies().len(), calls(&target.profile("jcmd.json"), TAX)), (2, 3));
    target.ask(3);
    assert_eq!(calls(&target.finish_recording(attach), TAX), 6);
    assert_eq!(calls(&target.profile_of(2, &["--mode", "count"]), TAX), 2);
}

#[test]
fn two_copies_on_the_command_line_record_once() {
    let copy = tempfile::Builder::new().prefix("pprof-copy").suffix(".so").tempfile().unwrap();
    fs::copy(agent_path(), &copy).unwrap();
    let second = format!("-agentpath:{}=count,file=b.json", copy.path().display());
    let mut target =
        Target::program(Jdk::usual(), "live.Service", &[&agent_flag("count,file=a.json"), &second]);
    target.ask(2);
    target.process.finish().assert_success();
    let calls_in = |file| calls(&pprof_testkit::load_profile(target.directory.path().join(file)), TAX);
    assert_eq!(["a.json", "b.json"].map(calls_in), [3, 3]);
}

#[test]
fn dump_and_detach_need_no_dynamic_loading() {
    let Some(jdk) = Jdk::at_least(11) else { return };
    let flags = ["-XX:-EnableDynamicAgentLoading", &agent_flag("count,file=end.json")];
    let mut target = Target::program(jdk, "live.Service", &flags);
    target.ask(10);
    target.run("dump", &["-o", "p.json"]).assert_success();
    assert_eq!(calls(&target.profile("p.json"), TAX), 11);
    assert!(!target.directory.path().join("end.json").exists());
    target.run("detach", &["-o", "d.json"]).assert_success();
    assert_eq!(["d.json", "end.json"].map(|file| calls(&target.profile(file), TAX)), [11, 11]);
    target.assert_undisturbed();
}

#[test]
fn a_full_heap_hinders_no_dump_and_no_later_attach() {
    let small = ["-Xmx16m", "-XX:+StartAttachListener"];
    let agent = agent_flag("count,file=end.json");
    let mut started_with_it = Target::program(Jdk::usual(), "live.Strained", &[small[0], small[1], &agent]);
    assert_eq!(started_with_it.ask(2), "full");
    started_with_it.run("dump", &["-o", "p.json"]).assert_success();
    assert_eq!(calls(&started_with_it.profile("p.json"), "live.Strained.fillHeap"), 1);

    let mut plain = Target::program(Jdk::usual(), "live.Strained", &small);
    assert_eq!(plain.ask(2), "full");
    assert_fails(&plain.run("attach", &["--duration", "10ms"]), "OutOfMemoryError");
    for mut target in [started_with_it, plain] {
        target.ask(0);
        target.run("detach", &["-q", "-o", "d.json"]).assert_success();
        let attach = target.record(&["--mode", "count"]);
        target.ask(0);
        assert_eq!(calls(&target.finish_recording(attach), "live.Strained.idle"), 1);
    }
}

#[test]
fn a_program_that_looks_for_the_agent_during_the_first_attach_gets_fast_probes() {
    let Some(jdk) = Jdk::at_least(17) else { return };
    let mut target = Target::program(jdk, "live.Strained", &["--add-opens=java.base/java.lang=ALL-UNNAMED"]);
    target.ask(3);
    target.run("attach", &["--duration", "10ms", "--mode", "count"]).assert_success();
    assert_eq!(target.ask(4), "true");
}
