//! `scope=tests` under the real engines.

use crate::{Programs, calls_in, steps};
use pprof_testkit::{Jdk, compile_with, kotlinc, maven_jars, repository};
use std::path::PathBuf;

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

/// Runs a `CartSpec` on the platform. `compile` takes its class path.
fn assert_spec(
    engine: &[&str],
    compile: impl FnOnce(&[PathBuf]) -> Option<PathBuf>,
    expected: &[(&str, u64, u64)],
) {
    let launcher = ["org.junit.platform:junit-platform-launcher:1.13.4"];
    let Some(jars) = maven_jars(&[&launcher, engine].concat()) else { return };
    let mut programs = Programs::new(Jdk::usual(), "platform", jars);
    programs.class_path.extend(compile(&programs.class_path));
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
    let source = repository("tests/scopes/languages/CartSpec.groovy");
    let groovyc = ["org.codehaus.groovy.tools.FileSystemCompiler"];
    assert_spec(&spock, |path| Some(compile_with(Jdk::usual(), path, &groovyc, &source, path)), &expected);
}

#[test]
#[ignore = "slow"]
fn each_test_of_kotest_is_a_scope_that_lasts_while_it_is_suspended() {
    let source = repository("tests/scopes/languages/CartSpec.kt");
    let expected = [
        ("app.CartSpec.a full cart", 1, 55),
        ("app.CartSpec.a full cart (dynamic)", 2, 30),
        ("app.CartSpec.a full cart -- is emptied", 1, 6),
        ("app.CartSpec.suspends", 1, 7),
    ];
    let fifth = ["io.kotest:kotest-runner-junit5-jvm:5.9.1", "io.kotest:kotest-framework-datatest-jvm:5.9.1"];
    for engine in [&fifth[..], &["io.kotest:kotest-runner-junit5-jvm:6.0.3"]] {
        let engine = [&["org.jetbrains.kotlin:kotlin-stdlib:2.2.20"], engine].concat();
        assert_spec(&engine, |path| kotlinc("2.2.20", &source, path), &expected);
    }
}
