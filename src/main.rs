//! The `pprof-jvm` command. Each subcommand is a module with an `Args` and a `run`.

#[allow(dead_code)]
mod agent_flags;
mod agent_path;

use clap::{Parser, Subcommand};
use std::process::ExitCode;

/// Exact call counts and times for every method of a Java program, at nearly full speed.
#[derive(Parser)]
#[command(version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print the path of the agent library, for java -agentpath:PATH=OPTIONS
    AgentPath(agent_path::Args),
}

fn main() -> ExitCode {
    let outcome: anyhow::Result<ExitCode> = match Cli::parse().command {
        Command::AgentPath(args) => agent_path::run(args),
    };
    outcome.unwrap_or_else(|error| {
        anstream::eprintln!("pprof-jvm: {error:#}");
        ExitCode::FAILURE
    })
}
