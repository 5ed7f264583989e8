//! Containers with class loaders of their own.

use crate::compare::{assert_unchanged, copy_project, launch, with_compiled};
use pprof_testkit::{Jdk, maven_jars, run_within, tool};
use std::process::Command;
use std::time::Duration;

#[test]
#[ignore = "slow"]
fn tomcat() {
    let Some(jars) = maven_jars(&["org.apache.tomcat.embed:tomcat-embed-core:9.0.108"]) else { return };
    let path = with_compiled(Jdk::usual(), "TomcatServer", jars);
    let counts =
        [("TomcatServer$Square.doGet", 2000), ("org.apache.catalina.connector.CoyoteAdapter.service", 2000)];
    assert_unchanged(Jdk::usual(), &launch(&path, "TomcatServer"), &counts);
}

#[test]
#[ignore = "slow"]
fn felix() {
    let Some(jars) = maven_jars(&["org.apache.felix:org.apache.felix.framework:7.0.5"]) else { return };
    let path = with_compiled(Jdk::usual(), "FelixHost", jars);
    let counts = [
        ("FelixHost$Activator.start", 6),
        ("FelixHost$Activator.stop", 6),
        ("org.apache.felix.framework.Felix.updateBundle", 5),
    ];
    assert_unchanged(Jdk::usual(), &launch(&path, "FelixHost"), &counts);
}

#[test]
#[ignore = "slow"]
fn spring_boot_fat_jar() {
    let (Some(jdk), Some(maven)) = (Jdk::at_least(17), tool("mvn")) else { return };
    let project = tempfile::tempdir().unwrap();
    copy_project("spring-boot", project.path());
    let mut package = Command::new(maven);
    package.current_dir(&project).env("JAVA_HOME", &jdk.home).args(["-B", "-q", "package"]);
    run_within(&mut package, Duration::from_secs(900)).assert_success();
    let counts =
        [("shop.Shop.price", 200), ("org.springframework.web.servlet.DispatcherServlet.doDispatch", 200)];
    assert_unchanged(jdk, &["-jar".into(), project.path().join("target/shop-1.jar").into()], &counts);
}
