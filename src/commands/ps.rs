//! `pprof-jvm ps`: the JVMs that the user can attach to.

use crate::live::hotspot::Jvm;
use crate::live::terminal::text;
use anstream::{eprintln, println};
use anyhow::{Result, ensure};
use std::process::ExitCode;
use std::time::Duration;

const COMMAND_WIDTH: usize = 100;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Do not shorten long commands
    #[arg(long)]
    full: bool,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    ensure!(cfg!(target_os = "linux"), "JVMs can be listed only on Linux");
    let jvms = Jvm::all();
    if jvms.is_empty() {
        eprintln!("No JVM of yours is running. Under sudo, every user's are listed.");
        return Ok(ExitCode::SUCCESS);
    }
    println!("{:>8}  {:<10} {:>9} {:>9}  {:<10} COMMAND", "PID", "JAVA", "UP", "CPU TIME", "STATE");
    for jvm in jvms {
        let version = jvm.java_version().unwrap_or_else(|| "?".into());
        let mut command = text(&jvm.command());
        if let Some((at, _)) = command.char_indices().nth(COMMAND_WIDTH).filter(|_| !args.full) {
            command.replace_range(at.., "…");
        }
        println!(
            "{:>8}  {:<10} {:>9} {:>9}  {:<10} {command}",
            jvm.pid(),
            text(version.split('-').next().unwrap_or_default()),
            clock(jvm.process.age()),
            clock(jvm.process.cpu()),
            state(&jvm),
        );
    }
    Ok(ExitCode::SUCCESS)
}

fn state(jvm: &Jvm) -> &'static str {
    if jvm.process.is_stopped() {
        "stopped"
    } else if jvm.attach_is_disabled() {
        "no-attach"
    } else if jvm.loaded_agent().is_some() {
        "has-agent"
    } else {
        "-"
    }
}

fn clock(time: Duration) -> String {
    let seconds = time.as_secs();
    format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}
