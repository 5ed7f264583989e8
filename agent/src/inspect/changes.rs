//! Counters and knock-outs that last a set time. The agent ends them itself, so no dead command can leave one behind.

use super::methods::loaded_methods;
use crate::jvm::{self, Env};
use crate::overrides::{self, Action, Override};
use crate::{lock, say, service};
use pprof_options::inspect::{LONGEST_CHANGE_MS, MethodName};
use pprof_profile::terminal_safe;
use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// A restoration that fails, as it can when memory is short, is tried again.
const RETRY_AFTER: Duration = Duration::from_secs(1);
const RETRIES: u32 = 60;

static IN_FORCE: Mutex<BTreeMap<u64, Vec<Override>>> = Mutex::new(BTreeMap::new());

pub fn to_jvm(method: &MethodName) -> jvm::MethodName {
    let MethodName { class, name, descriptor } = method.clone();
    jvm::MethodName { class, name, descriptor }
}

/// Changes all of the methods or none, and returns the change's number.
pub fn begin(env: &Env, methods: &[MethodName], action: Action, millis: u64) -> Result<u64, String> {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    if millis > LONGEST_CHANGE_MS {
        return Err("a method can be changed for an hour at most".into());
    }
    let loaded = loaded_methods(env, |class| methods.iter().any(|method| method.class == class))?;
    for method in methods {
        let label = format!("{}.{}", method.class, method.name);
        let found =
            loaded.iter().find(|found| found.method == *method).ok_or(format!("{label} is not loaded"))?;
        if let Some(refusal) = found.refusal {
            return Err(format!("{label} cannot be changed: {refusal}"));
        }
        let is_taken = |other: &Override| other.action != Action::Count && other.method == to_jvm(method);
        if action != Action::Count && lock(&IN_FORCE).values().flatten().any(is_taken) {
            return Err(format!("{label} is already knocked out; wait until that ends"));
        }
    }
    let id = NEXT.fetch_add(1, Relaxed);
    let overrides = methods.iter().map(|method| Override { method: to_jvm(method), action: action.clone() });
    lock(&IN_FORCE).insert(id, overrides.collect());
    let expire = move |env: &Env| _ = end(env, id);
    let begun = apply(env).and_then(|()| service::after(env, Duration::from_millis(millis), expire));
    begun.map(|()| id).inspect_err(|_| expire(env))
}

/// Whether the change was still in force.
pub fn end(env: &Env, id: u64) -> Result<bool, String> {
    let Some(ended) = lock(&IN_FORCE).remove(&id) else { return Ok(false) };
    let Err(fault) = apply(env) else { return Ok(true) };
    let message = format!("a method could not be restored, and the agent keeps trying: {fault}");
    say(&terminal_safe(&message));
    retry(env, ended, RETRIES);
    Err(message)
}

fn retry(env: &Env, ended: Vec<Override>, times: u32) {
    let _ = service::after(env, RETRY_AFTER, move |env| {
        let failed =
            crate::retransform::classes(env, |class, _| ended.iter().any(|one| one.method.class == class));
        if !failed.is_empty() && times > 1 {
            retry(env, ended, times - 1);
        }
    });
}

fn apply(env: &Env) -> Result<(), String> {
    let mut all: Vec<Override> = lock(&IN_FORCE).values().flatten().cloned().collect();
    // The first override of a method is the one that holds, and a knock-out counts too.
    all.sort_by_key(|one| one.action == Action::Count);
    overrides::replace(env, all)
}
