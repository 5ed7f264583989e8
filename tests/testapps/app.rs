//! A program of `testapps/`, and the directives in its comments. `docs/internals/testing.md` lists them.

use crate::expectation::Expectation;
use pprof_testkit::{files_under, repository};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub struct App {
    pub source: PathBuf,
    /// Like `flow::Exceptions`.
    pub name: String,
    pub class: String,
    pub oldest_jdk: u32,
    pub exit_code: i32,
    pub jvm_flags: Vec<String>,
    pub agent_options: Vec<String>,
    /// The program's argument in most runs, and at full size.
    pub sizes: Option<[u64; 2]>,
    /// Its instructions are the same in each run, and few enough to step through.
    pub is_judged: bool,
    /// It does not need the agent to start before every Java agent and class loader.
    pub suits_the_jar: bool,
    pub expectations: Vec<Expectation>,
}

impl App {
    pub fn needs_c2(&self) -> bool {
        self.expectations.iter().any(|found| matches!(found, Expectation::Compiled(_)))
    }

    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<App>> = LazyLock::new(|| {
            files_under(repository("testapps"), "java").iter().filter_map(|path| App::read(path)).collect()
        });
        &ALL
    }

    /// `None` for a file that only supports the programs.
    fn read(source: &Path) -> Option<Self> {
        let text = fs::read_to_string(source).unwrap();
        let (header, _) = text.split_once("package app;")?;
        let relative = source.strip_prefix(repository("testapps")).unwrap().with_extension("");
        let mut app = Self {
            source: source.to_owned(),
            name: relative.to_str().unwrap().replace('/', "::"),
            class: format!("app.{}", relative.file_name().unwrap().display()),
            oldest_jdk: 8,
            exit_code: 0,
            jvm_flags: Vec::new(),
            agent_options: Vec::new(),
            sizes: None,
            is_judged: true,
            suits_the_jar: true,
            expectations: Vec::new(),
        };
        for comment in comments(header) {
            match comment.split_whitespace().collect::<Vec<_>>()[..] {
                ["jdk", version] => app.oldest_jdk = version.parse().unwrap(),
                ["exit", code] => app.exit_code = code.parse().unwrap(),
                ["size", usual, full] => app.sizes = Some([usual, full].map(|size| size.parse().unwrap())),
                ["unjudged", _, ..] => app.is_judged = false,
                ["agentpath", "only", _, ..] => app.suits_the_jar = false,
                ["agent", options] => app.agent_options.push(options.to_owned()),
                ["jvm", ref flags @ ..] => app.jvm_flags.extend(flags.iter().map(|&flag| flag.to_owned())),
                _ => {}
            }
        }
        app.expectations = comments(&text).filter_map(|line| Expectation::parse(line, &app.class)).collect();
        let has_counts = app.expectations.iter().any(|found| matches!(found, Expectation::Calls(..)));
        assert!(has_counts, "{} has no `// expect` line", source.display());
        Some(app)
    }
}

fn comments(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| line.trim().strip_prefix("// "))
}
