//! Serves requests from the command, from `jcmd` and from the Java API.

use crate::jvm::Env;
use crate::record::{self, recorder};
use crate::session::{self, Session};
use crate::{lifecycle, lock, output, say, service};
use pprof_options::control::{REPLY_FILE, REQUEST_FILE, Reply, Request, Status};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

pub const NO_SESSION: &str = "this JVM is not being profiled; attach to it first";

/// Held while a request or a timed job runs, so that they see each other whole.
pub fn exclusive() -> MutexGuard<'static, ()> {
    static EXCLUSIVE: Mutex<()> = Mutex::new(());
    lock(&EXCLUSIVE)
}

/// Serves a request that has nowhere to send a reply.
pub fn queue(env: &Env, request: Request) -> Result<(), String> {
    service::after(env, Duration::ZERO, move |env| {
        let tell = request == Request::Status;
        match serve(env, request) {
            Ok(status) if tell => say(&status.to_string()),
            Ok(_) => {}
            Err(message) => say(&message),
        }
    })
}

/// Serves the request in `directory`, and puts the reply there.
pub fn queue_directory(env: &Env, directory: PathBuf) -> Result<(), String> {
    let path = directory.join(REQUEST_FILE);
    let request =
        std::fs::read_to_string(&path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    service::after(env, Duration::ZERO, move |env| {
        let reply = reply_to(env, &request);
        // If the directory is gone, so is the command that wanted the reply.
        let _ = pprof_profile::save_with(&directory.join(REPLY_FILE), |out| out.write_all(reply.as_bytes()));
    })
}

/// Serves the Java API, on the program's own thread.
pub fn serve_json(env: &Env, request: &str) -> String {
    let _alone = exclusive();
    reply_to(env, request)
}

fn reply_to(env: &Env, request: &str) -> String {
    let request = serde_json::from_str(request).map_err(|error| {
        format!(
            "the agent in this JVM, version {}, does not know that request: {error}",
            env!("CARGO_PKG_VERSION")
        )
    });
    serde_json::to_string(&request.and_then(|request| serve(env, request))).unwrap_or_default()
}

fn serve(env: &Env, request: Request) -> Reply {
    let session = || session::current().ok_or(NO_SESSION);
    match request {
        Request::Attach { options } => lifecycle::begin(env, Session::new(&options, true)?)?,
        Request::Detach => lifecycle::detach(env)?,
        Request::Dump { files, reset } => {
            let session = session()?;
            output::dump(env, &session, &session::checked_files(&files, session.started_unix_ms)?, reset)?;
        }
        Request::Start { interval_ns } => {
            let session = session()?;
            if let Some(ns) = interval_ns {
                *lock(&session.interval) = Duration::from_nanos(ns.clamp(1000, 3_600_000_000_000));
            }
            session.start_recording(env)?;
        }
        Request::Stop => session()?.stop_recording(env),
        Request::Reset => session().map(|_| record::up_to_date(env).reset())?,
        Request::Status => {}
        Request::Inspect(inspection) => return crate::inspect::serve(env, inspection),
    }
    serde_json::to_value(status()).map_err(|error| error.to_string())
}

fn status() -> Status {
    let Some(session) = session::current() else { return Status::default() };
    let (probed_methods, interval) = (lock(&session.findings).probed_methods, *lock(&session.interval));
    let recorder = recorder();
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
    }
}
