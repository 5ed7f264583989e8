//! Runs the commands of `docs/guides/gate.md` as they are written.

use pprof_testkit::{Jdk, Output, code_block, copy_project, edit, pprof_jvm, run_within, tool};
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

const MAIN: &str = "src/main/java/com/acme/Library.java";
const TEST: &str = "src/test/java/com/acme/LibraryTest.java";

/// Runs the page's one shell block that contains `word`.
fn follow(project: &Path, word: &str) -> Output {
    let block = code_block("docs/guides/gate.md", word);
    let command = pprof_jvm();
    let path = format!(
        "{}:{}",
        Path::new(command.get_program()).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let mut shell = Command::new("sh");
    shell.current_dir(project).env("PATH", path).env("JAVA_HOME", &Jdk::usual().home).args(["-ec", &block]);
    run_within(&mut shell, Duration::from_secs(900))
}

fn try_recipe(program: &str, recording: &str) {
    let Some(_) = tool(program) else { return };
    let directory = copy_project("tests/scopes/project");
    let project = directory.path();
    let record = || {
        follow(project, recording).assert_success();
    };
    let baseline = || {
        follow(project, "-o baseline.counts").assert_success();
        fs::read_to_string(project.join("baseline.counts")).unwrap()
    };
    record();
    let first = baseline();
    record();
    assert_eq!(baseline(), first);

    // A new test, and another test that has to fill the shelves.
    edit(project, TEST, "@Order(1)", "@Test void more() { library.authors(9000); }\n@Test @Order(3)");
    edit(project, TEST, "@Test\n    @Test void", "@Test void");
    record();
    let passed = follow(project, "--fail-on-calls");
    assert!(passed.assert_success().stderr.contains("Passed: no count in 5 scopes"), "{passed}");
    assert!(
        passed.stderr.contains("1 scope that is new") && passed.stderr.contains("one-time work that moved"),
        "{passed}"
    );

    let one_by_one = "int sum = 0; while (books > 0) sum += Catalogue.pages(--books); return sum;";
    edit(project, MAIN, "return Catalogue.pagesOfFirst(books);", one_by_one);
    edit(project, MAIN, "new HashSet<>()", "new ArrayList<>()");
    edit(
        project,
        MAIN,
        "Catalogue.pages(book) > 300",
        "Catalogue.pages(book) > 0 && Catalogue.pages(book) > 300",
    );
    record();
    let failed = follow(project, "--fail-on-calls");
    assert!(failed.status.code() == Some(3) && failed.stderr.contains("Failed: 3 of 5 scopes"), "{failed}");
    let markdown = fs::read_to_string(project.join("gate.md")).unwrap();
    for (method, line) in [("pages", 35), ("authors", 41), ("isLong", 47)] {
        let cause = format!("It starts in `com.acme.Library.{method}(int)` at `Library.java:{line}`");
        assert!(markdown.contains(&cause), "{markdown}");
    }
}

#[test]
#[ignore = "slow"]
fn the_recipe_works_with_maven() {
    try_recipe("mvn", "-- mvn");
}

#[test]
#[ignore = "slow"]
fn the_recipe_works_with_gradle() {
    try_recipe("gradle", "-- gradle");
}
