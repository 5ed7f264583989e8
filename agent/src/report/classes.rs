//! What the JVM tells of a profile's classes: where they came from, and what their methods stand for.
//!
//! It is asked when a profile first has the class. So loading a class costs nothing, and neither the mode nor a late
//! attach matters; a class that has been unloaded by then has no origin.

use crate::instrument::scopes::Loaded;
use crate::jvm::{ClassState, Env, Object, tool};
use crate::methods::is_hidden;
use pprof_frameworks::generated::is_proxy;
use pprof_frameworks::launchers::is_launcher;
use pprof_frameworks::packages::package_of;
use pprof_options::{Loader, Options, is_jdk_class};
use pprof_profile::{Measure, Method, Origin, Profile};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::hash::BuildHasher;

/// For a profile that belongs to no session.
pub fn with_own_code(mut profile: Profile, env: &Env, options: &Options) -> Profile {
    profile.run.mine = options.mine.iter().map(ToString::to_string).collect();
    Classes::default().describe(&mut profile, Some(env), false);
    profile
}

#[derive(Default)]
pub struct Classes {
    known: FxHashMap<String, Class>,
    /// By location. For periods these are of all loaded classes, since a profile tells the user's code by them.
    origins: Vec<Origin>,
    /// Hashes of the names of the other classes that have been asked for theirs.
    located: FxHashSet<u64>,
    /// The class that the JVM was started with, or else the program's `main` that a launcher called.
    main_class: Option<String>,
}

/// A name and a descriptor.
type Member = (String, String);

#[derive(Default)]
struct Class {
    locations: Vec<String>,
    /// The JVM could not yet tell its methods.
    was_unlinked: bool,
    bridges: FxHashSet<Member>,
    /// The supertypes whose method each implements, so that a stored profile can be asked by interface. `None` until a
    /// profile needs them.
    supertypes: Option<FxHashMap<Member, Box<[String]>>>,
}

impl Classes {
    /// Asks the JVM what it has not yet told of these classes. The recorder must not be locked meanwhile.
    pub fn learn(&mut self, env: &Env, mut wanted: FxHashSet<&str>, [supertypes, all_origins]: [bool; 2]) {
        let lacks = |it: &Class| it.was_unlinked || supertypes && it.supertypes.is_none();
        wanted.retain(|name| self.known.get(*name).is_none_or(lacks));
        if wanted.is_empty() && !self.known.is_empty() {
            return;
        }
        for name in &wanted {
            let supertypes = supertypes.then(FxHashMap::default);
            self.known.insert((*name).into(), Class { supertypes, ..Class::default() });
        }
        let mut found = Vec::new();
        for class in env.loaded_classes().unwrap_or_default() {
            let Some(name) = env.class_name(&class).ok().filter(|it| !it.starts_with('[')) else { continue };
            if name == "sun.launcher.LauncherHelper" && self.main_class.is_none() {
                let main = env.launched_class(&class);
                self.main_class = main.as_ref().and_then(|it| env.class_name(it).ok());
                found.extend(self.main_class.clone().zip(main.and_then(|it| env.keep(&it))));
            }
            if wanted.contains(&*name) {
                found.extend(env.keep(&class).map(|it| (name, it)));
            } else if all_origins && !is_hidden(&name) && self.located.insert(FxBuildHasher.hash_one(&name)) {
                self.add_origin(env, &class, &name);
            }
        }
        let loaded = Loaded::default();
        for (name, class) in found {
            let location = self.add_origin(env, &class, &name);
            let known = self.known.entry(name).or_default();
            known.locations.extend(location.filter(|it| !known.locations.contains(it)));
            known.was_unlinked |= env.class_state(&class) == ClassState::Loaded;
            known.bridges.extend(env.bridges(&class).into_iter().map(|it| (it.name, it.descriptor)));
            let Some(by_method) = &mut known.supertypes else { continue };
            let Some((outline, ancestry)) = loaded.read(env, &class) else { continue };
            for method in outline.methods.into_iter().filter(|it| it.is_virtual() && !it.is_abstract()) {
                let mut names: Box<[String]> =
                    ancestry.implemented_by(&method).into_iter().map(Into::into).collect();
                names.sort_unstable();
                by_method.extend((!names.is_empty()).then_some(((method.name, method.descriptor), names)));
            }
        }
    }

    fn add_origin(&mut self, env: &Env, class: &Object, name: &str) -> Option<String> {
        let location = (!is_proxy(name)).then(|| env.code_source(class))??;
        origin(&location, name).add_to(&mut self.origins);
        Some(location)
    }

    /// Without `env`, it adds what is known.
    pub fn describe(&mut self, profile: &mut Profile, env: Option<&Env>, with_supertypes: bool) {
        let (is_period, Profile { methods, origins, .. }) = (profile.run.periods.is_some(), &mut *profile);
        let names = || methods.iter().map(|it| &*it.class).collect::<FxHashSet<_>>();
        env.inspect(|env| self.learn(env, names(), [with_supertypes, is_period]));
        if is_period {
            self.find_program(methods);
            origins.clone_from(&self.origins);
        }
        let of = |name: &str| {
            Vec::from_iter(
                self.known.get(name).into_iter().flat_map(|it| &it.locations).map(|it| origin(it, name)),
            )
        };
        names().into_iter().filter(|_| !is_period).flat_map(of).for_each(|it| it.add_to(origins));
        for main in self.main_class.iter().flat_map(|it| of(it)) {
            Origin { main_class: self.main_class.clone(), ..main }.add_to(origins);
        }
        for method in methods {
            let Some(class) = self.known.get(&method.class) else { continue };
            let key = (method.name.clone(), method.descriptor.clone());
            method.is_bridge = class.bridges.contains(&key);
            method.implements =
                class.supertypes.as_ref().and_then(|it| it.get(&key)).map_or(Vec::new(), |it| it.to_vec());
        }
        if profile.has(Measure::Executions) {
            class_path().for_each(|origin| origin.add_to(&mut profile.origins));
        }
    }

    /// Later periods will not have its `main`.
    fn find_program(&mut self, methods: &[Method]) {
        let is_program = |class: &str| !is_launcher(class) && !is_jdk_class(class, Loader::System);
        if !self.main_class.as_deref().is_some_and(is_program)
            && let Some(main) = methods.iter().find(|it| it.is_main() && is_program(&it.class))
        {
            self.main_class = Some(main.class.clone());
        }
    }
}

/// Coverage includes a directory or a jar from which no class was loaded.
fn class_path() -> impl Iterator<Item = Origin> {
    std::env::split_paths(&tool::facts().class_path).filter_map(|entry| {
        let path = entry.canonicalize().ok()?;
        let location =
            format!("file:{}{}", path.to_str()?.replace('%', "%25"), if path.is_dir() { "/" } else { "" });
        Some(Origin { location, ..Origin::default() })
    })
}

fn origin(location: &str, class: &str) -> Origin {
    Origin { location: location.into(), packages: [package_of(class).into()].into(), main_class: None }
}
