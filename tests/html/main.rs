//! The HTML pages, in real browsers. This side writes the pages; the `.test.js` files click through them.
//!
//! The tests need Node and `npm ci`, and Chromium and Firefox on the `PATH` or in `PPROF_TEST_CHROMIUM` and
//! `PPROF_TEST_FIREFOX`.

mod large;
mod shop;
mod source;
mod store;

use pprof_profile::{Diff, Merger, Mode, Profile, View, load, load_differential, parse, save_as};
use pprof_testkit::stored::tables;
use pprof_testkit::{Jdk, agent_flag, pprof_jvm, repository, run, skip, tool};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex};
use std::{env, fs};

/// The pages stay in `target/tmp`, to be looked at when a test fails.
static PAGES: LazyLock<PathBuf> = LazyLock::new(|| {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("html");
    let _ = fs::remove_dir_all(&directory);
    fs::create_dir_all(&directory).unwrap();
    write_reports(&directory);
    write_comparisons(&directory);
    record_with_the_agent(&directory);
    directory
});

#[test]
fn in_chromium() {
    click_through("chromium", "PPROF_TEST_CHROMIUM", "chromium");
}

#[test]
fn in_firefox() {
    click_through("firefox", "PPROF_TEST_FIREFOX", "firefox-esr");
}

#[test]
fn a_report_holds_only_the_source_that_it_shows() {
    let page = fs::read_to_string(PAGES.join("lines.html")).unwrap();
    assert!(page.contains("long sum = 0;") && !page.contains("never shown"));
}

fn click_through(browser: &str, variable: &str, program: &str) {
    // One browser at a time, as each takes several processes.
    static TURN: Mutex<()> = Mutex::new(());

    let path = env::var_os(variable).map(PathBuf::from).or_else(|| tool(program));
    let Some((node, path)) = tool("node").zip(path) else { return };
    if !repository("node_modules/playwright-core").exists() {
        return skip("playwright-core is not installed: run `npm ci`");
    }
    let _turn = TURN.lock();
    let mut command = Command::new(node);
    command.arg("--test-reporter=spec").arg(repository("tests/html/all.js"));
    command.env("PPROF_JVM", pprof_jvm().get_program());
    let output = run(command.env("BROWSER_NAME", browser).env("BROWSER_PATH", path).env("REPORTS", &*PAGES));
    assert!(output.status.success(), "{}\n{}", output.stdout, output.stderr);
}

fn write_reports(directory: &Path) {
    let collapsed = "app.Main.main;app.Db.query 70\napp.Main.main;app.Db.query;read 25\napp.Main.main 5\n";
    let mut merger = Merger::default();
    for _ in 0..2 {
        merger.add(tables(&shop::profile(Mode::Graph))).unwrap();
    }
    let profiles = [
        ("count", tables(&shop::profile(Mode::Count))),
        ("time", tables(&shop::profile(Mode::Time))),
        ("graph", tables(&shop::profile(Mode::Graph))),
        ("exact", tables(&shop::profile(Mode::Exact))),
        ("hostile", tables(&shop::with_hostile_names())),
        ("sample", tables(&store::profile(Mode::Sample))),
        ("lines", tables(&store::profile(Mode::Lines))),
        ("bytes", tables(&store::with_bytes())),
        ("empty", tables(&Default::default())),
        ("large", large::profile()),
        ("tall", tall("")),
        ("tall-later", tall("aaa.First.run;aaa.Second.run 1\n")),
        ("collapsed", parse(collapsed.as_bytes()).unwrap()),
        ("trace", load(&repository("profile/tests/foreign/d/one-run.log")).unwrap()),
        ("merged", merger.finish()),
    ];
    let view = View { sources: vec![repository("tests/html/store")], ..View::default() };
    for (name, profile) in profiles {
        save_as(&profile, &directory.join(format!("{name}.html")), &view).unwrap();
    }
}

/// More frames and more methods than a window shows: two stacks, of 80 and of 45 frames, 130 callees of `main`,
/// and `needle` in two frames too narrow to see.
fn tall(first_lines: &str) -> Profile {
    let stack = |class, depth| (0..depth).map(|it| format!(";deep.{class}.level{it}")).collect::<String>();
    let (long, short) = (stack("Long", 80), stack("Short", 45));
    let mut text = format!("{first_lines}app.Main.main{long} 600000\napp.Main.main{short} 300000\n");
    text += &format!(
        "app.Main.main{long};app.Hay.needle 2\napp.Main.main{short};app.Hay.needle 1\napp.Main.main 700\n"
    );
    text.extend((0..130).map(|it| format!("app.Main.main;wide.Class{}.leaf{it} {}\n", it % 40, 635 + it)));
    parse(text.as_bytes()).unwrap()
}

fn write_comparisons(directory: &Path) {
    let two_counts = directory.join("two-counts.collapsed");
    fs::write(&two_counts, "main;grew 100 400\nmain;shrank 300 100\nmain;same 500 500\nmain;gone 200 0\n")
        .unwrap();
    let pairs = [
        ("diff", [tables(&store::profile(Mode::Lines)), tables(&store::changed())]),
        ("diff-hostile", [tables(&shop::profile(Mode::Graph)), tables(&shop::with_hostile_names())]),
        ("diff-count", [tables(&shop::profile(Mode::Count)), tables(&Default::default())]),
        ("two-counts", load_differential(&two_counts).unwrap()),
    ];
    for (name, [before, after]) in pairs {
        let mut page = fs::File::create(directory.join(format!("{name}.html"))).unwrap();
        Diff::new(("old.json", &before), ("new.json", &after)).unwrap().write_html(&mut page).unwrap();
    }
}

fn record_with_the_agent(directory: &Path) {
    let jdk = Jdk::usual();
    let programs = ["Orders.java", "Depot.java"].map(|name| repository("tests/html").join(name));
    let classes = jdk.compile(&programs, &[]);
    let sources = directory.join("src/main/java");
    fs::create_dir_all(&sources).unwrap();
    for program in &programs {
        fs::copy(program, sources.join(program.file_name().unwrap())).unwrap();
    }
    fs::write(directory.join("pom.xml"), "").unwrap();
    let runs = [
        ("graph", "mode=graph,exclude=Orders$Library"),
        ("exact", "mode=exact"),
        ("all", "mode=graph,frames=all"),
        ("lines", "mode=lines,scope=Orders.callback"),
    ];
    let record = |program: &str, options: String| {
        run(jdk
            .java()
            .current_dir(directory)
            .arg(agent_flag(&options))
            .arg("-cp")
            .arg(&classes)
            .arg(program))
        .assert_success();
    };
    for (name, options) in runs {
        record("Orders", format!("{options},file=agent-{name}.html"));
    }
    for mode in ["time", "lines", "graph"] {
        let parts = "mine=Depot,scope=Depot.render;Depot.load;Depot.restock";
        record("Depot", format!("mode={mode},{parts},file=depot-{mode}.html,file=depot-{mode}.json"));
    }
}
