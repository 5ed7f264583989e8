//! `pprof-jvm growth`: runs a command at several sizes, and tells how each method's work grows.

use super::GATE_FAILED;
use crate::agent_flags::AgentFlags;
use crate::launch::{Ending, Launcher};
use crate::terminal::{Rounds, print};
use anyhow::{Result, anyhow, bail, ensure};
use pprof_profile::{Growth, Order, Profile, format_count, terminal_safe};
use std::ffi::OsString;
use std::process::ExitCode;

const PLACEHOLDER: &str = "{}";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Three or more sizes of the input, such as 1000,2000,4000
    #[arg(long, required = true, value_delimiter = ',', value_parser = clap::value_parser!(u64).range(1..))]
    sizes: Vec<u64>,
    /// Exit with 3 if a method's work grows faster than this: linear, nlogn, quadratic, cubic, or a power
    #[arg(long, value_name = "ORDER")]
    fail_above: Option<Order>,
    /// How many methods to list
    #[arg(long, value_name = "ROWS", default_value_t = 15)]
    top: usize,
    /// Count only in these packages, classes or methods, and in java.util [default: all but the JDK]
    #[arg(long, value_name = "PATTERN")]
    include: Vec<String>,
    /// Count nothing in these
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
    /// Count only what runs under these methods
    #[arg(long, value_name = "METHOD")]
    root: Vec<String>,
    /// The command, with {} where the size goes
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let mut sizes = args.sizes;
    sizes.sort_unstable();
    sizes.dedup();
    ensure!(
        sizes.len() >= 3,
        "--sizes needs three different sizes to tell an order, as in --sizes 1000,2000,4000"
    );
    ensure!(
        args.command.iter().any(|word| word.to_str().is_some_and(|it| it.contains(PLACEHOLDER))),
        "the command has no {PLACEHOLDER}; put it where the size goes, as in java Main {PLACEHOLDER}"
    );
    let mut include = if args.include.is_empty() { vec!["*".into()] } else { args.include };
    // That is where a program's quadratic work most often hides.
    include.push("java.util".into());
    let (mode, exclude, root) = (Some("lines".into()), args.exclude, args.root);
    let flags = AgentFlags { mode, include, exclude, root, ..AgentFlags::default() }.settled(&[])?;

    let (mut runs, mut rounds) = (Vec::new(), Rounds::of(sizes.len()));
    for size in sizes {
        rounds.announce(&format!("size {}", format_count(size)));
        runs.push((size, profile_at(size, &args.command, &flags)?));
    }
    let growth = Growth::new(runs).map_err(|cause| anyhow!(cause))?;
    print(|out| growth.write_text(args.top, out))?;

    let Some(limit) = args.fail_above else { return Ok(ExitCode::SUCCESS) };
    let above = growth.above(limit);
    if above.is_empty() {
        ensure!(!growth.is_in_doubt(limit), "--fail-above cannot judge these sizes; give one more size");
        anstream::eprintln!("\nPassed: no method's work grows faster than {limit}.");
        return Ok(ExitCode::SUCCESS);
    }
    anstream::eprintln!("\nFailed: the work of these methods grows faster than {limit}.");
    above
        .iter()
        .take(args.top)
        .for_each(|(name, order)| anstream::eprintln!("  {}: {order}", terminal_safe(name)));
    Ok(GATE_FAILED.into())
}

fn profile_at(size: u64, command: &[OsString], flags: &AgentFlags) -> Result<Profile> {
    let sized = |word: &OsString| {
        word.to_str().map_or(word.clone(), |it| it.replace(PLACEHOLDER, &size.to_string()).into())
    };
    let mut launcher = Launcher::new(command.iter().map(sized).collect())?;
    let mut round = launcher.round(flags, None)?;
    let ending = launcher.interruption().unwrap_or(round.ending);
    if ending != Ending::SUCCESS {
        bail!("at size {size} the command ended with {ending}, so nothing is compared");
    }
    round.profile.take().ok_or_else(|| {
        anyhow!(
            "at size {size} no JVM wrote a profile; if the command hands its work to a daemon, turn that off"
        )
    })
}
