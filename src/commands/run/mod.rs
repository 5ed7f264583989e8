//! `pprof-jvm run`: profiles a command.

mod auto;

use crate::agent_flags::{AgentFlags, PeriodFlags};
use crate::launch::{Destinations, once};
use crate::output::OutputFlags;
use crate::terminal::say;
use anyhow::Result;
use std::ffi::OsString;
use std::process::ExitCode;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run the command twice: count every call, then time it without probes in the most-called code
    #[arg(long, conflicts_with_all = ["budget", "period"])]
    auto: bool,
    /// Any command that starts JVMs: java, mvn test, a start script
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    periods: PeriodFlags,
    #[command(flatten)]
    flags: AgentFlags,
}

pub(crate) fn run(mut args: Args) -> Result<ExitCode> {
    args.flags.periods = args.periods;
    if args.flags.periods.period.is_some() {
        let patterns = args.flags.options(&args.output.output)?.file_patterns();
        let (flags, outputs) =
            (args.flags.settled(&patterns)?, Destinations::of_periods(&patterns, &args.output)?);
        (!flags.quiet).then(|| say!("each period goes to {}", patterns.join(" and ")));
        return once(args.command, &flags, &outputs);
    }
    let patterns = args.output.patterns(std::process::id(), if args.output.open { "html" } else { "txt" });
    let flags = args.flags.settled(&patterns)?;
    let outputs = Destinations::new(&patterns, &args.output)?;
    if args.auto {
        auto::run(args.command, flags, &outputs.for_amending())
    } else {
        once(args.command, &flags, &outputs)
    }
}
