//! Which source a page holds, and that it says so.

use pprof_testkit::{Jdk, agent_flag, pprof_jvm, repository, run};
use std::fs;
use std::process::Command;
use tempfile::TempDir;

const NOTICE: &str = "holds the source of methods that ran";

fn project() -> TempDir {
    let project = TempDir::new().unwrap();
    fs::create_dir(project.path().join("src")).unwrap();
    fs::copy(repository("tests/html/vault/Vault.java"), project.path().join("src/Vault.java")).unwrap();
    project
}

fn vault(jdk: &Jdk, agent: Option<&str>) -> Command {
    let mut java = jdk.java();
    let classes = jdk.compile(&[repository("tests/html/vault/Vault.java")], &[]);
    java.args(agent.map(agent_flag)).arg("-cp").arg(classes).arg("Vault");
    java
}

/// What the command said, and the one page that it wrote.
fn page_of(project: &TempDir, command: &mut Command) -> (String, String) {
    let output = run(command.current_dir(project));
    output.assert_success();
    let page = pprof_testkit::files_under(project, "html").pop().unwrap();
    let text = fs::read_to_string(&page).unwrap();
    fs::remove_file(page).unwrap();
    (output.stderr, text)
}

#[test]
fn a_page_holds_the_bodies_that_ran_and_no_constant() {
    for (jdk, mode) in Jdk::all().iter().map(|jdk| (jdk, "lines")).chain([(Jdk::usual(), "sample")]) {
        let (said, page) = page_of(&project(), &mut vault(jdk, Some(&format!("mode={mode},file=p.html"))));
        assert!(said.contains(NOTICE), "{said}");
        assert!(page.contains("shown-literal") && page.contains("shown-comment"), "{mode}");
        assert!(mode == "sample" || page.contains("key = ….toCharArray();") && page.contains("token = …;"));
        for secret in ["hidden-", "(9090)", "+ 9090", "neverRuns() {", "String CONSTANT", "String above"] {
            assert!(!page.contains(secret), "{mode}: {secret}");
        }
    }
}

#[test]
fn every_writer_of_a_page_can_leave_the_source_out() {
    let (project, jdk) = (project(), Jdk::usual());
    let mut commands = vec![vault(jdk, Some("mode=lines,source=off,file=p.html,file=p.json"))];
    for words in ["report p.json -o p.html", "merge p.json -o p.html", "run -o p.html", "run -o %p.html"] {
        let (mut command, java) = (pprof_jvm(), vault(jdk, None));
        command.args(words.split(' ')).arg("--no-source");
        if words.starts_with("run") {
            command.args(["--mode", "lines", "--"]).arg(java.get_program()).args(java.get_args());
        }
        commands.push(command);
    }
    for mut command in commands {
        let (said, page) = page_of(&project, &mut command);
        assert!(!said.contains(NOTICE) && page.contains("spin") && !page.contains("sum * 31"), "{command:?}");
    }
    let (said, page) = page_of(&project, pprof_jvm().args(["report", "p.json", "-o", "p.html"]));
    assert!(said.contains(NOTICE) && page.contains("sum * 31"), "{said}");
}
