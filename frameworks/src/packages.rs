//! What a package's name says of whom it belongs to.

use std::collections::{BTreeMap, BTreeSet};

/// Domains under which unrelated projects live.
const HOSTS: [&str; 19] = [
    "com.github",
    "com.gitlab",
    "com.google",
    "com.ibm",
    "com.microsoft",
    "com.oracle",
    "com.sun",
    "io.github",
    "io.gitlab",
    "net.sf",
    "net.sourceforge",
    "org.apache",
    "org.codehaus",
    "org.eclipse",
    "org.glassfish",
    "org.jboss",
    "org.jetbrains",
    "org.openjdk",
    "org.springframework",
];

const TOP_LEVEL_DOMAINS: [&str; 9] = ["com", "org", "net", "edu", "gov", "dev", "info", "javax", "jakarta"];

/// Libraries that are often bundled with a program, and whose names are no domain.
const BARE_LIBRARIES: [&str; 10] =
    ["akka", "clojure", "groovy", "junit", "kotlin", "kotlinx", "okhttp3", "okio", "picocli", "scala"];

const OUTLINED: usize = 4;

/// Whether `name` is the package or class `outer`, or is in it.
pub fn covers(outer: &str, name: &str) -> bool {
    name.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '$']))
}

pub fn package_of(class: &str) -> &str {
    class.rsplit_once('.').map_or("", |(package, _)| package)
}

/// The part of a package that names its owner: `com.acme`, `org.apache.pdfbox`, `uk.co.acme`, `shop`.
pub fn owner(package: &str) -> &str {
    let start =
        |parts: usize| package.match_indices('.').nth(parts - 1).map_or(package, |(at, _)| &package[..at]);
    if !is_domain(start(1)) {
        return start(1);
    }
    let is_suffix = start(1).len() == 2
        && matches!(start(2).split_once('.'), Some((_, "co" | "com" | "org" | "net" | "ac" | "edu" | "gov")));
    start(if is_suffix || HOSTS.contains(&start(2)) { 3 } else { 2 })
}

/// Whether the package is named as those are that get published.
pub fn looks_published(package: &str) -> bool {
    let first = package.split('.').next().unwrap_or_default();
    is_domain(first) && first != package || BARE_LIBRARIES.contains(&first)
}

fn is_domain(first: &str) -> bool {
    first.len() == 2 || TOP_LEVEL_DOMAINS.contains(&first)
}

/// For each owner, the package that holds all of its own: `com.acme.shop, tools`.
pub fn outline(packages: &BTreeSet<String>) -> String {
    let mut holders: BTreeMap<&str, &str> = BTreeMap::new();
    for package in packages {
        let holder = holders.entry(owner(package)).or_insert(package);
        while !holder.is_empty() && !covers(holder, package) {
            *holder = package_of(holder);
        }
    }
    let shown =
        holders.values().take(OUTLINED).map(|&it| if it.is_empty() { "the default package" } else { it });
    let shown = shown.collect::<Vec<_>>().join(", ");
    match holders.len().saturating_sub(OUTLINED) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
