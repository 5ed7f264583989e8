//! The options and the commands that start JVMs, as a user meets them.

mod agent_options;
mod delivery;
mod entry_points;
mod exits;
mod helpers;
mod installing;
mod jar;
mod java_api;
mod layers;
mod lost_calls;
mod manners;
mod progress;
mod recording;
mod run;
mod secrets;
mod signals;
mod surroundings;
mod timeline;

use pprof_testkit::stored::{Method, Profile};
use pprof_testkit::{Jdk, Output, agent_flag, files_under, load_profile, pprof_jvm, repository};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, thread};
use tempfile::TempDir;

const TICK: &str = "app.Steps.tick";

/// A working directory with its own temporary directory inside. Its name tries the quoting.
struct Place(TempDir);

impl Place {
    fn new() -> Place {
        let place = Place(tempfile::Builder::new().prefix("a b,c'%p ").tempdir().unwrap());
        fs::create_dir(place.path("tmp")).unwrap();
        place
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn names(&self, directory: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(directory)).unwrap();
        let mut names: Vec<_> = entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn profile(&self, name: &str) -> Profile {
        load_profile(self.path(name))
    }

    /// Runs in this place, where `java app.Steps` just works.
    fn inside(&self, mut command: Command, jdk: &Jdk) -> Command {
        let path = format!("{}/bin:{}", jdk.home.display(), std::env::var("PATH").unwrap());
        command.current_dir(self.0.path()).env("TMPDIR", self.path("tmp")).env("PATH", path);
        command.env("CLASSPATH", classes()).env_remove("JAVA_TOOL_OPTIONS");
        command
    }

    /// `pprof-jvm` with these words.
    fn command(&self, words: &str) -> Command {
        let mut command = self.inside(pprof_jvm(), Jdk::usual());
        command.args(words.split_whitespace());
        command
    }

    /// `app.Steps` under the agent.
    fn java(&self, options: &str, steps: &str) -> Command {
        let mut java = self.inside(Jdk::usual().java(), Jdk::usual());
        java.arg(agent_flag(options)).arg("app.Steps").args(steps.split_whitespace());
        java
    }
}

/// Compiled by the oldest JDK, so that every one can run them.
fn classes() -> PathBuf {
    Jdk::all()[0].compile(&files_under(repository("tests/command/java"), "java"), &[])
}

/// A command that runs its arguments as pid 1, if this machine allows that.
fn in_new_pid_namespace() -> Option<Command> {
    let unshare = || {
        let mut unshare = Command::new("unshare");
        unshare.args(["--map-root-user", "--pid", "--fork", "--mount-proc"]);
        unshare
    };
    let works = unshare().arg("true").output().is_ok_and(|output| output.status.success());
    if !works {
        pprof_testkit::skip("this machine has no user namespaces");
    }
    works.then(unshare)
}

/// Runs the command after `script`, in a mount namespace of its own. `seal FLAG DIRECTORY` adds a mount flag.
fn with_mounts(place: &Place, script: &str, command: &Command) -> Option<Output> {
    let unshare = |script: &str| {
        let mut unshare = place.inside(Command::new("unshare"), Jdk::usual());
        let seal = r#"seal() { mount --bind "$2" "$2"; mount -o "remount,bind,$1" "$2"; }"#;
        unshare.args(["--map-root-user", "--mount", "sh", "-ec", &format!("{seal}; {script}")]);
        unshare
    };
    if !unshare("seal ro tmp").output().is_ok_and(|it| it.status.success()) {
        pprof_testkit::skip("this machine has no mount namespaces");
        return None;
    }
    let mut unshare = unshare(&format!(r#"{script}; exec "$0" "$@""#));
    Some(pprof_testkit::run(unshare.arg(command.get_program()).args(command.get_args())))
}

fn profile_of(options: &str, steps: &str) -> Profile {
    let place = Place::new();
    pprof_testkit::run(&mut place.java(&format!("file=p.json,{options}"), steps)).assert_success();
    place.profile("p.json")
}

#[track_caller]
fn method<'a>(profile: &'a Profile, class: &str, name: &str) -> &'a Method {
    let found = profile.methods.iter().find(|it| it.class == class && it.name == name);
    found.unwrap_or_else(|| panic!("no {class}.{name} in {:#?}", profile.methods))
}

#[track_caller]
fn assert_says(output: &Output, text: &str) {
    assert!(output.stderr.contains(text), "stderr lacks {text:?}: {output}");
}

/// Waits until the file is a profile with this many ticks. It must be whole whenever it exists.
#[track_caller]
fn await_ticks(path: &Path, ticks: u64) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !path.exists() || pprof_testkit::calls(&load_profile(path), TICK) != ticks {
        assert!(Instant::now() < deadline, "{} never held {ticks} ticks", path.display());
        thread::sleep(Duration::from_millis(20));
    }
}
