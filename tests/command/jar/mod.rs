//! `pprof-jvm.jar`, as a Java agent and as a dependency.

mod build_tools;
mod company;
mod starting;
mod unpacking;

use crate::Place;
use pprof_testkit::{Jdk, Output, jar_flag};
use std::process::Command;

const QUICK_JVM: [&str; 2] = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];

impl Place {
    /// `java` with these flags, and then these words.
    fn java_on(&self, jdk: &Jdk, flags: &[&str], words: &str) -> Command {
        let mut java = self.inside(jdk.java(), jdk);
        java.args(QUICK_JVM).args(flags).args(words.split_whitespace());
        java
    }

    /// A short program under the jar, which writes `p.json`.
    fn ticking(&self) -> Command {
        self.java_on(Jdk::usual(), &[&jar_flag("mode=count,file=p.json")], "app.Steps tick 7")
    }
}

fn oldest_and_newest() -> [&'static Jdk; 2] {
    [&Jdk::all()[0], Jdk::all().last().unwrap()]
}

/// The JVM ended before the program began, with this message alone.
#[track_caller]
fn assert_refused(output: &Output, parts: &[&str]) {
    let is_said = parts.iter().all(|part| output.stderr.contains(part)) && !output.stderr.contains("\tat ");
    assert!(output.status.code() == Some(1) && output.stdout.is_empty() && is_said, "{output}");
}
