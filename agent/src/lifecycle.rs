//! The agent's start and end: with the JVM's, or by an attach and a detach.

use crate::jvm::tool::{self, Events};
use crate::jvm::{Env, flags::Flags};
use crate::probe::{roots, shim, trust, workers};
use crate::record::recorder;
use crate::session::{self, Session};
use crate::{control, lock, output, retransform, say, service};
use pprof_options::control::{Invocation, Request};
use pprof_options::{Mode, Probe};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, Mutex};

static INSTALLED: AtomicBool = AtomicBool::new(false);

/// Whether probes have a class to call.
pub fn is_installed() -> bool {
    INSTALLED.load(Acquire)
}

/// The JVM was started with `-agentpath`.
pub fn load(options: &str) -> Result<(), String> {
    pprof_native::launch::sign_in();
    let session = Session::new(options, false)?;
    if let Some(first) = session::current() {
        if first.options.text != session.options.text {
            say(&format!(
                "the agent is named twice: the first options ({}) hold, with the files of both",
                first.options.text
            ));
        }
        let mut files = lock(&first.files);
        let more: Vec<_> =
            lock(&session.files).iter().filter(|file| !files.contains(file)).cloned().collect();
        files.extend(more.into_iter().filter(|_| !session.options.files.is_empty()));
        return Ok(());
    }
    if session.options.adjust_inlining {
        make_room_for_probes(session.options.mode);
    }
    session.listen(true);
    session::set_current(Some(session));
    [Events::StartAndDeath, Events::Threads, Events::ClassLoads]
        .into_iter()
        .try_for_each(|events| tool::listen(events, true))?;
    Ok(())
}

/// HotSpot inlines by size, so its limits grow by what probes add. Only hot calls get room for a whole frame: the
/// limits hold for the JDK's methods too, and more inlining costs more in compiling than it saves.
fn make_room_for_probes(mode: Mode) {
    const COUNTER_BYTES: i32 = 6;
    let Some(flags) = Flags::find() else { return };
    for name in ["MaxInlineSize", "C1MaxInlineSize", "MaxTrivialSize", "C1MaxTrivialSize"] {
        flags.adjust(name, |size| size + COUNTER_BYTES);
    }
    let (bytes, stack_slots) = if mode == Mode::Count { (COUNTER_BYTES, 0) } else { (20, 4) };
    flags.adjust("FreqInlineSize", |size| size + bytes);
    flags.adjust("C1InlineStackLimit", |slots| slots + stack_slots);
}

/// Defines the probe class for a session that began with the JVM. That is needed before the JVM has started if
/// the program has a system loader or a Java agent of its own.
pub fn install_at_start(env: &Env) -> bool {
    static INSTALLING: Mutex<()> = Mutex::new(());
    let _installing = lock(&INSTALLING);
    let Some(session) = session::current().filter(|_| !is_installed()) else { return is_installed() };
    let installed = shim::define(env, session.options.probe == Probe::Portable).and_then(|()| {
        workers::direct_known_threads(env);
        if workers::adopt_running_threads(env) {
            trust::consider(&session.options);
        }
        shim::link(env)?;
        session.prepare(env);
        if session.records_at_once() { session.start_recording(env) } else { Ok(()) }
    });
    if let Err(message) = &installed {
        say(&format!("{message}. The program runs without this profiler."));
        session::set_current(None);
    }
    INSTALLED.store(installed.is_ok(), Release);
    installed.is_ok()
}

/// The JVM has started, and `main` has not.
pub fn started(env: &Env) {
    let late = !is_installed();
    let Some(session) = install_at_start(env).then(session::current).flatten() else { return };
    if !late {
        workers::adopt_running_threads(env);
    }
    if session.options.filter.names_jdk() {
        retransform::selected_by(env, &session, |loader| loader == pprof_options::Loader::Jdk);
        if late {
            // The time that this took is not the program's.
            crate::record::up_to_date(env).reset();
        }
    }
    session.run(env).unwrap_or_else(|message| say(&message));
}

/// The JVM is ending, and its shutdown hooks have run.
pub fn ending(env: &Env) {
    let _alone = control::exclusive();
    service::shut_down();
    if let Some(session) = session::current().filter(|_| is_installed()) {
        session.stop_recording(env);
        session::set_current(None);
        output::write_last(env, &session).unwrap_or_else(|message| say(&message));
    }
}

pub fn thread_ended(env: &Env) {
    workers::release_current(env, |worker| recorder().retire(worker));
}

/// `jcmd PID JVMTI.data_dump`, which SIGQUIT also causes.
pub fn dump_requested(env: &Env) {
    if session::current().is_some() {
        control::queue(env, Request::Dump { files: Vec::new(), reset: false })
            .unwrap_or_else(|message| say(&message));
    }
}

/// The library was loaded into a running JVM, perhaps not for the first time.
pub fn attach(env: &Env, text: &str) -> Result<(), String> {
    match Invocation::parse(text).map_err(|error| error.to_string())? {
        Invocation::Control(directory) => control::queue_directory(env, directory),
        Invocation::Request(request) => {
            if let Request::Attach { options } = &request {
                Session::new(options, true)?;
            }
            control::queue(env, request)
        }
    }
}

/// Defines the probe class in a JVM that is already running, if that has not been done.
pub fn install_live(env: &Env, portable: bool) -> Result<(), String> {
    if is_installed() {
        return Ok(());
    }
    shim::define(env, portable)?;
    [Events::StartAndDeath, Events::Threads].into_iter().try_for_each(|events| tool::listen(events, true))?;
    workers::adopt_running_threads(env);
    shim::wait_for_natives(env)?;
    shim::link(env)?;
    INSTALLED.store(true, Release);
    Ok(())
}

/// Starts a session in a running JVM.
pub fn begin(env: &Env, session: Arc<Session>) -> Result<(), String> {
    if let Some(running) = session::current() {
        let options = &running.options.text;
        return Err(format!(
            "this JVM is already being profiled (options: {options}); dump that profile, or detach first"
        ));
    }
    install_live(env, session.options.probe == Probe::Portable)?;
    session.prepare(env);
    session.listen(true);
    session::set_current(Some(session.clone()));
    retransform::follow_class_loads()?;
    retransform::selected_by(env, &session, |_| true);
    let started = if session.records_at_once() { session.start_recording(env) } else { Ok(()) };
    started.and_then(|()| session.run(env)).inspect_err(|_| end(env, &session))
}

/// Writes the outputs and takes the probes out.
pub fn detach(env: &Env) -> Result<(), String> {
    let session = session::current().ok_or(control::NO_SESSION)?;
    session.stop_recording(env);
    let written = output::write_last(env, &session);
    end(env, &session);
    written
}

fn end(env: &Env, session: &Session) {
    session.stop_recording(env);
    session::set_current(None);
    retransform::changed_classes(env);
    let _ = retransform::follow_class_loads();
    session.listen(false);
    roots::enforce(env, None);
    recorder().reset();
}
