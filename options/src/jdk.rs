//! Which packages are the JDK's own. Libraries use `javax` and `com.sun` too, so the loader matters.

/// The loader that defines a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loader {
    /// The boot loader, and the platform (or extension) loader.
    Jdk,
    System,
    Other,
}

/// The JDK's in whatever loader: its tools, reflection accessors and proxies are defined outside its own.
const ALWAYS: &[&str] = &[
    "java",
    "jdk",
    "sun",
    "com.sun.codemodel.internal",
    "com.sun.istack.internal",
    "com.sun.jarsigner",
    "com.sun.java.accessibility",
    "com.sun.javadoc",
    "com.sun.jdi",
    "com.sun.proxy",
    "com.sun.source",
    "com.sun.tools.attach",
    "com.sun.tools.classfile",
    "com.sun.tools.doclets",
    "com.sun.tools.doclint",
    "com.sun.tools.example",
    "com.sun.tools.internal",
    "com.sun.tools.javac",
    "com.sun.tools.javadoc",
    "com.sun.tools.javah",
    "com.sun.tools.javap",
    "com.sun.tools.jconsole",
    "com.sun.tools.jdeprscan",
    "com.sun.tools.jdeps",
    "com.sun.tools.jdi",
    "com.sun.tools.jnativescan",
    "com.sun.tools.script",
    "com.sun.tools.sjavac",
    "com.sun.xml.internal",
];

/// The JDK's when one of its own loaders defines the class.
const SHARED: &[&str] = &[
    "apple",
    "com.apple",
    "com.oracle",
    "com.sun",
    "javafx",
    "javax",
    "netscape.javascript",
    "org.graalvm.compiler",
    "org.ietf.jgss",
    "org.jcp.xml",
    "org.omg",
    "org.w3c.dom",
    "org.xml.sax",
];

/// Parts of [`SHARED`] that no JDK has. Knowing them only spares the cost of watching the JDK's loaders.
const LIBRARIES: &[&str] = &[
    "com.sun.faces",
    "com.sun.jersey",
    "com.sun.jna",
    "com.sun.mail",
    "com.sun.xml.bind",
    "com.sun.xml.ws",
    "javax.el",
    "javax.faces",
    "javax.inject",
    "javax.jms",
    "javax.mail",
    "javax.persistence",
    "javax.servlet",
    "javax.validation",
    "javax.websocket",
    "javax.ws.rs",
];

fn within(packages: &[&str], name: &str) -> bool {
    let mut rests = packages.iter().filter_map(|package| name.strip_prefix(package));
    rests.any(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Whether a class of this name and loader is one of the JDK's.
pub fn is_jdk_class(class: &str, loader: Loader) -> bool {
    within(ALWAYS, class) || loader == Loader::Jdk && within(SHARED, class)
}

/// Whether a pattern that starts with this text asks for the JDK: `java.util` does, `com` and `*` do not. It also
/// tells a class whose loader is not known.
pub fn names_jdk(prefix: &str) -> bool {
    within(ALWAYS, prefix) || within(SHARED, prefix) && !within(LIBRARIES, prefix)
}
