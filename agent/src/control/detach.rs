//! Ends a session while the JVM goes on.

use super::agent::Agent;
use super::{delivery, leaks, recording};
use crate::jvm::Env;
use crate::session::Session;
use crate::support::lock;

pub const NO_SESSION: &str = "this JVM is not being profiled; attach to it first";

/// Writes the outputs and takes the probes out.
pub fn detach(agent: &Agent, env: &Env) -> Result<(), String> {
    let session = agent.session.get().ok_or(NO_SESSION)?;
    recording::stop(agent, env);
    let written = delivery::write_last(agent, Some(env), &session);
    undo(agent, env, &session);
    written
}

pub fn undo(agent: &Agent, env: &Env, session: &Session) {
    recording::stop(agent, env);
    agent.session.set(None);
    agent.sampler.end_session();
    agent.sampler.allocations.end_session(env);
    agent.instrumenter.retransform_changed(env);
    let _ = agent.instrumenter.follow_class_loads();
    recording::listen(agent, session, false);
    agent.seams.set_on(false);
    agent.probes.scopes.forget_notes();
    agent.probes.roots.enforce(env, None);
    agent.recorder.lock().reset();
    (*lock(&agent.classes), *lock(&agent.periods)) = Default::default();
    leaks::end_session(env);
}
