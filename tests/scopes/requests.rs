//! `scope=endpoints` on real servers. The programs ask themselves over loopback, and each part of a request takes its
//! own number of steps.

use crate::{Programs, scope, steps};
use pprof_testkit::stored::Profile;
use pprof_testkit::{
    Jdk, Running, agent_flag, cached, class_path, load_profile, maven_jars, pprof_jvm, repository,
};
use std::fs;
use std::path::PathBuf;

const COUNTING: &str =
    "count,include=app.Work:org.apache.catalina:org.eclipse.jetty:io.undertow,scope=endpoints";
const FLAGS: &str = "--server.address=127.0.0.1 --server.port=0 --logging.level.root=warn";

/// A servlet for JAX-RS, and its artifacts.
type JaxRs<'a> = (&'a str, &'a [&'a str]);
const JERSEY: JaxRs = (
    "org.glassfish.jersey.servlet.ServletContainer",
    &[
        "org.glassfish.jersey.containers:jersey-container-servlet-core:3.1.11",
        "org.glassfish.jersey.inject:jersey-hk2:3.1.11",
    ],
);
const JERSEY_2: JaxRs = (
    JERSEY.0,
    &[
        "org.glassfish.jersey.containers:jersey-container-servlet-core:2.41",
        "org.glassfish.jersey.inject:jersey-hk2:2.41",
    ],
);

/// Spring Boot's version, and that of its Spring.
type Boot = (&'static str, &'static str);
const BOOT_2: Boot = ("2.7.18", "5.3.31");
const BOOT_3_1: Boot = ("3.1.12", "6.0.21");
const BOOT_3: Boot = ("3.5.16", "6.2.19");
const BOOT_4: Boot = ("4.0.3", "7.0.5");

fn program(jdk: &'static Jdk, source: &str, mut jars: Vec<PathBuf>, has_javax: bool) -> Programs {
    let path = |file: &str| repository(format!("tests/scopes/java/{file}.java"));
    let text = fs::read_to_string(path(source)).unwrap();
    let text = if has_javax { text.replace("jakarta.", "javax.") } else { text };
    let name = path(source).file_name().unwrap().to_owned();
    let main = cached("source", &text, |draft| fs::write(draft.join(&name), &text).unwrap()).join(&name);
    let sources = [main, path("http/app/Http"), path("plain/app/Work")];
    jars.push(jdk.compile(&sources, &["-nowarn", "-proc:none", "-cp", class_path(&jars).to_str().unwrap()]));
    Programs { jdk, class_path: jars }
}

/// The jars of these starters, and of further artifacts.
fn boot_jars((boot, _): Boot, starters: &str, others: &[&str]) -> Option<Vec<PathBuf>> {
    let starter = |name| format!("org.springframework.boot:spring-boot-starter-{name}:{boot}");
    let starters: Vec<_> = starters.split(' ').map(starter).collect();
    let mut jars =
        maven_jars(&starters.iter().map(|it| &**it).chain(others.iter().copied()).collect::<Vec<_>>())?;
    // Spring Boot prefers Tomcat, which its starters bring along.
    if starters.iter().any(|it| it.contains("jetty") || it.contains("undertow")) {
        let is_tomcats = |name: &str| {
            ["tomcat-embed-core", "tomcat-embed-web", "spring-boot-tomcat"]
                .iter()
                .any(|it| name.starts_with(it))
        };
        jars.retain(|jar| !is_tomcats(jar.file_name().unwrap().to_str().unwrap()));
    }
    Some(jars)
}

#[track_caller]
fn assert_steps(profile: &Profile, expected: &[(&str, u64, u64)]) {
    let mut expected = expected.to_vec();
    expected.sort();
    assert_eq!(steps(profile), expected);
    assert!(profile.skipped.is_empty(), "finding a route ran a server's code first: {:?}", profile.skipped);
    for (name, entries, _) in expected {
        let durations = profile.scopes.iter().find(|it| it.name == name).unwrap().durations.as_ref();
        assert_eq!(durations.map(|it| it.count()), Some(entries), "each request to {name} has ended");
    }
}

