//! Compiles the probe class, which the agent embeds.

use std::path::{Path, PathBuf};
use std::process::Command;

fn main() {
    let sources = Path::new("../java-shim/probe");
    println!("cargo::rerun-if-changed={}", sources.display());
    let javac = std::env::var_os("JAVA_HOME")
        .map(|home| PathBuf::from(home).join("bin/javac"))
        .filter(|javac| javac.exists())
        .unwrap_or_else(|| "javac".into());
    let compile = |target: &[&str]| {
        Command::new(&javac)
            .args(target)
            .args(["-nowarn", "-g:none", "-implicit:none", "-sourcepath"])
            .arg(sources)
            .arg("-d")
            .arg(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"))
            .args(
                ["PprofProbe", "PprofProbeReader", "invoke/PprofJit"]
                    .map(|name| sources.join(format!("java/lang/{name}.java"))),
            )
            .output()
            .unwrap_or_else(|error| {
                panic!("cannot run {}: {error}; install a JDK or set JAVA_HOME", javac.display())
            })
    };
    let output = compile(&["--release", "8"]);
    // JDK 8 has no --release, and needs none.
    if !output.status.success() && !compile(&["-source", "8", "-target", "8"]).status.success() {
        panic!("the probe class did not compile:\n{}", String::from_utf8_lossy(&output.stderr));
    }
}
