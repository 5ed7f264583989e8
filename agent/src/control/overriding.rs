//! Puts overrides in force, and reads what they counted.

use super::agent::Agent;
use super::{install, recording};
use crate::instrument::overrides::Override;
use crate::jvm::Env;
use crate::methods::MethodName;

/// Puts these overrides in place of the current ones. After an error, the others among them are still in force.
pub fn replace(agent: &Agent, env: &Env, overrides: Vec<Override>) -> Result<(), String> {
    let instrumenter = agent.instrumenter;
    install::live(agent, env, false)?;
    agent.probes.counter_pool.equip_all(env);
    let changed = instrumenter.overrides.replace(overrides);
    instrumenter.follow_class_loads()?;
    let failed = instrumenter.retransform(env, &changed.into_iter().map(|one| one.method.class).collect());
    let mut faults = instrumenter.overrides.take_faults();
    faults.extend(failed.into_iter().map(|(class, reason)| format!("{class}: {reason}")));
    if faults.is_empty() { Ok(()) } else { Err(faults.join("; ")) }
}

/// The calls of each method that any probe has counted in the life of the process.
pub fn calls(agent: &Agent, env: &Env, methods: &[MethodName]) -> Vec<u64> {
    let recorder = recording::up_to_date(agent, env);
    let counted = recorder.lifetime_calls();
    let id = |method: &MethodName| agent.methods.lock().find(&method.class, &method.name, &method.descriptor);
    methods.iter().map(|method| id(method).and_then(|id| counted.get(&id).copied()).unwrap_or(0)).collect()
}
