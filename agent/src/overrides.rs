//! Changes to single methods that hold whatever the session's filter says, and without a session too.

use crate::jvm::{Env, MethodName};
use crate::registry::registry;
use crate::{lifecycle, lock, record, retransform};
use pprof_bytecode::ReturnValue;
use pprof_native::thread::OsThread;
use std::sync::{Arc, Mutex};

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Count its calls, if nothing else does.
    Count,
    /// Count its calls and return at once.
    Return(ReturnValue),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Override {
    pub method: MethodName,
    pub action: Action,
}

static CURRENT: Mutex<Option<Arc<[Override]>>> = Mutex::new(None);
/// Why overrides could not be carried out, since the last `replace`.
static FAULTS: Mutex<Vec<String>> = Mutex::new(Vec::new());

pub fn current() -> Option<Arc<[Override]>> {
    lock(&CURRENT).clone()
}

pub fn report_fault(fault: String) {
    lock(&FAULTS).push(fault);
}

/// Puts these overrides in place of the current ones. After an error, the others among them are still in force.
pub fn replace(env: &Env, overrides: Vec<Override>) -> Result<(), String> {
    lifecycle::install_live(env, false)?;
    let new: Arc<[Override]> = overrides.into();
    let old = std::mem::replace(&mut *lock(&CURRENT), Some(new.clone()).filter(|new| !new.is_empty()))
        .unwrap_or_default();
    let changed: Vec<_> =
        old.iter().chain(&*new).filter(|one| old.contains(one) != new.contains(one)).collect();
    lock(&FAULTS).clear();
    retransform::follow_class_loads()?;
    let failed = retransform::classes(env, |class, _| changed.iter().any(|one| one.method.class == class));
    let mut faults = std::mem::take(&mut *lock(&FAULTS));
    faults.extend(failed.into_iter().map(|(class, reason)| format!("{class}: {reason}")));
    if faults.is_empty() { Ok(()) } else { Err(faults.join("; ")) }
}

/// The calls of each method that any probe has counted: in the life of the process, or on one thread since that
/// was first asked about.
pub fn calls(env: &Env, thread: Option<OsThread>, methods: &[MethodName]) -> Vec<u64> {
    let mut recorder = record::up_to_date(env);
    let counted = match thread {
        Some(thread) => recorder.follow(thread),
        None => recorder.lifetime_calls(),
    };
    let id = |method: &MethodName| registry().find(&method.class, &method.name, &method.descriptor);
    methods.iter().map(|method| id(method).and_then(|id| counted.get(&id).copied()).unwrap_or(0)).collect()
}
