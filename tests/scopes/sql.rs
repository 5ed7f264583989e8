//! SQL by statement, through real drivers and pools, against the databases' own logs.

use crate::postgres::Postgres;
use crate::{Programs, scope};
use pprof_profile::Query;
use pprof_testkit::stored::{Profile, Scope};
use pprof_testkit::{Jdk, Running, load_profile, maven_jars, pprof_jvm, repository, run};
use std::fs;

const POOLS: [&str; 5] = ["none", "hikari", "dbcp", "tomcat", "proxies"];
const H2: &str = "jdbc:h2:mem:shop;QUERY_STATISTICS=true;QUERY_STATISTICS_MAX_ENTRIES=999";

/// For one run of `job`: the count, the sizes of the batches added up, and the text.
const JOB: [(u64, u64, &str); 7] = [
    (7, 0, "select id from pasted where name = ?"),
    (2, 0, "delete from listed where id in (?)"),
    (2, 5, "insert into batched values (?, ?)"),
    (1, 2, "delete from mixed where id = ?; insert into mixed values (?, ?)"),
    (1, 0, "select id from called"),
    (1, 0, "select id from early where name = ?"),
    (1, 0, "select id from hidden"),
];

pub fn programs(jdk: &'static Jdk) -> Option<Programs> {
    let jars = maven_jars(&[
        "com.h2database:h2:2.2.224",
        "org.xerial:sqlite-jdbc:3.50.3.0",
        "org.postgresql:postgresql:42.7.10",
        "com.zaxxer:HikariCP:4.0.3",
        "org.apache.commons:commons-dbcp2:2.13.0",
        "org.apache.tomcat:tomcat-jdbc:9.0.108",
    ])?;
    Some(Programs::new(jdk, "sql", jars))
}

#[track_caller]
fn assert_jobs(scope: &Scope, jobs: u64, url: &str) {
    let can_run = |text: &str| !(url.contains("sqlite") && text.contains("called"));
    let expected: Vec<_> =
        JOB.iter().filter(|it| can_run(it.2)).map(|it| (it.0 * jobs, it.1 * jobs, it.2)).collect();
    // A driver also runs some of its own, as it connects or is asked for its schema.
    let jobs =
        scope.queries.iter().filter(|it| !it.text.starts_with("pragma") && !it.text.contains("current_"));
    let seen: Vec<_> = jobs.map(|it| (it.count, it.batched, &*it.text)).collect();
    assert_eq!(seen, expected, "{} on {url}", scope.name);
    assert_eq!(scope.statements, scope.queries.iter().map(|it| it.count).sum::<u64>());
    assert!(scope.queries.iter().all(|it| it.ns > 0) && scope.queries[2].largest_batch == 4);
}

/// Returns the program's output too.
fn through_each_pool(programs: &Programs, mode: &str, url: &str) -> (Profile, String) {
    let (profile, output) =
        programs.profile(&format!("{mode},include=app,scope=api"), &format!("app.Sql {url}"));
    for pool in POOLS {
        let scope = scope(&profile, pool);
        assert_jobs(scope, 2, url);
        let pings = scope
            .pings
            .iter()
            .filter(|it| it.text == "select count(?) from pinged")
            .map(|it| it.count)
            .sum::<u64>();
        assert_eq!(pings, if ["none", "proxies"].contains(&pool) { 0 } else { 2 }, "{pool}");
    }
    let stored = serde_json::to_string(&profile).unwrap();
    assert!(!stored.contains("secret") && !stored.contains(" 31337"));
    (profile, output.stdout)
}

/// A database logs each statement of a batch.
fn assert_as_logged(profile: &Profile, log: &str) {
    let executed =
        log.lines().filter(|it| ["statement: ", "LOG:  execute "].iter().any(|start| it.contains(start)));
    for table in ["early", "pasted", "listed", "batched", "mixed", "hidden", "called"] {
        let logged = executed.clone().filter(|it| it.contains(table) && !it.contains("create table")).count();
        let queries = profile.scopes.iter().flat_map(|it| &it.queries).filter(|it| it.text.contains(table));
        assert_eq!(
            queries.map(|it| it.count - it.batches + it.batched).sum::<u64>(),
            logged as u64,
            "{table}"
        );
    }
}

