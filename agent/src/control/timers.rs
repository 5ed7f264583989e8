//! What a session's options ask to have done later.

use super::agent::Agent;
use super::budget::Budget;
use super::{delivery, detach, recording};
use crate::jvm::Env;
use crate::session::Session;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

pub fn set(agent: &'static Agent, env: &Env, session: &Arc<Session>) -> Result<(), String> {
    let options = &session.options;
    if session.records_at_once() {
        time_the_end(agent, env, session)?;
    } else if !options.manual_start {
        agent.after(env, session, options.delay, move |env, session| start(agent, env, session))?;
    }
    if let Some(period) = options.every {
        write_every(agent, env, session, period)?;
    }
    options.budget.map_or(Ok(()), |share| Budget::new(agent, share).check_periodically(env, session))
}

/// Starts the recording later than the session began. Its `duration=` counts from here.
pub fn start(agent: &'static Agent, env: &Env, session: &Arc<Session>) -> Result<(), String> {
    recording::start(agent, env, session)?;
    time_the_end(agent, env, session)
}

fn time_the_end(agent: &'static Agent, env: &Env, session: &Arc<Session>) -> Result<(), String> {
    let Some(duration) = session.options.duration.filter(|_| !session.is_timed.load(Relaxed)) else {
        return Ok(());
    };
    agent.after(env, session, duration, |env, session| {
        session.is_timed.store(false, Relaxed);
        if session.attached {
            return detach::detach(agent, env);
        }
        recording::stop(agent, env);
        delivery::write_quietly(agent, env, session)
    })?;
    session.is_timed.store(true, Relaxed);
    Ok(())
}

fn write_every(
    agent: &'static Agent,
    env: &Env,
    session: &Arc<Session>,
    period: Duration,
) -> Result<(), String> {
    agent.after(env, session, period, move |env, session| {
        write_every(agent, env, session, period)?;
        delivery::write_quietly(agent, env, session)
    })
}
