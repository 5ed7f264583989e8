//! The JVM under study, and the command that is aimed at it.

use pprof_testkit::stored::{Method, Profile};
use pprof_testkit::{Jdk, Output, Running, eventually, load_profile, pprof_jvm, repository, run};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

pub struct Target {
    pub process: Running,
    pub pid: u32,
    pub directory: TempDir,
    /// The command that is aimed at it.
    pub pprof_jvm: PathBuf,
    questions: u32,
}

pub fn classes() -> PathBuf {
    let names = ["Planted", "Service", "Keepsakes", "Loading", "Strained", "Marathon"];
    let sources = names.map(|name| repository(format!("tests/live/programs/{name}.java")));
    Jdk::all()[0].compile(&sources, &["-source", "8", "-target", "8", "-parameters"])
}

/// `words` holds JVM flags, then the class and its arguments.
pub fn java(jdk: &Jdk, words: &[&str]) -> Command {
    let mut java = jdk.java();
    java.arg("-cp").arg(classes()).args(words);
    java
}

/// The oldest JDK and the newest.
pub fn extreme_jdks() -> Vec<&'static Jdk> {
    let mut jdks = vec![&Jdk::all()[0], Jdk::all().last().unwrap()];
    jdks.dedup();
    jdks
}

#[track_caller]
pub fn assert_says(output: &Output, message: &str) {
    assert!(output.stdout.contains(message), "expected {message:?}: {output}");
}

pub fn method<'a>(profile: &'a Profile, class: &str, name: &str) -> Option<&'a Method> {
    profile.methods.iter().find(|method| method.class == class && method.name == name)
}

pub const COUNTING: [&str; 2] = ["--mode", "count"];

impl Target {
    pub fn start(command: &mut Command) -> Self {
        let directory = TempDir::new().unwrap();
        if command.get_current_dir().is_none() {
            command.current_dir(&directory);
        }
        let mut process = Running::start(command);
        process.wait_for("ready\n");
        Self {
            pid: process.pid(),
            process,
            directory,
            pprof_jvm: pprof_jvm().get_program().into(),
            questions: 0,
        }
    }

    pub fn service(jdk: &Jdk, flags: &[&str]) -> Self {
        Self::start(&mut java(jdk, &[flags, &["live.Service"]].concat()))
    }

    /// One of the programs that answer questions, with cheap compilers.
    pub fn program(jdk: &Jdk, class: &str, flags: &[&str]) -> Self {
        let words = [&["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"], flags, &[class]].concat();
        Self::start(&mut java(jdk, &words))
    }

    pub fn planted(jdk: &Jdk, kind: &str) -> Self {
        Self::start(&mut java(jdk, &["-XX:+UseParallelGC", "live.Planted", kind]))
    }

    pub fn command(&self, verb: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.pprof_jvm);
        command.current_dir(&self.directory).args([verb, &self.pid.to_string()]).args(arguments);
        command
    }

    pub fn run(&self, verb: &str, arguments: &[&str]) -> Output {
        run(&mut self.command(verb, arguments))
    }

    /// Starts an attach that lasts until it is interrupted, and writes p.json.
    pub fn record(&self, arguments: &[&str]) -> Running {
        let mut attach =
            Running::start(self.command("attach", &["-o", "p.json", "--duration", "5m"]).args(arguments));
        attach.wait_for("recording for");
        attach
    }

    /// Ends what `record` began.
    pub fn finish_recording(&self, attach: Running) -> Profile {
        attach.signal("INT");
        attach.finish().assert_success();
        self.profile("p.json")
    }

    /// Starts a knock-out, and waits until it is in force.
    pub fn knock_out(&self, arguments: &[&str]) -> Running {
        let mut knockout = Running::start(self.command("knockout", arguments).arg("--yes"));
        knockout.wait_for("Knocked out");
        knockout
    }

    /// Gives the agent at `library` a verb or options through `jcmd`.
    pub fn jcmd(&self, jdk: &Jdk, library: &Path, words: &str) {
        let mut jcmd = jdk.command("jcmd");
        jcmd.args(["-J-Xint", &self.pid.to_string(), "JVMTI.agent_load"])
            .arg(library)
            .arg(format!("\"{words}\""));
        assert_says(run(&mut jcmd).assert_success(), "return code: 0");
    }

    /// The profile of `calls` calls of `Service.price`.
    pub fn profile_of(&mut self, calls: u32, arguments: &[&str]) -> Profile {
        let attach = self.record(arguments);
        assert_eq!(self.ask(calls), "120 tea!;");
        self.finish_recording(attach)
    }

    pub fn profile(&self, name: &str) -> Profile {
        load_profile(self.directory.path().join(name))
    }

    /// The program's answer to a line with this number.
    pub fn ask(&mut self, number: u32) -> String {
        self.questions += 1;
        let tag = format!("question-{}", self.questions);
        self.process.send_line(&format!("{tag} {number}"));
        let answer = || {
            let stdout = self.process.stdout();
            Some(stdout.split_once(&tag)?.1.split_once(": ")?.1.split_once('\n')?.0.to_owned())
        };
        eventually(|| answer().is_some());
        answer().unwrap()
    }

    /// Fails if the JVM printed anything but the program's own lines, such as a thread dump.
    #[track_caller]
    pub fn assert_undisturbed(&mut self) {
        self.ask(0);
        let stdout = self.process.stdout();
        assert!(stdout.lines().all(|line| line == "ready" || line.starts_with("question-")), "{stdout}");
    }

    pub fn proc_file(&self, name: &str) -> String {
        fs::read_to_string(format!("/proc/{}/{name}", self.pid)).unwrap()
    }

    /// The distinct paths from which the agent is loaded.
    pub fn agent_copies(&self) -> Vec<String> {
        let maps = self.proc_file("maps");
        let paths = maps.lines().filter_map(|line| Some(&line[line.find('/')?..]));
        let is_agent = |path: &&str| {
            path.rsplit('/').next().is_some_and(|name| name.contains("pprof") && name.contains(".so"))
        };
        let mut copies: Vec<_> = paths.filter(is_agent).map(String::from).collect();
        copies.dedup();
        copies
    }
}
