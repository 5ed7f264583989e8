//! Holds a crate's modules in one stack.

use crate::paths::{files_under, repository};
use std::fs;

/// `order` names every top-level module under `sources`, the highest first. Each may import only those after it, and by
/// their own paths.
pub fn assert_layers(sources: &str, order: &str) {
    let (sources, layers) = (repository(sources), Vec::from_iter(order.split_whitespace()));
    let mut faults = Vec::new();
    for file in files_under(&sources, "rs") {
        let path = file.strip_prefix(&sources).unwrap().with_extension("");
        let Some(own) = layers.iter().position(|layer| path.starts_with(layer)) else {
            let is_root = ["lib", "main"].iter().any(|root| path.starts_with(root));
            faults.extend((!is_root).then(|| format!("{} is in no layer", path.display())));
            continue;
        };
        let source = fs::read_to_string(&file).unwrap();
        let upward = imports(&source).into_iter().filter(|name| !layers[own..].contains(name));
        faults.extend(upward.map(|name| format!("{} imports {name}", path.display())));
        // `super` must not be a way round.
        let depth = path.iter().count() - usize::from(path.ends_with("mod"));
        let product = source.split("#[cfg(test)]").next().unwrap();
        if product.contains(&"super::".repeat(depth)) {
            faults.push(format!("{} leaves its module through super", path.display()));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// The top-level modules that a source names after `crate::`, alone or in braces.
fn imports(source: &str) -> Vec<&str> {
    let first_word =
        |text| str::split(text, |c: char| !c.is_alphanumeric() && c != '_').find(|it| !it.is_empty());
    let mut names = Vec::new();
    for rest in source.split("crate::").skip(1) {
        let Some(list) = rest.strip_prefix('{') else {
            names.extend(first_word(rest));
            continue;
        };
        let (mut depth, mut start) = (0, 0);
        for (at, character) in list.char_indices() {
            depth += i32::from(character == '{') - i32::from(character == '}');
            if depth < 0 || depth == 0 && character == ',' {
                names.extend(first_word(&list[start..at]));
                start = at;
            }
            if depth < 0 {
                break;
            }
        }
    }
    names
}

#[test]
fn imports_are_found_in_each_form() {
    let source = "use crate::a::b;\nuse crate::{c, d::{e, f},\n g,\n};\nfn x() { crate::h(1, i) }";
    assert_eq!(imports(source), ["a", "c", "d", "g", "h"]);
}
