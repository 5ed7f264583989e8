//! Where JDBC statements are prepared and executed, and where pools test their connections.

use super::{Place, at, in_kin_of};
use crate::sql::Dialect;
use Event::*;
use std::ffi::CStr;

pub const STATEMENT: &str = "java.sql.Statement";
pub const CONNECTION: &str = "java.sql.Connection";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Event {
    Prepare,
    /// Executes its first argument.
    ExecuteText,
    ExecutePrepared,
    AddText,
    ClearBatch,
    ExecuteBatch,
    /// The statements inside it are a pool's own.
    Ping,
}

const EXECUTE: &str = "executeQuery|executeUpdate|executeLargeUpdate";

pub const SEAMS: &[(Place, Event)] = &[
    (in_kin_of(CONNECTION, "prepareStatement|prepareCall", "(Ljava/lang/String;"), Prepare),
    (in_kin_of(STATEMENT, EXECUTE, "(Ljava/lang/String;"), ExecuteText),
    (in_kin_of(STATEMENT, EXECUTE, "()"), ExecutePrepared),
    // Much else is named `execute`, so these are spelt out.
    (in_kin_of(STATEMENT, "execute", "()Z"), ExecutePrepared),
    (in_kin_of(STATEMENT, "execute", "(Ljava/lang/String;)Z"), ExecuteText),
    (in_kin_of(STATEMENT, "execute", "(Ljava/lang/String;I)Z"), ExecuteText),
    (in_kin_of(STATEMENT, "execute", "(Ljava/lang/String;[I)Z"), ExecuteText),
    (in_kin_of(STATEMENT, "execute", "(Ljava/lang/String;[Ljava/lang/String;)Z"), ExecuteText),
    (in_kin_of(STATEMENT, "addBatch", "(Ljava/lang/String;)V"), AddText),
    (in_kin_of(STATEMENT, "clearBatch", "()V"), ClearBatch),
    (in_kin_of(STATEMENT, "executeBatch|executeLargeBatch", "()["), ExecuteBatch),
    // By name, since a parser may call its own `isValid(int)` for each character.
    (at("*Connection", "isValid", "(I)Z"), Ping),
    (at("*ConnectionImpl", "isValid", "(I)Z"), Ping),
    (at("*.hikari.pool.PoolBase", "isConnectionAlive|isConnectionDead|setupConnection", "("), Ping),
    // DBCP, also Tomcat's copy of it
    (at("*.PoolableConnectionFactory", "validateConnection|initializeConnection", "("), Ping),
    (at("*.tomcat.jdbc.pool.PooledConnection", "validate", "("), Ping),
    (at("*.c3p0.impl.DefaultConnectionTester", "activeCheckConnection|statusOnException", "("), Ping),
    (at("*.druid.pool.DruidAbstractDataSource", "testConnectionInternal|validateConnection", "("), Ping),
    (at("io.agroal.pool.ConnectionHandler", "isValid", "("), Ping),
];

/// By the starts of their classes' names. Others work too, and their statements may be of any dialect.
const DRIVERS: &[(&str, Dialect)] = &[
    ("org.postgresql.jdbc.", Dialect::Standard),
    ("org.h2.jdbc.", Dialect::Standard),
    ("org.hsqldb.jdbc.JDBC", Dialect::Standard),
    ("org.apache.derby.impl.jdbc.", Dialect::Standard),
    ("org.apache.derby.client.am.", Dialect::Standard),
    ("oracle.jdbc.driver.", Dialect::Standard),
    ("com.ibm.db2.jcc.", Dialect::Standard),
    ("org.sqlite.", Dialect::Any),
];

pub fn driver_of(class: &str) -> Option<Dialect> {
    DRIVERS.iter().find(|it| class.starts_with(it.0)).map(|it| it.1)
}

const STRING: &CStr = c"Ljava/lang/String;";

/// The fields, with their types, that lead from a prepared statement to its text, in the order in which to try them.
/// They serve for one that was prepared before an attach.
pub const TEXT_FIELDS: &[(&CStr, &CStr)] = &[
    // H2
    (c"command", c"Lorg/h2/command/CommandInterface;"),
    // PostgreSQL
    (c"preparedQuery", c"Lorg/postgresql/core/CachedQuery;"),
    (c"key", c"Ljava/lang/Object;"),
    // Those two, SQLite, HSQLDB and MariaDB
    (c"sql", STRING),
    // Derby
    (c"SQLText", STRING),
    // SQL Server
    (c"userSQL", STRING),
    // MySQL
    (c"query", c"Lcom/mysql/cj/Query;"),
    (c"originalSql", STRING),
];
