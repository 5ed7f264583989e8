//! Gives each method an id for the life of the process. Methods of one name share an id across loaders and
//! redefinitions, so reloading a class takes no more memory.

use crate::jvm::MethodName;
use crate::lock;
use crate::probe::block::MAX_METHODS;
use pprof_profile::Kind;
use rustc_hash::FxHashMap;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};

/// Id 0 is "no probed caller" and 1 is the method that calibrates exact mode.
pub const FIRST_ID: u32 = 2;

pub struct Entry {
    class: Arc<str>,
    /// The name, a dot and the descriptor. A method's name cannot hold a dot (JVMS 4.2.2).
    member: Arc<str>,
    /// What the method's latest code does, or what kind of frame without probes it stands for.
    pub kind: Kind,
}

impl Entry {
    pub fn name(&self) -> MethodName {
        let (name, descriptor) = self.member.split_once('.').unwrap_or_default();
        MethodName { class: self.class.to_string(), name: name.into(), descriptor: descriptor.into() }
    }
}

#[derive(Default)]
pub struct Registry {
    entries: Vec<Entry>,
    classes: FxHashMap<Arc<str>, FxHashMap<Arc<str>, u32>>,
}

pub fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: LazyLock<Mutex<Registry>> = LazyLock::new(Mutex::default);
    lock(&REGISTRY)
}

impl Registry {
    /// Every id is less than this.
    pub fn limit(&self) -> usize {
        self.entries.len() + FIRST_ID as usize
    }

    pub fn get(&self, id: u32) -> Option<&Entry> {
        self.entries.get(id.checked_sub(FIRST_ID)? as usize)
    }

    pub fn set_kind(&mut self, id: u32, kind: Kind) {
        self.entries[(id - FIRST_ID) as usize].kind = kind;
    }

    pub fn find(&self, class: &str, name: &str, descriptor: &str) -> Option<u32> {
        self.classes.get(class)?.get([name, descriptor].join(".").as_str()).copied()
    }

    /// The method's id, which is new and of this `kind` if it had none. `None` when the ids have run out.
    pub fn register(&mut self, class: &str, name: &str, descriptor: &str, kind: Kind) -> Option<u32> {
        let member = [name, descriptor].join(".");
        let known = self.classes.get_key_value(class);
        if let Some(&id) = known.and_then(|(_, members)| members.get(member.as_str())) {
            return Some(id);
        }
        let id = Some(self.limit()).filter(|&id| id < MAX_METHODS)? as u32;
        let (class, member): (Arc<str>, Arc<str>) =
            (known.map_or_else(|| class.into(), |known| known.0.clone()), member.into());
        self.classes.entry(class.clone()).or_default().insert(member.clone(), id);
        self.entries.push(Entry { class, member, kind });
        Some(id)
    }
}
