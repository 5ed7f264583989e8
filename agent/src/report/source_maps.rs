//! The source maps of Kotlin classes that were sampled but not rewritten.

use crate::instrument::Originals;
use crate::jvm::Env;
use crate::methods::{FIRST_ID, Methods};
use pprof_bytecode::{SourceMap, Symbol};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Asks the JVM for those that are still missing. A class that has none gets an empty one.
/// Before an attach the JVM kept none, so they are then read from the class files.
pub fn read_source_maps(env: &Env, methods: &Methods, was_attached: bool) {
    let mut wanted = FxHashMap::<String, (Symbol, Vec<u32>)>::default();
    let registry = methods.lock().snapshot();
    for (id, entry) in (FIRST_ID..).map_while(|id| Some((id, registry.get(id)?))) {
        if let (Some(file), None) =
            (entry.source_file.filter(|it| it.as_str().ends_with(".kt")), &entry.source_map)
        {
            wanted.entry(entry.class().into()).or_insert_with(|| (file, Vec::new())).1.push(id);
        }
    }
    drop(registry);
    if wanted.is_empty() {
        return;
    }
    let originals = was_attached.then(Originals::default);
    for class in env.loaded_classes().unwrap_or_default() {
        let Some((name, (file, ids))) =
            env.class_name(&class).ok().and_then(|name| wanted.remove_entry(&name))
        else {
            continue;
        };
        let map =
            env.source_debug_extension(&class).ok().and_then(|text| SourceMap::parse(&text, file.as_str()));
        let map = map.or_else(|| {
            SourceMap::of_class_file(&originals.as_ref()?.read(&env.code_source(&class)?, &name)?)
        });
        let (map, mut registry) = (Arc::new(map.unwrap_or_default()), methods.lock());
        ids.into_iter().for_each(|id| registry.entry(id).source_map = Some(map.clone()));
    }
}
