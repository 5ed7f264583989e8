//! The jar in a Maven repository, and `docs/guides/jar.md` followed as it is written.

use crate::Place;
use pprof_testkit::{
    Jdk, Output, calls, code_block, copy_project, edit, load_profile, pprof_jvm, repository, run, run_within,
    tool,
};
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;
use tempfile::TempDir;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const TEST: &str = "src/test/java/com/acme/LibraryTest.java";
const PAGE: &str = "docs/guides/jar.md";

#[test]
fn an_install_has_the_jar_its_pom_its_sources_and_its_javadoc() {
    let place = Place::new();
    let output = run(&mut place.command("jar --install new/repository"));
    let file = |ending: &str| format!("new/repository/pprof/pprof-jvm/{VERSION}/pprof-jvm-{VERSION}{ending}");
    assert_eq!(output.assert_success().stdout, file(".jar\n"));
    for (ending, entry) in [
        (".jar", "pprof/junit/MaxCalls.class"),
        ("-sources.jar", "pprof/junit/MaxCalls.java"),
        ("-sources.jar", "pprof/agent/Premain.java"),
        ("-javadoc.jar", "pprof/junit/MaxCalls.html"),
    ] {
        let jar = zip::ZipArchive::new(fs::File::open(place.path(&file(ending))).unwrap()).unwrap();
        assert!(jar.index_for_name(entry).is_some(), "{ending} lacks {entry}");
        assert_eq!(jar.file_names().find(|name| name.starts_with("org/")), None, "a stand-in is packed");
    }
    let pom = fs::read_to_string(place.path(&file(".pom"))).unwrap();
    assert!(pom.contains(&format!("<version>{VERSION}</version>")), "{pom}");
    assert!(fs::read_to_string(repository(PAGE)).unwrap().contains(&format!("pprof-jvm-{VERSION}.jar")));
}

/// A project that is set up by the page, with a local repository of its own.
struct Project {
    directory: TempDir,
    local: TempDir,
    tool: PathBuf,
    words: &'static str,
}

impl Project {
    fn new(program: &str, words: &'static str) -> Option<Self> {
        let (tool, local) = (tool(program)?, tempfile::Builder::new().prefix("m 2").tempdir().unwrap());
        run(pprof_jvm().args(["jar", "--install"]).arg(local.path())).assert_success();
        Some(Self { directory: copy_project("tests/scopes/project"), local, tool, words })
    }

    fn maven() -> Option<Self> {
        let project = Self::new("mvn", "-B -q test")?;
        for (block, end) in [("<dependency>", "</dependencies>"), ("-javaagent:${settings", "</properties>")]
        {
            project.edit("pom.xml", end, &(code_block(PAGE, block) + end));
        }
        Some(project)
    }

    fn gradle() -> Option<Self> {
        let project = Self::new("gradle", "--no-daemon --build-cache --configuration-cache --info test")?;
        project.edit("build.gradle", "test {", &(code_block(PAGE, "mavenLocal") + "test {"));
        Some(project)
    }

    fn edit(&self, file: &str, old: &str, new: &str) {
        edit(self.directory.path(), file, old, new);
    }

    fn test(&self) -> Output {
        let mut build = Command::new(&self.tool);
        build.current_dir(&self.directory).env("JAVA_HOME", &Jdk::usual().home).args(self.words.split(' '));
        build.arg(format!("-Dmaven.repo.local={}", self.local.path().display()));
        run_within(&mut build, Duration::from_secs(900))
    }

    fn try_the_gate(&self, build_file: &str, profile: &str) {
        self.edit(build_file, "mode=count", code_block("docs/guides/gate.md", "scope=tests").trim());
        for class in ["Second", "Third"] {
            let test = "@org.junit.jupiter.api.Test void pages() { new Library().pages(3); }";
            let file = self.directory.path().join(TEST.replace("Library", class));
            fs::write(file, format!("package com.acme; class {class}Test {{ {test} }}")).unwrap();
        }
        let after_tests = |word| {
            let _ = fs::remove_file(self.directory.path().join(profile));
            self.test().assert_success();
            let line = code_block("docs/guides/gate.md", word).replace("tests.json", profile);
            run(pprof_jvm().current_dir(&self.directory).args(line.split_whitespace().skip(1)))
        };
        after_tests("-o baseline.counts").assert_success();
        after_tests("--fail-on-calls").assert_success();
        self.edit("src/main/java/com/acme/Library.java", "new HashSet<>()", "new ArrayList<>()");
        let failed = after_tests("--fail-on-calls");
        assert!(
            failed.status.code() == Some(3) && failed.stderr.contains("Failed: 1 of 8 scopes"),
            "{failed}"
        );
        let scopes = load_profile(self.directory.path().join(profile)).scopes;
        assert_eq!(scopes.iter().find(|it| it.name.ends_with("SecondTest.pages")).unwrap().entries, 1);
    }

    fn try_a_limit(&self, profile: &str) {
        let limited = "@Test @pprof.junit.MaxCalls(limit = 9, to = \"com.acme.Library.authors\")\n\
                       void limited() { for (int i = 0; i < 9; i++) library.authors(1); }\n@Test\n";
        self.edit(TEST, "@Test\n", limited);
        self.test().assert_success();
        assert_eq!(calls(&load_profile(self.directory.path().join(profile)), "com.acme.Library.authors"), 11);

        self.edit(TEST, "i < 9", "i < 10");
        let failed = self.test();
        let message = "10 calls to com.acme.Library.authors, but expected at most 9";
        assert!(!failed.status.success() && failed.stdout.contains(message), "{failed}");
    }
}

#[test]
#[ignore = "slow"]
fn a_maven_project_needs_a_dependency_and_one_line() {
    Project::maven().inspect(|project| project.try_a_limit("target/tests.json"));
}

#[test]
#[ignore = "slow"]
fn a_gradle_project_needs_a_dependency_and_one_line() {
    Project::gradle().inspect(|project| project.try_a_limit("build/tests.json"));
}

#[test]
#[ignore = "slow"]
fn the_gate_works_on_what_the_jar_records_in_mavens_forks_beside_jacoco() {
    let Some(project) = Project::maven() else { return };
    let forks = "<forkCount>2</forkCount><reuseForks>false</reuseForks></properties>";
    let jacoco = "<configuration><argLine>@{argLine} -Xss2m</argLine></configuration></plugin><plugin>\
        <groupId>org.jacoco</groupId><artifactId>jacoco-maven-plugin</artifactId><version>0.8.13</version>\
        <executions><execution><goals><goal>prepare-agent</goal></goals></execution></executions></plugin>";
    project.edit("pom.xml", "</plugin>", jacoco);
    project.edit("pom.xml", "</properties>", forks);
    project.try_the_gate("pom.xml", "target/tests.json");
    assert!(project.directory.path().join("target/jacoco.exec").exists());
}

#[test]
#[ignore = "slow"]
fn the_gate_works_on_what_the_jar_records_in_gradles_forks() {
    let Some(project) = Project::gradle() else { return };
    project.edit("build.gradle", "test {", "test { forkEvery = 1; maxParallelForks = 2;");
    project.try_the_gate("build.gradle", "build/tests.json");
}
