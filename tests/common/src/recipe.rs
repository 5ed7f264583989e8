//! For following a page of the manual in a project outside the checkout.

use crate::{files_under, repository};
use std::fs;
use std::path::Path;
use tempfile::TempDir;

/// The page's one block of code that contains `word`.
pub fn code_block(page: &str, word: &str) -> String {
    let text = fs::read_to_string(repository(page)).unwrap();
    let blocks = text.split("```").skip(1).step_by(2).filter_map(|block| Some(block.split_once('\n')?.1));
    let [block] = blocks.filter(|block| block.contains(word)).collect::<Vec<_>>()[..] else {
        panic!("{page} has not exactly one block with {word}")
    };
    block.into()
}

/// A temporary copy of a Maven or Gradle project in the checkout.
pub fn copy_project(path: &str) -> TempDir {
    let (project, source) = (tempfile::tempdir().unwrap(), repository(path));
    for file in ["java", "xml", "gradle"].into_iter().flat_map(|it| files_under(&source, it)) {
        let copy = project.path().join(file.strip_prefix(&source).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(file, copy).unwrap();
    }
    project
}

/// Replaces the first `old` in a file of the project.
#[track_caller]
pub fn edit(project: &Path, file: &str, old: &str, new: &str) {
    let text = fs::read_to_string(project.join(file)).unwrap();
    assert!(text.contains(old), "{file} lacks {old}");
    fs::write(project.join(file), text.replacen(old, new, 1)).unwrap();
}
