//! Writes the profile to its files, and somewhere else if that fails.

use super::agent::Agent;
use super::{build_sum, recording};
use crate::jvm::Env;
use crate::record::Recorder;
use crate::report::{Origins, Supertypes, assemble, read_source_maps};
use crate::session::Session;
use crate::support::{lock, say};
use pprof_native::own_descriptors::with_own_descriptors;
use pprof_options::Loader;
use pprof_profile::{Profile, View, holds_source, save_as, summary, terminal_safe};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::MutexGuard;

const SUMMARY_ROWS: usize = 15;

/// Writes to `files`, or to the session's own if there are none. Nothing is reset unless all were written.
pub fn dump(
    agent: &Agent,
    env: Option<&Env>,
    session: &Session,
    files: &[PathBuf],
    reset: bool,
) -> Result<(), String> {
    let files = if files.is_empty() { lock(&session.files).clone() } else { files.to_vec() };
    let (profile, recorder) = profile_for(agent, env, session, &files);
    if reset {
        // The lock is kept, or the samples taken meanwhile would be in neither profile.
        return save_all(&profile, &files, session).map(|()| recording::reset(agent, recorder));
    }
    drop(recorder);
    save_all(&profile, &files, session)
}

/// The profile so far, and the recorder that it was made from. The JVM is asked before the recorder is locked.
fn profile_for(
    agent: &Agent,
    env: Option<&Env>,
    session: &Session,
    files: &[PathBuf],
) -> (Profile, MutexGuard<'static, Recorder>) {
    agent.sampler.flush();
    let answers = env.map(|env| {
        read_source_maps(env, agent.methods, session.attached);
        let classes = agent.methods.lock().classes().cloned().collect();
        (Supertypes::read(env, agent.methods, files), Origins::read(env, &classes))
    });
    let recorder = recording::up_to_date(agent, env);
    find_never_called(agent, session, &recorder);
    let mut profile = assemble(session, &recorder, agent.methods, agent.probes);
    profile.run.mine = session.options.mine.iter().map(ToString::to_string).collect();
    if let Some((supertypes, origins)) = answers {
        supertypes.add_to(&mut profile);
        origins.add_to(&mut profile);
    }
    profile.mask_secrets();
    (profile, recorder)
}

fn find_never_called(agent: &Agent, session: &Session, recorder: &Recorder) {
    let (findings, methods) = (&mut *lock(&session.findings), agent.methods.lock());
    // The JDK's methods get their probes while some are running.
    let was_probed_from_start =
        |id| !findings.began_late && methods.get(id).is_some_and(|it| it.loader != Loader::Jdk);
    let probed = findings.probed.iter().copied().filter(|&id| was_probed_from_start(id));
    findings.never_called = probed.filter(|id| !recorder.lifetime_calls().contains_key(id)).collect();
}

fn view(session: &Session) -> View {
    View { no_source: session.options.no_source, ..View::default() }
}

fn save_all(profile: &Profile, files: &[PathBuf], session: &Session) -> Result<(), String> {
    let fault = |file: &PathBuf| Some(save(profile, file, &view(session)).err()?.to_string());
    let faults: Vec<_> = with_own_descriptors(|| files.iter().filter_map(fault).collect());
    if faults.is_empty() { Ok(()) } else { Err(faults.join("; ")) }
}

/// Rewrites the outputs while the program goes on.
pub fn write_quietly(agent: &Agent, env: &Env, session: &Session) -> Result<(), String> {
    dump(agent, Some(env), session, &[], false)
}

/// Writes the outputs for the last time. There is no second chance, so other directories are tried too.
pub fn write_last(agent: &Agent, env: Option<&Env>, session: &Session) -> Result<(), String> {
    let files = lock(&session.files).clone();
    let profile = profile_for(agent, env, session, &files).0;
    with_own_descriptors(|| save_last(&profile, &files, session))
}

fn save_last(profile: &Profile, files: &[PathBuf], session: &Session) -> Result<(), String> {
    let (options, view) = (&session.options, view(session));
    let sum = options.build.as_ref().and_then(|build| {
        let sum = build_sum::add(profile, build, &files[0]);
        sum.inspect_err(|fault| say(&format!("the build's other JVMs are missing from the profile: {fault}")))
            .ok()
    });
    let profile = sum.as_ref().map_or(profile, |(sum, _lock)| sum);
    let faults: Vec<_> = files.iter().filter_map(|file| save_somewhere(profile, file, &view).err()).collect();
    if options.files.is_empty() && !options.quiet || !faults.is_empty() && !session.attached {
        let _ = write!(std::io::stderr(), "{}", summary(profile, SUMMARY_ROWS));
    } else if !options.quiet && !session.attached {
        profile.notes.iter().for_each(|note| say(&terminal_safe(note)));
        for file in files.iter().filter(|file| holds_source(profile, file, &view)) {
            say(&format!(
                "{} holds the source of methods that ran, which source=off leaves out",
                file.display()
            ));
        }
    }
    if options.files.is_empty() && !options.quiet && faults.is_empty() {
        say(&format!("the whole profile is in {}", files[0].display()));
    }
    if faults.is_empty() { Ok(()) } else { Err(faults.join("; ")) }
}

fn save(profile: &Profile, file: &Path, view: &View) -> Result<(), pprof_profile::Error> {
    let spare =
        || pprof_native::launch::spare_path(file).is_some_and(|spare| save_as(profile, &spare, view).is_ok());
    save_as(profile, file, view).or_else(|fault| if spare() { Ok(()) } else { Err(fault) })
}

fn save_somewhere(profile: &Profile, file: &Path, view: &View) -> Result<(), String> {
    let Err(fault) = save(profile, file, view) else { return Ok(()) };
    let name =
        format!("pprof-{}-{}", profile.run.pid, file.file_name().unwrap_or_default().to_string_lossy());
    let directories = [
        Some(std::env::temp_dir()),
        std::env::current_dir().ok(),
        std::env::home_dir(),
        Some("/dev/shm".into()),
    ];
    let mut fallbacks = directories.into_iter().flatten().map(|directory| directory.join(&name));
    Err(match fallbacks.find(|fallback| save_as(profile, fallback, view).is_ok()) {
        Some(fallback) => format!("{fault}. The profile is in {} instead", fallback.display()),
        None => format!("{fault}. No other directory could be written to either"),
    })
}
