//! Each of the agent's modules imports only those that `lib.rs` declares after it.

use pprof_testkit::{files_under, repository};
use std::fs;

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

#[test]
fn each_module_imports_only_those_below_it() {
    let sources = repository("agent/src");
    let lib = fs::read_to_string(sources.join("lib.rs")).unwrap();
    let layers: Vec<_> =
        lib.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    let order = "entry control report record sample instrument session api_patterns probe threads methods jvm support";
    assert_eq!(layers.join(" "), order);

    let mut faults = Vec::new();
    for file in files_under(&sources, "rs") {
        let path = file.strip_prefix(&sources).unwrap().with_extension("");
        let Some(own) = layers.iter().position(|layer| path.starts_with(layer)) else { continue };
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
