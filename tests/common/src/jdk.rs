//! The JDKs to test on, and compiling with them.

use crate::skip::on_path;
use crate::{cached, run, skip};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Jdk {
    pub home: PathBuf,
    /// The feature release: 8, 11, 17.
    pub version: u32,
}

static USUAL: LazyLock<Jdk> = LazyLock::new(|| {
    let home = env::var_os("JAVA_HOME")
        .filter(|home| !home.is_empty())
        .map(PathBuf::from)
        .or_else(|| Some(on_path("javac")?.canonicalize().ok()?.ancestors().nth(2)?.to_owned()));
    Jdk::at(&home.expect("the tests need a JDK: set JAVA_HOME, or put javac on the PATH"))
});

static ALL: LazyLock<Vec<Jdk>> = LazyLock::new(|| {
    let listed = env::var_os("PPROF_TEST_JDKS").unwrap_or_default();
    let homes = env::split_paths(&listed).filter(|home| !home.as_os_str().is_empty());
    let mut all: Vec<_> = homes.map(|home| Jdk::at(&home)).chain([USUAL.clone()]).collect();
    all.sort_by_key(|jdk| (jdk.version, jdk.home.clone()));
    all.dedup();
    all
});

impl Jdk {
    /// The JDK of `JAVA_HOME`, or else the one on the `PATH`.
    pub fn usual() -> &'static Self {
        &USUAL
    }

    /// The usual JDK and those whose homes `PPROF_TEST_JDKS` lists (like a `PATH`), oldest first.
    pub fn all() -> &'static [Self] {
        &ALL
    }

    /// The usual JDK if it is new enough, or else the oldest that is. If none is, the test is skipped.
    pub fn at_least(version: u32) -> Option<&'static Self> {
        Self::matching(&format!("{version} or later"), |jdk| jdk.version >= version)
    }

    /// A JDK of this feature release. If there is none, the test is skipped.
    pub fn exactly(version: u32) -> Option<&'static Self> {
        Self::matching(&version.to_string(), |jdk| jdk.version == version)
    }

    fn matching(wanted: &str, fits: impl Fn(&Self) -> bool) -> Option<&'static Self> {
        let found = [Self::usual()].into_iter().chain(Self::all()).find(|jdk| fits(jdk));
        if found.is_none() {
            skip(&format!("PPROF_TEST_JDKS lists no JDK {wanted}"));
        }
        found
    }

    fn at(home: &Path) -> Self {
        assert!(home.join("bin/javac").is_file(), "{} is not a JDK: it has no bin/javac", home.display());
        let home = home.canonicalize().unwrap();
        let description = fs::read_to_string(home.join("release"))
            .unwrap_or_else(|_| run(Command::new(home.join("bin/java")).arg("-version")).stderr);
        let version = feature_release(&description);
        Self { version: version.unwrap_or_else(|| panic!("{} states no version", home.display())), home }
    }

    /// One of the JDK's programs, free of the options that the environment would add.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.home.join("bin").join(program));
        for variable in ["JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS", "CLASSPATH"] {
            command.env_remove(variable);
        }
        command
    }

    pub fn java(&self) -> Command {
        self.command("java")
    }

    /// The flags for each of those that this JDK was built with.
    pub fn concurrent_collectors(&self) -> Vec<Vec<&'static str>> {
        let all: [&[&str]; 4] = [
            &["-XX:+UseG1GC"],
            &["-XX:+UseShenandoahGC"],
            &["-XX:+UseZGC"],
            &["-XX:+UseZGC", "-XX:+ZGenerational"],
        ];
        let common = ["-XX:+UnlockExperimentalVMOptions", "-XX:+ExplicitGCInvokesConcurrent"];
        let all = all.into_iter().map(|flags| [&common, flags].concat());
        all.filter(|flags| {
            let said = run(self.java().args(flags).arg("-version"));
            said.status.success() && !said.stderr.contains("Ignoring option")
        })
        .collect()
    }

    /// Compiles `sources` once with further javac `flags`, and returns the directory of the classes.
    pub fn compile(&self, sources: &[PathBuf], flags: &[&str]) -> PathBuf {
        let read = |path| fs::read(path).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        let texts: Vec<_> = sources.iter().map(read).collect();
        cached("classes", (self, texts, flags), |classes| {
            let mut javac = self.command("javac");
            javac.args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-g", "-encoding", "UTF-8", "-d"]);
            run(javac.arg(classes).args(flags).args(sources)).assert_success();
        })
    }

    /// Like [`Self::compile`], for the text of a file `CLASS.java`.
    pub fn compile_text(&self, class: &str, text: &str) -> PathBuf {
        let file = format!("{class}.java");
        let directory = cached("source", (class, text), |draft| fs::write(draft.join(&file), text).unwrap());
        self.compile(&[directory.join(file)], &[])
    }
}

/// Reads a `release` file or the output of `java -version`.
fn feature_release(description: &str) -> Option<u32> {
    let (_, version) = description.split_once("JAVA_VERSION=\"").or(description.split_once("version \""))?;
    version.strip_prefix("1.").unwrap_or(version).split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}
