//! Puts the probe class into the JVM, once.

use super::agent::Agent;
use super::recording;
use crate::jvm::Env;
use crate::jvm::tool::{self, Events};
use crate::support::say;

/// For a session that began with the JVM, whose recording begins here too. That is needed before the JVM has started
/// if the program has a system loader or a Java agent of its own.
pub fn at_start(agent: &Agent, env: &Env) -> bool {
    let (probes, _alone) = (agent.probes, agent.service.exclusive());
    let Some(session) = agent.session.get().filter(|_| !probes.is_installed()) else {
        return probes.is_installed();
    };
    let installed = probes.define_at_start(env, &session.options).and_then(|()| {
        recording::prepare(agent, env, &session);
        if session.records_at_once() { recording::start(agent, env, &session) } else { Ok(()) }
    });
    match &installed {
        Ok(()) => probes.set_installed(),
        Err(message) => {
            say(&format!("{message}. The program runs without this profiler."));
            agent.session.set(None);
        }
    }
    installed.is_ok()
}

/// In a JVM that is already running.
pub fn live(agent: &Agent, env: &Env, portable: bool) -> Result<(), String> {
    if !agent.probes.is_installed() {
        [Events::DeathAndDumps, Events::Threads].into_iter().try_for_each(|it| tool::listen(it, true))?;
        agent.probes.define_live(env, portable)?;
        agent.probes.set_installed();
    }
    Ok(())
}
