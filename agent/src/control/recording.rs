//! Readies, starts and stops a session's recording.

use super::agent::Agent;
use super::in_flight;
use crate::jvm::Env;
use crate::jvm::tool::{self, Events};
use crate::probe::edges;
use crate::probe::exact::calibration;
use crate::record::Recorder;
use crate::session::Session;
use crate::support::lock;
use std::sync::MutexGuard;
use std::sync::atomic::Ordering::Relaxed;

/// The recorder, with everything in it that the live threads have done so far. Recording may begin or end there.
/// There is no `env` when the JVM can no longer be asked.
pub fn up_to_date<'e>(agent: &Agent, env: impl Into<Option<&'e Env>>) -> MutexGuard<'static, Recorder> {
    let env = env.into();
    let cut = in_flight::lines_session(agent).map(|session| {
        let threads = collected(agent, env).begin_cut();
        match env {
            Some(env) => in_flight::look(agent, env, &session, &threads),
            None => in_flight::unknown(agent, threads.len()),
        }
    });
    let mut recorder = collected(agent, env);
    recorder.end_cut(cut.unwrap_or_default());
    recorder
}

/// The same for a profile, to which nothing is added once the recording has stopped.
pub fn finished(agent: &Agent, env: Option<&Env>) -> MutexGuard<'static, Recorder> {
    let stopped = Some(agent.recorder.lock()).filter(|it| !it.is_recording());
    stopped.unwrap_or_else(|| up_to_date(agent, env))
}

/// The same, for a caller that only reads calls. It stops no thread.
pub fn collected<'e>(agent: &Agent, env: impl Into<Option<&'e Env>>) -> MutexGuard<'static, Recorder> {
    let env = env.into();
    // A thread that starts or ends waits for the recorder, so that is locked for one thread at a time.
    for thread in agent.threads.all() {
        env.inspect(|env| thread.refresh_name(env));
        agent.recorder.lock().collect_thread(&thread);
    }
    agent.sampler.flush();
    let mut recorder = agent.recorder.lock();
    recorder.collect_rest();
    recorder
}

/// Readies the probes' side. It works before the JVM has finished starting.
pub fn prepare(agent: &Agent, env: &Env, session: &Session) {
    let (options, probes) = (&session.options, agent.probes);
    probes.roots.enforce(env, None);
    if options.mode.records_edges() {
        edges::make_table(env, probes.shim);
    }
    if options.mode.records_durations() {
        probes
            .counter_pool
            .current(env)
            .inspect(|counters| calibration::calibrate(env, probes.shim, counters));
    }
    probes.roots.enforce(env, (!options.roots.is_empty()).then_some(options.mode));
    probes.scopes.configure(options);
    agent.seams.set_on(true);
    up_to_date(agent, env).configure(options);
}

/// Turns on the events that this session needs beyond class loads and threads, or off again.
pub fn listen(agent: &Agent, session: &Session, on: bool) {
    let options = &session.options;
    if options.mode.records_samples() {
        // A JVM without these events still gives a profile, only without its pauses.
        let _ = tool::listen(Events::GarbageCollections, on);
    }
    let has_root_probes = !options.roots.is_empty() && options.mode.records_calls();
    if !on && session.follows_mounts.is_completed() {
        agent.probes.mounts.follow(false);
    } else if on && (options.mode.records_edges() || has_root_probes || options.scopes.any()) {
        follow_virtual_threads(agent, session);
    }
}

/// For the Java API, which a session without `scope=` hears of only when it is first used.
pub fn follow_tasks(agent: &Agent, env: &Env, session: &Session) {
    follow_virtual_threads(agent, session);
    if !session.options.scopes.any() {
        session.follows_tasks.call_once(|| {
            session.uses_api.store(true, Relaxed);
            agent.instrumenter.add_seams(env, session);
        });
    }
}

/// From now until the session ends.
pub fn follow_virtual_threads(agent: &Agent, session: &Session) {
    session.follows_mounts.call_once(|| {
        if !agent.probes.mounts.follow(true) && tool::facts().java_version >= 21 {
            session.note("This JVM does not tell when virtual threads move: their calls are exact, but their callers and scopes may be wrong.".into());
        }
    });
}

/// Forgets what `recorder` has collected.
pub fn reset(agent: &Agent, mut recorder: MutexGuard<Recorder>) {
    recorder.reset();
    agent.probes.scopes.reset();
    drop(recorder);
    agent.sampler.restart_pace();
}

pub fn start(agent: &Agent, env: &Env, session: &Session) -> Result<(), String> {
    if !agent.recorder.lock().is_recording() {
        // Collecting while stopped drops the calls made since.
        let mut recorder = up_to_date(agent, env);
        if recorder.recorded().is_zero() {
            agent.probes.scopes.reset();
        }
        recorder.start();
    }
    agent.sampler.set_interval(session.options.mode.records_samples().then(|| *lock(&session.interval)));
    agent.sampler.allocations.set_recording(Some(env), true);
    Ok(())
}

pub fn stop<'e>(agent: &Agent, env: impl Into<Option<&'e Env>>) {
    let env = env.into();
    agent.sampler.allocations.set_recording(env, false);
    up_to_date(agent, env).stop();
    agent.sampler.set_interval(None);
}
