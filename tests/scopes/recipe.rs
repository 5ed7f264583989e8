//! `pprof-jvm gate` on real builds, with the commands of `docs/guides/gate.md` as they are written.

use pprof_testkit::{
    Jdk, Output, code_block, copy_project, edit, maven_jars, pprof_jvm, run, run_within, tool,
};
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

const MAIN: &str = "src/main/java/com/acme/Library.java";
const TEST: &str = "src/test/java/com/acme/LibraryTest.java";

/// Runs the page's one line of the gate that contains `word`, with this build.
fn follow(project: &Path, word: &str, build: &str) -> Output {
    let block = code_block("docs/guides/gate.md", word);
    let (_, line) = block.lines().find_map(|it| it.split_once("pprof-jvm ")).unwrap();
    let mut gate = pprof_jvm();
    gate.current_dir(project).env("JAVA_HOME", &Jdk::usual().home);
    run_within(gate.args(line.replace("mvn -B test", build).split(' ')), Duration::from_secs(900))
}

fn git(project: &Path, line: &str) -> String {
    let mut git = Command::new("git");
    git.current_dir(project).args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]);
    run(git.args(line.split(' '))).assert_success().stdout.clone()
}

fn try_recipe(project: &Path, build: &str) {
    let baseline = || {
        follow(project, "--update", build).assert_success();
        fs::read_to_string(project.join("baseline.counts")).unwrap()
    };
    let first = baseline();
    assert_eq!(baseline(), first);
    fs::write(project.join(".gitignore"), "target\nbuild\n.gradle\ngate.md\n").unwrap();
    for line in ["init -q", "add .", "commit -qm first", "update-ref refs/remotes/origin/main HEAD"] {
        git(project, line);
    }

    // A new test, a longer one, another that has to fill the shelves, and a getter's second call.
    edit(project, TEST, "@Order(1)", "@Order(3)");
    edit(project, TEST, "@Test\n", "@Test void more() { library.authors(9000); }\n@Test\n");
    edit(project, TEST, "assertEquals(3, ", "library.authors(500); assertEquals(3, ");
    edit(
        project,
        MAIN,
        "Catalogue.pages(book) > 300",
        "Catalogue.pages(book) > 0 && Catalogue.pages(book) > 300",
    );
    let passed = follow(project, "gate -o", build);
    for part in
        ["Passed: 6 scopes", "1 scope that is new", "the test itself does more", "one-time work that moved"]
    {
        assert!(passed.assert_success().stdout.contains(part), "{part}: {passed}");
    }

    let one_by_one = "int sum = 0; while (books > 0) sum += Catalogue.pages(--books); return sum;";
    edit(project, MAIN, "return Catalogue.pagesOfFirst(books);", one_by_one);
    edit(project, MAIN, "new HashSet<>()", "new ArrayList<>()");
    let checkout = || ["status --short", "worktree list", "reflog --all"].map(|line| git(project, line));
    let untouched = checkout();
    for word in ["gate -o", "--against"] {
        let failed = follow(project, word, build);
        assert!(
            failed.status.code() == Some(3) && failed.stdout.contains("Failed: 2 of 6 scopes"),
            "{failed}"
        );
        let markdown = fs::read_to_string(project.join("gate.md")).unwrap();
        for (rank, method, line) in [(1, "authors", 41), (2, "pages", 35)] {
            let cause =
                format!("{rank}. It starts in `com.acme.Library.{method}(int)` at `Library.java:{line}`");
            assert!(markdown.contains(&cause), "{markdown}");
        }
        fs::remove_file(project.join("gate.md")).unwrap();
    }
    assert_eq!(checkout(), untouched);
}

#[test]
fn the_gate_works_with_any_command_that_runs_tests() {
    let launcher = "org.junit.platform:junit-platform-console-standalone:1.10.5";
    let Some((jars, _)) = maven_jars(&[launcher]).zip(tool("git")) else { return };
    let project = copy_project("tests/scopes/project");
    let script = format!(
        "cd $(dirname $0); export CLASSPATH=target:{}; mkdir -p target
         JAVA_TOOL_OPTIONS= $JAVA_HOME/bin/javac -J-XX:TieredStopAtLevel=1 -d target {MAIN} {TEST}
         $JAVA_HOME/bin/java -XX:TieredStopAtLevel=1 org.junit.platform.console.ConsoleLauncher execute -c com.acme.LibraryTest",
        env::join_paths(jars).unwrap().display()
    );
    let file = project.path().canonicalize().unwrap().join("test.sh");
    fs::write(&file, script).unwrap();
    try_recipe(project.path(), &format!("sh -e {}", file.display()));
}

#[test]
fn what_cannot_be_judged_is_an_error_and_loses_no_baseline() {
    let project = copy_project("tests/scopes/project");
    let refusal = |word, build, cause: &str| {
        let output = follow(project.path(), word, build);
        assert!(output.status.code() == Some(1) && output.stderr.contains(cause), "{output}");
    };
    refusal("gate -o", "true", "write it with --update");
    refusal("--against", "true", "needs a Git checkout");
    let (file, old) = (
        project.path().join("baseline.counts"),
        "pprof-jvm counts: calls, method\ntest a.T.t\n1 a.T.t(): void\n",
    );
    fs::write(&file, old).unwrap();
    refusal("gate -o", "true", "must be written anew");
    refusal("--update", "false", "needs tests that pass");
    refusal("--update", "true", "no test ran");
    assert_eq!(fs::read_to_string(file).unwrap(), old);
}

#[test]
#[ignore = "slow"]
fn the_recipe_works_with_maven() {
    tool("mvn").inspect(|_| try_recipe(copy_project("tests/scopes/project").path(), "mvn -B test"));
}

#[test]
#[ignore = "slow"]
fn the_recipe_works_with_gradle_and_its_cache() {
    tool("gradle")
        .inspect(|_| try_recipe(copy_project("tests/scopes/project").path(), "gradle --build-cache test"));
}
