//! `pprof-jvm hunt`: which threads burn the CPU or wait, on which stack, and the proof.

mod lab;
mod launch;
mod listing;
mod load;
mod meter;
mod pools;
mod prove;
mod samples;
mod search;
mod stacks;
mod study;
mod threads;

use super::agent::Agent;
use super::hotspot::{Jvm, Role};
use super::terminal::{Interrupt, percent, text};
use anstream::println;
use anyhow::{Context, Result, ensure};
use launch::Launched;
use meter::Target;
use pools::{Pool, Time};
use pprof_options::{glob_matches, parse_duration};
use samples::Samples;
use stacks::Stack;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::time::Duration;

/// The exit code of a hunt that ran well but has no suspect or, with `--prove`, no verdict.
const NO_RESULT: u8 = 3;
const SHORTEST_WINDOW: Duration = Duration::from_millis(100);
const LONGEST_WINDOW: Duration = Duration::from_secs(600);
const COARSE: &str = "The JIT compiled this code before the hunt, and kept no record of small methods that it inlined. If the\n\
                      suspect calls one, the time may be there: --prove compiles it again and looks.";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The JVM: its pid, main class or jar, as `pprof-jvm ps` lists it
    #[arg(required_unless_present = "command", conflicts_with = "command")]
    jvm: Option<String>,
    /// Prove it by knocking out methods for a moment. This changes what the program does
    #[arg(long)]
    prove: bool,
    /// Prove without being asked
    #[arg(long, short, requires = "prove")]
    yes: bool,
    /// Look at the threads with such a name, or at the one with this tid
    #[arg(long, value_name = "GLOB|TID")]
    thread: Option<String>,
    /// Study this kind of time, instead of the one that seems to matter more
    #[arg(long, value_enum)]
    time: Option<Time>,
    /// Look at this stack of step 2 instead of the most frequent
    #[arg(long, value_name = "NUMBER")]
    stack: Option<NonZeroUsize>,
    /// How long steps 1 and 2 each watch
    #[arg(long, value_name = "TIME", default_value = "1s", value_parser = parse_duration)]
    window: Duration,
    /// How long the JVM of COMMAND runs before the hunt begins
    #[arg(long, value_name = "TIME", default_value = "3s", value_parser = parse_duration, conflicts_with = "jvm")]
    after: Duration,
    /// A program to start, hunt in, and then stop
    #[arg(last = true)]
    command: Vec<OsString>,
}

impl Args {
    fn wants(&self, thread: &str, tid: Option<u32>) -> bool {
        let fits =
            |wanted: &str| glob_matches(wanted, thread) || tid.is_some_and(|tid| wanted == tid.to_string());
        self.thread.as_deref().is_none_or(fits)
    }

