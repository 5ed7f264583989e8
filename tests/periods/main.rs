//! `loop=` and `keep=`, spans of a directory, and JVMs by name.
#![cfg(target_os = "linux")]

mod files;
mod spans;
mod sums;

use pprof_testkit::stored::Profile;
use pprof_testkit::{Jdk, Output, Running, agent_flag, eventually, load_profile, pprof_jvm, repository, run};
use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use tempfile::TempDir;

/// A working directory, whose `p` takes the periods.
struct Place(TempDir);

fn classes() -> PathBuf {
    let sources = ["Works", "Keeps", "Launcher"].map(|name| repository(format!("tests/periods/{name}.java")));
    Jdk::all()[0].compile(&sources, &[])
}

fn java(jdk: &Jdk, options: &str) -> Command {
    let mut java = jdk.java();
    java.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]).env("CLASSPATH", classes());
    java.args((!options.is_empty()).then(|| agent_flag(options)));
    java
}

impl Place {
    fn new() -> Self {
        let place = Self(TempDir::new().unwrap());
        fs::create_dir(place.path("p")).unwrap();
        place
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn start(&self, command: &mut Command) -> Running {
        let mut program = Running::start(command.current_dir(&self.0));
        program.wait_for("ready\n");
        program
    }

    fn command(&self, words: &str) -> Command {
        let mut command = pprof_jvm();
        command.current_dir(&self.0).args(shlex::split(words).unwrap());
        command
    }

    fn run(&self, words: &str) -> Output {
        run(&mut self.command(words))
    }

    fn pack(&self, jar: &str, main_class: &str) -> PathBuf {
        let mut pack = Jdk::usual().command("jar");
        run(pack.current_dir(&self.0).args(["cfe", jar, main_class, "-C"]).arg(classes()).arg("."))
            .assert_success();
        self.path(jar)
    }

    /// With the hidden ones.
    fn names(&self) -> BTreeSet<String> {
        fs::read_dir(self.path("p"))
            .unwrap()
            .map(|it| it.unwrap().file_name().into_string().unwrap())
            .collect()
    }

    fn await_files(&self, more: usize) {
        let mut seen = self.names();
        seen.retain(|it| !it.starts_with('.'));
        let wanted = seen.len() + more;
        eventually(|| {
            seen.extend(self.names().into_iter().filter(|it| !it.starts_with('.')));
            seen.len() >= wanted
        });
    }

    /// In the order in which they were recorded.
    fn periods(&self) -> Vec<Profile> {
        let names = self.names().into_iter().filter(|it| it.ends_with(".json"));
        let mut all = Vec::from_iter(names.map(|it| load_profile(self.path("p").join(it))));
        all.sort_by_key(|it| it.run.periods.unwrap().first);
        all
    }

    fn merged(&self, words: &str) -> Profile {
        self.run(&format!("merge {words} -o all.json")).assert_success();
        load_profile(self.path("all.json"))
    }

    /// Ends the period now, and waits until it is written.
    fn cut(&self, program: &Running) {
        self.run(&format!("dump {} --reset -q -o cut.json", program.pid())).assert_success();
    }
}
