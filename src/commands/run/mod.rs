//! `pprof-jvm run`: profiles a command.

mod auto;

use crate::agent_flags::AgentFlags;
use crate::launch::{Destinations, once};
use crate::output::OutputFlags;
use anyhow::Result;
use std::ffi::OsString;
use std::process::ExitCode;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run the command twice: count every call, then time it without probes in the most-called code
    #[arg(long, conflicts_with = "budget")]
    auto: bool,
    /// Any command that starts JVMs: java, mvn test, a start script
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    flags: AgentFlags,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let patterns = args.output.patterns(std::process::id(), if args.output.open { "html" } else { "txt" });
    let flags = args.flags.settled(&patterns)?;
    let outputs = Destinations::new(&patterns, &args.output)?;
    if args.auto {
        auto::run(args.command, flags, &outputs.for_amending())
    } else {
        once(args.command, &flags, &outputs)
    }
}
