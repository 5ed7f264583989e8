//! Finds a project's own code by its sources.

use pprof_frameworks::packages::owner;
use std::collections::BTreeSet;
use std::path::Path;
use walkdir::{DirEntry, WalkDir};

const LANGUAGES: [&str; 4] = ["java", "kt", "groovy", "scala"];
/// What stands in these is generated, fetched, or data for tests. Under `src`, the first three may be packages.
const NOT_SOURCES: [&str; 5] = ["build", "target", "out", "node_modules", "resources"];

/// Patterns for the owners of the sources' packages, such as `com.acme`, and for the classes that have none.
pub(super) fn under(directory: &Path) -> BTreeSet<String> {
    let is_wanted = |it: &DirEntry| {
        let name = it.file_name().to_string_lossy();
        let is_package = it.path().ancestors().skip(1).any(|it| {
            LANGUAGES.iter().chain(&["kotlin"]).any(|name| it.ends_with(name))
                && it.parent().and_then(Path::parent).is_some_and(|it| it.ends_with("src"))
        });
        it.depth() == 0 || !name.starts_with('.') && (is_package || !NOT_SOURCES.contains(&&*name))
    };
    let files = WalkDir::new(directory).into_iter().filter_entry(is_wanted).flatten();
    let sources =
        files.filter(|it| it.path().extension().is_some_and(|it| LANGUAGES.iter().any(|name| it == *name)));
    sources.filter_map(|it| pattern(it.path())).collect()
}

fn pattern(file: &Path) -> Option<String> {
    let text = String::from_utf8_lossy(&std::fs::read(file).ok()?).replace('`', "");
    let is_name = |c: char| c.is_alphanumeric() || "._$".contains(c);
    let declared = text.trim_start_matches('\u{feff}').split(['\n', '\r', ';']).find_map(|line| {
        let name = line.trim().strip_prefix("package ")?.split("//").next()?.trim();
        name.chars().all(is_name).then_some(name)
    });
    let class = file.file_stem()?.to_str().filter(|it| it.chars().all(is_name));
    declared.map(owner).or(class).map(String::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packages_are_those_of_the_sources_and_not_of_outputs_or_data() {
        let project = tempfile::tempdir().unwrap();
        for (file, text) in [
            ("a/src/main/java/com/acme/build/A.java", "\u{feff}package com.acme.build;\r\n"),
            ("b/src/B.kt", "/*\npackage of the year\n*/\npackage org.apache.shop.`in` // why\n"),
            ("src/Main.java", "class Main {}"),
            ("src/main/java/module-info.java", "module m {}"),
            ("target/generated/C.java", "package generated;"),
            ("src/test/resources/D.java", "package data;"),
        ] {
            let file = project.path().join(file);
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, text).unwrap();
        }
        assert_eq!(Vec::from_iter(under(project.path())), ["Main", "com.acme", "org.apache.shop"]);
    }
}
