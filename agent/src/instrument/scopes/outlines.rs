//! What other classes declare. When a class is offered, the JVM has not loaded its supertypes or its annotations'
//! classes, and loading them early could change the program. So their files are read as resources.

use crate::jvm::{Argument, Env, Object};
use crate::probe::Probes;
use crate::support::lock;
use pprof_bytecode::{Annotation, Class, Outline};
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex};

/// An annotation on an annotation on an annotation is still found.
const META_DEPTH: usize = 4;

/// By name. `None` where no file was found.
#[derive(Default)]
pub struct OutlineCache(Mutex<FxHashMap<String, Option<Arc<Outline>>>>);

/// The classes that one loader sees.
pub struct Outlines<'a> {
    pub cache: &'a OutlineCache,
    pub env: &'a Env,
    pub probes: &'a Probes,
    /// `None` for the JDK's own, whose classes the reading itself may need.
    pub loader: Option<&'a Object>,
}

impl Outlines<'_> {
    pub fn get(&self, name: &str) -> Option<Arc<Outline>> {
        if let Some(known) = lock(&self.cache.0).get(name) {
            return known.clone();
        }
        let (env, loader) = (self.env, self.loader?);
        // A loader may load classes to find a resource. Those must not start further reading.
        let counters = self.probes.counter_pool.current(env)?;
        let _reading = counters.scope_blocks.reading_outline.try_lock().ok()?;
        let bytes = self.probes.unobserved(env, || {
            let path = env.string(&format!("{}.class", name.replace('.', "/"))).ok()?;
            let arguments = [Argument::Object(loader), Argument::Object(&path)];
            let (class, descriptor) =
                (self.probes.shim.class()?, c"(Ljava/lang/ClassLoader;Ljava/lang/String;)[B");
            Some(env.bytes(&*env.call_static_for_object(class, c"resource", descriptor, &arguments).ok()?))
        });
        let outline = bytes.and_then(|bytes| Class::parse(&bytes).ok()?.outline().ok()).map(Arc::new);
        lock(&self.cache.0).insert(name.into(), outline.clone());
        outline
    }

    /// The annotation, then those on its class, and so on up to the first that is `wanted`.
    pub fn chain_to(
        &self,
        annotation: &Annotation,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Option<Vec<Annotation>> {
        self.chain_within(annotation, wanted, META_DEPTH)
    }

    fn chain_within(
        &self,
        annotation: &Annotation,
        wanted: &dyn Fn(&str) -> bool,
        depth: usize,
    ) -> Option<Vec<Annotation>> {
        let mut chain = vec![annotation.clone()];
        if !wanted(&annotation.name) {
            let class = (depth > 0 && !annotation.name.starts_with("java."))
                .then(|| self.get(&annotation.name))??;
            chain.extend(class.annotations.iter().find_map(|it| self.chain_within(it, wanted, depth - 1))?);
        }
        Some(chain)
    }
}
