//! Gives each method an id for the life of the process. Methods of one name share an id across loaders and
//! redefinitions, so reloading a class takes no more memory.

mod dispatch;
mod families;

use crate::jvm::{Env, Object, tool};
use crate::support::lock;
pub use dispatch::Dispatch;
use families::{Evidence, Families};
use hashbrown::HashTable;
use pprof_bytecode::{SourceMap, Symbol};
use pprof_options::Loader;
pub use pprof_options::MethodName;
use pprof_profile::Kind;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, MutexGuard};

pub const ID_BITS: u32 = 22;
pub const MAX_METHODS: usize = 1 << ID_BITS;
/// Id 0 is "no probed caller" and 1 is the method that calibrates exact mode.
pub const FIRST_ID: u32 = 2;
/// Past this many methods, a family's further ones share a row.
const FAMILY_METHODS: usize = 1000;

/// What a method's latest code has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probing {
    None,
    /// A probe on entry only.
    Counter,
    /// Probes on entry and exit, so that it is known as a caller.
    Frame,
}

/// A service has some 100,000 of these, so they are small.
#[derive(Clone)]
pub struct Entry {
    class: Symbol,
    name: Symbol,
    descriptor: Symbol,
    /// Its kind of row while it has no probes.
    pub kind: Kind,
    pub probing: Probing,
    /// The loader of the class in which it was first met.
    pub loader: Loader,
    /// A frame that stack traces leave out: of a hidden class such as a lambda's wrapper, or of the probe class.
    pub hidden: bool,
    /// It stands for this method in each class of a family, so it has no source.
    pub is_of_family: bool,
    pub source_file: Option<Symbol>,
    /// Where the lines of code that Kotlin has inlined come from.
    pub source_map: Option<Arc<SourceMap>>,
}

impl Entry {
    pub fn class(&self) -> &'static str {
        self.class.as_str()
    }

    /// The name, without class or descriptor.
    pub fn simple_name(&self) -> &str {
        self.name.as_str()
    }

    pub fn name(&self) -> MethodName {
        let [class, name, descriptor] = [self.class, self.name, self.descriptor].map(|it| it.as_str().into());
        MethodName { class, name, descriptor }
    }

    fn member(&self) -> (&'static str, &'static str) {
        (self.name.as_str(), self.descriptor.as_str())
    }
}

#[derive(Default)]
pub struct Methods(Mutex<Registry>);

impl Methods {
    pub fn lock(&self) -> MutexGuard<'_, Registry> {
        lock(&self.0)
    }
}

/// By id. A copy shares its chunks until one is changed, so a profile is built without the registry's lock.
#[derive(Clone, Default)]
pub struct Entries(Vec<Arc<Vec<Entry>>>);

impl Entries {
    const CHUNK: usize = 256;

    pub fn get(&self, id: u32) -> Option<&Entry> {
        let index = id.checked_sub(FIRST_ID)? as usize;
        self.0.get(index / Self::CHUNK)?.get(index % Self::CHUNK)
    }

    fn len(&self) -> usize {
        self.0.last().map_or(0, |last| (self.0.len() - 1) * Self::CHUNK + last.len())
    }

    /// The chunk that has this index, or is to get it.
    fn chunk(&mut self, index: usize) -> &mut Vec<Entry> {
        self.0.resize_with(self.0.len().max(index / Self::CHUNK + 1), Arc::default);
        Arc::make_mut(&mut self.0[index / Self::CHUNK])
    }
}

#[derive(Default)]
pub struct Registry {
    entries: Entries,
    /// The ids of each class's methods, by the hash of their members.
    classes: FxHashMap<&'static str, HashTable<u32>>,
    families: Families,
}

impl Registry {
    /// Every id is less than this.
    pub fn limit(&self) -> usize {
        self.entries.len() + FIRST_ID as usize
    }

    pub fn get(&self, id: u32) -> Option<&Entry> {
        self.entries.get(id)
    }

    pub fn snapshot(&self) -> Entries {
        self.entries.clone()
    }

    /// The entry of an id that `register` gave.
    pub fn entry(&mut self, id: u32) -> &mut Entry {
        let index = (id - FIRST_ID) as usize;
        &mut self.entries.chunk(index)[index % Entries::CHUNK]
    }

