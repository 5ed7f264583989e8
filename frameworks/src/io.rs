//! The methods that do I/O, and among them those that send SQL.

/// A SQL statement is a call of one of these methods of JDBC's `Statement`.
const STATEMENT_METHODS: [&str; 6] =
    ["execute", "executeQuery", "executeUpdate", "executeLargeUpdate", "executeBatch", "executeLargeBatch"];
const STATEMENT_RESULTS: [&str; 6] = [")Z", ")I", ")J", ")[I", ")[J", ")Ljava/sql/ResultSet;"];

const JDK_IO: [&str; 6] = [
    "java.net.",
    "java.io.File",
    "java.io.RandomAccessFile",
    "java.nio.file.",
    "java.nio.channels.",
    "sun.nio.",
];

/// The JDK's native methods that compute, and never block.
const COMPUTING: [&str; 7] = [
    "java.util.zip.",
    "java.lang.StrictMath",
    "com.sun.imageio.",
    "sun.awt.image.",
    "sun.font.",
    "sun.java2d.",
    "sun.security.ec.",
];

/// Whether a thread in a native method of this class is running.
pub fn computes(class: &str) -> bool {
    COMPUTING.iter().any(|it| class.starts_with(it))
}

/// `types` are the method's class and those of its supertypes that are known. Where they are not, drivers still
/// name their classes after the interface.
pub fn sends_statement<'a>(mut types: impl Iterator<Item = &'a str>, name: &str, descriptor: &str) -> bool {
    let simple = |class: &'a str| class.rsplit('.').next().unwrap_or(class);
    STATEMENT_METHODS.contains(&name)
        && STATEMENT_RESULTS.iter().any(|it| descriptor.ends_with(it))
        && types.any(|class| simple(class).contains("Statement"))
}

/// For a method named like `java.net.Socket.connect`.
pub fn is_jdk_io(method: &str) -> bool {
    JDK_IO.iter().any(|it| method.starts_with(it))
}