    fn choose<'a>(&self, pools: &'a [Pool]) -> Option<(&'a Pool, Time)> {
        let most = |time| Some((pools::most(pools, time)?, time));
        match self.time {
            Some(time) => most(time),
            // A thread that was asked for is studied even if it hardly runs, or only pauses.
            None if self.thread.is_some() => pools::choose(pools)
                .or(most(Time::Waiting))
                .or(pools.first().map(|pool| (pool, Time::Running))),
            None => pools::choose(pools),
        }
    }
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    ensure!((SHORTEST_WINDOW..=LONGEST_WINDOW).contains(&args.window), "--window takes 100ms to 10m");
    let interrupt = Interrupt::catch()?;
    let found = match &args.jvm {
        Some(name) => hunt(&Jvm::find(super::hotspot::pid_of(name)?)?, &args, &interrupt)?,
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
    let is_wanted = |it: &threads::ThreadCpu| {
        matches!(it.thread.role, Role::Java(_)) && args.wants(&it.thread.name, Some(it.tid))
    };
    ensure!(
        consumers.iter().any(is_wanted),
        "no Java thread matches '{}'; give a name or a tid of step 1",
        text(args.thread.as_deref().unwrap_or("*"))
    );

    let agent = Agent::reach(jvm)?;
    let pools_of = |samples: &Samples| pools::of(samples, &consumers, |name, tid| args.wants(name, tid));
    let samples = study::sample(&agent, interrupt, args.window, |samples| {
        args.choose(&pools_of(samples)).is_none_or(|(pool, time)| study::is_enough(samples, pool, time))
    })?;
    let pools = pools_of(&samples);
    let chosen = args
        .choose(&pools)
        .map(|first| if args.time.is_none() { telling(&samples, &pools, first) } else { first });
    let chosen = chosen.map(|(pool, time)| (pool, time, pool.samples(&samples, time)));
    let Some((pool, time, studied)) = chosen.filter(|(_, _, studied)| !studied.is_empty()) else {
        println!("  No Java thread is busy, or seen to wait in the middle of its work.");
        println!("  For a load that comes in bursts, try a longer --window. --thread studies any thread.");
        return Ok(inner_load.is_some() && !args.prove);
    };

    let (threads, load) = (listing::threads(pool), listing::load(time, pool.load(time)));
    println!("\n2. Which stack? The {} time of {threads} ({load}), innermost frame first", time.name());
    let stacks = stacks::of(&samples, &studied);
    let index = args.stack.map_or(0, |number| number.get() - 1);
    listing::stacks(&stacks, index, samples::count(&studied));
    let stack = stacks
        .get(index)
        .with_context(|| format!("there is no stack {}, only {}", index + 1, stacks.len()))?;
    let doubt = stack.doubt(args.stack.is_some());
    let has_suspect = doubt.is_none();
    match doubt {
        Some(doubt) => listing::doubt(doubt, stack, jvm.pid()),
        None => accuse(&samples, &stacks, index, time),
    }
    if args.time.is_none() {
        mention_second(&samples, &pools, time);
    }
    if !has_suspect {
        return Ok(false);
    }
    if !args.prove {
        println!("\nNo code was changed.");
        if samples.is_coarse && time == Time::Running {
            println!("{COARSE}");
        }
        println!(
            "--prove tests the suspect by knocking it out for a moment, which changes what the program does."
        );
        return Ok(true);
    }

    println!("\n3. Prove it");
    let target = Target { agent: &agent, interrupt, pool, time, consumers: &consumers };
    let is_proven = prove::run(&target, &samples, stack, args.window, args.yes)?;
    if let Some(next) = stacks.get(index + 1).filter(|next| !is_proven && next.doubt(true).is_none()) {
        println!(
            "The next stack has {} of the time, in {}. To test it:",
            percent(next.share),
            next.suspect().name()
        );
        let name = text(&pool.name);
        let (threads, time) = (shlex::try_quote(&name)?, time.name());
        println!(
            "  pprof-jvm hunt {} --prove --thread {threads} --time {time} --stack {}",
            jvm.pid(),
            index + 2
        );
    }
    Ok(is_proven)
}

/// The first choice, unless only the other kind of time has a suspect.
fn telling<'a>(samples: &Samples, pools: &'a [Pool], first: (&'a Pool, Time)) -> (&'a Pool, Time) {
    let has_suspect = |&(pool, time): &(&Pool, Time)| {
        stacks::of(samples, &pool.samples(samples, time))
            .first()
            .is_some_and(|top| top.doubt(false).is_none())
    };
    pools::second(pools, first.1)
        .filter(|second| !has_suspect(&first) && has_suspect(second))
        .unwrap_or(first)
}

fn accuse(samples: &Samples, stacks: &[Stack], index: usize, time: Time) {
    listing::suspect(&stacks[index], time);
    if index == 0 && stacks.get(1).is_some_and(|second| stacks[0].is_level_with(second)) {
        println!("  Stack 2 is as large, as far as these samples can tell.");
    }
    if let Some(holder) = stacks::past_the_lock(&stacks[index], samples) {
        let doing = listing::activity(holder.state);
        println!(
            "  The threads that are in that method and not in the queue are at {}{doing}.",
            holder.suspect().name()
        );
    }
}

fn mention_second(samples: &Samples, pools: &[Pool], chosen: Time) {
    let Some((pool, time)) = pools::second(pools, chosen) else { return };
    let stacks = stacks::of(samples, &pool.samples(samples, time));
    let top = stacks.first().filter(|it| it.doubt(false).is_none());
    let top =
        top.map(|it| format!(", {} of it in {}", percent(it.share), it.suspect().name())).unwrap_or_default();
    let (name, load) = (time.name(), listing::load(time, pool.load(time)));
    println!("  There is {name} time too, in {}: {load}{top}.", listing::threads(pool));
    println!("  --time {name} studies that.");
}
