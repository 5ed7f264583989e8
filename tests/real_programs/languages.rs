//! Other languages. Their compilers are probed too.

use crate::compare::{assert_unchanged, fixture, launch};
use pprof_testkit::{Jdk, class_path, maven_jars};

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
    // A suspending function is entered again each time it resumes.
    let counts = [("OrdersKt.fibonacci", FIBONACCI_CALLS), ("OrdersKt.ship", 300)];
    assert_unchanged(Jdk::usual(), &launch(&path, "OrdersKt"), &counts);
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
