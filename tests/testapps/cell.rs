//! One program on one JDK in one mode: runs it and lists what is wrong.

use crate::app::App;
use crate::expectation::{Expectation, Observed};
use crate::{compile, invariants};
use pprof_profile::Mode;
use pprof_testkit::foreign::Platform;
use pprof_testkit::{
    Jdk, Output, agent_flag, differences_from_steps, has_note, jar_flag, load_profile, native_library, run,
    step_flags, wrongly_proved,
};
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock};

/// Makes compilation happen at a fixed call, of each method on its own, and logs it.
const JIT_LOG_FLAGS: [&str; 6] = [
    "-Xbatch",
    "-XX:CompileCommand=quiet",
    "-XX:CompileCommand=dontinline,app.*::*",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:+LogCompilation",
    "-XX:LogFile=jit.log",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Variant {
    Usual,
    CheckJni,
    Portable,
    /// C1 is the only compiler, and so may inline the probes.
    C1,
    FullSize,
    /// The agent comes by `-javaagent`.
    Jar,
    /// Its line counts are compared with the JVM's single steps, and its edges with those of `graph`.
    Judged,
}

#[derive(Clone, Copy)]
pub struct Cell {
    pub app: &'static App,
    pub jdk: &'static Jdk,
    pub mode: Mode,
    pub variant: Variant,
    /// If given, the JDK only compiles the program, and this platform's JVM runs it.
    pub platform: Option<&'static Platform>,
}

impl Cell {
    pub fn name(self) -> String {
        let variant = match self.variant {
            Variant::Usual => "",
            Variant::CheckJni => "+check-jni",
            Variant::Portable => "+portable",
            Variant::C1 => "+c1",
            Variant::FullSize => "+full-size",
            Variant::Jar => "+jar",
            Variant::Judged => "+judged",
        };
        let jvm = self.platform.map_or(format!("jdk{}", self.jdk.version), |platform| platform.name.into());
        format!("{jvm}::{}{variant}::{}", self.mode_name(), self.app.name)
    }

    pub fn run(self) -> Result<(), String> {
        let directory = tempfile::tempdir().unwrap();
        let Some(mut command) = self.command(true, directory.path()) else {
            return Ok(());
        };
        let probed = run(&mut command);
        let mut faults = self.changes_in_behaviour(&probed);
        if faults.is_empty() {
            faults = self.faults_in_profile(&probed, directory.path());
        }
        if faults.is_empty() && self.variant == Variant::Judged {
            faults = self.faults_in_lines(directory.path());
            faults.extend(self.faults_in_edges(directory.path()));
        }
        if faults.is_empty() {
            return Ok(());
        }
        Err(format!("{}\nin {} of {command:?}", faults.join("\n"), directory.keep().display()))
    }

    fn mode_name(self) -> String {
        format!("{:?}", self.mode).to_lowercase()
    }

    fn size(self) -> Option<u64> {
        self.app.sizes.map(|[usual, full]| if self.variant == Variant::FullSize { full } else { usual })
    }

    fn agent_flag(self) -> String {
        let mut options = vec![format!("mode={},quiet,file=profile.json", self.mode_name())];
        options.extend(self.app.agent_options.iter().cloned());
        if self.variant == Variant::Portable {
            options.push("probe=portable".into());
        }
        let options = options.join(",");
        match self.platform {
            Some(platform) => platform.agent_flag(&options),
            None if self.variant == Variant::Jar => jar_flag(&options),
            None => agent_flag(&options),
        }
    }

    /// `None` if the test is skipped.
    fn command(self, is_probed: bool, directory: &Path) -> Option<Command> {
        let mut java = self.platform.map_or(Some(self.jdk.java()), Platform::java)?;
        let agent = &is_probed.then(|| self.agent_flag());
        java.current_dir(directory).arg("-Xverify:all");
        if self.variant == Variant::CheckJni {
            java.arg("-Xcheck:jni");
        }
        if self.variant == Variant::C1 {
            java.arg("-XX:TieredStopAtLevel=1");
        }
        if self.app.needs_c2() {
            java.args(JIT_LOG_FLAGS);
        }
        if !self.app.jvm_flags.iter().any(|flag| flag == "{pprof}") {
            java.args(agent);
        }
        for flag in &self.app.jvm_flags {
            if flag == "{pprof}" {
                java.args(agent);
            } else if flag.contains("{premain}") {
                java.arg(flag.replace("{premain}", compile::premain_jar(self.app).to_str()?));
            } else if flag.contains("{native}") {
                let source = self.app.source.with_extension("c");
                let library = match self.platform {
                    Some(platform) => platform.native_library(&source),
                    None => native_library(&source)?,
                };
                java.arg(flag.replace("{native}", library.to_str()?));
            } else {
                java.arg(flag);
            }
        }
        java.args(compile::launch_arguments(self.app, self.jdk)?).args(self.size().map(|n| n.to_string()));
        Some(java)
    }

    /// The modes share one run without the agent.
    fn plain(self) -> Arc<OnceLock<Output>> {
        static RUNS: Mutex<BTreeMap<String, Arc<OnceLock<Output>>>> = Mutex::new(BTreeMap::new());

        let variant = if matches!(self.variant, Variant::Portable | Variant::Jar | Variant::Judged) {
            Variant::Usual
        } else {
            self.variant
        };
        let key = Self { mode: Mode::Count, variant, ..self }.name();
        let output = RUNS.lock().unwrap().entry(key).or_default().clone();
        output.get_or_init(|| {
            let directory = tempfile::tempdir().unwrap();
            run(&mut self.command(false, directory.path()).unwrap())
        });
        output
    }

    fn changes_in_behaviour(self, probed: &Output) -> Vec<String> {
        let plain = self.plain();
        let plain = plain.get().unwrap();
        if plain.status.code() != Some(self.app.exit_code) || plain.stdout.is_empty() {
            return vec![format!("the program fails without the agent: {plain}")];
        }
        if probed.status != plain.status {
            return vec![format!("the program ends differently: {probed}")];
        }
        let own_stderr = |output: &Output| -> String {
            let lines = output.stderr.split_inclusive('\n');
            lines.filter(|line| !line.starts_with("expect ") && !line.starts_with("pprof")).collect()
        };
        let stdout = first_difference("stdout", &plain.stdout, &probed.stdout);
        stdout
            .into_iter()
            .chain(first_difference("stderr", &own_stderr(plain), &own_stderr(probed)))
            .collect()
    }

    fn faults_in_lines(self, directory: &Path) -> Vec<String> {
        let steps = directory.join("steps.txt");
        let (Some(flags), Some(plain)) = (step_flags(&steps), self.command(false, directory)) else {
            return Vec::new();
        };
        let stepped = run(self.jdk.java().current_dir(directory).args(flags).args(plain.get_args()));
        assert_eq!(stepped.status.code(), Some(self.app.exit_code), "{stepped}");
        let mut faults = differences_from_steps(&load_profile(directory.join("profile.json")), &steps);
        // The first spins by the clock, and the others have no probes.
        let excluded = self.app.agent_options.iter().filter_map(|option| option.strip_prefix("exclude="));
        let ignored: Vec<_> =
            ["support.Work.burn(", "jdk.proxy", "com.sun.proxy"].into_iter().chain(excluded).collect();
        faults.retain(|fault| !ignored.iter().any(|start| fault.starts_with(start)));
        faults
    }

    fn faults_in_edges(self, directory: &Path) -> Vec<String> {
        let lines = load_profile(directory.join("profile.json"));
        run(&mut Self { mode: Mode::Graph, ..self }.command(true, directory).unwrap());
        wrongly_proved(&lines, &load_profile(directory.join("profile.json")))
    }

    fn faults_in_profile(self, probed: &Output, directory: &Path) -> Vec<String> {
        let profile = load_profile(directory.join("profile.json"));
        let jit_log = fs::read(directory.join("jit.log")).unwrap_or_default();
        let observed = Observed {
            profile: &profile,
            size: self.size().unwrap_or(1),
            jit_log: &String::from_utf8_lossy(&jit_log),
        };
        let printed: Vec<_> =
            probed.stderr.lines().filter_map(|line| Expectation::parse(line, &self.app.class)).collect();
        let expectations = self.app.expectations.iter().chain(&printed);
        let mut faults: Vec<_> = expectations.filter_map(|expected| expected.fault(&observed)).collect();
        faults.extend(invariants::faults(&profile, &self.app.expectations));
        if profile.run.mode != self.mode {
            faults.push(format!("the profile's mode is {:?}", profile.run.mode));
        }
        let says_portable = has_note(&profile, "portable");
        if says_portable != (self.variant == Variant::Portable) {
            faults.push(format!("the notes should name the portable probe when it ran: {:?}", profile.notes));
        }
        faults
    }
}

fn first_difference(stream: &str, plain: &str, probed: &str) -> Option<String> {
    let lines = |text| str::split(text, '\n').map(Some).chain([None]);
    let (line, (was, is)) = (1..).zip(lines(plain).zip(lines(probed))).find(|(_, (was, is))| was != is)?;
    Some(format!("line {line} of {stream} is\n  {is:?}\ninstead of\n  {was:?}"))
}
