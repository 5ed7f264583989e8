//! Finds the user's packages without being told.

use crate::analysis::row::Row;
use crate::model::{Kind, Method, Origin, Profile};
use pprof_frameworks::launchers::{BOOT_LOADER, dispatches_to, is_launcher};
use pprof_frameworks::packages::{covers, looks_published, owner, package_of};
use pprof_options::{Loader, is_jdk_class};
use std::collections::BTreeSet;

#[derive(Default)]
pub(super) struct Choice {
    pub(super) packages: BTreeSet<String>,
    pub(super) reason: &'static str,
}

/// The first rule that finds anything decides.
pub(super) fn choose(profile: &Profile, rows: &[Row]) -> Choice {
    Some(unpacked(profile)).filter(|it| !it.packages.is_empty()).unwrap_or_else(|| around_main(profile, rows))
}

/// Libraries come in jars of their own, so other classes are the user's.
fn unpacked(profile: &Profile) -> Choice {
    let mut choice = Choice::default();
    for origin in &profile.origins {
        let Some(reason) = why_own(&origin.location) else { continue };
        choice.packages.extend(origin.packages.iter().filter(|it| !covers(BOOT_LOADER, it)).cloned());
        choice.reason = reason;
    }
    // A build hands the project's other modules to its tests as jars.
    let owners: BTreeSet<String> = choice.packages.iter().map(|it| owner(it).into()).collect();
    let built = profile.origins.iter().filter(|it| is_build_output(it)).flat_map(|it| &it.packages);
    choice.packages.extend(built.filter(|it| owners.contains(owner(it))).cloned());
    choice
}

pub(super) fn why_own(location: &str) -> Option<&'static str> {
    match location {
        _ if location.contains("BOOT-INF/classes") => Some("classes from BOOT-INF/classes"),
        _ if location.contains("WEB-INF/classes") => Some("classes from WEB-INF/classes"),
        // Gradle keeps its compiled build scripts in directories.
        _ if !location.starts_with("file:") || location.contains("/caches/") => None,
        _ if location.ends_with('/') => Some("classes from directories"),
        _ if location.ends_with(".java") || location.ends_with(".groovy") => {
            Some("classes from a source file")
        }
        _ => None,
    }
}

fn is_build_output(origin: &Origin) -> bool {
    let directory = origin.location.rsplit_once('/').map_or("", |(directory, _)| directory);
    directory.ends_with("/build/libs") || directory.ends_with("/target")
}

/// The packages of the main class's owner, and the rest of its jar unless that bundles libraries.
fn around_main(profile: &Profile, rows: &[Row]) -> Choice {
    let is_program = |class: &&str| !is_launcher(class) && !is_jdk_class(class, Loader::System);
    let started = profile.origins.iter().filter_map(|it| it.main_class.as_deref());
    let mut mains: Vec<&str> = started.filter(is_program).collect();
    if mains.is_empty() {
        mains = main_classes(profile, rows).into_iter().filter(is_program).collect();
    }
    let mut reason = "the main class's packages";
    if mains.is_empty() && profile.origins.is_empty() {
        (mains, reason) =
            (Vec::from_iter(busiest_handler(profile, rows)), "the packages of the requests' handlers");
    }
    let owners: BTreeSet<&str> = mains.iter().map(|class| owner(package_of(class))).collect();
    let methods = profile.methods.iter().filter(|it| it.kind != Kind::Package && !it.class.is_empty());
    let mut packages: BTreeSet<&str> = mains.iter().map(|class| package_of(class)).collect();
    let loaded = profile.origins.iter().flat_map(|it| &it.packages).map(String::as_str);
    packages.extend(methods.map(Method::package).chain(loaded).filter(|it| owners.contains(owner(it))));

    for jar in profile.origins.iter().filter(|it| it.main_class.as_deref().is_some_and(|it| is_program(&it)))
    {
        if !jar.packages.iter().any(|it| looks_published(it) && !owners.contains(owner(it))) {
            packages.extend(jar.packages.iter().map(String::as_str));
            reason = "classes from the main jar";
        }
    }
    Choice { packages: packages.into_iter().map(String::from).collect(), reason }
}

/// Another tool's recording of a running server has no `main`, and does not say where classes came from.
fn busiest_handler<'a>(profile: &'a Profile, rows: &[Row]) -> Option<&'a str> {
    let class = |method: u32| profile.methods[method as usize].class.as_str();
    let handlers = profile.frames.iter().filter(|it| {
        it.parent
            .map(|it| profile.method_at(it))
            .is_some_and(|caller| dispatches_to(&caller.class, &caller.name, class(it.method)))
    });
    handlers.map(|it| it.method).max_by_key(|&it| rows[it as usize].heat()[1]).map(class)
}

/// A launcher's `main` may call the program's, so there can be several.
pub(crate) fn main_classes<'a>(profile: &'a Profile, rows: &[Row]) -> BTreeSet<&'a str> {
    let launched = profile.run.command.split_whitespace().next();
    let methods = profile.methods.iter().zip(rows);
    let mains =
        methods.filter(|(method, row)| method.is_main() && row.ran() || Some(&*method.class) == launched);
    mains.map(|(method, _)| &*method.class).collect()
}
