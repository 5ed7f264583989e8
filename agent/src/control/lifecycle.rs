//! The start of the JVM and of a session, and the start and end of threads.

use super::agent::Agent;
use super::{detach, in_flight, install, leaks, long_calls, recording, timers};
use crate::instrument::hook::Offered;
use crate::instrument::inlining;
use crate::jvm::tool::{self, Events};
use crate::jvm::{Env, Object, count_each_tlab_once};
use crate::probe::scopes::Context;
use crate::probe::{Probes, trust};
use crate::session::Session;
use crate::support::{lock, say};
use pprof_native::thread::OsThread;
use pprof_options::{Loader, Probe, mask_text};
use std::sync::Arc;

/// The JVM was started with `-agentpath`.
pub fn load(agent: &'static Agent, options: &str) -> Result<(), String> {
    if open(agent, options)? { Ok(tool::listen(Events::Start, true)?) } else { Ok(()) }
}

/// The JVM was started with `-javaagent`. It is where it would now tell an `-agentpath` that it has started.
pub fn load_started(agent: &'static Agent, env: &Env, options: &str) -> Result<(), String> {
    if open(agent, options)? {
        started(agent, env);
        catch_up(agent, env);
    }
    Ok(())
}

/// Gives probes to the classes that came before the jar's turn: those of earlier Java agents, or of a system loader.
fn catch_up(agent: &'static Agent, env: &Env) {
    let Some(session) = agent.session.get().filter(|session| session.needs_class_hook()) else { return };
    let probed = || lock(&session.findings).probed_methods;
    let before = probed();
    agent.instrumenter.retransform_selected(env, &session, |loader| loader != Loader::Jdk);
    if probed() > before {
        lock(&session.findings).began_late = true;
        session.note(
            "Some of the profiled classes were loaded before pprof-jvm.jar started, by an earlier Java agent or the \
             system loader, and their calls until then are missing. Name the jar first, or use -agentpath."
                .into(),
        );
    }
}

/// Opens the session that begins with the JVM. False if one is open, which these options then join.
fn open(agent: &'static Agent, options: &str) -> Result<bool, String> {
    pprof_native::launch::sign_in();
    let session = Session::new(options, false)?;
    if let Some(first) = agent.session.get() {
        join(&first, &session);
        return Ok(false);
    }
    count_each_tlab_once();
    if session.options.adjust_inlining {
        inlining::make_room_for_probes(session.options.mode);
    }
    recording::listen(agent, &session, true);
    agent.session.set(Some(session));
    [Events::DeathAndDumps, Events::Threads].into_iter().try_for_each(|events| tool::listen(events, true))?;
    agent.instrumenter.follow_class_loads().map(|()| true)
}

fn join(first: &Session, second: &Session) {
    if first.options.text != second.options.text {
        let options = mask_text(&first.options.text);
        let files = if first.options.period.is_some() { "" } else { ", with the files of both" };
        say(&format!("the agent is named twice: the first options ({options}) hold{files}"));
    }
    let mut files = lock(&first.files);
    let more: Vec<_> = lock(&second.files).iter().filter(|file| !files.contains(file)).cloned().collect();
    files.extend(more.into_iter().filter(|_| !second.options.files.is_empty()));
}

/// The bytes to define in place of the class's, if they are to change.
pub fn class_offered(agent: &Agent, env: &Env, class: &Offered) -> Option<Vec<u8>> {
    agent.instrumenter.offered(env, class, || agent.probes.is_installed() || install::at_start(agent, env))
}

/// The JVM has started, and `main` has not.
pub fn started(agent: &'static Agent, env: &Env) {
    let late = !agent.probes.is_installed();
    let Some(session) = install::at_start(agent, env).then(|| agent.session.get()).flatten() else { return };
    if !late {
        agent.threads.adopt_running(env);
        agent.probes.counter_pool.equip_all(env);
    }
    agent.probes.lend_holders();
    if session.options.filter.names_jdk() && session.options.mode.records_calls()
        || session.options.scopes.any()
    {
        agent.instrumenter.retransform_selected(env, &session, |loader| loader == Loader::Jdk);
        if late {
            // The time that this took is not the program's.
            recording::up_to_date(agent, env).reset();
        }
    }
    run(agent, env, &session).unwrap_or_else(|message| say(&message));
    *lock(&agent.starter) = Some(OsThread::current());
}

/// Starts a session in a running JVM.
pub fn begin(agent: &'static Agent, env: &Env, session: Arc<Session>) -> Result<(), String> {
    if let Some(running) = agent.session.get() {
        let options = mask_text(&running.options.text);
        return Err(format!(
            "this JVM is already being profiled (options: {options}); dump that profile, or detach first"
        ));
    }
    install::live(agent, env, session.options.probe == Probe::Portable)?;
    if !trust::suits(&session.options) {
        agent.probes.distrust(env);
    }
    long_calls::find(agent, env, &session);
    agent.probes.counter_pool.forget_refusals();
    if session.options.mode.records_calls() {
        agent.probes.counter_pool.equip_all(env);
    }
    recording::prepare(agent, env, &session);
    recording::listen(agent, &session, true);
    agent.session.set(Some(session.clone()));
    agent.instrumenter.follow_class_loads()?;
    agent.instrumenter.retransform_selected(env, &session, |_| true);
    agent.sampler.allocations.begin_session(env, &session);
    let started = if session.records_at_once() { recording::start(agent, env, &session) } else { Ok(()) };
    started.and_then(|()| run(agent, env, &session)).inspect_err(|_| detach::undo(agent, env, &session))
}

/// Starts the threads and timers that the options ask for.
fn run(agent: &'static Agent, env: &Env, session: &Arc<Session>) -> Result<(), String> {
    if session.options.mode.records_lines() {
        session.dispatch.follow(env);
    }
    agent.sampler.begin_session(env, session)?;
    if session.options.live {
        agent.probes.unobserved(env, || leaks::hear_of_exhaustion(env));
    }
    timers::set(agent, env, session)
}

pub fn thread_started(agent: &Agent, env: &Env, thread: &Object) {
    let (live, Probes { counter_pool, scopes, .. }) = (agent.threads.started(env, thread), agent.probes);
    counter_pool.thread_started(env, &live);
    if scopes.has_notes() {
        scopes.thread_started(env, thread, || counter_pool.current(env));
    }
    agent.sampler.thread_started(env, &live);
    // An agent that the user has named may want the JVM's sampler of allocations too, and so gets it first.
    let is_starter = lock(&agent.starter).take_if(|it| *it == live.os).is_some();
    if let Some(session) = is_starter.then(|| agent.session.get()).flatten() {
        agent.sampler.allocations.begin_session(env, &session);
    }
    agent.sampler.allocations.draw(env);
}

pub fn thread_ended(agent: &Agent, env: &Env) {
    let Some(thread) = agent.threads.find(OsThread::current()) else { return };
    thread.refresh_name(env);
    in_flight::thread_ending(agent, env, &thread);
    agent.sampler.thread_ended(&thread);
    agent
        .probes
        .counter_pool
        .of(&thread)
        .inspect(|counters| _ = agent.probes.scopes.exchange(env, counters, Context::default()));
    agent
        .probes
        .counter_pool
        .release(env, &thread, |counters| agent.recorder.lock().retire(&thread, counters));
    agent.threads.forget(env, &thread);
}
