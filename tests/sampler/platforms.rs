//! The stacks of other platforms' JVMs, some of them emulated.

use crate::{Run, waiting};
use pprof_testkit::foreign::{self, Platform};

fn run_on(platform: &Platform, flags: &[&str], options: &str, program: &[&str]) -> Option<Run> {
    Some(Run::in_jvm(platform.java()?.args(flags), |options| platform.agent_flag(options), options, program))
}

fn check_running(platform: &Platform, flags: &[&str]) {
    let Some(run) = run_on(platform, flags, "interval=1ms", &["Busy", "split", "3000"]) else { return };
    run.assert_walked(0.98);
    let share = run.under("app.Busy.split:21") / run.under("app.Busy.split");
    assert!((0.6..0.9).contains(&share), "{} {flags:?}: {share}", platform.name);
}

fn check_waiting(platform: &Platform) {
    let Some(run) = run_on(platform, &["-Xbatch"], "", &["Waits"]) else { return };
    run.assert_walked(0.98);
    waiting::check(&run, Some("app.Waits$Ledger"), platform.name);
}

#[test]
fn on_aarch64_running_and_waiting_threads_have_their_stacks() {
    check_running(&foreign::AARCH64, &[]);
    check_waiting(&foreign::AARCH64);
}

#[test]
#[ignore = "slow: builds the agent for each platform"]
fn every_platform_has_its_stacks_in_each_tier_of_code() {
    for platform in foreign::ALL {
        for tier in ["-Xint", "-XX:TieredStopAtLevel=1", "-XX:-TieredCompilation"] {
            check_running(platform, &[tier]);
        }
        check_waiting(platform);
    }
}
