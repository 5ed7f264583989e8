//! Serves requests from the command, from `jcmd` and from the Java API.

use super::agent::Agent;
use super::detach::{self, NO_SESSION};
use super::{delivery, inspect, lifecycle, mailbox, periods, recording, timers};
use crate::jvm::Env;
use crate::session::{self, Session};
use crate::support::{lock, say};
use pprof_native::own_descriptors::with_own_descriptors;
use pprof_options::control::{Invocation, REPLY_FILE, REQUEST_FILE, Reply, Request, Status};
use std::path::PathBuf;
use std::time::Duration;

/// `jcmd PID JVMTI.data_dump`, which SIGQUIT also causes, and with which a command announces a waiting request.
pub fn dump_requested(agent: &'static Agent, env: &Env) {
    let queued = match mailbox::take() {
        Some(directory) => queue_directory(agent, env, directory),
        None if agent.session.get().is_none() => Ok(()),
        None => queue(agent, env, Request::Dump { files: Vec::new(), reset: false }),
    };
    queued.unwrap_or_else(|message| say(&message));
}

/// The library was loaded into a running JVM, perhaps not for the first time.
pub fn loaded_live(agent: &'static Agent, env: &Env, text: &str) -> Result<(), String> {
    match Invocation::parse(text).map_err(|error| error.to_string())? {
        Invocation::Control(directory) => queue_directory(agent, env, directory),
        // When the JVM answers, the program is restored: no file is needed to tell that.
        Invocation::Request(Request::Detach) => {
            let _alone = agent.service.exclusive();
            end_everything(agent, env).unwrap_or_else(|message| say(&message));
            Ok(())
        }
        Invocation::Request(request) => {
            if let Request::Attach { options } = &request {
                Session::new(options, true)?;
            }
            queue(agent, env, request)
        }
    }
}

/// Serves a request that has nowhere to send a reply.
fn queue(agent: &'static Agent, env: &Env, request: Request) -> Result<(), String> {
    agent.service.soon(env, move |env| {
        let tell = request == Request::Status;
        match serve(agent, env, request) {
            Ok(status) if tell => say(&status.to_string()),
            Ok(_) => {}
            Err(message) => say(&message),
        }
    })
}

/// Serves the request in `directory`, and puts the reply there.
fn queue_directory(agent: &'static Agent, env: &Env, directory: PathBuf) -> Result<(), String> {
    let path = directory.join(REQUEST_FILE);
    let request =
        std::fs::read_to_string(&path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    agent.service.soon(env, move |env| {
        let reply = reply_to(agent, env, &request);
        // If the directory is gone, so is the command that wanted the reply.
        let _ = pprof_profile::save_with(&directory.join(REPLY_FILE), |out| out.write_all(reply.as_bytes()));
    })
}

/// Serves the Java API, on the program's own thread.
pub fn serve_json(agent: &'static Agent, env: &Env, request: &str) -> String {
    let _alone = agent.service.exclusive();
    reply_to(agent, env, request)
}

fn reply_to(agent: &'static Agent, env: &Env, request: &str) -> String {
    let request = serde_json::from_str(request).map_err(|error| {
        format!(
            "the agent in this JVM, version {}, does not know that request: {error}",
            env!("CARGO_PKG_VERSION")
        )
    });
    serde_json::to_string(&request.and_then(|request| serve(agent, env, request))).unwrap_or_default()
}

fn serve(agent: &'static Agent, env: &Env, request: Request) -> Reply {
    let session = || agent.session.get().ok_or(NO_SESSION);
    match request {
        Request::Attach { options } => lifecycle::begin(agent, env, Session::new(&options, true)?)?,
        Request::Detach => end_everything(agent, env)?,
        Request::EndSession { session: meant } => {
            if session().is_ok_and(|session| session.started_unix_ms == meant) {
                detach::detach(agent, env)?;
            }
        }
        Request::Dump { files, reset } => {
            let session = session()?;
            let files = with_own_descriptors(|| session::checked_files(&files, session.started_unix_ms))?;
            delivery::dump(agent, Some(env), &session, &files, reset)?;
        }
        Request::Start { interval_ns } => {
            let session = session()?;
            if let Some(ns) = interval_ns {
                *lock(&session.interval) = Duration::from_nanos(ns.clamp(1000, 3_600_000_000_000));
            }
            timers::start(agent, env, &session)?;
        }
        Request::Stop => session().map(|_| recording::stop(agent, env))?,
        Request::Reset => match session()? {
            session if session.options.period.is_some() => _ = periods::end(agent, Some(env), &session),
            _ => recording::reset(agent, recording::up_to_date(agent, env)),
        },
        Request::Status => {}
        Request::Inspect(inspection) => return inspect::serve(agent, env, inspection),
    }
    serde_json::to_value(status(agent)).map_err(|error| error.to_string())
}

fn end_everything(agent: &'static Agent, env: &Env) -> Result<(), String> {
    let restored = inspect::changes::end_all(agent, env);
    if agent.session.get().is_some() {
        return restored.and(detach::detach(agent, env));
    }
    // An earlier restoration may have failed.
    agent.instrumenter.retransform_changed(env);
    restored
}

fn status(agent: &Agent) -> Status {
    let knocked_out = inspect::changes::knocked_out(agent);
    let Some(session) = agent.session.get() else { return Status { knocked_out, ..Status::default() } };
    let (probed_methods, interval) = (lock(&session.findings).probed_methods, *lock(&session.interval));
    let recorder = agent.recorder.lock();
    let timeline = &recorder.recording.timeline;
    Status {
        attached: true,
        recording: recorder.is_recording(),
        probed_methods,
        recorded_ns: recorder.recorded().as_nanos() as u64,
        interval_ns: interval.as_nanos() as u64,
        timeline_interval_ns: timeline.step_ns.unwrap_or(recorder.recording.interval_ns()),
        timeline_slots: timeline.slots,
        timeline_slots_used: timeline.slots_used,
        timeline_thinned: timeline.thinned,
        session: session.started_unix_ms,
        knocked_out,
    }
}
