//! `pprof-jvm agent-path`: puts the agent where a JVM can load it.

use crate::embedded::cache::extract;
use anyhow::Result;
use std::io::Write;
use std::process::ExitCode;

#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_: Args) -> Result<ExitCode> {
    writeln!(std::io::stdout(), "{}", extract()?.display())?;
    Ok(ExitCode::SUCCESS)
}
