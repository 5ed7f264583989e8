//! What a session's options ask to have done later.

use super::agent::Agent;
use super::budget::Budget;
use super::rewriting::Rewriting;
use super::{delivery, detach, periods, recording};
use crate::jvm::Env;
use crate::session::Session;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

pub fn set(agent: &'static Agent, env: &Env, session: &Arc<Session>) -> Result<(), String> {
    let options = &session.options;
    if session.records_at_once() {
        begin_periods(agent, env, session)?;
        time_the_end(agent, env, session)?;
    } else if !options.manual_start {
        agent.after(env, session, options.delay, move |env, session| start(agent, env, session))?;
    }
    if let Some(period) = options.every {
        Rewriting::new(agent, period).go_on(env, session)?;
    }
    options.budget.map_or(Ok(()), |share| Budget::new(agent, share).check_periodically(env, session))
}

/// Starts the recording later than the session began. Its `duration=` counts from here.
pub fn start(agent: &'static Agent, env: &Env, session: &Arc<Session>) -> Result<(), String> {
    recording::start(agent, env, session)?;
    begin_periods(agent, env, session)?;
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

/// The periods count from the first start of the recording.
fn begin_periods(agent: &'static Agent, env: &Env, session: &Arc<Session>) -> Result<(), String> {
    let length = session.options.period.filter(|_| !session.is_looping.swap(true, Relaxed));
    length.map_or(Ok(()), |length| end_period(agent, env, session, Instant::now() + length, length))
}

fn end_period(
    agent: &'static Agent,
    env: &Env,
    session: &Arc<Session>,
    due: Instant,
    length: Duration,
) -> Result<(), String> {
    agent.after(env, session, due - Instant::now(), move |env, session| {
        // Delays do not add up, and those of a machine that slept are not made up for.
        let next = if due.elapsed() < length / 2 { due } else { Instant::now() } + length;
        end_period(agent, env, session, next, length).map(|()| _ = periods::end(agent, Some(env), session))
    })
}
