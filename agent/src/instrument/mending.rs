//! Mends the class file that the JVM rebuilds for a retransformation, where it has lost or garbled something.

use super::instrumenter::Instrumenter;
use crate::jvm::{Env, Object, ParameterTables};
use crate::support::lock;
use pprof_bytecode::{Class, decode_name};
use pprof_native::thread::OsThread;
use rustc_hash::FxHashMap;

impl Instrumenter {
    /// `None` if nothing is wrong with the `bytes` that the JVM has rebuilt for `class`.
    pub(super) fn mended(&self, env: &Env, class: &Object, bytes: &[u8]) -> Option<Vec<u8>> {
        let record = Class::parse(bytes).and_then(|it| it.with_mended_record()).ok().flatten();
        self.with_parameter_names(env, class, record.as_deref().unwrap_or(bytes)).or(record)
    }

    /// Reflection shows the names of parameters, so they must outlast the agent's own retransformations.
    fn with_parameter_names(&self, env: &Env, class: &Object, bytes: &[u8]) -> Option<Vec<u8>> {
        let tables = self.parameter_tables.get_or_init(ParameterTables::find).as_ref()?;
        lock(&self.retransforming).contains(&OsThread::current()).then_some(())?;
        let parsed = Class::parse(bytes).ok().filter(Class::may_name_parameters)?;
        let named = tables.of(env, class).into_iter().filter_map(|(method, parameters)| {
            env.method_name(method).ok().map(|method| ((method.name, method.descriptor), parameters))
        });
        let mut known: FxHashMap<_, _> = named.collect();
        let find = |name: &[u8], descriptor: &[u8]| {
            known.remove(&(decode_name(name).into(), decode_name(descriptor).into()))
        };
        parsed.with_parameters(find).ok()?
    }
}
