//! A statement that passes through a real pool and driver.

use crate::{Programs, scope};
use pprof_options::Pattern;
use pprof_testkit::stored;
use pprof_testkit::{Jdk, maven_jars};

#[test]
fn a_pooled_statement_counts_once() {
    let Some(jars) = maven_jars(&["com.zaxxer:HikariCP:4.0.3", "com.h2database:h2:2.2.224"]) else { return };
    let (profile, output) = Programs::new(Jdk::usual(), "handlers", jars)
        .profile("count,scope=app.Handlers.catalog", "app.Handlers");
    assert_eq!(scope(&profile, "catalog").statements, 51);

    let (catalog, pattern) = (stored::only_scope(&profile, "catalog"), "java.sql.Statement.execute*");
    let matching = catalog
        .methods
        .iter()
        .zip(stored::tables(&catalog).methods)
        .filter(|it| it.1.matches(&Pattern::parse(pattern).unwrap()))
        .map(|it| it.0);
    let mut layers: Vec<_> = matching.map(|it| (it.class.rsplit('.').next().unwrap(), it.calls)).collect();
    layers.sort();
    assert_eq!(
        layers,
        [("HikariProxyPreparedStatement", 51), ("JdbcPreparedStatement", 51), ("ProxyPreparedStatement", 51)]
    );
    let failure =
        format!("3 calls to {pattern}, but expected at most 2\n  3 from app.Handlers.query, line 15\n");
    assert_eq!(output.stdout, failure);
}
