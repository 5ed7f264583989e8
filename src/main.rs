//! The `pprof-jvm` command. Each subcommand is a module with an `Args` and a `run`.

mod agent_flags;
mod agent_path;
mod api_jar;
mod auto;
mod demo;
mod diff;
mod launch;
mod merge;
mod open;
mod report;
mod run;
mod timeline;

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
    /// Profile a command: java, mvn test, a start script
    Run(run::Args),
    /// Record a timeline, repeating the command until the sampling interval suits it
    Timeline(timeline::Args),
    /// Show a stored profile, or write it in another format
    Report(report::Args),
    /// Show what changed between two profiles, and fail if calls grew too much
    Diff(diff::Args),
    /// Add up the profiles of many JVMs
    Merge(merge::Args),
    /// Print the path of the agent library, for java -agentpath:PATH=OPTIONS
    AgentPath(agent_path::Args),
    /// Write the jar that lets a program start, stop and dump its own profile
    ApiJar(api_jar::Args),
    /// Profile a small built-in program
    Demo(demo::Args),
}

fn main() -> ExitCode {
    let outcome: anyhow::Result<ExitCode> = match Cli::parse().command {
        Command::Run(args) => run::run(args),
        Command::Timeline(args) => timeline::run(args),
        Command::Report(args) => report::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Merge(args) => merge::run(args),
        Command::AgentPath(args) => agent_path::run(args),
        Command::ApiJar(args) => api_jar::run(args),
        Command::Demo(args) => demo::run(args),
    };
    outcome.unwrap_or_else(|error| {
        anstream::eprintln!("pprof-jvm: {error:#}");
        ExitCode::FAILURE
    })
}
