//! The `pprof-jvm` command. Each module imports only those that are declared after it.

mod commands;

mod live;

mod launch;

mod output;

mod inputs;

mod agent_flags;

mod embedded;

mod terminal;

use clap::{CommandFactory, Parser, Subcommand};
use commands::*;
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
    /// Run a build's tests, and fail if a change makes one of them do more work
    Gate(gate::Args),
    /// Run a command at several sizes, and tell how each method's work grows
    Growth(growth::Args),
    /// Add up the profiles of many JVMs
    Merge(merge::Args),
    /// List the running JVMs
    Ps(ps::Args),
    /// Sample a running JVM for a time, or count its calls too
    Attach(Box<attach::Args>),
    /// Take the profile so far from a JVM that has the agent
    Dump(dump::Args),
    /// End any recording and any knock-out in a running JVM, and take the profile
    Detach(detach::Args),
    /// Name the thread and the method that burn the CPU, and prove it
    Hunt(live::hunt::Args),
    /// Make a method of a running JVM return at once, for a time
    Knockout(knockout::Args),
    /// Print the path of the agent library, for java -agentpath:PATH=OPTIONS
    AgentPath(agent_path::Args),
    /// Write or install pprof-jvm.jar: the agent for java -javaagent, with its Java API
    Jar(jar::Args),
    /// Write the jar that lets a program start, stop and dump its own profile
    ApiJar(api_jar::Args),
    /// Profile a small built-in program
    Demo(demo::Args),
    /// Print the script that completes these commands in a shell
    Completions(completions::Args),
    /// Write the manual pages of these commands
    Manual(manual::Args),
    /// The process that `run` keeps beside its command
    #[command(hide = true)]
    WitnessSignals,
}

/// The definitions without the hidden commands, which the generators of completions would offer.
fn public_commands() -> clap::Command {
    let all = Cli::command();
    let public = all.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    let about = all.get_about().cloned().unwrap_or_default();
    let top = clap::Command::new(env!("CARGO_PKG_NAME")).version(env!("CARGO_PKG_VERSION"));
    top.about(about).subcommand_required(true).subcommands(public)
}

fn main() -> ExitCode {
    let outcome: anyhow::Result<ExitCode> = match Cli::parse().command {
        Command::Run(args) => run::run(args),
        Command::Timeline(args) => timeline::run(args),
        Command::Report(args) => report::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Gate(args) => gate::run(args),
        Command::Growth(args) => growth::run(args),
        Command::Merge(args) => merge::run(args),
        Command::Ps(args) => ps::run(args),
        Command::Attach(args) => attach::run(*args),
        Command::Dump(args) => dump::run(args),
        Command::Detach(args) => detach::run(args),
        Command::Hunt(args) => live::hunt::run(args),
        Command::Knockout(args) => knockout::run(args),
        Command::AgentPath(args) => agent_path::run(args),
        Command::Jar(args) => jar::run(args),
        Command::ApiJar(args) => api_jar::run(args),
        Command::Demo(args) => demo::run(args),
        Command::Completions(args) => completions::run(args, public_commands()),
        Command::Manual(args) => manual::run(args, public_commands()),
        Command::WitnessSignals => launch::testify(),
    };
    outcome.unwrap_or_else(|error| {
        anstream::eprintln!("pprof-jvm: {error:#}");
        ExitCode::FAILURE
    })
}
