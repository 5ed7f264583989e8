//! `attach --loop`. The JVM may have another user and another file system, so its periods are fetched as they end.

use crate::live::agent::Agent;
use crate::live::hotspot::Exited;
use crate::live::terminal::Interrupt;
use crate::terminal::say;
use anyhow::{Result, ensure};
use pprof_options::{Options, mask_text};
use pprof_profile::{PeriodFiles, View};
use std::time::{Duration, Instant};

const POLL: Duration = Duration::from_millis(50);

/// The agent's `keep=`, which bounds what piles up if this command is killed: ten periods, or a minute of them.
pub(super) fn waiting(period: Duration) -> String {
    (Duration::from_secs(60).div_duration_f64(period) as u64).max(10).to_string()
}

/// Goes on until the time is up, or until the user, the JVM's exit or another command ends the recording.
pub(super) fn fetch(agent: &Agent, asked: &Options, view: View, interrupt: &Interrupt) -> Result<()> {
    let (pid, patterns) = (agent.jvm.pid(), asked.file_patterns());
    (!asked.quiet).then(|| say!("each period goes to {}", patterns.join(" and ")));
    let (mut files, mut has_lost) = (PeriodFiles::new(patterns, pid, asked.keep, view), false);
    let mut fetch = || {
        let each = |period: Result<pprof_profile::Profile>| {
            let faults = period.map_or_else(
                |it| vec![it.to_string()],
                |mut period| {
                    period.run.options = mask_text(&asked.text);
                    files.write(&mut period).iter().map(ToString::to_string).collect()
                },
            );
            faults.iter().for_each(|fault| say!("{fault}"));
            has_lost |= !faults.is_empty();
        };
        agent.scratch.take_periods().map(each).count() > 0
    };
    let end = asked.duration.map(|it| Instant::now() + asked.delay + it);
    while end.is_none_or(|end| Instant::now() < end)
        && interrupt.sleep(POLL).is_ok()
        && agent.jvm.process.is_alive()
    {
        if fetch() && agent.is_attached().is_ok_and(|it| !it) {
            break;
        }
    }
    let detached = agent.detach();
    fetch();
    match detached {
        Err(error) if error.is::<Exited>() => say!("JVM {pid} has exited"),
        outcome => outcome?,
    }
    ensure!(!has_lost, "some periods were lost");
    Ok(())
}
