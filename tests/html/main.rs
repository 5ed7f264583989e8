//! The HTML report, in real Chromium. This side writes the reports; the `.test.js` files click through them.
//!
//! The tests need Node, `npm ci`, and Chromium on the `PATH` or in `PPROF_TEST_CHROMIUM`.

mod large;
mod shop;

use pprof_profile::{Merger, Mode, Profile, load, parse, save};
use pprof_testkit::{Jdk, agent_flag, repository, run, skip, tool};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::{env, fs};

/// Runs a script of this directory on the reports in `reports`.
fn in_browser(script: &str, reports: &Path) -> Option<String> {
    // One browser at a time, as each takes several processes.
    static BROWSER: Mutex<()> = Mutex::new(());

    let node = tool("node")?;
    let chromium = env::var_os("PPROF_TEST_CHROMIUM").map(PathBuf::from).or_else(|| tool("chromium"))?;
    if !repository("node_modules/playwright-core").exists() {
        skip("playwright-core is not installed: run `npm ci`");
        return None;
    }
    let _turn = BROWSER.lock();
    let mut command = Command::new(node);
    command.arg("--test-reporter=spec").arg(repository("tests/html").join(script));
    let output = run(command.env("PPROF_TEST_CHROMIUM", chromium).env("REPORTS", reports));
    assert!(output.status.success(), "{}\n{}", output.stdout, output.stderr);
    Some(output.stdout)
}

/// The reports stay in `target/tmp`, to be looked at when a test fails.
fn reports(script: &str, profiles: &[(&str, Profile)]) -> PathBuf {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("html").join(script);
    let _ = fs::remove_dir_all(&directory);
    fs::create_dir_all(&directory).unwrap();
    for (name, profile) in profiles {
        save(profile, &directory.join(format!("{name}.html"))).unwrap();
    }
    directory
}

fn check(name: &str, profiles: &[(&str, Profile)]) {
    in_browser(&format!("{name}.test.js"), &reports(name, profiles));
}

#[test]
fn overview_and_methods() {
    check("tables", &[("graph", shop::profile(Mode::Graph))]);
}

#[test]
fn flame_graph_and_timeline() {
    check("drawings", &[("graph", shop::profile(Mode::Graph))]);
}

#[test]
fn every_kind_of_profile() {
    check(
        "kinds",
        &[
            ("count", shop::profile(Mode::Count)),
            ("time", shop::profile(Mode::Time)),
            ("exact", shop::profile(Mode::Exact)),
            ("hostile", shop::with_hostile_names()),
            ("empty", Profile::default()),
            ("large", large::profile()),
        ],
    );
}

#[test]
fn imported_and_merged_profiles() {
    let collapsed = "app.Main.main;app.Db.query 70\napp.Main.main;app.Db.query;read 25\napp.Main.main 5\n";
    let mut merger = Merger::default();
    for _ in 0..2 {
        merger.add(shop::profile(Mode::Graph)).unwrap();
    }
    check(
        "foreign",
        &[
            ("collapsed", parse(collapsed.as_bytes()).unwrap()),
            ("trace", load(&repository("profile/tests/foreign/d/one-run.log")).unwrap()),
            ("merged", merger.finish()),
        ],
    );
}

#[test]
fn reports_that_the_agent_writes() {
    let (jdk, directory) = (Jdk::usual(), reports("agent", &[]));
    let classes = jdk.compile(&[repository("tests/html/Orders.java")], &[]);
    for (name, options) in
        [("graph", "exclude=Orders$Library"), ("exact", "mode=exact"), ("all", "frames=all")]
    {
        let agent = agent_flag(&format!("{options},file={name}.html"));
        run(jdk.java().current_dir(&directory).arg(agent).arg("-cp").arg(&classes).arg("Orders"))
            .assert_success();
    }
    in_browser("agent.test.js", &directory);
}

#[test]
#[ignore = "prints timings: cargo test --test html -- --ignored --nocapture"]
fn speed_of_a_large_report() {
    let timings = in_browser("speed.js", &reports("speed", &[("large", large::profile())]));
    println!("{}", timings.unwrap_or_default());
}
