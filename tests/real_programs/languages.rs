//! Other languages. Their compilers are probed too.

use crate::compare::{assert_unchanged, fixture, launch};
use pprof_testkit::{Jdk, agent_flag, class_path, load_profile, maven_jars, run};
use std::path::PathBuf;

/// Each program computes the twentieth Fibonacci number once, by plain recursion.
const FIBONACCI_CALLS: u64 = 21_891;

#[test]
#[ignore = "slow"]
fn kotlin() {
    let Some(compiler) = maven_jars(&["org.jetbrains.kotlin:kotlin-compiler-embeddable:2.2.20"]) else {
        return;
    };
    let runtime = [
        "org.jetbrains.kotlin:kotlin-stdlib:2.2.20",
        "org.jetbrains.kotlinx:kotlinx-coroutines-core-jvm:1.10.2",
    ];
    let mut path = maven_jars(&runtime).unwrap();
    let mut arguments = launch(&compiler, "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler");
    arguments.extend(["-no-stdlib", "-no-reflect", "-d", ".", "-cp"].map(Into::into));
    arguments.extend([class_path(&path), fixture("Orders.kt").into()]);
    let counts = [("org.jetbrains.kotlin.cli.jvm.K2JVMCompiler.main", 1)];
    let classes = assert_unchanged(Jdk::usual(), &arguments, &counts);
    path.push(classes.path().into());
    let counts = [("OrdersKt.fibonacci", FIBONACCI_CALLS), ("OrdersKt.ship", 100)];
    assert_unchanged(Jdk::usual(), &launch(&path, "OrdersKt"), &counts);
    assert_inlined_lines_are_mapped(&path);
}

fn assert_inlined_lines_are_mapped(path: &[PathBuf]) {
    for mode in ["lines", "sample"] {
        let directory = tempfile::tempdir().unwrap();
        let mut java = Jdk::usual().java();
        java.current_dir(&directory).arg(agent_flag(&format!("mode={mode},file=profile.json")));
        run(java.args(launch(path, "OrdersKt"))).assert_success();
        let profile = load_profile(directory.path().join("profile.json"));
        let weigh = profile.methods.iter().find(|method| method.name == "weigh").unwrap();
        let (own, inlined): (Vec<_>, Vec<_>) = weigh.lines.iter().partition(|line| line.file.is_none());
        assert!(own.iter().all(|line| (32..=38).contains(&line.line)), "{own:?}");
        // The body of the inline function, which weigh() has a copy of.
        let body = own.iter().find(|line| line.line == 33).unwrap();
        assert!(body.total_ns + body.self_waiting_ns > 0, "{own:?}");
        if mode == "lines" {
            assert_eq!(body.count, Some(3));
            let files: Vec<_> = inlined.iter().filter_map(|line| line.file.as_deref()).collect();
            assert_eq!(files.first(), Some(&"kotlin/collections/_Collections.kt"));
            assert_eq!(inlined.iter().filter_map(|line| line.count).max(), Some(4));
        }
    }
}

#[test]
#[ignore = "slow"]
fn scala() {
    let Some(mut path) = maven_jars(&["org.scala-lang:scala-compiler:2.13.17"]) else { return };
    let mut arguments = launch(&path, "scala.tools.nsc.Main");
    arguments.extend(["-usejavacp".into(), fixture("Algebra.scala").into()]);
    let classes = assert_unchanged(Jdk::usual(), &arguments, &[("scala.tools.nsc.Main.main", 1)]);
    path.push(classes.path().into());
    // A tail call is a jump to offset 0.
    let counts = [("Algebra$.fibonacci", FIBONACCI_CALLS), ("Algebra$.sumTo", 1), ("Algebra$.evaluate", 500)];
    assert_unchanged(Jdk::usual(), &launch(&path, "Algebra"), &counts);
}

#[test]
#[ignore = "slow"]
fn groovy() {
    let Some(path) = maven_jars(&["org.apache.groovy:groovy:4.0.28"]) else { return };
    let mut arguments = launch(&path, "groovy.ui.GroovyMain");
    arguments.push(fixture("Ledger.groovy").into());
    let counts = [("Ledger.fibonacci", FIBONACCI_CALLS), ("Account.methodMissing", 100)];
    assert_unchanged(Jdk::usual(), &arguments, &counts);
}

#[test]
#[ignore = "slow"]
fn clojure() {
    let Some(path) = maven_jars(&["org.clojure:clojure:1.12.2"]) else { return };
    let mut arguments = launch(&path, "clojure.main");
    arguments.push(fixture("words.clj").into());
    let counts = [("words$fibonacci.invokeStatic", FIBONACCI_CALLS), ("words$weigh.invokeStatic", 1000)];
    assert_unchanged(Jdk::usual(), &arguments, &counts);
}
