//! `pprof-jvm dump`: the profile so far, from a JVM that is recording.

use crate::live::agent::Agent;
use crate::live::hotspot::{Jvm, pid_of};
use crate::output::{OutputFlags, Outputs};
use anyhow::{Result, ensure};
use std::process::ExitCode;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A JVM that has the agent: its pid, main class or jar, as `pprof-jvm ps` lists it
    jvm: String,
    #[command(flatten)]
    output: OutputFlags,
    /// Then forget what was recorded, so that the next profile starts here
    #[arg(long)]
    reset: bool,
    /// Say nothing unless something is wrong
    #[arg(long, short)]
    quiet: bool,
}

pub(crate) fn run(Args { jvm, output, reset, quiet }: Args) -> Result<ExitCode> {
    let pid = pid_of(&jvm)?;
    let outputs = Outputs::new(&output, pid)?;
    let jvm = Jvm::find(pid)?;
    let not_recording =
        format!("JVM {pid} is not being profiled; `pprof-jvm attach {pid}` records a profile");
    ensure!(jvm.loaded_agent().is_some(), not_recording);
    let agent = Agent::reach(&jvm)?;
    ensure!(agent.status()?.attached, not_recording);
    let profile = agent.dump(reset)?;
    drop(agent);
    outputs.deliver(&profile, quiet)?;
    Ok(ExitCode::SUCCESS)
}
