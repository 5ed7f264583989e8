//! A method as JVMTI describes it. Asking enters the JVM and registering takes a lock, so the two are apart.

use super::names::{Found, Names};
use super::sink::Frame;
use crate::jvm::{Env, Lines, MethodId};
use crate::methods::{MethodName, loader_kind};
use pprof_options::{Loader, is_jdk_class};
use std::sync::OnceLock;

pub struct Described {
    name: MethodName,
    loader: Loader,
    is_native: bool,
    lines: Lines,
    source_file: Option<String>,
    debug_extension: Option<String>,
    id: OnceLock<Option<u32>>,
}

impl Described {
    pub fn of(env: &Env, method: MethodId) -> Option<Self> {
        let class = env.declaring_class(method).ok()?;
        Some(Self {
            name: env.method_name(method).ok()?,
            loader: loader_kind(env, env.loader_of(&class).ok()?.as_deref()),
            is_native: !env.has_code(method),
            lines: env.lines_of(method),
            source_file: env.source_file(&class).ok(),
            debug_extension: env.source_debug_extension(&class).ok(),
            id: OnceLock::new(),
        })
    }

    /// It is neither the JDK's nor a hidden class's.
    pub fn is_written(&self) -> bool {
        !self.name.class.contains('/') && !is_jdk_class(&self.name.class, self.loader)
    }

    pub fn frame(&self, location: i64, names: &mut Names) -> Option<Frame> {
        let method = (*self.id.get_or_init(|| self.register(names)))?;
        Some(Frame { method, line: self.lines.at(location).unwrap_or(0) })
    }

    fn register(&self, names: &mut Names) -> Option<u32> {
        let (MethodName { class, name, descriptor }, &Self { loader, is_native, .. }) = (&self.name, self);
        // A hidden class has a slash in its name, and then an address.
        let (class, is_hidden) =
            class.split_once('/').map_or((class.as_str(), false), |(stem, _)| (stem, true));
        let source_file = self.source_file.as_deref();
        let id =
            names.register(&Found { class, name, descriptor, loader, is_native, is_hidden, source_file })?;
        if let Some((text, file)) = self.debug_extension.as_ref().zip(source_file) {
            names.set_source_map(id, text, file);
        }
        Some(id)
    }
}
