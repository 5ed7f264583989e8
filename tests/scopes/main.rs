//! Scopes, the Java API's assertions, `growth` and the gate's recipe, on real JVMs and frameworks.

mod assertions;
mod attach;
mod bytes;
mod engines;
mod frameworks;
mod growth;
mod handovers;
mod nesting;
mod postgres;
mod recipe;
mod requests;
mod slowest;
mod sql;

use pprof_testkit::stored::tables;
use pprof_testkit::stored::{Profile, Scope};
use pprof_testkit::{
    Jdk, Output, agent_flag, api_jar, class_path, files_under, load_profile, repository, run,
};
use std::path::PathBuf;
use std::process::Command;

/// As a program's last argument, it makes the profile the sum of many periods.
const IN_PERIODS: &str = "--in-periods";

/// The programs of one folder, ready to run.
struct Programs {
    jdk: &'static Jdk,
    class_path: Vec<PathBuf>,
}

impl Programs {
    fn new(jdk: &'static Jdk, folder: &str, mut jars: Vec<PathBuf>) -> Self {
        jars.push(api_jar());
        let mut sources = files_under(repository(format!("tests/scopes/java/{folder}")), "java");
        sources.push(repository("tests/scopes/java/plain/app/Work.java"));
        sources.dedup();
        let classes = jdk.compile(&sources, &["-nowarn", "-cp", class_path(&jars).to_str().unwrap()]);
        jars.push(classes);
        Self { jdk, class_path: jars }
    }

    fn plain(jdk: &'static Jdk) -> Self {
        Self::new(jdk, "plain", Vec::new())
    }

    fn java(&self) -> Command {
        let mut java = self.jdk.java();
        java.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp"]).arg(class_path(&self.class_path));
        java
    }

    /// `words` are the main class and its arguments.
    fn profile(&self, options: &str, words: &str) -> (Profile, Output) {
        let directory = tempfile::tempdir().unwrap();
        let mut java = self.java();
        let has_periods = words.ends_with(IN_PERIODS);
        let file = if has_periods { "loop=50ms,file=%t.json" } else { "file=p.json" };
        java.current_dir(&directory).arg(agent_flag(&format!("{options},{file}")));
        let output = run(java.args(words.split(' ')));
        output.assert_success();
        if has_periods {
            run(pprof_testkit::pprof_jvm().current_dir(&directory).args(["merge", ".", "-o", "p.json"]))
                .assert_success();
        }
        (load_profile(directory.path().join("p.json")), output)
    }
}

fn calls_in(profile: &Profile, scope: &Scope, method: &str) -> u64 {
    let is_it = |index: u32| {
        let it = &profile.methods[index as usize];
        format!("{}.{}", it.class, it.name) == method
    };
    scope.calls.iter().filter(|it| is_it(it.0)).map(|it| it.1).sum()
}

/// The name, the entries and the calls of `Work.step` of each scope that the program names.
fn steps(profile: &Profile) -> Vec<(&str, u64, u64)> {
    let scopes = profile.scopes.iter().filter(|it| it.name != pprof_profile::Scope::ONE_TIME);
    let mut rows: Vec<_> =
        scopes.map(|it| (&*it.name, it.entries, calls_in(profile, it, "app.Work.step"))).collect();
    rows.sort();
    rows
}

fn scope<'a>(profile: &'a Profile, name: &str) -> &'a Scope {
    &profile.scopes[tables(profile).find_scope(name).unwrap()]
}
