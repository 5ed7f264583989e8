//! `pprof-jvm demo`: profiles a small program that the command carries.

use crate::agent_flags::AgentFlags;
use crate::launch::{Destinations, once};
use crate::output::OutputFlags;
use crate::terminal::say;
use anyhow::{Context, Result};
use std::env;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

const JAR: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/demo.jar"));

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    flags: AgentFlags,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let patterns = args.output.patterns(std::process::id(), "html");
    let flags = args.flags.settled(&patterns)?;
    let outputs = Destinations::new(&patterns, &args.output)?;
    let java =
        find_java().context("the demo needs Java 8 or later: put java on the PATH, or set JAVA_HOME")?;
    let mut jar = tempfile::Builder::new().prefix("pprof-demo-").suffix(".jar").tempfile()?;
    jar.write_all(JAR).context("cannot write the demo to the temporary directory")?;
    if !flags.quiet {
        say!("profiling a small shop that prices its orders. One of its methods does needless work: which?");
    }
    let command = vec![java.into(), "-cp".into(), jar.path().into(), "demo.Shop".into()];
    once(command, &flags, &outputs)
}

fn find_java() -> Option<PathBuf> {
    let home =
        env::var_os("JAVA_HOME").filter(|home| !home.is_empty()).map(|home| PathBuf::from(home).join("bin"));
    let path = env::var_os("PATH").unwrap_or_default();
    let directories = home.into_iter().chain(env::split_paths(&path));
    directories.map(|directory| directory.join("java")).find(|java| java.is_file())
}
