//! Finds the directories and jars that a profile's classes came from.
//!
//! It asks the loaded classes when the profile is built. So loading a class costs nothing, and neither the mode nor
//! a late attach matters; a class that has been unloaded since has no origin.

use crate::jvm::{Env, Object};
use pprof_frameworks::generated::is_proxy;
use pprof_options::Options;
use pprof_profile::{Origin, Profile};
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// For a profile that is not made under the recorder's lock.
pub fn with_own_code(mut profile: Profile, env: &Env, options: &Options) -> Profile {
    profile.run.mine = options.mine.iter().map(ToString::to_string).collect();
    Origins::read(env, &profile.methods.iter().map(|it| it.class.as_str().into()).collect())
        .add_to(&mut profile);
    profile
}

/// What tells the user's code from the rest: each known class with its origin.
pub struct Origins(Vec<(String, Origin)>);

impl Origins {
    /// Asks the JVM. The recorder must not be locked meanwhile.
    pub fn read(env: &Env, classes: &FxHashSet<Arc<str>>) -> Self {
        let read = |class: &Object| {
            let name = env.class_name(class).ok()?;
            let origin = if name == "sun.launcher.LauncherHelper" {
                let main = env.launched_class(class)?;
                let name = env.class_name(&main).ok()?;
                Origin { main_class: Some(name.clone()), ..origin(env, &main, &name)? }
            } else {
                (classes.contains(&*name) && !is_proxy(&name)).then(|| origin(env, class, &name))??
            };
            Some((name, origin))
        };
        Self(env.loaded_classes().unwrap_or_default().into_iter().filter_map(|it| read(&it)).collect())
    }

    pub fn add_to(self, profile: &mut Profile) {
        let shown: FxHashSet<&str> = profile.methods.iter().map(|method| &*method.class).collect();
        let wanted =
            self.0.into_iter().filter(|(class, it)| it.main_class.is_some() || shown.contains(&**class));
        wanted.for_each(|(_, origin)| origin.add_to(&mut profile.origins));
    }
}

fn origin(env: &Env, class: &Object, name: &str) -> Option<Origin> {
    let package = name.rsplit_once('.').map_or("", |(package, _)| package);
    Some(Origin { location: env.code_source(class)?, packages: [package.into()].into(), main_class: None })
}
