//! The Java side of these tests, and the probes that call its hooks.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use pprof_bytecode::{Class, FrameHooks, MethodInfo, Outcome, Plan, Probes, Rewritten};
use pprof_testkit::{Jdk, cached, class_path, files_under, maven_jars, repository, run};
use zip::write::SimpleFileOptions;

use crate::tables::Tables;

pub const HOOKS: &str = "judge/Hooks";

/// Names in internal form, with their class files.
pub type Classes = Vec<(String, Vec<u8>)>;

pub fn framed(id: u32) -> Plan<'static> {
    let frame = Some(FrameHooks { exit: "exit", caught: "caught", calling: Some("calling") });
    Plan::Probe(Probes { id, enter: "enter", frame, fallback: Some("count") })
}

pub fn counted(id: u32) -> Plan<'static> {
    Plan::Probe(Probes { id, enter: "count", frame: None, fallback: None })
}

pub fn lined(id: u32) -> Plan<'static> {
    Plan::Lines { hook: "count", id, may_grow_huge: false }
}

pub fn seam(number: u32) -> Plan<'static> {
    Plan::Seam { enter: "enterSeam", exit: "exitSeam", number }
}

pub fn rewrite<'p>(bytes: &[u8], plan: impl FnMut(&MethodInfo<'_>) -> Plan<'p>) -> Rewritten {
    Class::parse(bytes).unwrap().rewrite_with_counters(HOOKS, &mut Tables::default(), plan).unwrap()
}

/// Asserts that keeping every method, and encoding every method anew, both give the same bytes.
pub fn assert_identity(name: &str, bytes: &[u8]) {
    assert!(rewrite(bytes, |_| Plan::Keep).bytes == bytes, "{name} changed though it was kept");
    let reencoded = Class::parse(bytes).unwrap().reencode().unwrap();
    assert!(reencoded.outcomes.iter().all(|it| *it == Outcome::Probed), "{name}: {:?}", reencoded.outcomes);
    assert!(reencoded.bytes == bytes, "{name} changed when it was encoded anew");
}

pub fn classes_under(directory: &Path) -> Classes {
    let name = |file: &Path| file.strip_prefix(directory).unwrap().with_extension("").display().to_string();
    files_under(directory, "class").iter().map(|file| (name(file), fs::read(file).unwrap())).collect()
}

pub fn write_jar(path: PathBuf, classes: &Classes) -> PathBuf {
    let mut jar = zip::ZipWriter::new(BufWriter::new(File::create(&path).unwrap()));
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, bytes) in classes {
        jar.start_file(format!("{name}.class"), stored).unwrap();
        jar.write_all(bytes).unwrap();
    }
    jar.finish().unwrap().flush().unwrap();
    path
}

pub struct Judge {
    compiled: PathBuf,
    class_path: Vec<PathBuf>,
}

impl Judge {
    pub fn new() -> Option<Self> {
        let mut jars = maven_jars(&["org.ow2.asm:asm-tree:9.8"])?;
        let sources = files_under(repository("bytecode/tests/rewriter/java"), "java");
        let asm = class_path(&jars).into_string().unwrap();
        let compiled = Jdk::usual().compile(&sources, &["-source", "8", "-target", "8", "-cp", &asm]);
        jars.push(compiled.clone());
        Some(Self { compiled, class_path: jars })
    }

    /// A verifying JVM that finds classes in `first` before it looks at the judge's own.
    pub fn java(&self, jdk: &Jdk, first: &[PathBuf]) -> Command {
        let mut java = jdk.java();
        java.args(["-Xverify:all", "-XX:+UseSerialGC", "-cp"]);
        java.arg(class_path(first.iter().chain(&self.class_path)));
        java
    }

    /// The classes of the package `shape`, both compiled and assembled.
    pub fn shapes(&self) -> Classes {
        let assembled = cached("shapes", &self.compiled, |directory| {
            run(self.java(Jdk::usual(), &[]).arg("judge.Assembled").arg(directory)).assert_success();
        });
        let all = classes_under(&self.compiled).into_iter().chain(classes_under(&assembled));
        all.filter(|(name, _)| name.starts_with("shape/")).collect()
    }

    pub fn shape(&self, name: &str) -> Vec<u8> {
        self.shapes().into_iter().find(|(found, _)| *found == format!("shape/{name}")).unwrap().1
    }

    /// What `judge.Run` prints for each of `classes`, and any other lines that `flags` cause.
    pub fn run(&self, jdk: &Jdk, flags: &[&str], classes: &Classes) -> Vec<String> {
        let scratch = tempfile::tempdir().unwrap();
        let mut java = self.java(jdk, &[write_jar(scratch.path().join("shapes.jar"), classes)]);
        java.args(flags).arg("judge.Run").args(classes.iter().map(|(name, _)| name.replace('/', ".")));
        run(&mut java).assert_success().stdout.lines().map(str::to_owned).collect()
    }

    /// The JVM's verdict on each class, and the text of its `VerifyError`s.
    pub fn link(
        &self,
        jdk: &Jdk,
        flags: &[OsString],
        names: &[&str],
        jars: &[PathBuf],
    ) -> (Vec<String>, String) {
        let list = tempfile::NamedTempFile::new().unwrap();
        fs::write(&list, names.join("\n")).unwrap();
        let mut java = self.java(jdk, &[]);
        let output =
            run(java.args(flags).args(["-XX:TieredStopAtLevel=1", "judge.Link"]).arg(list.path()).args(jars));
        let verdicts: Vec<_> = output.assert_success().stdout.lines().map(str::to_owned).collect();
        assert_eq!(verdicts.len(), names.len(), "{output}");
        (verdicts, output.stderr)
    }

    /// Has ASM check that nothing moved relative to the instructions. Returns the methods compared.
    pub fn compare(&self, original: &Path, probed: &Path) -> usize {
        let output = run(self.java(Jdk::usual(), &[]).arg("judge.Compare").args([original, probed]));
        output.assert_success().stdout.trim().parse().unwrap()
    }
}
