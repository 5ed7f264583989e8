//! `scope=tests` under the real engines.

use crate::{Programs, calls_in, steps};
use pprof_testkit::{Jdk, cached, class_path, maven_jars, repository, run_within};
use std::time::Duration;

/// Versions of Jupiter, of the platform, and of TestNG.
const OLDER: [&str; 3] = ["5.10.5", "1.10.5", "7.5.1"];
const NEWER: [&str; 3] = ["6.0.1", "6.0.1", "7.11.0"];

fn suites_on(jdk: &'static Jdk, [jupiter, platform, testng]: [&str; 3]) -> Option<Programs> {
    let jars = maven_jars(&[
        &format!("org.junit.jupiter:junit-jupiter:{jupiter}"),
        &format!("org.junit.vintage:junit-vintage-engine:{jupiter}"),
        &format!("org.junit.platform:junit-platform-launcher:{platform}"),
        &format!("org.testng:testng:{testng}"),
    ])?;
    Some(Programs::new(jdk, "suites", jars))
}

pub fn suites() -> Option<Programs> {
    suites_on(Jdk::usual(), OLDER)
}

#[test]
fn each_test_of_junit_and_testng_is_a_scope() {
    let expected = [
        ("app.Suites$Cheap$Empty.loads", 1, 3),
        ("app.Suites$Cheap.saves", 1, 2),
        ("app.Suites$Dear$Empty.loads", 1, 10),
        ("app.Suites$Dear.saves", 1, 9),
        ("app.Suites$Five.cases", 3, 60),
        ("app.Suites$Five.composed", 1, 1),
        ("app.Suites$Five.failing", 1, 8),
        ("app.Suites$Five.made", 1, 2),
        ("app.Suites$Five.made (dynamic)", 2, 7),
        ("app.Suites$Five.plain", 1, 1),
        ("app.Suites$Five.repeated", 40, 400_000),
        ("app.Suites$Five.timed", 1, 6),
        ("app.Suites$Four.timed", 2, 7),
        ("app.Suites$Next.byClass", 1, 5),
        ("app.Suites$Next.inherited", 1, 3),
        ("app.Suites$Next.pooled", 6, 12),
        ("app.Suites$Next.provided", 2, 15),
        ("app.Suites$Next.timed", 1, 4),
        ("app.Suites$Theoretical.holds", 2, 13),
        ("app.Suites$Three.testOld", 1, 33),
        ("app.Suites$Vintage.inherited", 1, 11),
        ("app.Suites$Vintage.overridden", 1, 12),
    ];
    for (jdk, versions) in [(Jdk::all().first(), OLDER), (Jdk::at_least(17), NEWER)] {
        let Some(programs) = jdk.and_then(|jdk| suites_on(jdk, versions)) else { continue };
        let (profile, _) = programs.profile("count,include=app.Work,scope=tests", "app.Suites");
        assert_eq!(steps(&profile), expected);
        assert!(profile.scopes.iter().all(|it| it.is_test != (it.name == pprof_profile::Scope::ONE_TIME)));
    }
}

#[test]
fn an_engines_first_test_has_the_counts_of_its_second() {
    let Some(programs) = suites() else { return };
    let (profile, _) = programs.profile("count,include=app:java.util,scope=tests", "app.Twins");
    let of = |name: &str| {
        let scope = profile.scopes.iter().find(|it| it.name == format!("app.Twins${name}")).unwrap();
        assert_eq!(calls_in(&profile, scope, "app.Twins.work"), 1);
        scope.calls.iter().map(|it| it.1).sum::<u64>()
    };
    for (first, second) in [
        ("Five.a", "Five.b"),
        ("Five.c (dynamic)", "Five.d (dynamic)"),
        ("Four.a", "Four.b"),
        ("Three.testA", "Three.testB"),
        ("Next.a", "Next.b"),
    ] {
        assert!(of(first) == of(second) && of(first) < 20, "{first}: {} and {}", of(first), of(second));
    }
}

/// Compiles a `CartSpec` with `compiler`, which is a main class and its flags, and runs it on the platform.
fn assert_spec(
    engine: &[&str],
    (jars, compiler): (&[&str], &str),
    file: &str,
    expected: &[(&str, u64, u64)],
) {
    let launcher = ["org.junit.platform:junit-platform-launcher:1.13.4"];
    let (Some(jdk), Some(engine)) = (Jdk::at_least(17), maven_jars(&[&launcher, engine].concat())) else {
        return;
    };
    let mut programs = Programs::new(jdk, "platform", engine);
    let (source, path) = (repository(format!("tests/scopes/languages/{file}")), &programs.class_path);
    let classes = cached("classes", (path, std::fs::read(&source).unwrap()), |draft| {
        let mut java = jdk.java();
        java.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp"]);
        java.arg(class_path(maven_jars(jars).unwrap().iter().chain(path))).args(compiler.split(' '));
        java.arg("-cp").arg(class_path(path)).arg("-d").arg(draft).arg(&source);
        run_within(&mut java, Duration::from_secs(900)).assert_success();
    });
    programs.class_path.push(classes);
    let (profile, output) = programs.profile("count,include=app.Work,scope=tests", "app.Launch app.CartSpec");
    assert_eq!(steps(&profile), expected, "{output}");
}

#[test]
#[ignore = "slow"]
fn each_feature_of_spock_is_a_scope() {
    let spock = ["org.spockframework:spock-core:2.3-groovy-4.0"];
    let expected = [
        ("app.CartSpec.adds an item", 1, 3),
        ("app.CartSpec.holds #steps items", 2, 30),
        ("app.CartSpec.is inherited", 1, 2),
    ];
    assert_spec(
        &spock,
        (&spock, "org.codehaus.groovy.tools.FileSystemCompiler"),
        "CartSpec.groovy",
        &expected,
    );
}

#[test]
#[ignore = "slow"]
fn each_test_of_kotest_is_a_scope_that_lasts_while_it_is_suspended() {
    let kotlinc = ["org.jetbrains.kotlin:kotlin-compiler-embeddable:2.2.20"];
    let compiler = "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler -no-stdlib -no-reflect -jvm-target 17";
    let expected = [
        ("app.CartSpec.a full cart", 1, 55),
        ("app.CartSpec.a full cart (dynamic)", 2, 30),
        ("app.CartSpec.a full cart -- is emptied", 1, 6),
        ("app.CartSpec.suspends", 1, 7),
    ];
    let fifth = ["io.kotest:kotest-runner-junit5-jvm:5.9.1", "io.kotest:kotest-framework-datatest-jvm:5.9.1"];
    for engine in [&fifth[..], &["io.kotest:kotest-runner-junit5-jvm:6.0.3"]] {
        let engine = [&["org.jetbrains.kotlin:kotlin-stdlib:2.2.20"], engine].concat();
        assert_spec(&engine, (&kotlinc, compiler), "CartSpec.kt", &expected);
    }
}
