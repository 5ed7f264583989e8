//! A scope follows its work to other threads, and takes nobody else's.

use crate::{Programs, steps};
use pprof_testkit::stored::Profile;
use pprof_testkit::{
    Jdk, Output, agent_flag, kotlinc, load_profile, maven_jars, repository, run_within, status_kb,
};
use std::time::Duration;

fn programs(jdk: &'static Jdk) -> Programs {
    Programs { jdk, ..Programs::new(&Jdk::all()[0], "tasks", Vec::new()) }
}

#[track_caller]
fn assert_as_printed((profile, output): &(Profile, Output), case: &str) {
    let seen: String =
        steps(profile).iter().map(|(name, entries, steps)| format!("{name} {entries} {steps}\n")).collect();
    assert_eq!(seen, output.stdout, "{case}");
}

#[test]
fn random_graphs_of_tasks_on_shared_pools_are_counted_exactly() {
    let modes = ["count", "time", "graph", "lines", "exact"].into_iter().cycle();
    let jdks = Jdk::all().iter().cycle().take(5);
    for (seed, (jdk, mode)) in jdks.zip(modes).enumerate() {
        let run =
            programs(jdk).profile(&format!("{mode},include=app,scope=api"), &format!("app.Graphs {seed} 4"));
        assert_as_printed(&run, &format!("{mode}, JDK {}, seed {seed}", jdk.version));
    }
}

#[test]
fn what_a_scope_only_sets_going_is_not_its_work() {
    for jdk in Jdk::all() {
        let (profile, _) = programs(jdk).profile("count,include=app", "app.Traps");
        let rows = steps(&profile);
        let wrong: Vec<_> = rows.iter().filter(|it| (it.1, it.2) != (1, 7)).collect();
        assert_eq!((rows.len(), wrong), (14, Vec::new()), "JDK {}", jdk.version);
    }
}

#[test]
fn a_coroutine_stays_with_its_scope_whoever_resumes_it() {
    let libraries = [
        "org.jetbrains.kotlin:kotlin-stdlib:2.2.20",
        "org.jetbrains.kotlinx:kotlinx-coroutines-core-jvm:1.10.2",
    ];
    let Some(jars) = maven_jars(&libraries) else { return };
    let mut programs = Programs::new(Jdk::usual(), "plain", jars);
    programs.class_path.extend(kotlinc(
        "2.2.20",
        &repository("tests/scopes/Coroutines.kt"),
        &programs.class_path,
    ));
    let options = "count,include=app,scope=app.Jobs.blocking:app.Jobs.suspending";
    let (profile, _) = programs.profile(options, "app.CoroutinesKt");
    assert_eq!(steps(&profile), [("app.Jobs.blocking", 10, 2550), ("app.Jobs.suspending", 10, 10_230)]);
    let timed = |name| crate::scope(&profile, name).durations.as_ref().unwrap().count();
    assert_eq!([timed("Jobs.blocking"), timed("Jobs.suspending")], [10, 0]);
}

#[test]
#[ignore = "slow: PPROF_SOAK_SECONDS (600) on the newest JDK"]
fn memory_stays_flat_while_tasks_are_handed_over() {
    let seconds = std::env::var("PPROF_SOAK_SECONDS").map_or(600, |it| it.parse().unwrap());
    let (directory, mut java) = (tempfile::tempdir().unwrap(), programs(Jdk::all().last().unwrap()).java());
    java.current_dir(&directory).args(["-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch"]);
    java.arg(agent_flag("include=app,scope=api,quiet,file=p.json")).args([
        "app.Graphs",
        "1",
        &format!("-{seconds}"),
    ]);
    let output = run_within(&mut java, Duration::from_secs(seconds + 300));
    let sizes: Vec<_> =
        output.assert_success().stderr.lines().filter_map(|it| status_kb(it, "VmRSS:")).collect();
    let quarters: Vec<_> =
        sizes.chunks(sizes.len().div_ceil(4)).map(|it| *it.iter().min().unwrap()).collect();
    println!("{} rounds; kB in each quarter: {quarters:?}", sizes.len());
    assert!(quarters[3] < quarters[2] + 16_000, "{quarters:?}");
    assert_as_printed(&(load_profile(directory.path().join("p.json")), output), "after the soak");
}
