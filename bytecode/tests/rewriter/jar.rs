//! The class files in a jar.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

/// Each entry's name without `.class`, and its bytes.
pub fn classes(jar: &Path) -> Vec<(String, Vec<u8>)> {
    let file = File::open(jar).unwrap_or_else(|error| panic!("{}: {error}", jar.display()));
    let mut archive = zip::ZipArchive::new(BufReader::new(file)).unwrap();
    let mut classes = Vec::new();
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).unwrap();
        if let Some(name) = entry.name().strip_suffix(".class").map(str::to_owned) {
            let mut bytes = Vec::new();
            entry.read_to_end(&mut bytes).unwrap();
            classes.push((name, bytes));
        }
    }
    classes
}
