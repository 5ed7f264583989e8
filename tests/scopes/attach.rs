//! An attach with `scope=` in `sample` mode.

use crate::{Programs, scope};
use pprof_testkit::{Jdk, Running, load_profile, pprof_jvm};

#[test]
fn an_attach_redefines_only_the_seams_and_what_a_pattern_names() {
    let (Some(jdk), directory) = (Jdk::at_least(11), tempfile::tempdir().unwrap()) else { return };
    let mut java = Programs::plain(jdk).java();
    java.current_dir(&directory).args(["-Xlog:redefine+class+load:file=log", "app.Crowded"]);
    let mut jvm = Running::start(&mut java);
    jvm.wait_for("ready");
    let words = format!("attach {} --mode sample -o p.json --duration 5m --scope", jvm.pid());
    let mut attach = pprof_jvm();
    attach.current_dir(&directory).args(words.split(' ')).arg("tests:endpoints:app.Crowded$Jobs.job");
    let mut attach = Running::start(&mut attach);
    attach.wait_for("recording for");
    jvm.send_line("");
    jvm.wait_for("done");
    let log = std::fs::read_to_string(directory.path().join("log")).unwrap();
    attach.signal("INT");
    attach.finish().assert_success();

    let redefined: Vec<_> =
        log.lines().filter_map(|it| it.split_once("redefined name=")?.1.split(',').next()).collect();
    let own: Vec<_> = redefined.iter().filter(|it| it.starts_with("app.")).collect();
    assert!(own == [&"app.Crowded$Jobs"] && redefined.len() < 50, "{redefined:?}");
    let profile = load_profile(directory.path().join("p.json"));
    let job = scope(&profile, "job");
    assert!(job.entries == 1 && job.bytes.unwrap().abs_diff(2 << 20) < 20_000, "{:?}", job.bytes);
}
