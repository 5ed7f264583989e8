//! A count that is partial or absent is never shown as exact, and a recording is as long as was asked.

use crate::target::{Target, method};
use pprof_testkit::{Jdk, agent_flag, agent_path, calls, eventually};

const SERVICE: &str = "live.Service";
const TAX: &str = "live.Service$Tax";

#[test]
fn a_method_that_only_a_knockout_counted_has_a_lower_bound() {
    let mut target =
        Target::program(Jdk::usual(), SERVICE, &[&agent_flag("count,exclude=live.Service$Tax,file=e.json")]);
    let knockout = target.knock_out(&["live.Service$Tax.add", "--for", "5m"]);
    target.ask(10);
    knockout.signal("INT");
    knockout.finish().assert_success();
    target.ask(100);
    target.run("dump", &["-o", "p.json"]).assert_success();
    let profile = target.profile("p.json");
    let figures = |class, name| method(&profile, class, name).map(|row| (row.calls, row.calls_at_least));
    assert_eq!((figures(TAX, "add"), figures(SERVICE, "main")), (Some((10, true)), Some((1, false))));
}

#[test]
fn a_later_attach_shows_no_count_for_what_only_an_earlier_one_probed() {
    let target = Target::planted(Jdk::usual(), "saturated");
    target.run("attach", &["--duration", "10ms", "--mode", "time"]).assert_success();
    target
        .run("attach", &["--duration", "500ms", "--include", "other", "--frames", "all", "-o", "p.json"])
        .assert_success();
    let profile = target.profile("p.json");
    let sampled: Vec<_> = profile.methods.iter().filter(|row| row.class.starts_with("live.")).collect();
    assert!(!sampled.is_empty() && sampled.iter().all(|row| !row.kind.has_probes()), "{sampled:?}");
}

#[test]
fn a_method_that_lost_its_probes_before_a_reset_keeps_a_row_with_a_lower_bound() {
    let mut target = Target::program(Jdk::usual(), SERVICE, &[&agent_flag("count,budget=1%,file=e.json")]);
    eventually(|| {
        target.ask(5_000_000);
        target.run("dump", &["-o", "p.json", "--reset"]).assert_success();
        method(&target.profile("p.json"), TAX, "add").is_some_and(|row| row.calls_at_least)
    });
    target.ask(10);
    target.run("dump", &["-o", "p.json"]).assert_success();
    let profile = target.profile("p.json");
    assert_eq!(method(&profile, TAX, "add").map(|row| (row.calls, row.calls_at_least)), Some((0, true)));
}

#[test]
fn the_duration_counts_from_each_start() {
    let Some(jdk) = Jdk::at_least(11) else { return };
    let target =
        Target::program(jdk, SERVICE, &[&agent_flag("count,start=manual,duration=50ms,file=p.json")]);
    let file = target.directory.path().join("p.json");
    for starts in 1..=2 {
        target.jcmd(jdk, agent_path(), "start");
        eventually(|| file.exists());
        let profile = target.profile("p.json");
        assert!(profile.run.duration_ns >= starts * 50_000_000 && calls(&profile, "live.Service.main") == 0);
        std::fs::remove_file(&file).unwrap();
    }
}
