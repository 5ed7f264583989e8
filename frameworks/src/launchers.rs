//! The code that builds, tests or starts a program.

use crate::packages::{covers, owner};

pub const BOOT_LOADER: &str = "org.springframework.boot.loader";

/// Their `main` only builds, tests or starts somebody else's program.
const LAUNCHERS: &[&str] = &[
    BOOT_LOADER,
    "clojure",
    "com.intellij.rt",
    "dotty.tools",
    "groovy.ui",
    "io.quarkus.bootstrap",
    "junit.textui",
    "net.bytebuddy.agent",
    "org.apache.catalina.startup",
    "org.apache.felix.main",
    "org.apache.maven",
    "org.apache.spark",
    "org.apache.tools.ant",
    "org.codehaus.groovy.tools",
    "org.codehaus.plexus.classworlds",
    "org.eclipse.equinox.launcher",
    "org.eclipse.jdt.internal.junit",
    "org.eclipse.jetty.start",
    "org.gradle",
    "org.jboss.modules",
    "org.jetbrains.kotlin",
    "org.junit",
    "org.openjdk.jmh",
    "org.testng",
    "scala.tools",
    "worker.org.gradle",
    "xsbt.boot",
];

/// The methods that call a web application's handlers, once the JDK's reflection is left out.
const DISPATCHERS: [(&str, &str); 4] = [
    ("org.springframework.web.method.support.InvocableHandlerMethod", "doInvoke"),
    ("org.springframework.web.reactive.result.method.InvocableHandlerMethod", "lambda$invoke$0"),
    ("org.glassfish.jersey.server.model.internal.ResourceMethodInvocationHandlerFactory", "lambda$static$0"),
    ("org.jboss.resteasy.core.MethodInjectorImpl", "invoke"),
];

/// Whether a class that this method calls has one of the application's handlers.
pub fn dispatches_to(class: &str, method: &str, callee: &str) -> bool {
    let is_springs =
        || covers("org.springframework", callee) && !covers("org.springframework.samples", callee);
    DISPATCHERS.contains(&(class, method))
        && owner(callee) != owner(class)
        && !is_springs()
        && !covers("kotlin", callee)
}

/// The start of a main class's name, or of a jar's, and the tool.
const TOOLS: &[(&str, &str)] = &[
    ("org.codehaus.plexus.classworlds.launcher.", "Maven"),
    ("org.apache.maven.wrapper.", "Maven"),
    ("org.mvndaemon.", "Maven"),
    ("org.gradle.launcher.", "Gradle"),
    ("org.gradle.wrapper.", "Gradle"),
    ("gradle-wrapper.jar", "Gradle"),
    ("gradle-launcher-", "Gradle"),
    ("gradle-gradle-cli-main-", "Gradle"),
    ("JavaProbe", "Gradle"),
    ("org.apache.tools.ant.launch.", "Ant"),
    ("sbt-launch", "sbt"),
    ("xsbt.boot.", "sbt"),
    ("com.sun.tools.javac.Main", "javac"),
    ("org.eclipse.jdt.internal.compiler.", "ecj"),
    ("org.jetbrains.kotlin.preloading.", "kotlinc"),
    ("org.jetbrains.kotlin.daemon.", "kotlinc"),
    ("scala.tools.nsc.Main", "scalac"),
    ("dotty.tools.dotc.", "scalac"),
    ("sun.tools.", "a JDK tool"),
    ("jdk.tools.", "a JDK tool"),
    ("jdk.javadoc.", "javadoc"),
    ("net.bytebuddy.agent.Attacher", "Byte Buddy's attacher"),
];

/// What stands below a test on its stack.
const RUNNERS: &[&str] = &[
    "pprof.",
    "org.junit.",
    "junit.",
    "org.testng.",
    "org.apache.maven.",
    "org.gradle.",
    "counters.org.gradle.",
    "com.intellij.",
    "org.eclipse.jdt.",
];

pub fn is_launcher(class: &str) -> bool {
    LAUNCHERS.iter().any(|it| covers(it, class))
}

pub fn is_test_runner(class: &str) -> bool {
    RUNNERS.iter().any(|it| class.starts_with(it))
}

/// The tool that a JVM with this command is. One that we do not know is taken for the program.
pub fn tool(command: &str) -> Option<&'static str> {
    // It starts with `module/class`, or a jar's path.
    let main = command.split(' ').next().and_then(|word| word.rsplit('/').next()).unwrap_or_default();
    let known = TOOLS.iter().find(|(start, _)| main.starts_with(start)).map(|(_, tool)| *tool);
    // Gradle runs tests and compilers in the same kind of worker.
    known.or((main.ends_with("GradleWorkerMain") && command.contains("Worker Daemon")).then_some("Gradle"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tools_are_known_by_their_commands_and_test_runners_are_not_among_them() {
        let worker = "worker.org.gradle.process.internal.worker.GradleWorkerMain";
        for (command, expected) in [
            ("org.codehaus.plexus.classworlds.launcher.Launcher -q test", Some("Maven")),
            ("/app/gradle/wrapper/gradle-wrapper.jar test", Some("Gradle")),
            ("jdk.compiler/com.sun.tools.javac.Main src/A.java", Some("javac")),
            (&format!("{worker} 'Gradle Worker Daemon 1'"), Some("Gradle")),
            (&format!("{worker} 'Gradle Test Executor 1'"), None),
            ("/app/target/surefire/surefirebooter-1_3.jar /app/target/surefire", None),
            ("jdk.compiler/com.sun.tools.javac.launcher.Main A.java", None),
            ("app.Main com.sun.tools.javac.Main", None),
        ] {
            assert_eq!(tool(command), expected, "{command}");
        }
    }
}
