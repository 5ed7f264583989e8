//! Compilers that run on the JVM, other than javac.

use crate::{Jdk, cached, class_path, maven_jars, run};
use std::fs;
use std::path::{Path, PathBuf};

/// Compiles `source` once, and returns the directory of the classes. `words` are the compiler's main class and flags.
pub fn compile_with(
    jdk: &Jdk,
    compiler: &[PathBuf],
    words: &[&str],
    source: &Path,
    path: &[PathBuf],
) -> PathBuf {
    cached("classes", (compiler, words, fs::read(source).unwrap(), path), |draft| {
        let mut java = jdk.java();
        java.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp"])
            .arg(class_path(compiler))
            .args(words);
        java.arg("-cp").arg(class_path(path)).arg("-d").arg(draft).arg(source);
        run(&mut java).assert_success();
    })
}

/// `path` has Kotlin's own library too. Without Maven, the test is skipped.
pub fn kotlinc(version: &str, source: &Path, path: &[PathBuf]) -> Option<PathBuf> {
    let compiler = maven_jars(&[&format!("org.jetbrains.kotlin:kotlin-compiler-embeddable:{version}")])?;
    let words = ["org.jetbrains.kotlin.cli.jvm.K2JVMCompiler", "-no-stdlib", "-no-reflect"];
    Some(compile_with(Jdk::usual(), &compiler, &words, source, path))
}
