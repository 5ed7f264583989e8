//! `pprof-jvm detach`: ends any recording and any knock-out, whoever began them.

use crate::live::agent::Agent;
use crate::live::hotspot::{Jvm, pid_of};
use crate::live::scratch::{NoRoom, Scratch};
use crate::live::terminal::method_name;
use crate::output::{OutputFlags, Outputs};
use crate::terminal::Phase;
use anstream::eprintln;
use anyhow::{Context, Result};
use pprof_options::control::{Request, Status};
use pprof_profile::Profile;
use std::process::ExitCode;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A JVM that has the agent: its pid, main class or jar, as `pprof-jvm ps` lists it
    jvm: String,
    #[command(flatten)]
    output: OutputFlags,
    /// Say nothing unless something is wrong
    #[arg(long, short)]
    quiet: bool,
}

pub(crate) fn run(Args { jvm, output, quiet }: Args) -> Result<ExitCode> {
    let pid = pid_of(&jvm)?;
    let tell = |message: String| (!quiet).then(|| eprintln!("{message}"));
    let outputs = Outputs::new(&output, pid)?;
    let jvm = Jvm::find(pid)?;
    let Some(library) = jvm.loaded_agent() else {
        tell(format!("JVM {pid} has no agent, so there is nothing to end."));
        return Ok(ExitCode::SUCCESS);
    };
    let agent = match Agent::reach(&jvm) {
        Err(error) if error.is::<NoRoom>() => {
            // The verb needs no file, and the JVM answers when it has been carried out.
            jvm.load_agent(&library, "detach").context(error)?;
            eprintln!(
                "Ended any recording and any knock-out in JVM {pid}. Its temporary directories are full, so no \
                 profile could be fetched; its stderr says where it wrote one."
            );
            return Ok(ExitCode::SUCCESS);
        }
        reached => reached?,
    };

    let before = agent.status()?;
    let phase = Phase::begin((!quiet).then_some("Restoring the program"));
    let dumped = before.attached.then(|| last_profile(&agent));
    let ended = agent.ask::<Status>(&Request::Detach);
    drop((phase, agent));
    if ended.is_ok() {
        before.knocked_out.iter().for_each(|method| _ = tell(format!("Restored {}.", method_name(method))));
        if before.attached {
            tell(format!("Ended the recording in JVM {pid}."));
        } else if before.knocked_out.is_empty() {
            tell(format!("JVM {pid} has no recording and no knock-out."));
        }
    }

    let (orphans, of_periods): (Vec<_>, Vec<_>) =
        Scratch::orphans(&jvm).into_iter().partition(|it| it.periods().is_empty());
    for directory in of_periods.iter().map(|it| it.inside().display()) {
        tell(format!("An attach that was killed left its last periods in /proc/{pid}/root{directory}."));
    }
    let profile = match (dumped, orphans.first()) {
        (None, Some(orphan)) => {
            tell("An attach that was killed left this profile.".into());
            Some(orphan.read_profile())
        }
        (dumped, _) => dumped,
    };
    if let Some(profile) = profile.transpose()? {
        outputs.deliver(&profile, quiet)?;
        let is_delivered = |orphan: &Scratch| {
            orphan.read_profile().is_ok_and(|left| left.run.started_unix_ms == profile.run.started_unix_ms)
        };
        orphans.into_iter().filter(is_delivered).for_each(Scratch::remove);
    }
    ended.map(|_| ExitCode::SUCCESS)
}

fn last_profile(agent: &Agent) -> Result<Profile> {
    agent.ask::<Status>(&Request::Stop)?;
    agent.dump(false)
}
