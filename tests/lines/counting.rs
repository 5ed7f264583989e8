//! Programs that count their own lines, as each compiler makes them. They are in `counting/`.

use pprof_testkit::stored::Profile;
use pprof_testkit::{
    Jdk, agent_flag, cached, class_path, compile_with, kotlinc, load_profile, maven_jar, repository, run,
};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// What stands for its line's number.
const LINE: &str = "LINE";

pub struct Program {
    pub main: String,
    source: PathBuf,
    /// Those that count themselves.
    lines: Vec<u32>,
    pub path: Vec<PathBuf>,
}

impl Program {
    pub fn read(file: &str) -> Self {
        Self::new(file, &fs::read_to_string(repository("tests/lines/counting").join(file)).unwrap())
    }

    pub fn new(file: &str, text: &str) -> Self {
        let numbered = || (1..).zip(text.lines());
        let filled: String =
            numbered().map(|(at, line): (u32, _)| line.replace(LINE, &at.to_string()) + "\n").collect();
        let directory =
            cached("source", (file, &filled), |draft| fs::write(draft.join(file), &filled).unwrap());
        Self {
            main: file.split('.').next().unwrap().into(),
            source: directory.join(file),
            lines: numbered()
                .filter(|it| it.1.contains(&format!("{LINE})")) || it.1.contains(&format!("{LINE},")))
                .map(|it| it.0)
                .collect(),
            path: vec![Jdk::all()[0].compile(&[repository("tests/lines/counting/Tally.java")], &[])],
        }
    }

    pub fn by_javac(mut self, jdk: &Jdk, flags: &[&str]) -> Self {
        let flags = [&["-cp", self.path[0].to_str().unwrap()], flags].concat();
        let classes = jdk.compile(std::slice::from_ref(&self.source), &flags);
        self.path.push(classes);
        self
    }

    pub fn by_ecj(mut self, release: &str) -> Option<Self> {
        let (jdk, ecj) = (Jdk::at_least(21)?, maven_jar("org.eclipse.jdt:ecj:3.39.0")?);
        let words = ["org.eclipse.jdt.internal.compiler.batch.Main", "-g", release];
        self.path.push(compile_with(jdk, &[ecj], &words, &self.source, &self.path));
        Some(self)
    }

    pub fn by_kotlinc(mut self, version: &str) -> Option<Self> {
        self.path.push(maven_jar(&format!("org.jetbrains.kotlin:kotlin-stdlib:{version}"))?);
        self.path.push(kotlinc(version, &self.source, &self.path)?);
        Some(self)
    }

    pub fn java(&self, jdk: &Jdk, directory: &Path) -> Command {
        let mut java = jdk.java();
        java.current_dir(directory)
            .args(["-Xverify:all", "-XX:+UseSerialGC", "-cp"])
            .arg(class_path(&self.path));
        java
    }

    /// The profile, and what the program printed. `flags` go before the agent's.
    pub fn run(&self, jdk: &Jdk, directory: &Path, flags: &[&str], options: &str) -> (Profile, String) {
        let mut java = self.java(jdk, directory);
        let output = run(java
            .args(flags)
            .arg(agent_flag(&format!("quiet,file=profile.json,{options}")))
            .arg(&self.main));
        let printed = output.assert_success().stdout.clone();
        (load_profile(directory.join("profile.json")), printed)
    }

    /// The program's own counts by line.
    pub fn hits(&self, printed: &str) -> BTreeMap<u32, u64> {
        self.lines
            .iter()
            .map(|&line| (line, 0))
            .chain(printed.lines().filter_map(|line| pair(line, ' ')))
            .collect()
    }

    /// Asserts that the file's line counts are the program's own.
    pub fn check(&self, jdk: &Jdk, flags: &[&str]) -> (Profile, String) {
        let directory = tempfile::tempdir().unwrap();
        let (profile, printed) = self.run(jdk, directory.path(), flags, "lines,file=profile.lcov");
        let hits = self.hits(&printed);
        let lcov = fs::read_to_string(directory.path().join("profile.lcov")).unwrap();
        let name = format!("SF:{}\n", self.source.file_name().unwrap().display());
        let record = lcov.split("end_of_record").find(|it| it.contains(&name)).unwrap();
        let counted: BTreeMap<_, _> =
            record.lines().filter_map(|it| pair(it.strip_prefix("DA:")?, ',')).collect();
        // A compiler may drop a line that cannot run.
        let wrong = hits.iter().filter(|&(line, hits)| counted.get(line).unwrap_or(&0) != hits);
        let wrong: Vec<_> = wrong
            .map(|(line, hits)| format!("{line}: ran {hits}, counted {:?}", counted.get(line)))
            .collect();
        assert!(hits.values().sum::<u64>() > 100, "{hits:?}");
        assert!(wrong.is_empty(), "{:?} as {:?}: {wrong:#?}", self.source, self.path.last());
        (profile, printed)
    }
}

fn pair(text: &str, separator: char) -> Option<(u32, u64)> {
    let (line, count) = text.split_once(separator)?;
    Some((line.parse().ok()?, count.parse().ok()?))
}

#[test]
fn copies_of_a_line_add_up_and_its_parts_do_not() {
    for jdk in Jdk::all() {
        Program::read("Classic.java").by_javac(jdk, &[]).check(jdk, &[]);
    }
}

#[test]
fn a_pattern_switch_counts_each_case_and_is_no_loop() {
    let Some(_) = Jdk::at_least(21) else { return };
    for jdk in Jdk::all().iter().filter(|jdk| jdk.version >= 21) {
        let (profile, _) = Program::read("Patterns.java").by_javac(jdk, &[]).check(jdk, &[]);
        assert_eq!(crate::method(&profile, "Patterns.records").loops, []);
    }
}

#[test]
fn so_it_is_with_eclipses_compiler() {
    for (file, release) in [("Classic.java", "-8"), ("Patterns.java", "-21")] {
        let Some(program) = Program::read(file).by_ecj(release) else { return };
        program.check(Jdk::at_least(21).unwrap(), &[]);
    }
}
