//! `loop=`: ends one period and begins the next in one step, so that whatever is counted is in just one.

use super::agent::Agent;
use super::{profiles, recording};
use crate::jvm::Env;
use crate::report::{PeriodLines, assemble};
use crate::session::Session;
use crate::support::{lock, lock_within, say, unix_ms};
use pprof_native::launch::own_pattern;
use pprof_native::own_descriptors::with_own_descriptors;
use pprof_profile::{PeriodFiles, Profile};
use std::time::Duration;

/// How long the JVM's end waits for a period that is being written, as it does for the last.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Periods {
    files: PeriodFiles,
    recording: u64,
    ended: u64,
    lines: PeriodLines,
}

impl Periods {
    fn new(session: &Session) -> Self {
        let patterns = session.options.file_patterns().iter().map(|it| own_pattern(it)).collect();
        let files = PeriodFiles::new(patterns, std::process::id(), session.options.keep, session.view());
        // JavaScript's numbers hold 53 bits.
        Self { files, recording: fastrand::u64(1..1 << 53), ended: 0, lines: PeriodLines::default() }
    }
}

/// Writes the period to its files, and returns it. `None` if nothing has been recorded since the last.
pub fn end(agent: &Agent, env: Option<&Env>, session: &Session) -> Option<Profile> {
    let mut periods = lock_within(&agent.periods, env.map_or(Duration::ZERO, |_| PATIENCE))?;
    let Periods { files, recording, ended, lines } = periods.get_or_insert_with(|| Periods::new(session));
    profiles::prepare(agent, env, session);
    let mut recorder = recording::finished(agent, env);
    (!recorder.recorded().is_zero()).then_some(())?;
    let (ending, mut period, ended_unix_ms) = (recorder.ending(), recorder.next_period(), unix_ms());
    agent.probes.scopes.begin_period();
    drop(recorder);
    agent.sampler.restart_pace();

    *ended += 1;
    let number = *ended;
    let numbers = pprof_profile::Periods {
        recording: *recording,
        first: number,
        last: number,
        count: 1,
        ended_unix_ms,
    };
    lines.add_earlier(&mut period, agent.probes);
    let mut profile =
        assemble(session, (&period, &ending), Some((numbers, lines)), agent.methods, agent.probes);
    drop((period, ending));
    let paths = lock(&session.files).clone();
    profiles::complete(agent, env, &mut profile, &paths);
    for fault in with_own_descriptors(|| files.write(&mut profile)) {
        say(&format!("{fault}. Periods are lost until one can be written"));
    }
    Some(profile)
}
