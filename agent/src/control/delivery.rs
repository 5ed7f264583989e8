//! Writes the profile to its files, and somewhere else if that fails.

use super::agent::Agent;
use super::{build_sum, periods, profiles, recording};
use crate::jvm::Env;
use crate::record::Recorder;
use crate::report::assemble;
use crate::session::Session;
use crate::support::{lock, said};
use pprof_native::own_descriptors::with_own_descriptors;
use pprof_profile::{Profile, Saved, View, save_as, summary, terminal_safe};
use std::io::Write;
use std::path::{Path, PathBuf};

const SUMMARY_ROWS: usize = 15;

/// Writes to `files`, or to the session's own if there are none. Nothing is reset unless all were written. With `loop=`,
/// a reset or a write to its own files ends the period.
pub fn dump(
    agent: &Agent,
    env: Option<&Env>,
    session: &Session,
    files: &[PathBuf],
    reset: bool,
) -> Result<(), String> {
    if session.options.period.is_some() && (reset || files.is_empty()) {
        let period = periods::end(agent, env, session).unwrap_or_else(|| so_far(agent, env, session, files));
        return save_all(&period, files, session);
    }
    let files = if files.is_empty() { lock(&session.files).clone() } else { files.to_vec() };
    if !reset {
        return save_all(&so_far(agent, env, session, &files), &files, session);
    }
    profiles::prepare(agent, env, session);
    env.inspect(|env| profiles::learn_all_classes(agent, env, &files));
    // The lock is kept, or the samples taken meanwhile would be in neither profile.
    let recorder = recording::up_to_date(agent, env);
    let mut profile = assembled(agent, session, &recorder);
    profiles::complete(agent, None, &mut profile, &files);
    save_all(&profile, &files, session).map(|()| recording::reset(agent, recorder))
}

fn so_far(agent: &Agent, env: Option<&Env>, session: &Session, files: &[PathBuf]) -> Profile {
    profiles::prepare(agent, env, session);
    let mut profile = assembled(agent, session, &recording::finished(agent, env));
    profiles::complete(agent, env, &mut profile, files);
    profile
}

fn assembled(agent: &Agent, session: &Session, recorder: &Recorder) -> Profile {
    let mut ending = recorder.ending();
    // A part of a period stands alone, so the calls that ran as it began are in doubt.
    if let Some(cut) = &recorder.recording.after {
        ending.doubts.starts = Default::default();
        ending.doubts.begin_at(cut);
    }
    assemble(session, (&recorder.recording, &ending), None, agent.methods, agent.probes)
}

fn save_all(profile: &Profile, files: &[PathBuf], session: &Session) -> Result<(), String> {
    let fault = |file: &PathBuf| Some(save(profile, file, &session.view()).err()?.to_string());
    let faults: Vec<_> = with_own_descriptors(|| files.iter().filter_map(fault).collect());
    if faults.is_empty() { Ok(()) } else { Err(faults.join("; ")) }
}

/// Rewrites the outputs while the program goes on.
pub fn write_quietly(agent: &Agent, env: &Env, session: &Session) -> Result<(), String> {
    dump(agent, Some(env), session, &[], false)
}

/// Writes the outputs for the last time. There is no second chance, so other directories are tried too.
pub fn write_last(agent: &Agent, env: Option<&Env>, session: &Session) -> Result<(), String> {
    if session.options.period.is_some() {
        periods::end(agent, env, session);
        return Ok(());
    }
    let files = lock(&session.files).clone();
    let profile = so_far(agent, env, session, &files);
    let mut told = String::new();
    let saved = with_own_descriptors(|| save_last(&profile, &files, session, &mut told));
    let _ = std::io::stderr().write_all(told.as_bytes());
    saved
}

/// `told` gets what is for stderr.
fn save_last(
    profile: &Profile,
    files: &[PathBuf],
    session: &Session,
    told: &mut String,
) -> Result<(), String> {
    let (options, view) = (&session.options, session.view());
    let sum = options.build.as_ref().and_then(|build| {
        let sum = build_sum::add(profile, build, &files[0]);
        sum.inspect_err(|fault| {
            *told += &said(&format!("the build's other JVMs are missing from the profile: {fault}"))
        })
        .ok()
    });
    let profile = sum.as_ref().map_or(profile, |(sum, _lock)| sum);
    let outcomes = Vec::from_iter(files.iter().map(|file| save_somewhere(profile, file, &view)));
    let faults = Vec::from_iter(outcomes.iter().filter_map(|it| it.clone().err()));
    if options.files.is_empty() && !options.quiet || !faults.is_empty() && !session.attached {
        *told += &summary(profile, SUMMARY_ROWS);
    } else if !options.quiet && !session.attached {
        profile.notes.iter().for_each(|note| *told += &said(&terminal_safe(note)));
        for (file, _) in files.iter().zip(&outcomes).filter(|it| it.1.as_ref().is_ok_and(|it| it.has_source))
        {
            *told += &said(&format!(
                "{} holds the source of methods that ran, which source=off leaves out",
                file.display()
            ));
        }
    }
    if options.files.is_empty() && !options.quiet && faults.is_empty() {
        *told += &said(&format!("the whole profile is in {}", files[0].display()));
    }
    if faults.is_empty() { Ok(()) } else { Err(faults.join("; ")) }
}

fn save(profile: &Profile, file: &Path, view: &View) -> Result<Saved, pprof_profile::Error> {
    let spare = || save_as(profile, &pprof_native::launch::spare_path(file)?, view).ok();
    save_as(profile, file, view).or_else(|fault| spare().ok_or(fault))
}

fn save_somewhere(profile: &Profile, file: &Path, view: &View) -> Result<Saved, String> {
    let fault = match save(profile, file, view) {
        Ok(saved) => return Ok(saved),
        Err(fault) => fault,
    };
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