/// The response comes from another thread, after a pause of 100 ms.
#[track_caller]
fn assert_lasts_through_its_pause(profile: &Profile, name: &str) {
    assert!(scope(profile, name).durations.as_ref().unwrap().min_ns >= 100_000_000, "{name}");
}

fn check_site(jdk: Option<&'static Jdk>, boot: Boot, starters: &str, (servlet, jars): JaxRs, flags: &str) {
    let mock = format!("org.springframework:spring-test:{}", boot.1);
    let (Some(jdk), Some(jars)) = (jdk, boot_jars(boot, starters, &[jars, &[&mock]].concat())) else {
        return;
    };
    let words = format!("-Djax-rs={servlet} app.Site {FLAGS} {flags}");
    let (profile, _) =
        program(jdk, "servlets/app/Site", jars, boot == BOOT_2).profile(COUNTING, words.trim());
    // Beside the filter's step, a book takes 100 to serialise and an error page 1000.
    assert_steps(
        &profile,
        &[
            ("GET /shop/books/{id}", 2, 222),
            ("GET /shop/titles/{id}", 1, 111),
            ("GET /shop/old/{id}", 1, 131),
            ("GET /shop/fn/{id}", 1, 51),
            ("GET /shop/moved/{id}", 1, 1),
            ("GET /shop/", 1, 1),
            ("GET /shop/broken", 1, 1001),
            ("GET /shop/later", 1, 131),
            ("GET /shop/poll", 1, 101),
            ("POST /shop/publish", 1, 41),
            ("GET /shop/files/*", 1, 1001),
            ("PUT /shop/files/*", 1, 3),
            ("GET /shop/jobs/*", 1, 9),
            ("GET /shop/*.do", 1, 115),
            ("GET /shop/exact", 1, 3),
            ("OTHER /shop/exact", 1, 3),
            ("GET /shop/api/shelves/{shelf}", 1, 61),
            ("GET /shop/api/shelves/{shelf}/rows/{row}/label", 1, 71),
            ("(no route)", 3, 2 * 1001 + 1),
            ("(refused)", 1, 1001),
            // Through MockMvc, whose second dispatch passes the filter again.
            ("GET /books/{id}", 1, 111),
            ("GET /later", 1, 132),
        ],
    );
    for name in ["GET /shop/later", "GET /shop/jobs/*", "GET /later"] {
        assert_lasts_through_its_pause(&profile, name);
    }
}

fn check_streams(jdk: Option<&'static Jdk>, boot: Boot, starters: &str, flags: &str) {
    let (Some(jdk), Some(jars)) = (jdk, boot_jars(boot, starters, &[])) else { return };
    let words = format!("app.Streams {FLAGS} {flags}");
    let (profile, _) = program(jdk, "reactive/app/Streams", jars, false).profile(COUNTING, words.trim());
    assert_steps(
        &profile,
        &[
            ("GET /apples", 10, 1010),
            ("GET /pears", 10, 100_010),
            ("GET /stock/{id}", 20, 60),
            ("GET /hops", 10, 310),
            ("GET /callback", 1, 331),
            ("GET /ticks", 1, 61),
            ("GET /fn/{id}", 1, 71),
            ("GET /poll", 1, 41),
            ("POST /publish", 1, 51),
            ("GET /endless", 1, 1),
            ("(no route)", 2, 2),
            ("(refused)", 1, 1),
        ],
    );
    assert_lasts_through_its_pause(&profile, "GET /hops");
}

#[test]
fn a_request_to_tomcat_is_whole_and_named_by_its_route() {
    check_site(Jdk::at_least(17), BOOT_3, "web", JERSEY, "");
}

#[test]
fn a_request_to_jetty_is_whole_and_named_by_its_route() {
    check_site(Some(Jdk::usual()), BOOT_2, "jetty web", JERSEY_2, "");
}

#[test]
fn a_reactive_request_keeps_its_work_on_a_shared_event_loop() {
    check_streams(Jdk::at_least(17), BOOT_3, "webflux", "");
}

const BARE: [(&str, u64, u64); 6] = [
    ("(no route)", 1, 0),
    ("GET /books", 2, 22),
    ("GET /broken", 1, 0),
    ("GET /busy", 1, 0),
    ("OTHER /books", 1, 11),
    ("POST /later", 1, 20),
];

