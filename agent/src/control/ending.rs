//! The end of the JVM, whether it announces that or not.

use super::agent::Agent;
use super::{delivery, leaks, recording};
use crate::jvm::Env;
use crate::support::{guarded, say};
use std::sync::mpsc::channel;
use std::time::Duration;

/// Enough to write the largest profile. It bounds the wait for a lock that a crashed thread holds.
pub const LONGEST_DELAY: Duration = Duration::from_secs(30);

/// The JVM is ending, and its shutdown hooks have run.
pub fn announced(agent: &Agent, env: &Env) {
    // From JDK 26 on, mounts are no longer announced by now.
    if agent.probes.mounts.holders.has_lent() {
        agent.probes.distrust(env);
    }
    end_session(agent, Some(env));
    agent.probes.distrust(env);
}

/// The process is ending without a word from the JVM: it ran out of memory, or native code called `exit`. The
/// calling thread may be inside the JVM and holding up a safepoint, so the JVM is asked nothing.
pub fn abrupt(agent: &'static Agent) {
    if agent.session.get().is_none() {
        return;
    }
    let (working, ended) = channel::<()>();
    let writer = std::thread::Builder::new().spawn(move || {
        let _working = working;
        guarded(|| end_session(agent, None));
    });
    match writer {
        Ok(_) => _ = ended.recv_timeout(LONGEST_DELAY),
        Err(_) => end_session(agent, None),
    }
}

/// The JVM is stopped at a safepoint, and about to run a command that commonly kills it.
pub fn threatened(agent: &Agent) {
    if let Some(session) = agent.session.get().filter(|_| agent.probes.is_installed()) {
        leaks::heap_ran_out(agent);
        delivery::dump(agent, None, &session, &[], false).unwrap_or_else(|message| say(&message));
    }
}

fn end_session(agent: &Agent, env: Option<&Env>) {
    let _alone = agent.service.shut_down();
    if let Some(session) = agent.session.get().filter(|_| agent.probes.is_installed()) {
        env.map_or_else(|| leaks::ending_abruptly(agent), |env| leaks::settle_doubts(agent, env));
        recording::stop(agent, env);
        agent.session.set(None);
        agent.sampler.end_session();
        delivery::write_last(agent, env, &session).unwrap_or_else(|message| say(&message));
    }
}