    pub fn classes(&self) -> impl Iterator<Item = &'static str> {
        self.classes.keys().copied()
    }

    pub fn find(&self, class: &str, name: &str, descriptor: &str) -> Option<u32> {
        let is_it = |&id: &u32| self.get(id).is_some_and(|it| it.member() == (name, descriptor));
        self.classes.get(class)?.find(FxBuildHasher.hash_one((name, descriptor)), is_it).copied()
    }

    /// The method's id, which is new if it had none, or its family's. `None` when the ids have run out.
    pub fn register(&mut self, class: &str, name: &str, descriptor: &str, loader: Loader) -> Option<u32> {
        let family = self.family_of(class, loader).filter(|_| self.find(class, name, descriptor).is_none());
        let Some(mut family) = family else { return self.register_apart(class, name, descriptor, loader) };
        // A hidden class's frames are left out of stacks, so it shares no id with another class.
        family.extend((class.ends_with('/') && !family.ends_with('/')).then_some('/'));
        let descriptor = families::in_descriptor(&self.families, descriptor);
        let has_room = self.classes.get(&*family).is_none_or(|methods| methods.len() < FAMILY_METHODS);
        let is_apart = has_room || self.find(&family, name, &descriptor).is_some();
        let (name, descriptor) = if is_apart { (name, &*descriptor) } else { ("*", "") };
        let id = self.register_apart(&family, name, descriptor, loader)?;
        self.entry(id).is_of_family = true;
        Some(id)
    }

    /// The JDK's loaders and the system loader never unload a class.
    pub fn family_of(&self, class: &str, loader: Loader) -> Option<String> {
        (loader == Loader::Other).then(|| self.families.of(class))?
    }

    /// The loader of these classes has been collected.
    pub fn note_unloaded<'a>(&mut self, classes: impl IntoIterator<Item = &'a str>) {
        self.families.note(classes, Evidence::Unloaded);
    }

    /// A stack had this class. Call it before the class is registered.
    pub fn note_sampled(&mut self, class: &str, loader: Loader) {
        if loader == Loader::Other && !self.classes.contains_key(class) {
            self.families.note([class], Evidence::Sampled);
        }
    }

    /// Like `register`, but never with a family.
    pub fn register_apart(
        &mut self,
        class: &str,
        name: &str,
        descriptor: &str,
        loader: Loader,
    ) -> Option<u32> {
        if let Some(id) = self.find(class, name, descriptor) {
            return Some(id);
        }
        let id = Some(self.limit()).filter(|&id| id < MAX_METHODS)? as u32;
        let class = Symbol::new(class);
        let (kind, probing) = (Kind::Unprobed, Probing::None);
        self.entries.chunk((id - FIRST_ID) as usize).push(Entry {
            class,
            name: name.into(),
            descriptor: descriptor.into(),
            kind,
            probing,
            loader,
            hidden: false,
            is_of_family: false,
            source_file: None,
            source_map: None,
        });
        let hash = |&id: &u32| self.entries.get(id).map_or(0, |it| FxBuildHasher.hash_one(it.member()));
        self.classes.entry(class.as_str()).or_default().insert_unique(hash(&id), id, hash);
        Some(id)
    }

    /// The id of a row that is no method, such as `[org.apache.xerces]`.
    pub fn row(&mut self, label: &str, kind: Kind) -> Option<u32> {
        let id = self.register_apart(label, "", "", Loader::Jdk)?;
        self.entry(id).kind = kind;
        Some(id)
    }
}

/// `None` is the boot loader.
pub fn loader_kind(env: &Env, loader: Option<&Object>) -> Loader {
    let Some(loader) = loader else { return Loader::Jdk };
    loader_named(&env.class_of(loader).and_then(|class| env.class_name(&class).ok()).unwrap_or_default())
}

/// The kind of a loader whose own class has this name.
pub fn loader_named(class: &str) -> Loader {
    match class {
        "jdk.internal.loader.ClassLoaders$PlatformClassLoader"
        | "sun.misc.Launcher$ExtClassLoader"
        | "jdk.internal.reflect.DelegatingClassLoader"
        | "sun.reflect.DelegatingClassLoader" => Loader::Jdk,
        "jdk.internal.loader.ClassLoaders$AppClassLoader" | "sun.misc.Launcher$AppClassLoader" => {
            Loader::System
        }
        name if tool::facts().system_loader.as_deref() == Some(name) => Loader::System,
        _ => Loader::Other,
    }
}

/// The probe class and the Java API.
pub fn is_ours(class: &str) -> bool {
    class.starts_with("java.lang.PprofProbe")
        || class == "java.lang.invoke.PprofJit"
        || matches!(package_of(class), "pprof" | "pprof.agent" | "pprof.junit")
}

/// A hidden class, or the anonymous class that JDK 8 makes for a lambda. Neither can safely be retransformed.
pub fn is_hidden(class: &str) -> bool {
    class.contains('/') || class.contains("$$Lambda$")
}

pub fn package_of(class: &str) -> &str {
    class.rsplit_once('.').map_or("", |(package, _)| package)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sampled_classes_and_their_methods_take_a_bounded_number_of_ids() {
        let mut registry = Registry::default();
        let mut sample = |number: u32| {
            let class = format!("rules.Rule{number}");
            registry.note_sampled(&class, Loader::Other);
            registry.register(&class, &format!("test{number}"), "()Z", Loader::Other).unwrap()
        };
        let ids: Vec<_> = (0..20_000).map(&mut sample).collect();
        assert_eq!([sample(7), sample(10_500), sample(30_000)], [ids[7], ids[10_500], ids[15_000]]);
        let last = registry.get(ids[15_000]).unwrap();
        assert_eq!((last.class(), last.simple_name(), registry.limit()), ("rules.Rule*", "*", 11_002));
    }
}
