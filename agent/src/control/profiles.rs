//! What is asked of the JVM for a profile, before and after it is assembled. The recorder is not locked meanwhile.

use super::agent::Agent;
use crate::jvm::Env;
use crate::report::{Classes, read_source_maps};
use crate::session::Session;
use crate::support::lock_within;
use pprof_profile::{Format, Profile};
use std::path::PathBuf;
use std::time::Duration;

pub fn prepare(agent: &Agent, env: Option<&Env>, session: &Session) {
    if let Some(env) = env {
        agent.sampler.flush();
        read_source_maps(env, agent.methods, session.attached);
    }
}

/// For a profile that is to be completed without `env`.
pub fn learn_all_classes(agent: &Agent, env: &Env, files: &[PathBuf]) {
    let all = agent.methods.lock().classes().collect();
    with_classes(agent, |it| it.learn(env, all, [are_stored(files), false]));
}

pub fn complete(agent: &Agent, env: Option<&Env>, profile: &mut Profile, files: &[PathBuf]) {
    with_classes(agent, |classes| classes.describe(profile, env, are_stored(files)));
    profile.mask_secrets();
}

/// Only a job that the JVM's end has given up waiting for can have them.
fn with_classes(agent: &Agent, work: impl FnOnce(&mut Classes)) {
    work(lock_within(&agent.classes, Duration::ZERO).as_deref_mut().unwrap_or(&mut Classes::default()));
}

/// Whether one can be asked questions later.
fn are_stored(files: &[PathBuf]) -> bool {
    files.iter().any(|it| matches!(Format::from_path(it), Ok(Format::Json | Format::JsonGz)))
}