#[test]
fn the_jdks_server_has_its_requests_by_context_from_the_start_and_after_an_attach() {
    for jdk in Jdk::all() {
        let programs = program(jdk, "jdk_server/app/Bare", Vec::new(), false);
        let directory = tempfile::tempdir().unwrap();
        let file = directory.path().join("p.json");
        let start = |flag: &str| {
            let mut server = Running::start(programs.java().args([flag, "app.Bare"]));
            server.wait_for("round 1");
            server
        };
        let mut server = start(&agent_flag(&format!("{COUNTING},file={}", file.display())));
        server.send_line("");
        server.finish().assert_success();
        assert_steps(&load_profile(&file), &BARE);

        let mut server = start("-Xcheck:jni");
        let mut attach = pprof_jvm();
        attach.args([
            "attach",
            &server.pid().to_string(),
            "--mode",
            "sample",
            "--scope",
            "endpoints",
            "--duration",
            "5m",
            "-o",
        ]);
        let mut attach = Running::start(attach.arg(&file));
        attach.wait_for("recording for");
        server.send_line("again");
        server.wait_for("round 2");
        attach.signal("INT");
        attach.finish().assert_success();
        let profile = load_profile(&file);
        assert_steps(&profile, &BARE.map(|(name, entries, _)| (name, entries, 0)));
        assert_lasts_through_its_pause(&profile, "POST /later");
        // It runs for 200 ms before it has a name.
        assert!(scope(&profile, "GET /busy").running_ns > 100_000_000);
        assert_eq!(server.stdout(), "round 1\nround 2\n");
    }
}

macro_rules! slow {
    ($($name:ident: $check:expr;)*) => {$(
        #[test]
        #[ignore = "slow: another version or server"]
        fn $name() {
            $check
        }
    )*};
}

const RESTEASY: JaxRs = (
    "org.jboss.resteasy.plugins.server.servlet.HttpServlet30Dispatcher",
    &["org.jboss.resteasy:resteasy-core:6.2.12.Final"],
);
const CXF: JaxRs = (
    "org.apache.cxf.jaxrs.servlet.CXFNonSpringJaxrsServlet",
    &["org.apache.cxf:cxf-rt-frontend-jaxrs:4.1.3"],
);
/// MockMvc finds the newer classes that it needs in the second.
const SERVLET_5: [&str; 2] =
    ["jakarta.servlet:jakarta.servlet-api:5.0.0", "org.apache.tomcat:tomcat-servlet-api:10.1.46"];
const VIRTUAL: &str = "--spring.threads.virtual.enabled=true";

slow! {
    tomcat_9: check_site(Some(Jdk::usual()), BOOT_2, "web", JERSEY_2, "--spring.mvc.pathmatch.matching-strategy=ant-path-matcher");
    tomcat_11_on_virtual_threads: check_site(Jdk::at_least(21), BOOT_4, "webmvc", JERSEY, VIRTUAL);
    jetty_11: check_site(Jdk::at_least(17), BOOT_3_1, "jetty web", (JERSEY.0, &[JERSEY.1, &SERVLET_5].concat()), "");
    jetty_12_with_resteasy: check_site(Jdk::at_least(17), BOOT_3, "jetty web", RESTEASY, "");
    jetty_12_1_on_virtual_threads: check_site(Jdk::at_least(21), BOOT_4, "jetty webmvc", JERSEY, VIRTUAL);
    undertow_with_cxf: check_site(Jdk::at_least(17), BOOT_3, "undertow web", CXF, "");
    webflux_5: check_streams(Some(Jdk::usual()), BOOT_2, "webflux", "");
    webflux_7_on_virtual_threads: check_streams(Jdk::at_least(21), BOOT_4, "webflux", VIRTUAL);
    webflux_on_tomcat: check_streams(Jdk::at_least(17), BOOT_3, "webflux tomcat", "");
    webflux_on_jetty: check_streams(Jdk::at_least(17), BOOT_3, "webflux jetty", "");
}

#[test]
#[ignore = "slow"]
fn a_request_that_is_named_in_a_later_period_loses_nothing() {
    check_site(Jdk::at_least(17), BOOT_3, "web", JERSEY, crate::IN_PERIODS);
}
