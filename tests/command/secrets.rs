//! No password of a command line reaches an output or the terminal.

use crate::Place;
use pprof_testkit::{Running, run};
use std::fs;

const SECRET: &str = "quince";
const ARGUMENTS: [&str; 6] =
    ["say", "--db.password=a quince b", "say", "kept", "say", "postgres://shop:quince@db/orders"];

#[track_caller]
fn assert_masked(text: &str) {
    assert!(!text.contains(SECRET) && text.contains("password=***") && text.contains("kept"), "{text}");
}

#[test]
fn the_agent_and_ps_mask_the_programs_arguments() {
    let place = Place::new();
    let mut java = place.java("file=p.json,file=p.txt,file=p.callgrind", "");
    let mut jvm = Running::start(java.args(ARGUMENTS).args(["say", "ready", "echo"]));
    jvm.wait_for("ready");
    let listed = run(&mut place.command("ps --full")).stdout;
    let pid = jvm.pid().to_string();
    assert_masked(listed.lines().find(|line| line.split_whitespace().next() == Some(&pid)).unwrap());
    jvm.send_line("");
    jvm.finish().assert_success();
    for file in ["p.json", "p.txt", "p.callgrind"] {
        assert_masked(&fs::read_to_string(place.path(file)).unwrap());
    }
}

#[test]
fn run_masks_its_command_and_those_of_the_jvms() {
    let place = Place::new();
    let script = "export API_TOKEN=quince; java -Dpin=quince app.Steps \"$@\"; java app.Steps \"$@\"";
    let output = run(place.command("run -o p.json -- sh -c").args([script, "sh"]).args(ARGUMENTS));
    assert!(!output.assert_success().stderr.contains(SECRET), "{output}");
    assert_masked(&fs::read_to_string(place.path("p.json")).unwrap());
    assert_masked(&run(place.command("run --").arg("absent --password=quince --kept")).stderr);
}

#[test]
fn a_stored_profile_is_masked_as_it_is_read() {
    let place = Place::new();
    run(&mut place.command("run -o p.json -- env java app.Steps say HERE")).assert_success();
    let stored = fs::read_to_string(place.path("p.json")).unwrap();
    fs::write(place.path("p.json"), stored.replace("HERE", "--password=a quince --kept")).unwrap();
    run(&mut place.command("report p.json -o again.json")).assert_success();
    assert_masked(&fs::read_to_string(place.path("again.json")).unwrap());
}
