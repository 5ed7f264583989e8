//! Enters the methods that are found on stacks into the registry.

use crate::methods::{FIRST_ID, Methods};
use pprof_bytecode::SourceMap;
use pprof_frameworks::generated::is_left_out_of_traces;
use pprof_frameworks::waiting::Role;
use pprof_options::Loader;
use pprof_profile::Kind;

pub struct Found<'a> {
    pub class: &'a str,
    pub name: &'a str,
    pub descriptor: &'a str,
    pub loader: Loader,
    pub is_native: bool,
    pub is_hidden: bool,
    pub source_file: Option<&'a str>,
}

pub struct Names {
    methods: &'static Methods,
    /// By id.
    roles: Vec<Role>,
}

impl Names {
    pub fn new(methods: &'static Methods) -> Self {
        Self { methods, roles: vec![Role::Other; FIRST_ID as usize] }
    }

    /// `None` when the ids have run out.
    pub fn register(&mut self, found: &Found) -> Option<u32> {
        let mut registry = self.methods.lock();
        // Generated classes are often numbered, and would fill the registry with names that nothing shows. One may
        // also be named like a class that is not hidden.
        let hidden = found
            .is_hidden
            .then(|| format!("{}/", found.class.trim_end_matches(|c: char| c.is_ascii_digit())));
        let class = hidden.as_deref().unwrap_or(found.class);
        registry.note_sampled(class, found.loader);
        let id = registry.register(class, found.name, found.descriptor, found.loader)?;
        let entry = registry.entry(id);
        entry.hidden |= found.is_hidden || is_left_out_of_traces(class, found.name);
        entry.source_file = entry
            .source_file
            .take()
            .or_else(|| found.source_file.filter(|_| !entry.is_of_family).map(Into::into));
        if found.is_native {
            entry.kind = Kind::Native;
        }
        self.roles.resize(self.roles.len().max(id as usize + 1), Role::Other);
        self.roles[id as usize] = if entry.hidden { Role::Hidden } else { Role::of(class, found.name) };
        Some(id)
    }

    /// Kotlin gives the code that it inlines lines beyond the end of the file, and maps them in this attribute.
    pub fn set_source_map(&self, id: u32, debug_extension: &str, source_file: &str) {
        let map = SourceMap::parse(debug_extension, source_file).map(Into::into);
        let mut registry = self.methods.lock();
        let entry = registry.entry(id);
        entry.source_map = entry.source_map.take().or(map);
    }

    pub fn role(&self, id: u32) -> Role {
        self.roles.get(id as usize).copied().unwrap_or_default()
    }

    pub fn class(&self, id: u32) -> String {
        self.methods.lock().get(id).map(|entry| entry.class().into()).unwrap_or_default()
    }
}