#[test]
fn postgres_logs_the_statements_that_we_count() {
    let Some((programs, server)) = programs(Jdk::usual()).zip(Postgres::start()) else { return };
    assert_as_logged(&through_each_pool(&programs, "sample", &server.url).0, &server.log());
}

#[test]
fn h2_logs_the_statements_that_we_count_and_each_has_its_line() {
    let Some(programs) = programs(&Jdk::all()[0]) else { return };
    let (profile, log) = through_each_pool(&programs, "time", H2);
    assert_as_logged(&profile, &log);

    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("p.json"), serde_json::to_string(&profile).unwrap()).unwrap();
    let report =
        run(pprof_jvm().current_dir(&directory).args("report p.json --mine app --scope hikari".split(' ')));
    let text = report.assert_success().stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    let source = fs::read_to_string(repository("tests/scopes/java/sql/app/Sql.java")).unwrap();
    let line = |mark: &str| source.lines().position(|it| it.ends_with(mark)).unwrap() + 1;
    for expected in [
        format!("name = ? 12 6 from Sql.java:{} 2 1 from Sql.java:{} ", line("// loop"), line("// once")),
        format!("from hidden 2 1 from Sql.java:{}, through Sql$Books.exists ", line("// repository")),
        format!(
            "hikari: 15 statements each time, 6 from Sql.java:{}. `{}` ran 14 times in 2 entries",
            line("// loop"),
            JOB[0].2
        ),
        "a pool's ping, not counted: select count(?) from pinged".into(),
    ] {
        assert!(text.contains(&expected), "no {expected}: {report}");
    }
}

#[test]
fn sqlites_inherited_methods_count_for_scopes_and_for_the_api() {
    let Some(programs) = programs(Jdk::all().last().unwrap()) else { return };
    let directory = tempfile::tempdir().unwrap();
    through_each_pool(
        &programs,
        "count",
        &format!("jdbc:sqlite:{}/shop.db?synchronous=off", directory.path().display()),
    );
    let patterns = "java.sql.PreparedStatement.executeQuery java.sql.Statement.executeQuery";
    assert_eq!(
        programs.profile("count,include=app", &format!("app.Inherited {patterns}")).1.stdout,
        "1\n1\n"
    );
}

#[test]
fn an_attach_knows_the_statements_that_were_prepared_before_it() {
    let Some((programs, server)) = programs(Jdk::usual()).zip(Postgres::start()) else { return };
    for url in [H2, "jdbc:sqlite::memory:", &server.url] {
        let (directory, mut java) =
            (tempfile::tempdir().unwrap(), Running::start(programs.java().args(["app.Sql", url, "wait"])));
        java.wait_for("ready");
        let words = format!("attach {} --scope app.Sql.job --duration 5m -o p.json", java.pid());
        let mut attach = Running::start(pprof_jvm().current_dir(&directory).args(words.split(' ')));
        attach.wait_for("recording for");
        java.send_line("");
        java.wait_for("done");
        attach.signal("INT");
        attach.finish().assert_success();
        assert_jobs(scope(&load_profile(directory.path().join("p.json")), "job"), 1, url);
    }
}

#[test]
fn counts_stay_exact_past_the_limits_on_texts_and_stacks() {
    let Some(programs) = programs(Jdk::usual()) else { return };
    let (profile, _) =
        programs.profile("count,include=app,scope=app.Many.same:app.Many.distinct", "app.Many");
    let (distinct, same) = (scope(&profile, "distinct"), &scope(&profile, "same").queries[0]);
    assert_eq!((distinct.statements, distinct.queries.len()), (10_500, Query::LIMIT));
    assert_eq!((&*distinct.queries[0].text, distinct.queries[0].count), (Query::OTHERS, 501));
    assert_eq!((same.count, same.stacks_sampled, same.stacks.len()), (25_000, true, 1));
    assert_eq!(same.stacks[0].count, 25_000);
}
