//! `pprof-jvm timeline`: runs a command until its sampling interval suits it.

mod calibration;

use crate::agent_flags::AgentFlags;
use crate::launch::{Destinations, Ending, Launcher, Round};
use crate::output::OutputFlags;
use crate::terminal::say;
use anyhow::{Result, ensure};
use calibration::{Calibration, Measured, Step};
use pprof_options::{parse_duration, parse_slots};
use pprof_profile::{format_duration, format_percent};
use std::ffi::OsString;
use std::process::ExitCode;
use std::time::Duration;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run exactly once, at 1ms or --interval: for a command with side effects
    #[arg(long, conflicts_with_all = ["initial_delay", "min_delay", "max_rounds", "max_inflation", "max_step"])]
    once: bool,
    /// The first round's interval
    #[arg(long, value_name = "TIME", default_value = "10ms", value_parser = delay)]
    initial_delay: Duration,
    /// The finest interval to try
    #[arg(long, value_name = "TIME", default_value = "10us", value_parser = delay)]
    min_delay: Duration,
    /// Size of the sample buffer
    #[arg(long, value_name = "COUNT", default_value = "10000000", value_parser = parse_slots, conflicts_with = "slots")]
    buffer_slots: u64,
    /// The most runs of the command
    #[arg(long, value_name = "COUNT", default_value_t = 6, value_parser = clap::value_parser!(u32).range(1..=100))]
    max_rounds: u32,
    /// The largest slowdown over the first round; beyond it, back off
    #[arg(long, value_name = "FACTOR", default_value = "10", value_parser = factor)]
    max_inflation: f64,
    /// The largest factor by which the interval shrinks between rounds
    #[arg(long, value_name = "FACTOR", default_value = "8", value_parser = factor)]
    max_step: f64,
    /// Any command that starts JVMs
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    flags: AgentFlags,
}

fn delay(text: &str) -> Result<Duration> {
    let delay = parse_duration(text)?;
    ensure!((Duration::from_micros(1)..=Duration::from_secs(3600)).contains(&delay), "write 1us to 1h");
    Ok(delay)
}

fn factor(text: &str) -> Result<f64> {
    let factor = text.trim_end_matches(['x', '×']).parse().unwrap_or(f64::NAN);
    ensure!(factor > 1.0 && factor <= 1e6, "write a number above 1, such as 4");
    Ok(factor)
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let patterns = args.output.patterns(std::process::id(), "pftrace");
    let mut flags = args.flags.settled(&patterns)?;
    flags.slots.get_or_insert(args.buffer_slots.to_string());
    ensure!(
        flags.options(&[])?.mode.records_samples(),
        "--mode count takes no samples, so it has no timeline"
    );
    let outputs = Destinations::new(&patterns, &args.output)?.for_timeline();
    let mut launcher = Launcher::new(args.command.clone())?;
    let (round, ending) = if args.once {
        let round = launcher.round(&flags, Some(&outputs))?;
        if round.profile.is_some() && !flags.quiet {
            say!("{}", describe(&round));
        }
        let ending = round.ending;
        (round, ending)
    } else {
        ensure!(
            flags.interval.is_none(),
            "calibration chooses the interval; add --once, or use --initial-delay"
        );
        ensure!(outputs.per_jvm().is_empty(), "only the last round is kept, so %p in an output needs --once");
        ensure!(
            args.min_delay <= args.initial_delay,
            "--initial-delay is below --min-delay; change one of them"
        );
        calibrate(&args, flags, &mut launcher)?
    };
    Ok(launcher.conclude(round, &outputs, ending))
}

/// Returns the round to keep, and how to end.
fn calibrate(args: &Args, mut flags: AgentFlags, launcher: &mut Launcher) -> Result<(Round, Ending)> {
    let Args { min_delay, max_inflation, max_step, max_rounds, .. } = *args;
    if max_rounds > 1 {
        say!("the command will run several times, {max_rounds} at most; if it has side effects, use --once");
    }
    let mut calibration =
        Calibration { min_delay, max_inflation, max_step, finest: None, backed_off_to: None };
    let (mut asked, mut baseline, mut number) = (args.initial_delay, None, 0);
    let mut kept: Option<(u32, Round)> = None;
    let (why, ending) = loop {
        number += 1;
        flags.interval = Some(format!("{}ns", asked.as_nanos()));
        let round = launcher.round(&flags, None)?;
        let interruption = launcher.interruption();
        let ending = interruption.unwrap_or(round.ending);
        if ending != Ending::SUCCESS || round.profile.is_none() {
            let why = match ending {
                Ending::SUCCESS => format!("round {number} gave no profile"),
                _ if interruption.is_some() => format!("round {number} was interrupted"),
                _ => format!("round {number} failed with {ending}"),
            };
            if kept.is_none() {
                say!("{why}");
                return Ok((round, ending));
            }
            break (why, ending);
        }
        let measured = measure(&round, asked, *baseline.get_or_insert(round.wall_time));
        if !flags.quiet {
            let (asked, took) = (shown(asked), shown(round.wall_time));
            let slowdown = measured.slowdown;
            say!(
                "round {number}: asked for {asked}, {}; took {took}, slowdown {slowdown:.2}x",
                describe(&round)
            );
        }
        if !calibration.is_too_slow(&measured) {
            kept = Some((number, round));
        }
        match calibration.after(measured) {
            Step::Done(why) => break (why.to_string(), ending),
            Step::Next(_) if number == max_rounds => break ("--max-rounds is reached".to_string(), ending),
            Step::Next(next) => asked = Duration::from_micros(next.as_micros().max(1) as u64).max(min_delay),
        }
    };
    let (number, round) = kept.expect("the first round is the baseline, so it is never too slow");
    if !flags.quiet || ending != Ending::SUCCESS {
        say!("{why}; keeping round {number}: {}", describe(&round));
    }
    Ok((round, ending))
}

fn measure(round: &Round, asked: Duration, baseline: Duration) -> Measured {
    let timeline = round.fullest.clone().unwrap_or_default();
    Measured {
        asked,
        achieved: Duration::from_nanos(timeline.interval_ns),
        fill: timeline.slots_used as f64 / timeline.slots.max(1) as f64,
        thinned: timeline.thinned > 0,
        slowdown: round.wall_time.div_duration_f64(baseline),
    }
}

fn describe(round: &Round) -> String {
    let Some(timeline) = round.fullest.as_ref().filter(|timeline| timeline.slots_used > 0) else {
        return "no samples".into();
    };
    let thinned = match timeline.thinned {
        0 => String::new(),
        times => format!(" after thinning to 1 sample in {}", 2u64.saturating_pow(times)),
    };
    let (interval, fill) =
        (format_duration(timeline.interval_ns), format_percent(timeline.slots_used, timeline.slots));
    format!("interval {interval}, buffer {fill} full{thinned}")
}

fn shown(time: Duration) -> String {
    format_duration(time.as_nanos() as u64)
}
