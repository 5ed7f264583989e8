//! Finds the directories and jars that a profile's classes came from.
//!
//! It asks the loaded classes when the profile is built. So loading a class costs nothing, and neither the mode nor
//! a late attach matters; a class that has been unloaded since has no origin.

use crate::jvm::{Env, Object};
use pprof_frameworks::generated::is_proxy;
use pprof_options::Options;
use pprof_profile::{Origin, Profile};
use rustc_hash::FxHashSet;

/// Adds what tells the user's code from the rest.
pub fn with_own_code(mut profile: Profile, env: &Env, options: &Options) -> Profile {
    profile.run.mine = options.mine.iter().map(ToString::to_string).collect();
    profile.origins = origins(env, &profile);
    profile
}

fn origins(env: &Env, profile: &Profile) -> Vec<Origin> {
    let shown: FxHashSet<&str> = profile.methods.iter().map(|method| &*method.class).collect();
    let mut origins = Vec::new();
    for class in env.loaded_classes().unwrap_or_default() {
        let Ok(name) = env.class_name(&class) else { continue };
        let origin = if name == "sun.launcher.LauncherHelper" {
            env.launched_class(&class).and_then(|main| {
                let name = env.class_name(&main).ok()?;
                Some(Origin { main_class: Some(name.clone()), ..origin(env, &main, &name)? })
            })
        } else if shown.contains(&*name) && !is_proxy(&name) {
            origin(env, &class, &name)
        } else {
            None
        };
        origin.into_iter().for_each(|origin| origin.add_to(&mut origins));
    }
    origins
}

fn origin(env: &Env, class: &Object, name: &str) -> Option<Origin> {
    let package = name.rsplit_once('.').map_or("", |(package, _)| package);
    Some(Origin { location: env.code_source(class)?, packages: [package.into()].into(), main_class: None })
}
