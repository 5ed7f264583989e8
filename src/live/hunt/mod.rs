//! `pprof-jvm hunt`: which thread burns the CPU, on which stack, and the proof.

mod bisect;
mod lab;
mod launch;
mod prove;
mod stacks;
mod threads;
mod unseen;

use super::agent::Agent;
use super::hotspot::{Jvm, Role};
use super::terminal::{Interrupt, percent, text};
use anstream::println;
use anyhow::{Context, Result, bail, ensure};
use launch::Launched;
use pprof_options::inspect::ThreadId;
use pprof_options::{glob_matches, parse_duration};
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::time::Duration;
use threads::Consumer;

/// The exit code of a hunt that ran well but has no suspect or, with `--prove`, no verdict.
const NO_RESULT: u8 = 3;
const SHORTEST_WINDOW: Duration = Duration::from_millis(100);
const LONGEST_WINDOW: Duration = Duration::from_secs(600);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The JVM, as `pprof-jvm ps` lists it
    #[arg(required_unless_present = "command", conflicts_with = "command")]
    pid: Option<u32>,
    /// Prove it by knocking out methods for a moment. This changes what the program does
    #[arg(long)]
    prove: bool,
    /// Prove without being asked
    #[arg(long, short, requires = "prove")]
    yes: bool,
    /// Look at the busiest thread with such a name, or at the one with this tid
    #[arg(long, value_name = "GLOB|TID")]
    thread: Option<String>,
    /// Look at this stack of step 2 instead of the most frequent
    #[arg(long, value_name = "NUMBER")]
    stack: Option<NonZeroUsize>,
    /// How long steps 1 and 2 each watch
    #[arg(long, value_name = "TIME", default_value = "1s", value_parser = parse_duration)]
    window: Duration,
    /// How long the JVM of COMMAND runs before the hunt begins
    #[arg(long, value_name = "TIME", default_value = "3s", value_parser = parse_duration, conflicts_with = "pid")]
    after: Duration,
    /// A program to start, hunt in, and then stop
    #[arg(last = true)]
    command: Vec<OsString>,
}

/// The thread under study.
struct Quarry<'a> {
    agent: &'a Agent<'a>,
    interrupt: &'a Interrupt,
    id: ThreadId,
    consumer: &'a Consumer,
    /// Every thread of step 1.
    consumers: &'a [Consumer],
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    ensure!((SHORTEST_WINDOW..=LONGEST_WINDOW).contains(&args.window), "--window takes 100ms to 10m");
    let interrupt = Interrupt::catch()?;
    let found = match args.pid {
        Some(pid) => hunt(&Jvm::find(pid)?, &args, &interrupt)?,
        None => {
            let will_ask = args.prove && !args.yes;
            let mut launched = Launched::start(&args.command, !will_ask)?;
            let found = hunt(&launched.busiest_jvm(args.after, &interrupt)?, &args, &interrupt)?;
            println!("\nStopping the command.");
            found
        }
    };
    Ok(if found { ExitCode::SUCCESS } else { ExitCode::from(NO_RESULT) })
}

fn hunt(jvm: &Jvm, args: &Args, interrupt: &Interrupt) -> Result<bool> {
    jvm.listen()?;
    println!("1. Which thread? CPU use in JVM {} now", jvm.pid());
    let consumers = threads::rank(jvm, args.window, interrupt)?;
    threads::show(&consumers);
    let inner_load = threads::jvm_as_consumer(&consumers);
    inner_load.iter().for_each(|sentence| println!("  {sentence}"));
    let (consumer, java) = choose(&consumers, args.thread.as_deref())?;
    if consumer.is_idle() && args.thread.is_none() {
        println!("  No Java thread is busy. For a load that comes in bursts, try a longer --window.");
        return Ok(inner_load.is_some() && !args.prove);
    }

    println!(
        "\n2. Which stack? Thread \"{}\" while it runs, innermost frame first",
        text(&consumer.thread.name)
    );
    let agent = Agent::reach(jvm)?;
    let id = ThreadId { java, native: consumer.thread.inner_tid };
    let stacks = stacks::sample(&agent, id, args.window, interrupt)?;
    if stacks.is_empty() {
        println!("  The thread was never seen running Java code: its load has ended, or comes in bursts.");
        println!("  Hunt again, perhaps with a longer --window.");
        return Ok(false);
    }
    let chosen = args.stack.map_or(0, |number| number.get() - 1);
    stacks::show(&stacks, chosen);
    if chosen >= stacks.len() {
        bail!("there is no stack {}; this thread has {}", chosen + 1, stacks.len());
    }
    let (suspect, share) = stacks::suspect(&stacks, chosen).context("the stack has no frames")?;
    println!("  Suspect: {}; the method is in {} of the samples.", suspect.name(), percent(share));
    if !args.prove {
        println!("\nNo code was changed. Samples can miss a small method that the suspect calls.");
        println!(
            "--prove tests the suspect by knocking it out for a moment, which changes what the program does."
        );
        return Ok(true);
    }

    println!("\n3. Prove it");
    let quarry = Quarry { agent: &agent, interrupt, id, consumer, consumers: &consumers };
    prove::run(&quarry, &stacks, args.stack.map(|_| chosen), args.yes)
}

/// The busiest Java thread that fits, and its Java id.
fn choose<'a>(consumers: &'a [Consumer], wanted: Option<&str>) -> Result<(&'a Consumer, u64)> {
    let fits = |consumer: &&Consumer| {
        wanted.is_none_or(|wanted| {
            glob_matches(wanted, &consumer.thread.name) || wanted == consumer.tid.to_string()
        })
    };
    let found = consumers.iter().filter(fits).find_map(|consumer| match consumer.thread.role {
        Role::Java(id) => Some((consumer, id)),
        _ => None,
    });
    found.with_context(|| {
        format!("no Java thread matches '{}'; give a name or a tid of step 1", text(wanted.unwrap_or("*")))
    })
}
