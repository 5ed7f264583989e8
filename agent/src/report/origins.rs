//! Finds the directories and jars that a profile's classes came from, and which of their methods are bridges.
//!
//! It asks the loaded classes when the profile is built. So loading a class costs nothing, and neither the mode nor
//! a late attach matters; a class that has been unloaded since has no origin.

use crate::jvm::{Env, Object, tool};
use pprof_frameworks::generated::is_proxy;
use pprof_options::{MethodName, Options};
use pprof_profile::{Measure, Origin, Profile};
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
pub struct Origins {
    classes: Vec<(String, Origin)>,
    bridges: FxHashSet<MethodName>,
}

impl Origins {
    /// Asks the JVM. The recorder must not be locked meanwhile.
    pub fn read(env: &Env, classes: &FxHashSet<Arc<str>>) -> Self {
        let mut bridges = FxHashSet::default();
        let mut read = |class: &Object| {
            let name = env.class_name(class).ok()?;
            if classes.contains(&*name) {
                bridges.extend(env.bridges(class));
            }
            let origin = if name == "sun.launcher.LauncherHelper" {
                let main = env.launched_class(class)?;
                let name = env.class_name(&main).ok()?;
                Origin { main_class: Some(name.clone()), ..origin(env, &main, &name)? }
            } else {
                (classes.contains(&*name) && !is_proxy(&name)).then(|| origin(env, class, &name))??
            };
            Some((name, origin))
        };
        let classes =
            env.loaded_classes().unwrap_or_default().into_iter().filter_map(|it| read(&it)).collect();
        Self { classes, bridges }
    }

    pub fn add_to(self, profile: &mut Profile) {
        let bridged: FxHashSet<&str> = self.bridges.iter().map(|it| &*it.class).collect();
        for it in profile.methods.iter_mut().filter(|it| bridged.contains(&*it.class)) {
            let (class, name, descriptor) = (it.class.clone(), it.name.clone(), it.descriptor.clone());
            it.is_bridge = self.bridges.contains(&MethodName { class, name, descriptor });
        }
        let shown: FxHashSet<&str> = profile.methods.iter().map(|method| &*method.class).collect();
        let wanted = self
            .classes
            .into_iter()
            .filter(|(class, it)| it.main_class.is_some() || shown.contains(&**class));
        wanted.for_each(|(_, origin)| origin.add_to(&mut profile.origins));
        if profile.has(Measure::Executions) {
            class_path().for_each(|origin| origin.add_to(&mut profile.origins));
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

fn origin(env: &Env, class: &Object, name: &str) -> Option<Origin> {
    let package = name.rsplit_once('.').map_or("", |(package, _)| package);
    Some(Origin { location: env.code_source(class)?, packages: [package.into()].into(), main_class: None })
}
