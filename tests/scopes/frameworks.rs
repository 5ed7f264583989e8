//! Tests and handlers are recognised by the real frameworks' annotations.

use crate::{Programs, scope, steps};
use pprof_options::Pattern;
use pprof_testkit::stored;
use pprof_testkit::{Jdk, maven_jars};

#[test]
fn handlers_are_named_by_route_and_a_pooled_statement_counts_once() {
    let jars = [
        "org.springframework:spring-web:5.3.39",
        "org.springframework:spring-context:5.3.39",
        "javax.ws.rs:javax.ws.rs-api:2.1.1",
        "javax.servlet:javax.servlet-api:4.0.1",
        "com.zaxxer:HikariCP:4.0.3",
        "com.h2database:h2:2.2.224",
    ];
    let Some(jars) = maven_jars(&jars) else { return };
    let (profile, output) =
        Programs::new(Jdk::usual(), "handlers", jars).profile("count,scope=endpoints", "app.Handlers");
    let names = [
        "ANY /shop",
        "DELETE / (app.Handlers$Part)",
        "GET /books/{id}",
        "GET /shop/catalog",
        "GET app.Handlers$Unmapped",
        "POST /shop/orders",
        "PUT /files/*",
    ];
    assert_eq!(steps(&profile), names.map(|name| (name, 1, 0)));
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
        format!("3 calls to {pattern}, but expected at most 2\n  3 from app.Handlers.query, line 26\n");
    assert_eq!(output.stdout, failure);
}
