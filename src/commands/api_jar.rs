//! `pprof-jvm api-jar`: writes out the Java API.

use crate::embedded::jar::API;
use anyhow::Result;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Where to write the jar
    #[arg(short, long, value_name = "FILE", default_value = "pprof-api.jar")]
    output: PathBuf,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    pprof_profile::save_with(&args.output, |out| out.write_all(API))?;
    writeln!(std::io::stdout(), "{}", args.output.display())?;
    Ok(ExitCode::SUCCESS)
}
