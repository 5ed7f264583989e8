//! Counters and knock-outs that last a set time. The agent ends them itself, so no dead command can leave one behind.

use super::methods::loaded_methods;
use crate::control::agent::Agent;
use crate::control::overriding;
use crate::instrument::overrides::{Action, Override};
use crate::jvm::Env;
use crate::support::{lock, say};
use pprof_options::MethodName;
use pprof_options::inspect::LONGEST_CHANGE_MS;
use pprof_profile::terminal_safe;
use std::time::Duration;

/// A restoration that fails, as it can when memory is short, is tried again.
const RETRY_AFTER: Duration = Duration::from_secs(1);
const RETRIES: u32 = 60;

/// Changes all of the methods or none, and returns the change's number.
pub fn begin(
    agent: &'static Agent,
    env: &Env,
    methods: &[MethodName],
    action: Action,
    millis: u64,
) -> Result<u64, String> {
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
        let is_taken = |other: &Override| other.action != Action::Count && other.method == *method;
        if action != Action::Count && lock(&agent.changes).in_force.values().flatten().any(is_taken) {
            return Err(format!(
                "{label} is already knocked out; wait until that ends, or run `pprof-jvm detach`"
            ));
        }
    }
    let overrides = methods.iter().map(|method| Override { method: method.clone(), action: action.clone() });
    let id = lock(&agent.changes).add(overrides.collect());
    let expire = move |env: &Env| _ = end(agent, env, id);
    let begun =
        apply(agent, env).and_then(|()| agent.service.after(env, Duration::from_millis(millis), expire));
    begun.map(|()| id).inspect_err(|_| expire(env))
}

/// Whether the change was still in force.
pub fn end(agent: &'static Agent, env: &Env, id: u64) -> Result<bool, String> {
    let Some(ended) = lock(&agent.changes).in_force.remove(&id) else { return Ok(false) };
    let Err(fault) = apply(agent, env) else { return Ok(true) };
    let message = format!("a method could not be restored, and the agent keeps trying: {fault}");
    say(&terminal_safe(&message));
    retry(agent, env, ended, RETRIES);
    Err(message)
}

pub fn end_all(agent: &'static Agent, env: &Env) -> Result<(), String> {
    let ids: Vec<_> = lock(&agent.changes).in_force.keys().copied().collect();
    let outcomes: Vec<_> = ids.into_iter().map(|id| end(agent, env, id).map(drop)).collect();
    outcomes.into_iter().collect()
}

pub fn knocked_out(agent: &Agent) -> Vec<MethodName> {
    let changes = lock(&agent.changes);
    let knockouts = changes.in_force.values().flatten().filter(|one| one.action != Action::Count);
    knockouts.map(|one| one.method.clone()).collect()
}

fn retry(agent: &'static Agent, env: &Env, ended: Vec<Override>, times: u32) {
    let _ = agent.service.after(env, RETRY_AFTER, move |env| {
        let failed =
            agent.instrumenter.retransform(env, &ended.iter().map(|one| one.method.class.clone()).collect());
        if !failed.is_empty() && times > 1 {
            retry(agent, env, ended, times - 1);
        }
    });
}

fn apply(agent: &'static Agent, env: &Env) -> Result<(), String> {
    let mut all: Vec<Override> = lock(&agent.changes).in_force.values().flatten().cloned().collect();
    // The first override of a method is the one that holds, and a knock-out counts too.
    all.sort_by_key(|one| one.action == Action::Count);
    overriding::replace(agent, env, all)
}
