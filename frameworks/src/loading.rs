//! The methods under which a stack is loading code, and not running the program.

/// How the JVM enters Java to load and link code.
const LOADING: [&str; 3] =
    ["java.lang.ClassLoader.loadClass", "java.lang.Class.forName", "java.lang.invoke.MethodHandleNatives."];

/// By the name of a library's method.
pub fn is_initialising(name: &str) -> bool {
    matches!(name, "<clinit>" | "loadClass")
}

/// For a method of the JDK's, named like `java.lang.Class.forName`.
pub fn is_linking(method: &str) -> bool {
    LOADING.iter().any(|it| method.starts_with(it))
}
