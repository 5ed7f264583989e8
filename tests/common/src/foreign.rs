//! JVMs of other platforms, which `scripts/foreign-jvm` installs and `scripts/cross` builds for.

use crate::native::compile_library;
use crate::{repository, run_within, skip};
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;

/// The first build for a platform compiles every dependency.
pub const BUILD_LIMIT: Duration = Duration::from_secs(3600);

pub struct Platform {
    pub name: &'static str,
    agent: OnceLock<PathBuf>,
}

pub static AARCH64: Platform = Platform::named("linux-aarch64");
pub static OLDEST_GLIBC: Platform = Platform::named("linux-x86_64");
pub static MUSL: Platform = Platform::named("linux-x86_64-musl");
pub static AARCH64_MUSL: Platform = Platform::named("linux-aarch64-musl");
pub static ALL: [&Platform; 4] = [&AARCH64, &OLDEST_GLIBC, &MUSL, &AARCH64_MUSL];

impl Platform {
    /// The feature release of each platform's JVM.
    pub const JDK: u32 = 17;

    const fn named(name: &'static str) -> Self {
        Self { name, agent: OnceLock::new() }
    }

    /// Its JVM's launcher. If `PPROF_FOREIGN_JVMS` has none, the test is skipped.
    pub fn java(&self) -> Option<Command> {
        self.launcher("java")
    }

    /// Likewise, what starts the program that its first argument names.
    pub fn loader(&self) -> Option<Command> {
        self.launcher("run")
    }

    fn launcher(&self, name: &str) -> Option<Command> {
        let jvms = env::var_os("PPROF_FOREIGN_JVMS").map(PathBuf::from);
        let launcher = jvms.map(|jvms| jvms.join(self.name).join(name)).filter(|path| path.is_file());
        if launcher.is_none() {
            skip(&format!("PPROF_FOREIGN_JVMS names no directory with a JVM for {}", self.name));
        }
        launcher.map(Command::new)
    }

    /// Like [`crate::agent_flag`]. The first use builds the agent.
    pub fn agent_flag(&self, options: &str) -> String {
        let library = self.agent.get_or_init(|| {
            let built = run_within(self.cross().args(["--release", "--package", "pprof-agent"]), BUILD_LIMIT);
            Path::new(built.assert_success().stdout.trim_end()).join("libpprof.so")
        });
        format!("-agentpath:{}={options}", library.display())
    }

    /// Like [`crate::native_library`].
    pub fn native_library(&self, source: &Path) -> PathBuf {
        let mut compiler = self.cross();
        compiler.arg("cc");
        compile_library(compiler, source)
    }

    fn cross(&self) -> Command {
        let mut cross = Command::new(repository("scripts/cross"));
        cross.arg(self.name);
        cross
    }
}
